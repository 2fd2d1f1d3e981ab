package cmdline

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

const maxRoutes = 64 // pipes and files that are followed on one line

// stream is one way by which a command's text reaches the line's output.
type stream struct {
	command *command
	printer int // the index of the last command on the way
	filters []filter

	complete bool // it carries both standard output and standard error
	direct   bool // standard error goes around the filters
	stored   bool // the text passed through a file
	appended bool // and that file may hold older text too
	shared   bool // other commands' text passes through the same filters

	section span      // the lines between the echoes around it
	own     span      // those of them that can be its own
	peers   []*stream // the other streams in the section
}

func (s *stream) isCheck() bool { return len(s.command.Checks) > 0 }

// isUnknownProgram reports whether the stream is that of a program which may start any runner.
func (s *stream) isUnknownProgram() bool {
	return !s.isCheck() && s.command.outputKind() == mayStartRunner
}

func (s *stream) besideUnknownProgram() bool {
	return slices.ContainsFunc(s.peers, (*stream).isUnknownProgram)
}

func (s *stream) before(other *stream) bool {
	if s.printer != other.printer {
		return s.printer < other.printer
	}
	return s.command.index < other.command.index
}

// tracer follows each command's text through a line's pipes and files.
type tracer struct {
	commands []*command
	filters  []*command // those that only pass another's text on
	left     int
}

// traceStreams gives each command its streams, and returns those that may print, in the order in which they do.
func traceStreams(commands []*command) (all []*stream) {
	t := tracer{commands: commands, left: maxRoutes}
	for _, c := range commands {
		if len(c.Args) == 0 || c.Expanded || slices.Contains(t.filters, c) {
			continue
		}
		c.streams = t.streamsOf(c)
		if len(c.Checks) > 0 || c.outputKind() != printsNothing {
			all = append(all, c.streams...)
		}
	}
	slices.SortStableFunc(all, func(a, b *stream) int { return cmp.Compare(a.printer, b.printer) })
	for i := 1; i < len(all); i++ {
		if all[i-1].printer == all[i].printer {
			all[i-1].shared = true
			all[i].shared = true
		}
	}
	return all
}

func (t *tracer) streamsOf(c *command) []*stream {
	merged := c.Stderr == c.Stdout
	start := stream{command: c, printer: c.index, complete: merged || c.Stderr == nil, direct: c.Stderr == nil}
	streams := t.follow(start, c.Stdout)
	if merged || slices.ContainsFunc(streams, func(s *stream) bool { return s.complete }) {
		return streams
	}
	_, isTextTool := filterOf(c.Args)
	if isTextTool || len(c.Checks) == 0 && c.outputKind() == printsAnyText {
		return streams // its standard error holds nothing that it has read
	}
	return append(streams, t.follow(stream{command: c, printer: c.index}, c.Stderr)...)
}

// follow returns the streams in which s ends once it has gone into sink.
func (t *tracer) follow(s stream, sink *shell.Sink) []*stream {
	if sink == nil {
		return []*stream{&s}
	}
	t.left--
	if t.left < 0 {
		return nil
	}
	if sink.Reader == nil {
		return t.throughFile(s, sink.Path, sink.Appends)
	}
	at := slices.IndexFunc(t.commands, func(c *command) bool { return c.Step == sink.Reader })
	next := t.commands[at]
	f, isTextTool := filterOf(next.Args)
	if !isTextTool || len(f.files) > 0 { // it has a stream of its own
		return t.through(s, next, filter{does: mangles})
	}
	t.filters = append(t.filters, next)
	streams := t.through(s, next, f)
	if shell.Program(next.Args[0]) == "tee" {
		s.printer = next.index
		appends := slices.ContainsFunc(next.Args, isOption)
		for _, name := range slices.DeleteFunc(slices.Clone(next.Args[1:]), isOption) {
			streams = append(streams, t.throughFile(s, shell.Join(next.Dir, name), appends)...)
		}
	}
	return streams
}

func (t *tracer) through(s stream, next *command, f filter) []*stream {
	s.printer = next.index
	s.filters = append(slices.Clip(s.filters), f)
	return t.follow(s, next.Stdout)
}

// throughFile follows s to each later command that prints a file, until something else may have written it.
func (t *tracer) throughFile(s stream, path string, appends bool) (streams []*stream) {
	if path == "" || path == shell.Discard {
		return nil
	}
	s.stored = true
	s.appended = s.appended || appends
	s.complete = s.complete && !s.direct
	s.direct = false
	for _, c := range t.commands[s.printer+1:] {
		isFile := func(name string) bool { return shell.Join(c.Dir, name) == path }
		if slices.ContainsFunc(c.Writes, isFile) {
			break
		}
		if len(c.Args) == 0 {
			continue
		}
		quiet := c.outputKind() == printsNothing
		f, _ := filterOf(c.Args)
		if !quiet && len(f.files) == 1 && isFile(f.files[0]) {
			t.filters = append(t.filters, c)
			streams = append(streams, t.through(s, c, f)...)
			continue
		}
		changed, _ := harmless(c.Args)
		if slices.ContainsFunc(changed, isFile) || quiet && slices.ContainsFunc(c.Args, isFile) {
			break
		}
	}
	return streams
}

// limit returns the most lines that the stream can hold, or false if there is no such number.
func (s *stream) limit() (most int, ok bool) {
	if s.command.Hidden || s.shared {
		return 0, false
	}
	if s.direct && s.isCheck() {
		return 0, false
	}
	for _, f := range s.filters {
		if f.does == mangles {
			ok = false
		} else if f.lines > 0 && (!ok || f.lines < most) {
			most = f.lines
			ok = true
		}
	}
	return most, ok
}

// placeStreams gives each stream its section of the output, its peers there, and the lines that can be its own.
func (r *reader) placeStreams() {
	r.streams = slices.DeleteFunc(r.streams, func(s *stream) bool { return s.command.mark != nil && s.command.mark.settled })
	for _, s := range r.streams {
		s.section = r.sectionAt(s.printer)
		s.own = s.section
	}
	for i, s := range r.streams {
		if !s.isCheck() {
			continue
		}
		s.peers = r.peersOf(s)
		if len(s.peers) == 0 || r.out.cut {
			continue
		}
		if slices.ContainsFunc(s.peers, func(peer *stream) bool { return peer.command.Detached }) {
			continue
		}
		own := s.section
		if most, ok := limitOf(r.streams[:i+1], s.section); ok {
			own.to = min(own.to, s.section.from+most)
		}
		if most, ok := limitOf(r.streams[i:], s.section); ok {
			own.from = max(own.from, s.section.to-most)
		}
		if own.size() >= 0 {
			s.own = own
		}
	}
}

func (r *reader) peersOf(s *stream) (peers []*stream) {
	for _, other := range r.streams {
		if other != s && (other.section == s.section || other.command.Detached) {
			peers = append(peers, other)
		}
	}
	return peers
}

// limitOf returns the most lines that some streams can hold in a section.
func limitOf(streams []*stream, section span) (sum int, ok bool) {
	for _, s := range streams {
		if s.section != section {
			continue
		}
		most, ok := s.limit()
		if !ok {
			return 0, false
		}
		sum += most
	}
	return sum, true
}
