-- The webhooks, named by a digest of their URL, which may be secret.
CREATE TABLE endpoints (
  id           TEXT PRIMARY KEY,
  events       TEXT NOT NULL, -- space-separated; empty for all
  left_at      INTEGER NOT NULL DEFAULT 0, -- when it left the config
  failures     INTEGER NOT NULL DEFAULT 0,
  retry_at     INTEGER NOT NULL DEFAULT 0,
  not_before   INTEGER NOT NULL DEFAULT 0, -- the end of a pause that it asked for
  gone         INTEGER NOT NULL DEFAULT 0, -- it answered that it wants no more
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
