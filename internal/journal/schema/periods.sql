-- When a timer last took on a kind of work for the whole home, so that the others need not.
CREATE TABLE periods (work TEXT PRIMARY KEY, taken_at INTEGER NOT NULL) STRICT;
