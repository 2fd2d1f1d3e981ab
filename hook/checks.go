package hook

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/home"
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
			code := note.CodeState{Git: git.Locate(check.Root)}
			err = home.Spool(h.dir, home.SpoolItem{Kind: home.SpoolCheck, ID: stamp.NewID("check", check.ID), Code: code, Data: data})
		}
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot record a check for its commit: %w", err))
		}
	}
	return errors.Join(errs...)
}
