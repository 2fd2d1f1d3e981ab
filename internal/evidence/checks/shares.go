package checks

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/note"
)

// Share is one runner's share of a script or a target, before its result is known.
type Share struct {
	Part   note.Part
	Runner *runners.Runner // nil for a task whose programs byline does not know
	Proved bool            // the script succeeds only if this ran and succeeded
}

// share returns the check as a part of a script.
func (check Planned) share(r *runners.Runner, proved bool) Share {
	return Share{Part: note.Part{Kind: check.Kind, Command: check.Command, Reach: check.Reach}, Runner: r, Proved: proved}
}

// ownShares returns a command of a script as shares of that script.
func (c *command) ownShares() (shares []Share) {
	for _, check := range c.Checks {
		own := check.Shares
		if own == nil {
			own = []Share{check.share(check.Plan.onlyRunner(), true)}
		}
		// The project's own options are trusted, though byline cannot tell how they narrow it.
		if check.Doubt != "" && check.Doubt != unknownOption {
			own = unproved(own)
		}
		shares = append(shares, own...)
	}
	return shares
}

func unproved(shares []Share) []Share {
	shares = slices.Clone(shares)
	for i := range shares {
		shares[i].Proved = false
	}
	return shares
}

// narrowed returns shares as they run under the options and variables that their task was given.
func narrowed(shares []Share, by note.Reach) []Share {
	shares = slices.Clone(shares)
	for i := range shares {
		reach := &shares[i].Part.Reach
		reach.Filter += by.Filter
		reach.Extras = union(reach.Extras, by.Extras...)
	}
	return shares
}

// learnFromShares completes what is known of a script or a target from the runners that it starts.
func (check *Planned) learnFromShares() {
	if check.Kind == note.General {
		check.Tests = check.testing()
	}
	var own []note.Part // of the check's kind, and so not its preparation
	for _, share := range check.Shares {
		if share.Part.Kind == check.Kind || check.Kind == note.General {
			own = append(own, share.Part)
		}
	}
	if own == nil || check.Plan.HasUnknown() {
		return
	}
	check.Family = own[0].Family
	if slices.ContainsFunc(own, func(part note.Part) bool { return part.Family != check.Family }) {
		check.Family = ""
	}
	for _, part := range own {
		for _, folder := range part.Outside {
			if !slices.ContainsFunc(own, func(other note.Part) bool { return mayReach(other, folder) }) {
				check.Outside = union(check.Outside, folder)
			}
		}
	}
}

// mayReach reports whether a part may check the Go module in a folder.
func mayReach(part note.Part, folder string) bool {
	return part.Module == folder || part.Family == ""
}

// testing says whether a general check runs tests, if its commands show that.
func (check Planned) testing() note.Testing {
	perhaps := check.Shares == nil || check.Plan.HasUnknown()
	for _, share := range check.Shares {
		if share.Part.Kind == note.Test && share.Proved {
			return note.WithTests
		}
		perhaps = perhaps || share.Part.Kind == note.Test || share.Part.Kind == note.General
	}
	if perhaps {
		return ""
	}
	return note.WithoutTests
}
