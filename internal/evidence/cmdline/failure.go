package cmdline

import (
	"slices"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// text returns a line as the voice's command printed it.
func (r *run) text(v *voice, i int) string {
	line := r.out.lines[i]
	if slices.ContainsFunc(v.filters, func(f filter) bool { return f.grep.numbered }) {
		return runners.Pattern(`\d+[:-]`).Trim(line)
	}
	return line
}

// where returns a test of a line's index, given one of its text.
func (r *run) where(v *voice, test func(line string) bool) func(int) bool {
	return func(i int) bool { return test(r.text(v, i)) }
}

// rivals returns the other voices that are known to print a line, or that may print anything.
func (r *run) rivals(v *voice, i int) []*voice {
	return slices.DeleteFunc(slices.Clone(v.peers), func(p *voice) bool {
		switch {
		case p.command == v.command, !p.own.holds(i) && !p.Detached:
			return true
		case len(p.Checks) > 0:
			return !p.words.know(r.text(p, i))
		}
		return p.manner() != replays && !p.quotes(r.text(v, i))
	})
}

// owns reports whether a line is in the words of a voice, and of no other that can have printed it.
func (r *run) owns(v *voice, i int) bool {
	return len(v.Checks) > 0 && v.own.holds(i) && v.words.know(r.text(v, i)) && len(r.rivals(v, i)) == 0
}

// heard reports whether the output shows that a command began.
func (r *run) heard(c *command) bool {
	return slices.ContainsFunc(c.voices, func(v *voice) bool {
		return !v.stored && !v.besideScript() && v.own.any(func(i int) bool {
			line := r.text(v, i)
			return (c.words.byAny(line, closes) || c.words.byRunner(line, fails) || c.words.announces(line)) && r.owns(v, i)
		})
	})
}

// besideScript reports whether an unknown program, which may start any runner, prints in the same stretch.
func (v *voice) besideScript() bool {
	return slices.ContainsFunc(v.peers, func(p *voice) bool { return len(p.Checks) == 0 && p.manner() == starts })
}

// showsFailure reports whether the output holds a line with which a check fails, and that is the check's own.
func (r *run) showsFailure(c *command, w *words) bool {
	return slices.ContainsFunc(c.voices, func(v *voice) bool {
		if v.appended || v.stored && !r.surelyRan(c) {
			return false
		}
		closed := v.own.last(r.where(v, func(line string) bool { return w.byAny(line, closes) }))
		return v.own.any(func(i int) bool {
			switch line := r.text(v, i); {
			case w.byRunner(line, fails):
				return !slices.ContainsFunc(r.rivals(v, i), func(p *voice) bool { return r.mayHaveFailed(p) })
			case w.byHost(line, fails):
				return len(c.Checks) == 1 && r.isHostLine(v, i)
			default:
				return closed < 0 && w.byRunner(line, symptom) && len(r.rivals(v, i)) == 0
			}
		})
	})
}

// mayHaveFailed reports whether a rival is not a check, or is one that has a line of failure too.
func (r *run) mayHaveFailed(rival *voice) bool {
	if len(rival.Checks) == 0 {
		return true
	}
	return !r.skipped(rival.command) && rival.own.any(r.where(rival, func(line string) bool { return rival.words.byRunner(line, fails) }))
}

// isHostLine reports whether a line with which make or the like fails can only be the voice's.
func (r *run) isHostLine(v *voice, i int) bool {
	line := r.text(v, i)
	return !slices.ContainsFunc(v.peers, func(p *voice) bool {
		if p.command == v.command || !p.own.holds(i) {
			return false
		}
		if len(p.Checks) == 0 {
			return p.Known && !p.Idle || p.manner() >= starts || p.quotes(line)
		}
		return p.words.byHost(line, fails) && !r.skipped(p.command) && r.narrowed(p).holds(i)
	}) && r.narrowed(v).holds(i)
}

// narrowed returns the voice's own lines, without those that the lines of other checks show to be theirs.
func (r *run) narrowed(v *voice) span {
	s := v.own
	if len(v.peers) == 0 {
		return s
	}
	mine := s.all(func(i int) bool { return r.owns(v, i) })
	for _, p := range v.peers {
		theirs := s.all(func(i int) bool { return r.owns(p, i) })
		if len(theirs) == 0 || p.command == v.command {
			continue
		}
		first, last := theirs[0], theirs[len(theirs)-1]
		if p.before(v) && (len(mine) == 0 || last < mine[0]) {
			s.from = last + 1
			if len(mine) > 0 && v.words.announces(r.text(v, mine[0])) {
				s.from = mine[0]
			}
		} else if v.before(p) && (len(mine) == 0 || first > mine[len(mine)-1]) {
			s.to = first
		}
	}
	return s
}

func (v *voice) before(other *voice) bool {
	return v.printer < other.printer || v.printer == other.printer && v.index < other.index
}

// linesOf returns all that a command may have printed.
func (r *run) linesOf(c *command) (lines []string) {
	for _, v := range c.voices {
		s := r.narrowed(v)
		for i := s.from; i < s.to; i++ {
			lines = append(lines, r.text(v, i))
		}
	}
	return lines
}
