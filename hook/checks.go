package hook

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/gitinfo"
	"github.com/byline-dev/byline/internal/home/spool"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// keepChecks spools the checks that this event ended, for `byline check` and
// `byline report`. One that has no tree says nothing about any commit.
func keepChecks(h *handler) error {
	var errs []error
	for _, check := range h.finished {
		if check.Tree == "" {
			continue
		}
		data, err := json.Marshal(check)
		if err == nil {
			code := note.CodeState{Git: gitinfo.Locate(check.Root)}
			err = spool.Put(h.dir, spool.Item{Kind: spool.Check, ID: stamp.NewID("check", check.ID), Code: code, Data: data})
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot record a check for its commit: %w", err))
		}
	}
	return errors.Join(errs...)
}
