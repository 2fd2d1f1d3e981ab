-- The sessions whose transcripts have been read to their end.
CREATE TABLE transcripts (
  id    TEXT PRIMARY KEY, -- a digest of the session and of what was wanted from it
  files TEXT NOT NULL     -- a digest of the files' names, sizes and times
) STRICT, WITHOUT ROWID;

-- The answers in transcripts that the hook had kept already, under other ids.
CREATE TABLE hooked_answers (id TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- The tokens of each request to a model.
CREATE TABLE requests (
  id     INTEGER PRIMARY KEY, -- a digest, which a fork's copy shares
  agent  TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  model  TEXT NOT NULL,
  at     INTEGER NOT NULL,
  input  INTEGER NOT NULL,
  cached INTEGER NOT NULL,
  output INTEGER NOT NULL
) STRICT;
CREATE INDEX requests_agent ON requests (agent);

-- The running totals in US dollars that harnesses have recorded, as in harness.Cost.
CREATE TABLE costs (
  id        TEXT PRIMARY KEY,
  agent     TEXT NOT NULL REFERENCES agents ON DELETE CASCADE,
  model     TEXT NOT NULL,
  at        INTEGER NOT NULL,
  series    TEXT NOT NULL,
  total     REAL NOT NULL,
  added     REAL NOT NULL,
  origin    TEXT NOT NULL,
  forked_at INTEGER NOT NULL
) STRICT;
CREATE INDEX costs_agent ON costs (agent);
