-- Each agent's accounts, one on each server that it has used.
CREATE TABLE accounts (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  agent     TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  server    TEXT NOT NULL,
  realm     TEXT NOT NULL, -- the URL at creation, from which the password derives
  handle    TEXT NOT NULL,
  did       TEXT UNIQUE,
  -- What the server has confirmed, and what it may have been asked since.
  status    TEXT NOT NULL CHECK (status IN ('pending', 'open', 'closed', 'deleted')),
  doing     TEXT NOT NULL DEFAULT '' CHECK (doing IN ('', 'open', 'close', 'delete')),
  parent    TEXT NOT NULL DEFAULT '', -- a DID
  described TEXT NOT NULL DEFAULT '', -- the facts in its self record
  not_on    TEXT NOT NULL DEFAULT '', -- a server that has said it does not hold it
  takedown  TEXT NOT NULL DEFAULT '', -- the server's words, while it has taken the account down
  project   TEXT NOT NULL DEFAULT '', -- the label in its self record
  operator  TEXT NOT NULL DEFAULT '', -- the DID of the person who has vouched for it
  unvouched INTEGER NOT NULL DEFAULT 0, -- vouching failed, and stays owed even once it is closed
  access    TEXT NOT NULL DEFAULT '',
  refresh   TEXT NOT NULL DEFAULT '',
  document  BLOB,
  pinned    INTEGER NOT NULL DEFAULT 0,
  closed_at INTEGER NOT NULL DEFAULT 0,
  -- The last policy seen, which holds if its table leaves the config.
  root      TEXT NOT NULL DEFAULT '', -- the one of that table's dirs which chose it
  teardown  TEXT NOT NULL,
  retention INTEGER NOT NULL,
  dir       TEXT NOT NULL,
  checkout  TEXT NOT NULL,
  CHECK (did IS NOT NULL OR status = 'pending'),
  CHECK (doing != 'delete' OR status = 'closed' AND NOT pinned)
) STRICT;
CREATE INDEX accounts_agent ON accounts (agent);
CREATE INDEX accounts_handle ON accounts (handle);
CREATE UNIQUE INDEX accounts_one_each ON accounts (agent, server) WHERE status != 'deleted';
CREATE INDEX accounts_unsettled ON accounts (agent) WHERE status IN ('pending', 'open') OR doing != '';
CREATE INDEX accounts_unvouched ON accounts (agent) WHERE unvouched AND status != 'deleted';
CREATE INDEX accounts_closed ON accounts (server, dir, checkout, root, teardown, retention, pinned, closed_at) WHERE status = 'closed';

CREATE TRIGGER changes_accounts AFTER UPDATE OF status, pinned ON accounts BEGIN UPDATE changes SET n = n + 1; END;
