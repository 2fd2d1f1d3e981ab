-- What agents' editing tools did to files in git, as hashes of lines.
CREATE TABLE edits (
  seq        INTEGER PRIMARY KEY,
  id         TEXT NOT NULL UNIQUE,
  session_id TEXT NOT NULL,
  agent_id   TEXT NOT NULL,
  at         INTEGER NOT NULL,
  model      TEXT NOT NULL,
  project    TEXT NOT NULL,
  path       TEXT NOT NULL,
  head       TEXT NOT NULL,
  change     BLOB NOT NULL
) STRICT;
CREATE INDEX edits_path ON edits (project, path);
CREATE INDEX edits_head ON edits (head, agent_id);
CREATE INDEX edits_time ON edits (at);

-- The hashes that lead to an edit, so that a question about a few lines does not
-- read the whole history of their file.
CREATE TABLE edit_keys (
  key  INTEGER NOT NULL,
  edit INTEGER NOT NULL REFERENCES edits ON DELETE CASCADE,
  PRIMARY KEY (key, edit)
) STRICT, WITHOUT ROWID;
CREATE INDEX edit_keys_edit ON edit_keys (edit);

-- An early commit of each project with edits, by which its clones know it.
CREATE TABLE repositories (
  project TEXT PRIMARY KEY,
  head    TEXT NOT NULL
) STRICT;
