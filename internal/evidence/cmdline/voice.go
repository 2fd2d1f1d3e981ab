package cmdline

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

const maxRoutes = 64 // pipes and files that are followed on one line

// voice is one way by which a command's text reaches the line's output.
type voice struct {
	*command
	printer int // the index of the last command on the way
	filters []filter

	complete bool // it carries both standard output and standard error
	direct   bool // standard error goes around the filters
	stored   bool // the text passed through a file
	appended bool // and that file may hold older text too
	shared   bool // other commands' text passes through the same filters

	stretch span     // the lines between the echoes around it
	own     span     // those of them that can be its own
	peers   []*voice // the other voices in the stretch
}

// tracer follows each command's text through a line's pipes and files.
type tracer struct {
	*run
	passers []*command // the commands that only pass another's text on
	left    int
}

// traceVoices finds the line's voices, in the order in which they print.
func (r *run) traceVoices() {
	t := tracer{run: r, left: maxRoutes}
	for _, c := range r.commands {
		if len(c.Args) == 0 || c.Expanded || slices.Contains(t.passers, c) {
			continue
		}
		v := voice{command: c, printer: c.index, complete: c.Stderr == c.Stdout || c.Stderr == nil, direct: c.Stderr == nil}
		c.voices = t.follow(v, c.Stdout)
		_, onlyComplains := filterOf(c.Args) // on standard error, where a text tool prints nothing that it has read
		if c.Stderr != c.Stdout && !onlyComplains && !slices.ContainsFunc(c.voices, func(v *voice) bool { return v.complete }) {
			c.voices = append(c.voices, t.follow(voice{command: c, printer: c.index}, c.Stderr)...)
		}
		if len(c.Checks) > 0 || c.manner() != quiet {
			r.voices = append(r.voices, c.voices...)
		}
	}
	slices.SortStableFunc(r.voices, func(a, b *voice) int { return cmp.Compare(a.printer, b.printer) })
	for i, v := range r.voices[min(1, len(r.voices)):] {
		if before := r.voices[i]; before.printer == v.printer {
			before.shared, v.shared = true, true
		}
	}
}

// follow returns the voices in which v ends once it has gone into sink.
func (t *tracer) follow(v voice, sink *shell.Sink) []*voice {
	if sink == nil {
		return []*voice{&v}
	}
	if t.left--; t.left < 0 {
		return nil
	}
	if sink.Reader == nil {
		return t.throughFile(v, sink.Path, sink.Appends)
	}
	at := slices.IndexFunc(t.commands, func(c *command) bool { return c.Step == sink.Reader })
	reader := t.commands[at]
	f, filters := filterOf(reader.Args)
	if !filters || len(f.files) > 0 { // it has a voice of its own
		return t.through(v, reader, filter{does: mangles})
	}
	t.passers = append(t.passers, reader)
	voices := t.through(v, reader, f)
	if shell.Program(reader.Args[0]) == "tee" {
		v.printer = reader.index
		for _, name := range slices.DeleteFunc(slices.Clone(reader.Args[1:]), isOption) {
			voices = append(voices, t.throughFile(v, shell.Join(reader.Dir, name), slices.ContainsFunc(reader.Args, isOption))...)
		}
	}
	return voices
}

func (t *tracer) through(v voice, reader *command, f filter) []*voice {
	v.printer, v.filters = reader.index, append(slices.Clip(v.filters), f)
	return t.follow(v, reader.Stdout)
}

// throughFile follows v to each later command that prints a file, until something else may have written it.
func (t *tracer) throughFile(v voice, path string, appends bool) (voices []*voice) {
	if path == "" || path == shell.Discard {
		return nil
	}
	v.stored, v.appended = true, v.appended || appends
	v.complete, v.direct = v.complete && !v.direct, false
	for _, c := range t.commands[v.printer+1:] {
		names := func(name string) bool { return shell.Join(c.Dir, name) == path }
		if slices.ContainsFunc(c.Writes, names) {
			break
		}
		if len(c.Args) == 0 {
			continue
		}
		f, filters := filterOf(c.Args)
		if filters && len(f.files) == 1 && names(f.files[0]) && c.manner() != quiet {
			t.passers = append(t.passers, c)
			voices = append(voices, t.through(v, c, f)...)
		} else if changed, _ := harmless(c.Args); slices.ContainsFunc(changed, names) || c.manner() == quiet && slices.ContainsFunc(c.Args, names) {
			break
		}
	}
	return voices
}

// limit returns the most lines that the voice can print, or false if there is no such number.
func (v *voice) limit() (most int, ok bool) {
	for _, f := range v.filters {
		if f.does == mangles {
			ok = false
		} else if f.lines > 0 && (!ok || f.lines < most) {
			most, ok = f.lines, true
		}
	}
	return most, ok && !v.Hidden && !v.shared && (!v.direct || len(v.Checks) == 0)
}

// placeVoices gives each voice its stretch of the output, its peers there, and the lines that can be its own.
func (r *run) placeVoices() {
	r.voices = slices.DeleteFunc(r.voices, func(v *voice) bool { return v.mark != nil && v.mark.settled })
	for _, v := range r.voices {
		v.stretch = r.stretchAt(v.printer)
	}
	for i, v := range r.voices {
		if len(v.Checks) == 0 {
			v.own = v.stretch
			continue
		}
		for _, other := range r.voices {
			if other != v && (other.stretch == v.stretch || other.Detached) {
				v.peers = append(v.peers, other)
			}
		}
		v.own = v.stretch
		if most, ok := limitOf(r.voices[:i+1], v.stretch); ok {
			v.own.to = min(v.own.to, v.stretch.from+most)
		}
		if most, ok := limitOf(r.voices[i:], v.stretch); ok {
			v.own.from = max(v.own.from, v.stretch.to-most)
		}
		if v.own.size() < 0 || len(v.peers) == 0 || r.out.cut || slices.ContainsFunc(v.peers, func(p *voice) bool { return p.Detached }) {
			v.own = v.stretch
		}
	}
}

// limitOf returns the most lines that some voices can print in a stretch.
func limitOf(voices []*voice, stretch span) (sum int, ok bool) {
	for _, v := range voices {
		if v.stretch != stretch {
			continue
		}
		most, ok := v.limit()
		if !ok {
			return 0, false
		}
		sum += most
	}
	return sum, true
}
