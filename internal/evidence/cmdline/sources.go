package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
)

// lineNumber is what `grep -n` puts before a line.
const lineNumber runners.Pattern = `\d+[:-]`

// text returns a line as the stream's command printed it.
func (r *reader) text(s *stream, i int) string {
	line := r.out.lines[i]
	if slices.ContainsFunc(s.filters, func(f filter) bool { return f.grep.numbered }) {
		return lineNumber.Trim(line)
	}
	return line
}

// where returns a test of a line's index, given one of its text.
func (r *reader) where(s *stream, test func(line string) bool) func(int) bool {
	return func(i int) bool { return test(r.text(s, i)) }
}

// linesOf returns all that some streams may have printed.
func (r *reader) linesOf(streams ...*stream) (lines []string) {
	for _, s := range streams {
		own := r.ownLines(s)
		for i := own.from; i < own.to; i++ {
			lines = append(lines, r.text(s, i))
		}
	}
	return lines
}

// currentStreams returns a command's streams, without those from a file that an earlier run may have written.
func (r *reader) currentStreams(c *command) []*stream {
	return slices.DeleteFunc(slices.Clone(c.streams), func(s *stream) bool {
		return s.appended || s.stored && !r.surelyRan(c)
	})
}

// otherSources returns the other streams that are known to print a line, or that may print anything.
func (r *reader) otherSources(s *stream, i int) (sources []*stream) {
	for _, peer := range s.peers {
		if peer.command == s.command {
			continue
		}
		if !peer.own.holds(i) && !peer.command.Detached {
			continue
		}
		if r.mayHavePrinted(peer, s, i) {
			sources = append(sources, peer)
		}
	}
	return sources
}

func (r *reader) mayHavePrinted(peer, s *stream, i int) bool {
	if peer.isCheck() {
		return peer.command.patterns.know(r.text(peer, i))
	}
	return peer.command.outputKind() == printsAnyText || peer.command.quotes(r.text(s, i))
}

// quotes reports whether a command has a line among its own arguments, as an echo does.
func (c *command) quotes(line string) bool {
	text := strings.Join(c.Args, " ") + " " + c.Input
	if c.Args[0] == "printf" && strings.Contains(text, "%") {
		return true
	}
	text = strings.NewReplacer(`\t`, " ", `\n`, " ").Replace(text)
	return strings.Contains(singleSpaced(text), singleSpaced(line))
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// owns reports whether a line is known as a check's, and no other command can have printed it.
func (r *reader) owns(s *stream, i int) bool {
	if !s.isCheck() || !s.own.holds(i) {
		return false
	}
	return s.command.patterns.know(r.text(s, i)) && len(r.otherSources(s, i)) == 0
}

// ownLines returns the lines that can be a stream's, without those that other checks' lines show to be theirs.
func (r *reader) ownLines(s *stream) span {
	own := s.own
	if len(s.peers) == 0 {
		return own
	}
	mine := own.all(func(i int) bool { return r.owns(s, i) })
	for _, peer := range s.peers {
		theirs := own.all(func(i int) bool { return r.owns(peer, i) })
		if len(theirs) == 0 || peer.command == s.command {
			continue
		}
		first := theirs[0]
		last := theirs[len(theirs)-1]
		switch {
		case peer.before(s) && (len(mine) == 0 || last < mine[0]):
			own.from = last + 1
			if len(mine) > 0 && s.command.patterns.namesScript(r.text(s, mine[0])) {
				own.from = mine[0]
			}
		case s.before(peer) && (len(mine) == 0 || first > mine[len(mine)-1]):
			own.to = first
		}
	}
	return own
}

// showsStart reports whether the output shows that a command began.
func (r *reader) showsStart(c *command) bool {
	began := func(line string) bool {
		if c.patterns.byAny(line, closes) || c.patterns.namesScript(line) {
			return true
		}
		return c.patterns.byRunner(line, fails) || c.patterns.byRunner(line, nothing)
	}
	return slices.ContainsFunc(c.streams, func(s *stream) bool {
		if s.stored || s.besideUnknownProgram() {
			return false
		}
		return s.own.any(func(i int) bool { return began(r.text(s, i)) && r.owns(s, i) })
	})
}

// mayPrintUnknownLines reports whether a stream may hold lines that byline does not know. A runner
// that is silent on success prints such lines once it has findings, which it then sums up.
func (r *reader) mayPrintUnknownLines(s *stream) bool {
	if !s.isCheck() {
		return true
	}
	for _, part := range s.command.Plan.Parts {
		if !part.Silent {
			return true
		}
	}
	known := s.command.patterns
	return s.own.any(func(i int) bool {
		line := r.text(s, i)
		return (known.byRunner(line, closes) || known.byRunner(line, fails)) && r.owns(s, i)
	})
}

// isAlone reports whether no other check has the same runner and prints among a command's lines.
func (r *reader) isAlone(c *command) bool {
	return !slices.ContainsFunc(c.streams, func(s *stream) bool { return slices.ContainsFunc(s.peers, s.sharesRunnerWith) })
}

func (s *stream) sharesRunnerWith(peer *stream) bool {
	if peer.command == s.command || !peer.isCheck() {
		return false
	}
	return slices.ContainsFunc(peer.command.patterns.runners, func(r *runners.Runner) bool {
		return slices.Contains(s.command.patterns.runners, r)
	})
}
