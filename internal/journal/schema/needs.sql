-- An entry that has put its session on the list of what needs the person.
CREATE TABLE alarms (
  entry      TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
  need       TEXT NOT NULL CHECK (need IN ('claim', 'failing')),
  agent      TEXT NOT NULL,
  root       TEXT NOT NULL, -- the workspace that it is about
  since      INTEGER NOT NULL,
  acked      INTEGER NOT NULL DEFAULT 0, -- follows the table acks
  cleared_at INTEGER NOT NULL DEFAULT 0,
  cleared_by TEXT NOT NULL DEFAULT '',
  PRIMARY KEY (entry, need)
) STRICT;
CREATE INDEX alarms_open ON alarms (root) WHERE cleared_at = 0 AND NOT acked;

-- What the person has said they have dealt with. The same need of the same
-- subject comes back if it begins again later.
CREATE TABLE acks (
  subject TEXT NOT NULL, -- the id of an entry, a session or a commit
  need    TEXT NOT NULL,
  since   INTEGER NOT NULL, -- when the need began
  at      INTEGER NOT NULL,
  PRIMARY KEY (subject, need, since)
) STRICT;

CREATE TRIGGER acks_given AFTER INSERT ON acks BEGIN
  UPDATE alarms SET acked = 1 WHERE entry = new.subject AND need = new.need;
  UPDATE sessions SET unfinished = 0 WHERE id = new.subject AND new.need IN ('errored', 'died');
END;

CREATE TRIGGER acks_undone AFTER DELETE ON acks BEGIN
  UPDATE alarms SET acked = 0 WHERE entry = old.subject AND need = old.need;
  UPDATE sessions SET unfinished = 1 WHERE id = old.subject AND old.need IN ('errored', 'died');
END;

CREATE TRIGGER acks_alarms AFTER DELETE ON alarms BEGIN DELETE FROM acks WHERE subject = old.entry; END;
