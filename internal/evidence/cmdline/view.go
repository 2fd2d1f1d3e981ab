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
	keepsStart bool
	keepsEnd   bool
	window     int // the fewest lines that a tail has kept, or 0 with no tail
	greps      []grep
}

// viewOf works from the last filter back, since what a filter printed is known only if the later ones cut nothing.
func (r *reader) viewOf(s *stream) view {
	v := view{keepsStart: !r.out.cut, keepsEnd: true}
	counted := !r.out.cut
	for _, f := range slices.Backward(s.filters) {
		cutNothing := counted && r.fitsIn(s, f)
		switch f.does {
		case mangles:
			return view{}
		case keepsStart:
			v.keepsEnd = v.keepsEnd && cutNothing
		case keepsEnd:
			v.keepsStart = v.keepsStart && cutNothing
			counted = cutNothing
			if size := max(1, f.lines, f.bytes/longLine); v.window == 0 || size < v.window {
				v.window = size
			}
		case keepsMatches:
			v.greps = append(v.greps, f.grep)
			counted = false
		case keepsAll:
		}
	}
	return v
}

// fitsIn reports whether a stream held less than a head or a tail would have kept.
func (r *reader) fitsIn(s *stream, f filter) bool {
	if f.bytes > 0 {
		return len(r.end.Output)+trimmedBytes < f.bytes
	}
	seen := s.section
	if !s.shared {
		seen = r.ownLines(s)
	}
	switch {
	case isTight(s.command.Plan), slices.ContainsFunc(s.filters, filter.dropsBlankLines):
		return seen.size() < f.lines
	case strings.TrimSpace(r.end.Output) == "", seen.size() == 0:
		return trimmedLines <= f.lines
	}
	return seen.size()+trimmedLines < f.lines
}

func (f filter) dropsBlankLines() bool { return f.does == keepsMatches && !f.grep.keeps("") }

// isTight reports whether a plan is known to print no blank line first or last.
func isTight(plan checks.Plan) bool {
	if slices.ContainsFunc(plan.Hosts, func(host *runners.Output) bool { return !host.Tight }) {
		return false
	}
	return !slices.ContainsFunc(plan.Parts, func(part checks.Part) bool { return part.Runner == nil || !part.Runner.Output.Tight })
}

func (v view) isWhole() bool { return v.keepsStart && v.keepsEnd && v.greps == nil }

// drops reports whether a grep may have dropped a line.
func (v view) drops(line string) bool {
	return slices.ContainsFunc(v.greps, func(g grep) bool { return !g.keeps(line) })
}
