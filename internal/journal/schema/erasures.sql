-- Records that are to be deleted from an account. The entry that a record came
-- from may have been pruned.
CREATE TABLE withdrawals (
  did        TEXT NOT NULL REFERENCES accounts (did) ON DELETE CASCADE,
  collection TEXT NOT NULL,
  rkey       TEXT NOT NULL,
  PRIMARY KEY (did, collection, rkey)
) STRICT;

-- While there is a row, the databases' unused space is still to be scrubbed.
CREATE TABLE erasures (
  id      INTEGER PRIMARY KEY AUTOINCREMENT,
  pending BLOB -- a text that is still to be masked, in hexadecimal so that no search finds it
) STRICT;
