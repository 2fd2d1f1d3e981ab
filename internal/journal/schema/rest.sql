-- What the last timer that found no account's work to do saw. It spares the
-- other timers from reading every agent while none of that changes.
CREATE TABLE rest (
  id        INTEGER PRIMARY KEY CHECK (id = 1),
  seen      TEXT NOT NULL,
  processes TEXT NOT NULL, -- JSON: the harnesses that were running
  until     INTEGER NOT NULL
) STRICT;

-- When a timer last swept the home, so that the others need not.
CREATE TABLE sweeps (at INTEGER NOT NULL) STRICT;
INSERT INTO sweeps VALUES (0);
