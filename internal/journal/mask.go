package journal

import (
	"encoding/json"

	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/home"
)

// SetSecrets gives the journal the home's own secrets, to mask beside those
// that it recognises by their form.
func (j *Journal) SetSecrets(known []secret.Known) { j.scanner.Store(&secret.Scanner{Known: known}) }

// Scanner returns the scanner that text passes through before the journal has it.
func (j *Journal) Scanner() secret.Scanner {
	if scanner := j.scanner.Load(); scanner != nil {
		return *scanner
	}
	return secret.Scanner{}
}

func (j *Journal) mask(text string) string { return j.Scanner().Mask(text) }

// maskItems returns spooled items without their secrets. Scanning takes time,
// so it comes before the transaction that stores them.
func (j *Journal) maskItems(items []home.SpoolItem) []home.SpoolItem {
	masked := make([]home.SpoolItem, len(items))
	for i, item := range items {
		item.Text = j.mask(item.Text)
		item.Code.MaskNames(j.mask)
		if item.Data != nil {
			item.Data = json.RawMessage(j.Scanner().MaskJSON(string(item.Data)))
		}
		masked[i] = item
	}
	return masked
}
