-- Each entry's folded text, under its seq. Trigrams find any part of a word, in any script.
CREATE VIRTUAL TABLE words USING fts5 (text, content = '', contentless_delete = 1, tokenize = 'trigram case_sensitive 1');
CREATE TRIGGER words_delete AFTER DELETE ON entries
BEGIN DELETE FROM words WHERE rowid = old.seq; END;
