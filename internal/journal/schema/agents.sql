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
  started_at INTEGER NOT NULL,
  imported   INTEGER NOT NULL DEFAULT 0, -- it is known only from its transcript, and has no state file
  harness    TEXT NOT NULL DEFAULT '' -- empty for the default one
) STRICT;
CREATE INDEX agents_began_in ON agents (began_in);
CREATE INDEX agents_session ON agents (session_id);
CREATE INDEX agents_agent ON agents (agent_id);
CREATE INDEX agents_type ON agents (type COLLATE NOCASE);
CREATE INDEX agents_parent ON agents (parent);
CREATE INDEX agents_project ON agents (project);
CREATE INDEX agents_tasks ON agents (task, key) WHERE task != ''; -- all that a search reads
CREATE INDEX agents_running ON agents (started_at) WHERE running;
CREATE INDEX agents_main ON agents (started_at) WHERE agent_id = '';
CREATE INDEX agents_project_main ON agents (project, started_at) WHERE agent_id = '';

CREATE TRIGGER changes_agents AFTER DELETE ON agents BEGIN UPDATE changes SET n = n + 1; END;

CREATE TRIGGER sessions_agents AFTER INSERT ON agents BEGIN
  INSERT INTO sessions (id, heard_at) SELECT new.key, iif(new.imported, 0, new.started_at) WHERE new.agent_id = '';
  UPDATE sessions SET heard_at = new.started_at WHERE id = new.session_id AND heard_at < new.started_at AND NOT new.imported;
END;
