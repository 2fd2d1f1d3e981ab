package journal

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/journal/fold"
)

// minIDPrefix is how much of an id a search must give. Less would make ids of ordinary words.
const minIDPrefix = 6

// indexed reports whether the index of words can find a word. It needs three characters.
func indexed(word string) bool {
	return utf8.RuneCountInString(word) >= 3 && !strings.ContainsRune(word, 0)
}

// quoted keeps a word from being the index's syntax.
func quoted(word string) string { return `"` + strings.ReplaceAll(word, `"`, `""`) + `"` }

// onWords adds the terms for f.Text. It returns a test for what the index cannot decide, or nil.
func (f Filter) onWords(w *where, index string) (matches func(text string) bool) {
	inIndex := `seq IN (SELECT rowid FROM ` + index + ` WHERE ` + index + ` MATCH ? AND rowid >= ?)`
	terms := fold.Terms(f.Text)
	var words, undecided []string
	for _, term := range terms {
		if !term.Quoted && slices.Contains(f.names, term.Text) {
			named, args := f.namedBy(term.Text, index)
			w.add(`(`+inIndex+` OR `+named+`)`, append([]any{quoted(term.Text), f.floor}, args...)...)
			continue
		}
		for word := range strings.FieldsSeq(term.Text) {
			if indexed(word) {
				words = append(words, quoted(word))
			}
		}
		if !indexed(term.Text) || strings.Contains(term.Text, " ") {
			undecided = append(undecided, term.Text)
		}
	}
	if len(words) > 0 {
		w.add(inIndex, strings.Join(words, " "), f.floor)
	}
	if len(terms) == 0 && strings.TrimSpace(f.Text) != "" { // an accent alone finds nothing
		w.add(`FALSE`)
	}
	if len(undecided) == 0 {
		return nil
	}
	return func(text string) bool {
		text = fold.Line(text)
		return !slices.ContainsFunc(undecided, func(term string) bool { return !strings.Contains(text, term) })
	}
}

// name is a word of a search, read as each kind of name.
type name struct {
	word     string
	from, to string // the ids that it stands for
	did      [2]string
}

func nameOf(word string) name {
	n := name{word: word, from: word, to: word}
	if len(strings.TrimPrefix(word, "did:plc:")) >= minIDPrefix {
		n.to += "~"
	}
	n.did = [2]string{n.from, n.to}
	if !strings.HasPrefix(word, "did:") {
		n.did = [2]string{"did:plc:" + n.from, "did:plc:" + n.to}
	}
	return n
}

// goesBy are the ways in which an agent, as a, can go by a name.
var goesBy = []string{
	`a.type = ? COLLATE NOCASE`,
	`a.agent_id BETWEEN ? AND ?`,
	`a.began_in BETWEEN ? AND ?`,
	`a.key IN (SELECT agent FROM accounts WHERE did BETWEEN ? AND ? OR handle = ?)`,
}

// args returns the arguments of goesBy.
func (n name) args() []any {
	return []any{n.word, agentIDOf(n.from), agentIDOf(n.to), n.from, n.to, n.did[0], n.did[1], n.word}
}

// namedBy returns a term that holds for an entry whose id, or whose agent's id or type, is a word.
func (f Filter) namedBy(word, index string) (string, []any) {
	n := nameOf(word)
	if index != "words" {
		return `id BETWEEN ? AND ? OR did BETWEEN ? AND ? OR agent_type = ? COLLATE NOCASE`, []any{n.from, n.to, n.did[0], n.did[1], word}
	}
	return `id BETWEEN ? AND ? OR ` + f.byAgent(goesBy...), append([]any{n.from, n.to}, n.args()...)
}

// withNames lets a search find ids and agents' types. Few words name anything,
// and the rest keep the faster query.
func (j *Journal) withNames(ctx context.Context, f Filter) (Filter, error) {
	for _, term := range fold.Terms(f.Text) {
		if term.Quoted || !indexed(term.Text) {
			continue
		}
		n := nameOf(term.Text)
		query := `SELECT EXISTS (` + agentsThat(goesBy) + `) OR EXISTS (SELECT 1 FROM entries WHERE id BETWEEN ? AND ?)`
		args := append(n.args(), n.from, n.to)
		if f.Team {
			query += ` OR EXISTS (SELECT 1 FROM team_entries WHERE id BETWEEN ? AND ?)
				OR EXISTS (SELECT 1 FROM team_repos WHERE did BETWEEN ? AND ? OR type = ? COLLATE NOCASE)`
			args = append(args, n.from, n.to, n.did[0], n.did[1], n.word)
		}
		known, err := sqlite.One[bool](j.db.QueryRow(ctx, query, args...))
		if err != nil {
			return f, err
		}
		if known {
			f.names = append(f.names, term.Text)
		}
	}
	return f, nil
}
