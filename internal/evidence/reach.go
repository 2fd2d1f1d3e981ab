package evidence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

const (
	maxReach      = 200 // bytes of a check's paths
	maxExtras     = 8   // of one check; more are matched only as a whole
	maxExtrasText = 500
)

// bounded keeps a reach small, since every stamp reads it. One that is cut
// down is covered only by itself or by a check of its whole module.
func bounded(r note.Reach) note.Reach {
	if text := fmt.Sprint(r.Paths); len(text) > maxReach {
		r.Paths = []string{shell.Join(r.Module, "...")}
		r.Filter += text
	}
	for _, text := range []*string{&r.Filter, &r.Variant} {
		if *text != "" {
			*text = digest(*text)
		}
	}
	r.Extras = concealed(r.Extras)
	r.Implied = concealed(r.Implied)
	return r
}

// concealed returns a short list of extras without their values, which may be secrets.
func concealed(extras []string) []string {
	extras = slices.Compact(slices.Sorted(slices.Values(extras)))
	if text := strings.Join(extras, " "); len(extras) > maxExtras || len(text) > maxExtrasText {
		return []string{digest(text)}
	}
	for i, extra := range extras {
		if name, value, ok := strings.Cut(extra, "="); ok {
			extras[i] = name + "=" + digest(value)
		}
	}
	return extras
}

// omits reports whether e leaves out something that old had, such as a build tag.
// A script that is run in the same way answers for itself, even if its lines have changed.
func (e entry) omits(old entry) bool {
	again := e.Command == old.Command && e.Module == old.Module && e.Filter == old.Filter
	return !e.Has(old.Extras) || !again && !e.Has(old.Implied) || e.SkipsMoreThan(old.Reach)
}

// covers reports whether e looked at all that old did.
func (e entry) covers(old entry) bool {
	if e.Filter != "" && e.Filter != old.Filter {
		return false
	}
	for _, path := range old.Paths {
		if !slices.ContainsFunc(e.Paths, func(own string) bool {
			prefix, recursive := strings.CutSuffix(own, "...")
			return own == path || recursive && strings.HasPrefix(path+"/", prefix)
		}) {
			return false
		}
	}
	return true
}
