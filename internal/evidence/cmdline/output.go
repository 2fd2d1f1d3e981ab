package cmdline

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	maxLineBytes = 400 // of a line of output; the rest of it is not read
	firstLines   = 200 // of a long output, of which the middle is not read
	lastLines    = 600
)

// output is what a line printed, without colours or spaces at the ends of its lines.
type output struct {
	read   bool
	lines  []string
	cut    bool // a part is missing
	endCut bool // and that part may be the end
}

func readOutput(end Ending) output {
	out := output{read: true, cut: end.Cut, endCut: end.Cut && !end.EndKept}
	text := strings.Trim(end.Output, "\r\n")
	if text == "" {
		return out
	}
	out.lines = strings.Split(text, "\n")
	if n := len(out.lines); n > firstLines+lastLines {
		out.lines = slices.Delete(out.lines, firstLines, n-lastLines)
		out.cut = true
	}
	for i, line := range out.lines {
		out.lines[i] = plainLine(line)
	}
	return out
}

func (o output) all() span { return span{from: 0, to: len(o.lines)} }

// plainLine returns a line as a terminal would leave it, or the text in an event of `go test -json`.
func plainLine(line string) string {
	if strings.HasPrefix(line, `{"Time":`) {
		line = gjson.Get(line, "Output").Str
	}
	line = strings.TrimRight(withoutEscapes(line), " \t\r\n")
	line = line[strings.LastIndexByte(line, '\r')+1:]
	return strings.TrimPrefix(line[:min(len(line), maxLineBytes)], "\ufeff")
}

// withoutEscapes removes the sequences that set colours and move the cursor.
func withoutEscapes(line string) string {
	if !strings.Contains(line, "\x1b") {
		return line
	}
	parts := strings.Split(line, "\x1b")
	for i, part := range parts[1:] {
		if part != "" && (part[0] == '[' || part[0] == '(') {
			part = strings.TrimLeft(part[1:], "0123456789;:?")
			parts[i+1] = part[min(1, len(part)):]
		}
	}
	return strings.Join(parts, "")
}

// span is the lines of an output from one index up to, but without, another.
type span struct{ from, to int }

func (s span) holds(i int) bool { return s.from <= i && i < s.to }

func (s span) size() int { return s.to - s.from }

// any reports whether a line in the span passes a test.
func (s span) any(test func(i int) bool) bool { return s.last(test) >= 0 }

// last returns the last line in the span that passes a test, or -1.
func (s span) last(test func(i int) bool) int {
	for i := s.to - 1; i >= s.from; i-- {
		if test(i) {
			return i
		}
	}
	return -1
}

// all returns the lines in the span that pass a test.
func (s span) all(test func(i int) bool) (found []int) {
	for i := s.from; i < s.to; i++ {
		if test(i) {
			found = append(found, i)
		}
	}
	return found
}
