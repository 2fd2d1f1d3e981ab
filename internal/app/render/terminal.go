package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/byline-dev/byline/internal/base/plain"
)

// IsTerminal reports whether stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Style colours text. The zero Style leaves it plain.
type Style struct{ on bool }

// StyleFor colours only a terminal, and only without NO_COLOR.
func StyleFor(w io.Writer) Style {
	return Style{IsTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (s Style) paint(code, text string) string {
	if !s.on || text == "" {
		return text
	}
	return "\x1b[" + code + "m" + text + "\x1b[0m"
}

// Bold marks what the eye should find first.
func (s Style) Bold(text string) string { return s.paint("1", text) }

// Dim marks detail.
func (s Style) Dim(text string) string { return s.paint("2", text) }

// Good marks success.
func (s Style) Good(text string) string { return s.paint("32", text) }

// Warn marks doubt.
func (s Style) Warn(text string) string { return s.paint("33", text) }

// Bad marks failure.
func (s Style) Bad(text string) string { return s.paint("31", text) }

// JSONLine writes v as one line of JSON that is also safe to show in a terminal.
func JSONLine(w io.Writer, v any) error {
	var raw, line bytes.Buffer
	enc := json.NewEncoder(&raw)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return err
	}
	for _, r := range raw.String() {
		if r != '\n' && plain.Active(r) {
			fmt.Fprintf(&line, `\u%04x`, r)
		} else {
			line.WriteRune(r)
		}
	}
	_, err := line.WriteTo(w)
	return err
}

// Confirm asks a question on prompt and reports whether the answer was yes.
func Confirm(in io.Reader, prompt io.Writer, question string) bool {
	fmt.Fprint(prompt, question, " [y/N] ")
	answer, _ := bufio.NewReader(in).ReadString('\n')
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
