-- Notes and final answers.
CREATE TABLE entries (
  seq          INTEGER PRIMARY KEY AUTOINCREMENT,
  id           TEXT NOT NULL UNIQUE,
  kind         TEXT NOT NULL CHECK (kind IN ('note', 'answer')),
  agent        TEXT NOT NULL REFERENCES agents,
  did          TEXT NOT NULL,
  rkey         TEXT NOT NULL,
  created_at   INTEGER NOT NULL,
  status       TEXT NOT NULL CHECK (status IN ('', 'queued', 'held', 'published', 'discarded', 'failed', 'retracted')),
  failure      TEXT NOT NULL DEFAULT '',
  drafted      INTEGER NOT NULL,
  resolution   TEXT CHECK (resolution IN ('approved', 'discarded')),
  resolved_via TEXT CHECK (resolved_via IN ('cli', 'page')),
  resolved_at  INTEGER,
  emoji        TEXT NOT NULL,
  model        TEXT NOT NULL,
  effort       TEXT NOT NULL,
  agent_type   TEXT NOT NULL,
  parent       TEXT NOT NULL,
  turn         TEXT NOT NULL,
  verification TEXT NOT NULL, -- JSON
  shared       TEXT NOT NULL DEFAULT '' CHECK (shared IN ('', 'queued', 'done')), -- of an answer's verdict
  imported     INTEGER NOT NULL DEFAULT 0 CHECK (NOT imported OR did = '' AND rkey = ''), -- from a transcript, and never signed
  -- What listings filter by. These stand before the text, which may fill many pages.
  claim        TEXT NOT NULL DEFAULT '' CHECK (claim IN ('', 'backed', 'unclear', 'unbacked', 'contradicted')),
  evidence     TEXT GENERATED ALWAYS AS (coalesce(verification ->> 'status', '')) STORED,
  branch       TEXT GENERATED ALWAYS AS (coalesce(scene ->> '$.git.branch', '')) STORED,
  tree         TEXT GENERATED ALWAYS AS (coalesce(scene ->> '$.evidence.tree', '')) STORED,
  weakened     TEXT GENERATED ALWAYS AS (coalesce(scene -> '$.verdict.weakened', scene -> '$.evidence.checks[0].weakened')) STORED,
  text         TEXT NOT NULL,
  scene        TEXT NOT NULL, -- JSON, never published
  CHECK (kind = 'answer' OR status != ''), -- an answer has none until a person publishes it
  CHECK (status IN ('', 'retracted') OR rkey != ''),
  CHECK (status != 'published' OR did != ''), -- until then, its agent may have no account
  CHECK ((status = 'failed') = (failure != '')),
  CHECK (status != 'retracted' OR text = '' AND emoji = ''),
  CHECK (status = 'retracted' OR (status = 'held') = (drafted AND resolution IS NULL)),
  CHECK (status = 'retracted' OR (status = 'discarded') = (resolution IS 'discarded')),
  CHECK (drafted OR resolution IS NULL),
  CHECK ((resolution IS NULL) = (resolved_at IS NULL) AND (resolution IS NULL) = (resolved_via IS NULL))
) STRICT;
CREATE INDEX entries_time ON entries (created_at);
CREATE INDEX entries_agent ON entries (agent, created_at);
CREATE INDEX entries_evidence ON entries (evidence, created_at);
CREATE INDEX entries_branch ON entries (branch, created_at);
CREATE INDEX entries_tree ON entries (tree) WHERE tree != '';
CREATE INDEX entries_claims ON entries (claim, created_at) WHERE claim != '';
CREATE INDEX entries_agent_claims ON entries (agent, created_at) WHERE claim != '';
CREATE UNIQUE INDEX entries_record ON entries (did, rkey) WHERE kind = 'note';
CREATE UNIQUE INDEX entries_answer_record ON entries (did, rkey) WHERE kind = 'answer' AND rkey != '';
CREATE INDEX entries_waiting ON entries (status, did, rkey) WHERE status NOT IN ('', 'published');
CREATE INDEX entries_verdicts_queued ON entries (did) WHERE shared = 'queued';

CREATE TRIGGER entries_words_are_final
BEFORE UPDATE OF id, kind, agent, created_at, drafted, emoji, model, effort, agent_type, turn, verification, text, scene ON entries
WHEN new.status != 'retracted' AND NOT EXISTS (SELECT 1 FROM erasures WHERE pending IS NOT NULL)
BEGIN SELECT raise(ABORT, 'an entry cannot be edited'); END;

CREATE TRIGGER entries_parent_is_final
BEFORE UPDATE OF parent ON entries WHEN old.did != '' AND NOT EXISTS (SELECT 1 FROM erasures WHERE pending IS NOT NULL)
BEGIN SELECT raise(ABORT, 'an entry cannot be edited'); END;

CREATE TRIGGER entries_key_is_final
BEFORE UPDATE OF rkey ON entries WHEN old.rkey NOT IN ('', new.rkey)
BEGIN SELECT raise(ABORT, 'an entry cannot be edited'); END;

CREATE TRIGGER entries_resolve_once
BEFORE UPDATE OF resolution, resolved_via, resolved_at ON entries WHEN old.resolution IS NOT NULL
BEGIN SELECT raise(ABORT, 'a draft is resolved once'); END;

CREATE TRIGGER changes_entries AFTER DELETE ON entries BEGIN UPDATE changes SET n = n + 1; END;

CREATE TRIGGER changes_words AFTER UPDATE OF text ON entries BEGIN UPDATE changes SET n = n + 1; END;

CREATE TRIGGER alarms_entries AFTER UPDATE OF claim ON entries WHEN new.claim = '' BEGIN
  DELETE FROM alarms WHERE entry = new.id AND need = 'claim';
END;

CREATE TRIGGER sessions_entries AFTER INSERT ON entries WHEN NOT new.imported BEGIN
  UPDATE sessions SET heard_at = new.created_at
  WHERE id = (SELECT session_id FROM agents WHERE key = new.agent) AND heard_at < new.created_at;
END;
