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

// The index cannot find a phrase or a very short word, so a query tests the text itself for those.
func init() {
	sqlite.DefineTest("has_term", func(text, term string) bool {
		return strings.Contains(fold.Line(text), term)
	})
}

// searchable is what a search needs to know of a table of entries.
type searchable struct {
	index     string // the table of their words
	hasLabels bool   // their titles, tasks and branches are known
	// namedBy returns a term that holds for an entry whose id, or whose agent's id or type, is a name.
	namedBy func(name) (term string, args []any)
}

var (
	ownWords  = searchable{index: "words", hasLabels: true, namedBy: name.ofOwnEntry}
	teamWords = searchable{index: "team_words", namedBy: name.ofTeamEntry}
)

// indexed reports whether the index of words can find a word. It needs three characters.
func indexed(word string) bool {
	return utf8.RuneCountInString(word) >= 3 && !strings.ContainsRune(word, 0)
}

// quoted keeps a word from being the index's syntax.
func quoted(word string) string { return `"` + strings.ReplaceAll(word, `"`, `""`) + `"` }

// onWords adds the terms for f.Text.
func (f Filter) onWords(w *where, table searchable) {
	terms := fold.Terms(f.Text)
	if len(terms) == 0 && strings.TrimSpace(f.Text) != "" {
		w.add(`FALSE`) // an accent alone finds nothing
	}
	var inTextAlone []string
	for _, term := range terms {
		var elsewhere where
		if !term.Quoted && slices.Contains(f.names, term.Text) {
			named, args := table.namedBy(nameOf(term.Text))
			elsewhere.add(named, args...)
		}
		if labels := f.labels[term.Text]; labels != nil && table.hasLabels {
			under, args := labels.ofOwnEntry()
			elsewhere.add(under, args...)
		}
		if len(elsewhere.terms) == 0 {
			inTextAlone = append(inTextAlone, term.Text)
			continue
		}
		var inText where
		table.onText(&inText, term.Text)
		either := strings.Join(inText.terms, " AND ") + " OR " + strings.Join(elsewhere.terms, " OR ")
		w.add("("+either+")", append(inText.args, elsewhere.args...)...)
	}
	table.onText(w, inTextAlone...)
}

// onText requires that an entry's own text has each of some terms.
func (table searchable) onText(w *where, terms ...string) {
	var words, beyondIndex []string
	for _, term := range terms {
		for word := range strings.FieldsSeq(term) {
			if indexed(word) {
				words = append(words, quoted(word))
			}
		}
		if !indexed(term) || strings.Contains(term, " ") {
			beyondIndex = append(beyondIndex, term)
		}
	}
	if len(words) > 0 {
		w.add(`seq IN (SELECT rowid FROM `+table.index+` WHERE `+table.index+` MATCH ?)`, strings.Join(words, " "))
	}
	slices.Sort(beyondIndex)
	for _, term := range slices.Compact(beyondIndex) {
		w.add(`has_term(text, ?)`, term)
	}
}

// name is a word of a search, read as each kind of name.
type name struct {
	word              string
	firstID, lastID   string // the ids that it stands for
	firstDID, lastDID string
}

func nameOf(word string) name {
	n := name{word: word, firstID: word, lastID: word}
	if len(strings.TrimPrefix(word, "did:plc:")) >= minIDPrefix {
		n.lastID += "~"
	}
	method := "did:plc:"
	if strings.HasPrefix(word, "did:") {
		method = ""
	}
	n.firstDID = method + n.firstID
	n.lastDID = method + n.lastID
	return n
}

// ownAgents selects the keys of the agents that go by the name.
func (n name) ownAgents() (query string, args []any) {
	query = agentsThat(
		`a.type = ? COLLATE NOCASE`,
		`a.agent_id BETWEEN ? AND ?`,
		`a.began_in BETWEEN ? AND ?`,
		`a.key IN (SELECT agent FROM accounts WHERE did BETWEEN ? AND ? OR handle = ?)`,
	)
	return query, []any{
		n.word,
		agentIDOf(n.firstID), agentIDOf(n.lastID),
		n.firstID, n.lastID,
		n.firstDID, n.lastDID, n.word,
	}
}

func (n name) ofOwnEntry() (term string, args []any) {
	agents, args := n.ownAgents()
	return `agent IN (` + agents + `) OR id BETWEEN ? AND ?`, append(args, n.firstID, n.lastID)
}

func (n name) ofTeamEntry() (term string, args []any) {
	return `id BETWEEN ? AND ? OR did BETWEEN ? AND ? OR agent_type = ? COLLATE NOCASE`,
		[]any{n.firstID, n.lastID, n.firstDID, n.lastDID, n.word}
}

// withNames lets a search find ids and agents' types. Few words name anything,
// and the rest keep the faster query.
func (j *Journal) withNames(ctx context.Context, f Filter) (Filter, error) {
	for _, term := range fold.Terms(f.Text) {
		if term.Quoted || !indexed(term.Text) {
			continue
		}
		known, err := j.isKnown(ctx, nameOf(term.Text), f.Team)
		if err != nil {
			return f, err
		}
		if known {
			f.names = append(f.names, term.Text)
		}
	}
	return f, nil
}

// isKnown reports whether any entry or agent goes by a name.
func (j *Journal) isKnown(ctx context.Context, n name, orTeam bool) (bool, error) {
	agents, args := n.ownAgents()
	query := `SELECT EXISTS (` + agents + `) OR EXISTS (SELECT 1 FROM entries WHERE id BETWEEN ? AND ?)`
	args = append(args, n.firstID, n.lastID)
	if orTeam {
		query += ` OR EXISTS (SELECT 1 FROM team_entries WHERE id BETWEEN ? AND ?)
			OR EXISTS (SELECT 1 FROM team_repos WHERE did BETWEEN ? AND ? OR type = ? COLLATE NOCASE)`
		args = append(args, n.firstID, n.lastID, n.firstDID, n.lastDID, n.word)
	}
	return sqlite.One[bool](j.db.QueryRow(ctx, query, args...))
}
