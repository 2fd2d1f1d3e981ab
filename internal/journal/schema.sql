-- Times are microseconds since 1970. An empty string or a zero is unknown.

-- A copy of each agent's state file, for questions and for rebuilding it.
CREATE TABLE agents (
  key        TEXT PRIMARY KEY,
  revision   INTEGER NOT NULL,
  began_in   TEXT NOT NULL, -- the session in which it was first seen
  session_id TEXT NOT NULL, -- and last seen
  agent_id   TEXT NOT NULL,
  type       TEXT NOT NULL,
  parent     TEXT NOT NULL, -- a key
  task       TEXT NOT NULL,
  transcript TEXT NOT NULL,
  dir        TEXT NOT NULL,
  checkout   TEXT NOT NULL,
  project    TEXT NOT NULL,
  running    INTEGER NOT NULL,
  started_at INTEGER NOT NULL
) STRICT;
CREATE INDEX agents_began_in ON agents (began_in);
CREATE INDEX agents_session ON agents (session_id);
CREATE INDEX agents_agent ON agents (agent_id);
CREATE INDEX agents_parent ON agents (parent);
CREATE INDEX agents_project ON agents (project);
CREATE INDEX agents_running ON agents (started_at) WHERE running;
CREATE INDEX agents_main ON agents (started_at) WHERE agent_id = '';
CREATE INDEX agents_project_main ON agents (project, started_at) WHERE agent_id = '';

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
CREATE INDEX accounts_closed ON accounts (server, dir, checkout, root, teardown, retention, pinned, closed_at) WHERE status = 'closed';

-- Notes and final answers.
CREATE TABLE entries (
  seq          INTEGER PRIMARY KEY AUTOINCREMENT,
  id           TEXT NOT NULL UNIQUE,
  kind         TEXT NOT NULL CHECK (kind IN ('note', 'answer')),
  agent        TEXT NOT NULL REFERENCES agents,
  did          TEXT NOT NULL,
  rkey         TEXT NOT NULL,
  created_at   INTEGER NOT NULL,
  status       TEXT NOT NULL CHECK (status IN ('', 'queued', 'held', 'published', 'discarded', 'failed')),
  failure      TEXT NOT NULL DEFAULT '',
  drafted      INTEGER NOT NULL,
  resolution   TEXT CHECK (resolution IN ('approved', 'discarded')),
  resolved_via TEXT CHECK (resolved_via IN ('cli', 'page')),
  resolved_at  INTEGER,
  emoji        TEXT NOT NULL,
  model        TEXT NOT NULL,
  effort       TEXT NOT NULL,
  agent_type   TEXT NOT NULL,
  parent       TEXT NOT NULL,
  turn         TEXT NOT NULL,
  verification TEXT NOT NULL, -- JSON
  text         TEXT NOT NULL,
  scene        TEXT NOT NULL, -- JSON, never published
  CHECK ((kind = 'answer') = (status = '')),
  CHECK (kind = 'answer' OR did != '' AND rkey != ''),
  CHECK ((status = 'failed') = (failure != '')),
  CHECK ((status = 'held') = (drafted AND resolution IS NULL)),
  CHECK ((status = 'discarded') = (resolution IS 'discarded')),
  CHECK (drafted OR resolution IS NULL),
  CHECK ((resolution IS NULL) = (resolved_at IS NULL) AND (resolution IS NULL) = (resolved_via IS NULL))
) STRICT;
CREATE INDEX entries_time ON entries (created_at);
CREATE INDEX entries_agent ON entries (agent, created_at);
CREATE UNIQUE INDEX entries_record ON entries (did, rkey) WHERE kind = 'note';
CREATE INDEX entries_waiting ON entries (status, did, rkey) WHERE status NOT IN ('', 'published');

CREATE TRIGGER entries_words_are_final
BEFORE UPDATE OF id, kind, agent, rkey, created_at, drafted, emoji, model, effort, agent_type, parent, turn, verification, text, scene ON entries
BEGIN SELECT raise(ABORT, 'an entry cannot be edited'); END;

CREATE TRIGGER entries_resolve_once
BEFORE UPDATE OF resolution, resolved_via, resolved_at ON entries WHEN old.resolution IS NOT NULL
BEGIN SELECT raise(ABORT, 'a draft is resolved once'); END;

-- Each entry's folded text, under its seq. Trigrams find any part of a word, in any script.
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');
CREATE TRIGGER words_delete AFTER DELETE ON entries
BEGIN DELETE FROM words WHERE rowid = old.seq; END;

-- A count of the changes to history that only reading all of it would show.
CREATE TABLE changes (n INTEGER NOT NULL) STRICT;
INSERT INTO changes VALUES (0);
CREATE TRIGGER changes_entries AFTER DELETE ON entries BEGIN UPDATE changes SET n = n + 1; END;
CREATE TRIGGER changes_agents AFTER DELETE ON agents BEGIN UPDATE changes SET n = n + 1; END;
CREATE TRIGGER changes_accounts AFTER UPDATE OF status, pinned ON accounts BEGIN UPDATE changes SET n = n + 1; END;

-- The webhooks, named by a digest of their URL, which may be secret.
CREATE TABLE endpoints (
  id           TEXT PRIMARY KEY,
  events       TEXT NOT NULL, -- space-separated; empty for all
  left_at      INTEGER NOT NULL DEFAULT 0, -- when it left the config
  failures     INTEGER NOT NULL DEFAULT 0,
  retry_at     INTEGER NOT NULL DEFAULT 0,
  last_error   TEXT NOT NULL DEFAULT '',
  delivered_at INTEGER NOT NULL DEFAULT 0,
  dropped      INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE outbox (
  seq      INTEGER PRIMARY KEY AUTOINCREMENT,
  endpoint TEXT NOT NULL REFERENCES endpoints ON DELETE CASCADE,
  id       TEXT NOT NULL,
  body     TEXT NOT NULL,
  attempts INTEGER NOT NULL DEFAULT 0,
  UNIQUE (endpoint, id)
) STRICT;
CREATE INDEX outbox_order ON outbox (endpoint, attempts, seq);

-- What has been said once and need not be said again.
CREATE TABLE notices (id TEXT PRIMARY KEY) STRICT
