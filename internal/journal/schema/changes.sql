-- A count of the changes to history that only reading all of it would show.
-- Triggers on the other tables raise it.
CREATE TABLE changes (n INTEGER NOT NULL) STRICT;
INSERT INTO changes VALUES (0);
