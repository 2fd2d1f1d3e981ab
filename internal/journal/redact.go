package journal

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/journal/fold"
)

// Mentions is where the journal holds a text.
type Mentions struct {
	// Notes are the entries that cannot be masked, and must be retracted: notes,
	// and answers that a server may have.
	Notes []Entry
	// Answers are those that were never published, and are masked in place.
	Answers []Entry
	// Cells are all the values that hold it, in any table, those of the entries too.
	Cells []sqlite.Cell
}

// Mentions finds every value that holds one of the forms of a text.
func (j *Journal) Mentions(ctx context.Context, forms []string) (m Mentions, err error) {
	if m.Cells, err = j.db.CellsWith(ctx, forms...); err != nil {
		return m, err
	}
	var seqs []any
	for _, cell := range m.Cells {
		// An entry's scene and failure are never published.
		if cell.Table == "entries" && cell.Column != "scene" && cell.Column != "failure" {
			seqs = append(seqs, cell.Key[0])
		}
	}
	for _, seq := range slices.Compact(seqs) {
		e, err := scanEntry(j.db.QueryRow(ctx, selectEntries+` WHERE seq = ?`, seq))
		switch {
		case errors.Is(err, ErrNotFound): // it has just been pruned
		case err != nil:
			return m, err
		case e.Status == "":
			m.Answers = append(m.Answers, e)
		case e.Status != Retracted:
			m.Notes = append(m.Notes, e)
		}
	}
	return m, nil
}

// identifiers are the columns by which byline finds its agents, accounts and entries.
var identifiers = map[string][]string{
	"agents":   {"key", "began_in", "session_id", "agent_id", "parent"},
	"accounts": {"server", "realm", "handle", "did", "document"},
	"entries":  {"id", "did", "rkey"},
}

// CheckMaskable fails if masking a text would break the journal, because the
// text is part of its structure and not of what anyone said.
func (m Mentions) CheckMaskable(text string) error {
	isWord := strings.Trim(text, "abcdefghijklmnopqrstuvwxyz_") == ""
	ownWord := func(cell sqlite.Cell) bool {
		if cell.Column != "text" && strings.HasPrefix(cell.Value, "{") {
			return regexp.MustCompile(`[{,]"[a-z_]*` + regexp.QuoteMeta(text) + `[a-z_]*":`).MatchString(cell.Value)
		}
		return strings.Contains(Schema().Create, "'"+cell.Value+"'") // a value that a constraint requires
	}
	for _, cell := range m.Cells {
		if slices.Contains(identifiers[cell.Table], cell.Column) {
			return fmt.Errorf("the text is part of an identifier that byline needs (%s of %s), so it cannot be masked", cell.Column, cell.Table)
		}
		if isWord && ownWord(cell) {
			return errors.New("the text is part of a word that byline itself stores, so it cannot be masked: give more of it")
		}
	}
	return nil
}

// searchIndexes names the index of each column that has one. Its rowid is the row's key.
var searchIndexes = map[string]string{"entries.text": "words", "team_entries.text": "team_words"}

// Mask retracts the notes among some mentions, and gives every other value to
// mask. It leaves a value that has changed since it was found.
func (j *Journal) Mask(ctx context.Context, m Mentions, mask func([]byte) []byte) error {
	for _, e := range m.Notes {
		if err := j.Retract(ctx, e.ID); err != nil && !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	return sqlite.ForEach(ctx, j.db, m.Cells, func(tx *sqlite.Tx, cell sqlite.Cell) error {
		index, isText := searchIndexes[cell.Table+"."+cell.Column]
		if isText && cell.Table == "entries" {
			isLocal, err := sqlite.One[bool](tx.QueryRow(ctx, `SELECT EXISTS (SELECT 1 FROM entries WHERE seq = ? AND status = '')`, cell.Key[0]))
			if err != nil || !isLocal {
				return err // an answer that has been published since is left for the next search to find
			}
		}
		masked := string(mask([]byte(cell.Value)))
		replaced, err := tx.Replace(ctx, cell, masked)
		if err != nil {
			return err
		}
		if replaced && isText {
			_, err = tx.Exec(ctx, `INSERT OR REPLACE INTO `+index+` (rowid, text) VALUES (?, ?)`, cell.Key[0], fold.Text(masked))
		}
		return err
	})
}
