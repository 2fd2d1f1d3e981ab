-- Every run, with its arguments and output, masked.
CREATE TABLE checks (
  id         TEXT PRIMARY KEY,
  session_id TEXT NOT NULL,
  agent_id   TEXT NOT NULL,
  at         INTEGER NOT NULL, -- when it ended
  project    TEXT NOT NULL,
  root       TEXT NOT NULL DEFAULT '', -- its workspace
  tree       TEXT NOT NULL,    -- that it ran on, or near
  full_pass  INTEGER NOT NULL, -- it ran all the tests on that tree, and they passed
  run        TEXT NOT NULL     -- JSON
) STRICT;
CREATE INDEX checks_tree ON checks (tree, at);
CREATE INDEX checks_session ON checks (session_id, root, at);
CREATE INDEX checks_root ON checks (root, at);
CREATE INDEX checks_running ON checks (session_id) WHERE run ->> 'running';
CREATE INDEX checks_time ON checks (at);
CREATE INDEX checks_full_passes ON checks (project, at) WHERE full_pass;
