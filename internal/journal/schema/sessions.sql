-- A row for each main agent. Triggers on agents and entries add it and keep
-- heard_at, so that finding the recent sessions reads no history.
CREATE TABLE sessions (
  id        TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  title     TEXT NOT NULL DEFAULT '', -- the start of its first prompt
  titled_at INTEGER NOT NULL DEFAULT 0,
  branch    TEXT NOT NULL DEFAULT '',
  branch_at INTEGER NOT NULL DEFAULT 0,
  heard_at  INTEGER NOT NULL, -- of the latest start, signal or entry of any of its agents
  ended_at  INTEGER NOT NULL DEFAULT 0,
  turn_at   INTEGER NOT NULL DEFAULT 0, -- no earlier run belongs to its main agent's current turn
  -- It has not ended, or has errored, and the person has not acknowledged that.
  unfinished INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX sessions_titles ON sessions (title, id) WHERE title != ''; -- all that a search reads
CREATE INDEX sessions_unfinished ON sessions (id) WHERE unfinished;
CREATE TRIGGER acks_sessions AFTER DELETE ON sessions BEGIN DELETE FROM acks WHERE subject = old.id; END;
CREATE INDEX sessions_heard ON sessions (heard_at);

-- What each agent was last heard doing, other than ending.
CREATE TABLE signals (
  agent    TEXT PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  session  TEXT NOT NULL,
  activity TEXT NOT NULL,
  detail   TEXT NOT NULL,
  at       INTEGER NOT NULL,
  asks     TEXT NOT NULL DEFAULT '' -- the tool or the question that it waits on
) STRICT;
CREATE INDEX signals_waiting ON signals (session, at) WHERE activity = 'waiting';
