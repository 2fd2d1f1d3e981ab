-- Entries from before this time may have been pruned. A later one that a signed
-- repository holds, and the journal does not, has been lost.
CREATE TABLE pruned (before INTEGER NOT NULL) STRICT;
INSERT INTO pruned VALUES (0);
