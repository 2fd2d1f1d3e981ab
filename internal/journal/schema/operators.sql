-- The person's own account on each server. It is never closed or deleted from here.
CREATE TABLE operators (
  did      TEXT PRIMARY KEY,
  server   TEXT NOT NULL,
  name     TEXT NOT NULL, -- as the config gives it
  realm    TEXT NOT NULL, -- the URL at creation, from which the password derives
  handle   TEXT NOT NULL,
  access   TEXT NOT NULL,
  refresh  TEXT NOT NULL,
  document BLOB,
  lost     INTEGER NOT NULL DEFAULT 0 -- the server no longer has it
) STRICT;
CREATE UNIQUE INDEX operators_one_each ON operators (name, server) WHERE NOT lost;
