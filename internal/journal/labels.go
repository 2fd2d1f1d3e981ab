package journal

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/journal/fold"
)

// labelled holds the ids of what has a term of a search in its label, by kind of
// label: "title" for sessions, "task" for agents, and "branch" for branches.
type labelled map[string][]string

// selectLabels steps from one branch to the next in the index, and so reads no entry.
const selectLabels = `WITH RECURSIVE step (branch) AS (
		SELECT '' UNION ALL SELECT (SELECT min(branch) FROM entries WHERE branch > step.branch) FROM step WHERE branch IS NOT NULL)
	SELECT kind, id, label FROM (
		SELECT 'branch' AS kind, branch AS id, branch AS label FROM step WHERE branch != ''
		UNION ALL SELECT 'title', id, title FROM sessions WHERE title != ''
		UNION ALL SELECT 'task', key, task FROM agents WHERE task != '')`

// mayHave returns a clause that passes over most labels with none of some terms,
// which spares folding them. SQLite can ignore case only in ASCII.
func mayHave(terms []fold.Term) (clause string, args []any) {
	clause = ` WHERE length(label) != octet_length(label)`
	for _, term := range terms {
		if indexed(term.Text) {
			clause += ` OR label LIKE ?`
			args = append(args, "%"+strings.ReplaceAll(term.Text, " ", "%")+"%")
		}
	}
	return clause, args
}

// withLabels lets a search find an entry by its session's title, its agent's task or its branch.
func (j *Journal) withLabels(ctx context.Context, f Filter) (Filter, error) {
	terms := fold.Terms(f.Text)
	clause, args := mayHave(terms)
	if len(args) == 0 || len(f.Text) > MaxText {
		return f, nil
	}
	type label struct{ kind, id, text string }
	scan := func(row sqlite.Row) (l label, err error) {
		err = row.Scan(&l.kind, &l.id, &l.text)
		return l, err
	}
	f.labels = map[string]labelled{}
	for l, err := range sqlite.Each(ctx, j.db, scan, selectLabels+clause, args...) {
		if err != nil {
			return f, err
		}
		for _, term := range termsIn(fold.Line(l.text), terms) {
			if f.labels[term] == nil {
				f.labels[term] = labelled{}
			}
			f.labels[term][l.kind] = append(f.labels[term][l.kind], l.id)
		}
	}
	return f, nil
}

// termsIn returns the terms that a label has. A letter or two are in
// most labels, so they count only beside a longer term.
func termsIn(label string, terms []fold.Term) []string {
	var found []string
	for _, term := range terms {
		if strings.Contains(label, term.Text) {
			found = append(found, term.Text)
		}
	}
	if !slices.ContainsFunc(found, indexed) {
		return nil
	}
	return found
}

// ofOwnEntry returns a term that holds for the entries under these labels.
func (l labelled) ofOwnEntry() (term string, args []any) {
	ids, _ := json.Marshal(l) // which cannot fail
	term = `agent IN (SELECT value FROM json_each(?, '$.task')
			UNION ALL SELECT key FROM agents WHERE began_in IN (SELECT value FROM json_each(?, '$.title')))
		OR branch IN (SELECT value FROM json_each(?, '$.branch'))`
	return term, []any{string(ids), string(ids), string(ids)}
}
