-- One session's wait for one run of an outside system.
CREATE TABLE waits (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  source      TEXT NOT NULL,
  run         TEXT NOT NULL,
  session_id  TEXT NOT NULL, -- the session that registered it; empty for a person's own wait
  agent_id    TEXT NOT NULL, -- the subagent that did, if that is known
  listener    TEXT NOT NULL, -- the session to tell, which differs after /clear
  status      TEXT NOT NULL CHECK (status IN ('waiting', 'succeeded', 'failed', 'expired', 'cancelled')),
  reason      TEXT NOT NULL DEFAULT '', -- why the last answer did not end it
  unreachable INTEGER NOT NULL DEFAULT 0, -- the source could not be asked
  commit_id   TEXT NOT NULL DEFAULT '',
  added_at    INTEGER NOT NULL,
  expires_at  INTEGER NOT NULL,
  asked_at    INTEGER NOT NULL DEFAULT 0, -- zero makes it due
  ended_at    INTEGER NOT NULL DEFAULT 0,
  sent_to     TEXT NOT NULL DEFAULT '', -- JSON: the harness process that was handed the message
  told        INTEGER NOT NULL DEFAULT 0, -- the session has heard, or there is nothing to tell it
  UNIQUE (source, run, session_id),
  CHECK ((status = 'waiting') = (ended_at = 0))
) STRICT;
CREATE INDEX waits_open ON waits (listener) WHERE NOT told;
CREATE INDEX waits_waiting ON waits (source, run) WHERE status = 'waiting';
CREATE INDEX waits_commit ON waits (substr(commit_id, 1, 7)) WHERE commit_id != '';

-- Digests of the ids of recent signed POSTs, so that a replay is known after a restart.
CREATE TABLE hints (id TEXT PRIMARY KEY, received_at INTEGER NOT NULL) STRICT;
CREATE INDEX hints_age ON hints (received_at);
