package render

import (
	"fmt"
	"maps"
	"slices"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/journal"
)

// maxPlaces is how many places are listed under one heading.
const maxPlaces = 20

// Redaction writes where a text is, and what would become of each place. It
// writes nothing that anyone said, since that would show the text.
func (p Printer) Redaction(r app.Redaction) {
	var retracted, masked, kept []string
	listed := map[string]bool{}
	for _, e := range r.Notes {
		listed[e.URI] = true
		retracted = append(retracted, mention(e))
	}
	for _, record := range r.Records {
		if !listed[record.URI()] {
			retracted = append(retracted, record.URI())
		}
	}
	for _, e := range r.Answers {
		masked = append(masked, mention(e))
	}
	values := map[string]int{}
	for _, cell := range r.Cells {
		if cell.Table != "entries" || cell.Column != "text" {
			values[cell.Column+" of "+cell.Table]++
		}
	}
	for _, column := range slices.Sorted(maps.Keys(values)) {
		masked = append(masked, fmt.Sprintf("the journal's %s (%d)", column, values[column]))
	}
	for _, record := range r.Foreign {
		kept = append(kept, record.URI()+", in an account that is not this home's")
	}
	headings := []string{"To retract:", "To mask:", "To rewrite:", "To remove:", "It stays in these, which byline does not change:"}
	maskedFiles, rewritten, removed, keptFiles := r.Paths()
	places := [][]string{retracted, append(masked, maskedFiles...), rewritten, removed, append(kept, keptFiles...)}
	if len(slices.Concat(places...)) == 0 {
		fmt.Fprintln(p.w, "The text is in no entry or file. It may still be in the databases' unused space, which redacting clears.")
	}
	for i, heading := range headings {
		p.places(heading, places[i])
	}
	for _, did := range r.Unsigned {
		fmt.Fprintln(p.w, p.Warn(plain.Line(app.LostArchive(string(did)))))
	}
}

func mention(e journal.Entry) string {
	return join("  ", short(e.ID), when(e.CreatedAt), string(e.Kind), string(e.Status))
}

func (p Printer) places(heading string, places []string) {
	if len(places) == 0 {
		return
	}
	fmt.Fprintln(p.w, p.Bold(heading))
	for _, place := range places[:min(len(places), maxPlaces)] {
		fmt.Fprintln(p.w, " ", plain.Line(place))
	}
	if more := len(places) - maxPlaces; more > 0 {
		fmt.Fprintf(p.w, "  and %d more\n", more)
	}
}
