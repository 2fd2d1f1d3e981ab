package page

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"

	"github.com/byline-dev/byline/internal/app/importer"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/journal"
)

// statsView is what `byline stats` prints.
type statsView struct {
	By           journal.Grouping `json:"by"`
	Groups       []journal.Stats  `json:"groups"`
	EnoughClaims int              `json:"enough_claims"`
}

func (a api) stats(_ http.Header, req *http.Request) (any, error) {
	query := req.URL.Query()
	by, err := journal.ParseGrouping(cmp.Or(query.Get("by"), string(journal.ByModel)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errBadQuery, err)
	}
	since, err := timeOf(query, "from")
	if err != nil {
		return nil, err
	}
	groups, err := importer.Stats(req.Context(), a.Home, by, since)
	return statsView{By: by, Groups: append([]journal.Stats{}, groups...), EnoughClaims: journal.EnoughClaims}, err
}

// addStatsFilters reads the parameters by which a figure of the stats leads to its entries.
func addStatsFilters(f *journal.Filter, query url.Values) error {
	f.Model = query.Get("model")
	f.Harness = harness.Name(query.Get("harness"))
	switch only := query.Get("only"); only {
	case "":
	case "answers", "weakened":
		f.Kind = journal.Answer
		f.Weakened = only == "weakened"
	default:
		return fmt.Errorf("%w: only is %.40q: give answers or weakened", errBadQuery, only)
	}
	return nil
}
