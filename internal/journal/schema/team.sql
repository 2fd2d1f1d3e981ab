-- Copies of what others have published on a team's server. Nothing here is a
-- work order: no row is ever a reason to change an account.
CREATE TABLE team_servers (
  server  TEXT PRIMARY KEY,
  cursor  INTEGER NOT NULL DEFAULT 0, -- the last event of its firehose that was handled
  listed  INTEGER NOT NULL DEFAULT 0, -- no event up to the cursor was missed since its repositories were listed
  read_at INTEGER NOT NULL DEFAULT 0,
  skipped INTEGER NOT NULL DEFAULT 0, -- events, repositories and records that could not be believed
  why     TEXT NOT NULL DEFAULT '' -- the reason for the last of those
) STRICT;

CREATE TABLE team_repos (
  server     TEXT NOT NULL REFERENCES team_servers ON DELETE CASCADE,
  did        TEXT NOT NULL,
  own        INTEGER NOT NULL DEFAULT 0, -- an agent of this home, of which nothing is copied
  stale      INTEGER NOT NULL DEFAULT 0, -- it is to be fetched whole
  behind     INTEGER NOT NULL DEFAULT 0, -- and a commit was missed; otherwise only its identity may have changed
  active     INTEGER NOT NULL DEFAULT 1,
  handle     TEXT NOT NULL DEFAULT '',
  key        TEXT NOT NULL DEFAULT '', -- a did:key
  rev        TEXT NOT NULL DEFAULT '',
  heard_at   INTEGER NOT NULL DEFAULT 0, -- zero unless it has an agent's record or an entry
  -- What its agent's record says.
  harness    TEXT NOT NULL DEFAULT '',
  type       TEXT NOT NULL DEFAULT '',
  started_by TEXT NOT NULL DEFAULT '',
  operator   TEXT NOT NULL DEFAULT '',
  project    TEXT NOT NULL DEFAULT '',
  started_at INTEGER NOT NULL DEFAULT 0,
  verdicts   INTEGER NOT NULL DEFAULT 0, -- it shares them
  PRIMARY KEY (did, server)
) STRICT;
CREATE INDEX team_repos_stale ON team_repos (server, did) WHERE stale;
CREATE INDEX team_repos_heard ON team_repos (heard_at);
CREATE INDEX team_repos_handle ON team_repos (handle);

CREATE TABLE team_vouches (
  server TEXT NOT NULL,
  did    TEXT NOT NULL, -- the operator
  path   TEXT NOT NULL,
  hash   TEXT NOT NULL,
  agent  TEXT NOT NULL,
  PRIMARY KEY (did, server, path),
  FOREIGN KEY (did, server) REFERENCES team_repos ON DELETE CASCADE
) STRICT;
CREATE INDEX team_vouches_agent ON team_vouches (agent, did, server);

CREATE TABLE team_entries (
  seq          INTEGER PRIMARY KEY AUTOINCREMENT,
  id           TEXT NOT NULL UNIQUE,
  server       TEXT NOT NULL,
  did          TEXT NOT NULL,
  path         TEXT NOT NULL,
  hash         TEXT NOT NULL,
  kind         TEXT NOT NULL CHECK (kind IN ('note', 'answer', 'verdict')),
  created_at   INTEGER NOT NULL,
  emoji        TEXT NOT NULL,
  model        TEXT NOT NULL,
  effort       TEXT NOT NULL,
  agent_type   TEXT NOT NULL,
  parent       TEXT NOT NULL,
  turn         TEXT NOT NULL,
  verification TEXT NOT NULL, -- JSON
  evidence     TEXT GENERATED ALWAYS AS (coalesce(verification ->> 'status', '')) STORED,
  claim        TEXT NOT NULL CHECK (claim IN ('', 'backed', 'unclear', 'unbacked', 'contradicted')),
  tree         TEXT NOT NULL,
  text         TEXT NOT NULL,
  UNIQUE (did, server, path),
  FOREIGN KEY (did, server) REFERENCES team_repos ON DELETE CASCADE
) STRICT;
CREATE INDEX team_entries_time ON team_entries (created_at);
CREATE INDEX team_entries_tree ON team_entries (tree) WHERE tree != '';
CREATE INDEX team_entries_claims ON team_entries (claim, created_at) WHERE claim != '';

CREATE VIRTUAL TABLE team_words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');

CREATE TRIGGER team_entries_delete AFTER DELETE ON team_entries BEGIN
  DELETE FROM team_words WHERE rowid = old.seq;
  UPDATE changes SET n = n + 1;
END;
CREATE TRIGGER changes_team_repos AFTER UPDATE OF active, handle, operator ON team_repos BEGIN UPDATE changes SET n = n + 1; END;
CREATE TRIGGER changes_team_vouches_insert AFTER INSERT ON team_vouches BEGIN UPDATE changes SET n = n + 1; END;
CREATE TRIGGER changes_team_vouches_delete AFTER DELETE ON team_vouches BEGIN UPDATE changes SET n = n + 1; END;
