-- What has been said once and need not be said again.
CREATE TABLE notices (id TEXT PRIMARY KEY) STRICT;
