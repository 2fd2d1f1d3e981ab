package cmdline

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// showsFailure reports whether the output holds a line with which a check fails, and that is the check's own.
func (r *reader) showsFailure(c *command, known *patterns) bool {
	return slices.ContainsFunc(r.currentStreams(c), func(s *stream) bool {
		closed := s.own.any(r.where(s, func(line string) bool { return known.byAny(line, closes) }))
		return s.own.any(func(i int) bool {
			line := r.text(s, i)
			switch {
			case known.byRunner(line, fails):
				return !slices.ContainsFunc(r.otherSources(s, i), r.mayHaveFailed)
			case known.byHost(line, fails):
				return len(c.Checks) == 1 && r.ownsHostLine(s, i)
			case len(s.peers) == 0 && known.byRunner(line, listsFile):
				return true
			}
			return !closed && known.byRunner(line, symptom) && len(r.otherSources(s, i)) == 0
		})
	})
}

// mayHaveFailed reports whether a stream is not a check's, or is that of one with a line of failure too.
func (r *reader) mayHaveFailed(s *stream) bool {
	if !s.isCheck() {
		return true
	}
	if r.skipped(s.command) {
		return false
	}
	return s.own.any(r.where(s, func(line string) bool { return s.command.patterns.byRunner(line, fails) }))
}

// ownsHostLine reports whether a line with which make or the like fails can only be the stream's.
func (r *reader) ownsHostLine(s *stream, i int) bool {
	line := r.text(s, i)
	for _, peer := range s.peers {
		other := peer.command
		switch {
		case other == s.command, !peer.own.holds(i):
		case runners.ScriptFailure.Match(line) && other.runsProgramOfPackage():
		case peer.isCheck():
			if other.patterns.byHost(line, fails) && !r.skipped(other) && r.ownLines(peer).holds(i) {
				return false
			}
		case other.Known && !other.Idle, other.outputKind() >= mayStartRunner, other.quotes(line):
			return false
		}
	}
	return r.ownLines(s).holds(i)
}

// runsProgramOfPackage reports whether the command is like `pnpm exec tsc`, which runs no script.
func (c *command) runsProgramOfPackage() bool {
	return c.Plan.Script == "" && !c.Plan.HasUnknown() && slices.Equal(c.Plan.Hosts, []*runners.Output{&runners.PackageManager})
}

// passIsRuledOut reports whether a line that may be a command's own rules out its pass.
func (r *reader) passIsRuledOut(c *command) bool {
	return slices.ContainsFunc(c.streams, func(s *stream) bool {
		lines := s.section
		if s.direct { // some harnesses put all of standard error last
			lines = r.out.all()
		}
		own := r.ownLines(s)
		return lines.any(func(i int) bool {
			line := r.text(s, i)
			if runners.NotStarted.Match(line) || c.patterns.byHost(line, rulesOutPass) {
				return own.holds(i) || !r.isAnothersComplaint(s, i)
			}
			return c.patterns.byRunner(line, rulesOutPass) && (s.own.holds(i) || !r.isAnothersComplaint(s, i))
		})
	})
}

// isAnothersComplaint reports whether a line that rules out a pass is in its place as another check's.
func (r *reader) isAnothersComplaint(s *stream, i int) bool {
	return slices.ContainsFunc(r.streams, func(other *stream) bool {
		if other.command == s.command || !other.isCheck() || !other.own.holds(i) {
			return false
		}
		mayBeSorted := s.direct && other.direct && s.section != other.section
		if mayBeSorted && other.section.to == len(r.out.lines) {
			return false // its place says nothing if standard error came last
		}
		return other.command.patterns.byAny(r.text(other, i), rulesOutPass)
	})
}
