package page

import (
	"context"
	"fmt"
	"net/http"

	"github.com/byline-dev/byline/internal/journal"
)

// onItems makes an endpoint that acknowledges items, or undoes that. The page names
// the items that it showed, so Done never covers one that has come since.
func (a api) onItems(change func(context.Context, ...journal.Item) error) endpoint {
	return func(_ http.Header, req *http.Request) (any, error) {
		var items []journal.Item
		for _, text := range req.URL.Query()["item"] {
			item, err := journal.ParseItem(text)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", errBadQuery, err)
			}
			items = append(items, item)
		}
		defer a.recent.forget()
		return struct{}{}, change(req.Context(), items...)
	}
}
