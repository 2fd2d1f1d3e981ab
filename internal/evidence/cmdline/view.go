package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
)

const (
	// A harness trims blank lines from the ends of an output, so a filter may have printed more lines than show.
	trimmedLines = 3
	trimmedBytes = 20

	narrowTail = 2   // lines that a failed run may end with, and that are all blank
	longLine   = 200 // bytes, for the size of `tail -c` in lines
)

// view is how much of a command's output its filters and the harness have let through.
type view struct {
	keepsStart, keepsEnd bool
	window               int // the fewest lines that a tail has kept, or 0 with no tail
	greps                []grep
}

// look works out the view from the last filter back, since what a filter printed is known only if the later ones cut nothing.
func (h hearing) look() view {
	v := view{keepsStart: !h.out.cut, keepsEnd: true}
	counted := !h.out.cut
	for _, f := range slices.Backward(h.filters) {
		cutNothing := counted && h.fitsIn(f)
		switch f.does {
		case mangles:
			return view{}
		case keepsStart:
			v.keepsEnd = v.keepsEnd && cutNothing
		case keepsEnd:
			v.keepsStart, counted = v.keepsStart && cutNothing, cutNothing
			if size := max(1, f.lines, f.bytes/longLine); v.window == 0 || size < v.window {
				v.window = size
			}
		case keepsMatches:
			v.greps, counted = append(v.greps, f.grep), false
		case keepsAll:
		}
	}
	return v
}

// fitsIn reports whether the voice printed less than a head or a tail would have kept.
func (h hearing) fitsIn(f filter) bool {
	seen := h.lines
	if h.shared {
		seen = h.stretch
	}
	if f.bytes > 0 {
		return len(h.Output)+trimmedBytes < f.bytes
	}
	switch {
	case h.isTight() || slices.ContainsFunc(h.filters, func(f filter) bool { return f.does == keepsMatches && !f.grep.keeps("") }):
		return seen.size() < f.lines
	case strings.TrimSpace(h.Output) == "" || seen.size() == 0:
		return trimmedLines <= f.lines
	}
	return seen.size()+trimmedLines < f.lines
}

// isTight reports whether the command is known to print no blank line first or last.
func (h hearing) isTight() bool {
	return !slices.ContainsFunc(h.Plan.Parts, func(p checks.Part) bool { return p.Runner == nil || !p.Runner.Output.Tight }) &&
		!slices.ContainsFunc(h.Plan.Hosts, func(o *runners.Output) bool { return !o.Tight })
}

// tailIsWide reports whether a tail would have kept a complaint with which the command ended.
func (h hearing) tailIsWide() bool {
	blanks := narrowTail
	for _, r := range h.words.runners {
		blanks = max(blanks, r.Output.Blanks)
	}
	return h.window == 0 || h.window > blanks || h.isTight() && len(h.Plan.Hosts) == 0
}

// drops reports whether a grep may have dropped a line.
func (v view) drops(line string) bool {
	return slices.ContainsFunc(v.greps, func(g grep) bool { return !g.keeps(line) })
}
