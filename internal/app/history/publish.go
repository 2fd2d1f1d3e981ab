package history

import (
	"context"
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/journal"
)

// CheckPublishable returns the account that would sign a final answer, or says
// why the answer cannot be published.
func CheckPublishable(ctx context.Context, h *app.Home, answer journal.Entry) (journal.Account, error) {
	if len(answer.Text) > scrobble.MaxAnswerBytes {
		return journal.Account{}, fmt.Errorf("it has %d bytes, and a record holds %d", len(answer.Text), scrobble.MaxAnswerBytes)
	}
	// An answer is masked when it is kept, but it may be older than a rule or a key.
	if found := h.Journal.Scanner().Find(answer.Text); len(found) > 0 {
		line := 1 + strings.Count(answer.Text[:found[0].Start], "\n")
		return journal.Account{}, fmt.Errorf("its line %d seems to hold a secret (%s); remove that with `byline redact`", line, found[0].Kind)
	}
	if err := scrobble.Validate(scrobble.Answers, answer.Record()); err != nil {
		return journal.Account{}, err
	}
	return h.Journal.Signer(ctx, answer)
}
