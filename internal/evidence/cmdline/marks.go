package cmdline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

const maxMarks = 40 // on one line

// mark is the line that an echo prints. It shows that the echo ran, and parts
// the output of the commands before it from that of the commands after it.
type mark struct {
	before    string // the text before the exit status, if it prints one
	after     string
	hasStatus bool

	settled bool // it is known which line is the mark, or that none is
	line    int  // -1 if none is
	status  int
}

// markOf returns the mark that a command prints, if it is an echo of one known line.
func markOf(c *command) *mark {
	if len(c.Args) == 0 || c.Args[0] != "echo" {
		return nil
	}
	args := c.Args[1:]
	text := strings.Join(args, " ")
	if len(args) > 0 && args[0] == "-e" {
		text = strings.ReplaceAll(strings.Join(args[1:], " "), `\n`, "\n")
	} else if len(args) > 0 && shell.OneOf(args[0], "-n -ne -en -E") {
		return nil
	}
	text = strings.TrimSpace(text)
	if strings.ContainsAny(text, "\\\n*{") || len(text) > maxLineBytes/2 {
		return nil
	}
	if strings.Contains(text, shell.Unknown) && !c.PrintsStatus {
		return nil
	}
	m := &mark{line: -1, settled: text == ""}
	m.before, m.after, m.hasStatus = strings.Cut(text, shell.Unknown)
	return m
}

// match reports whether a line is the mark, and which status it shows.
func (m *mark) match(line string) (status int, ok bool) {
	line = strings.TrimSpace(line)
	if !m.hasStatus {
		return 0, line == m.before
	}
	digits, starts := strings.CutPrefix(line, m.before)
	digits, ends := strings.CutSuffix(digits, m.after)
	if !starts || !ends || digits == "" { // zsh has no PIPESTATUS, and prints nothing for it
		lacksStatus := starts && ends || line == strings.TrimSpace(m.before)
		return -1, line != "" && lacksStatus
	}
	status, err := strconv.Atoi(digits)
	return status, err == nil
}

// findMarks looks for the line's echoes in its output, and notes what they show.
func (r *reader) findMarks() {
	var echoes []*command
	for _, c := range r.commands {
		c.mark = markOf(c)
		if c.mark == nil || c.mark.settled {
			continue
		}
		if c.Stdout == nil && !c.Hidden && len(echoes) < maxMarks {
			echoes = append(echoes, c)
		}
	}
	for _, c := range echoes {
		alike := slices.DeleteFunc(slices.Clone(echoes), func(o *command) bool { return o.mark.before != c.mark.before || o.mark.after != c.mark.after })
		if alike[0] == c {
			r.locate(alike)
		}
	}

	found := slices.DeleteFunc(slices.Clone(echoes), func(c *command) bool { return c.mark.line < 0 })
	if !slices.IsSortedFunc(found, func(a, b *command) int { return a.mark.line - b.mark.line }) {
		for _, c := range echoes {
			c.mark.settled = false
			c.mark.line = -1
		}
	}
	for _, c := range echoes {
		if c.mark.settled {
			r.facts = append(r.facts, factOf(c, c.mark.shows()))
		}
	}
}

// locate settles echoes that print the same text, if the output has that text once for each or not at all.
func (r *reader) locate(echoes []*command) {
	m := echoes[0].mark
	lines := r.out.all().all(func(i int) bool {
		_, ok := m.match(r.out.lines[i])
		return ok
	})
	switch {
	case len(lines) == len(echoes) && !r.mayPrint(r.out.lines[lines[0]], echoes[0]):
		for i, c := range echoes {
			c.mark.settled = true
			c.mark.line = lines[i]
			c.mark.status, _ = m.match(r.out.lines[lines[i]])
		}
	case !r.end.Cut && !strings.Contains(r.end.Output, m.before) && len(r.out.lines) > 0:
		for _, c := range echoes {
			c.mark.settled = true
		}
	}
}

// mayPrint reports whether something other than an echo that need not have run is known to print a line.
func (r *reader) mayPrint(line string, echo *command) bool {
	if !echo.Conditional && !r.out.cut && !r.script.Exits {
		return false
	}
	return slices.ContainsFunc(r.commands, func(c *command) bool { return c.patterns != nil && c.patterns.know(line) })
}

func (m *mark) shows() shell.Observation {
	switch {
	case m.line < 0:
		return shell.DidNotRun
	case !m.hasStatus || m.status < 0:
		return shell.DidRun
	case m.status == 0:
		return shell.DidSucceed
	}
	return shell.DidFail
}

// sectionAt returns the lines between the marks around a command.
func (r *reader) sectionAt(index int) span {
	s := r.out.all()
	for _, c := range r.commands {
		switch {
		case c.mark == nil || c.mark.line < 0:
		case c.index < index:
			s.from = c.mark.line + 1
		default:
			s.to = min(s.to, c.mark.line)
		}
	}
	return s
}

// statusAfter returns the first failing exit status that was printed after a command, or else the line's own.
func (r *reader) statusAfter(c *command) int {
	for _, later := range r.commands[c.index+1:] {
		if m := later.mark; m != nil && m.line >= 0 && m.status > 0 {
			return m.status
		}
	}
	return *r.end.Exit
}
