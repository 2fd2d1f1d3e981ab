-- The checks that ran on a known git tree. They outlive the evidence ledger.
CREATE TABLE checks (
  id         TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  agent_id   TEXT NOT NULL,
  at         INTEGER NOT NULL, -- when it ended
  project    TEXT NOT NULL,
  tree       TEXT NOT NULL,
  full_pass  INTEGER NOT NULL, -- it is a full test or check, and it passed
  run        TEXT NOT NULL     -- JSON
) STRICT;
CREATE INDEX checks_tree ON checks (tree, at);
CREATE INDEX checks_time ON checks (at);
CREATE INDEX checks_full_passes ON checks (project, at) WHERE full_pass;
