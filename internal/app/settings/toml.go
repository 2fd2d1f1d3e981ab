package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tidwall/gjson"
)

// TOML is a TOML file. A path in it is a list of keys.
type TOML struct {
	text       string // less the byte-order mark; its last line is always ended
	mark       string
	newline    string
	unfinished bool // the file's last line is not ended

	values     map[string]any
	statements []statement
}

// statement is a table's header, or a key with its value.
type statement struct {
	path   []string // from the root
	header bool
	// Offsets in the text. The statement is followed on its line by at most a comment.
	lineStart, keyEnd, end, lineEnd int
}

// ParseTOML reads data. Its errors give a position and quote no value.
func ParseTOML(data []byte) (*TOML, error) {
	d := &TOML{newline: "\n"}
	text, marked := strings.CutPrefix(string(data), byteOrderMark)
	if marked {
		d.mark = byteOrderMark
	}
	if bytes.Contains(data, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if d.unfinished = text != "" && !strings.HasSuffix(text, "\n"); d.unfinished {
		// Ending the line could hide an error, such as a carriage return on its own.
		if err := d.load(text); err != nil {
			return d, err
		}
		text += d.newline
	}
	return d, d.load(text)
}

// load makes text the document, if it is valid.
func (d *TOML) load(text string) error {
	values := map[string]any{}
	if err := toml.Unmarshal([]byte(text), &values); err != nil {
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, column := bad.Position()
			return fmt.Errorf("line %d, column %d: %w", line, column, err)
		}
		return err
	}
	d.text = text
	d.values = values
	d.statements = statementsOf(text)
	return nil
}

func statementsOf(text string) []statement {
	var all []statement
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		s := statement{header: node.Kind != unstable.KeyValue}
		for key := node.Key(); key.Next(); {
			s.path = append(s.path, string(key.Node().Data))
			s.keyEnd = int(key.Node().Raw.Offset + key.Node().Raw.Length)
		}
		if s.header {
			table = s.path
			s.end = s.keyEnd + len(text[s.keyEnd:]) - len(strings.TrimLeft(text[s.keyEnd:], " \t]"))
		} else {
			s.path = slices.Concat(table, s.path)
			s.end = int(node.Raw.Offset + node.Raw.Length)
		}
		s.lineStart = strings.LastIndexByte(text[:s.keyEnd], '\n') + 1
		s.lineEnd = s.end + strings.IndexByte(text[s.end:], '\n') + 1
		all = append(all, s)
	}
	return all
}

// Bytes returns the file with its edits.
func (d *TOML) Bytes() []byte {
	if d.unfinished {
		return []byte(d.mark + strings.TrimSuffix(d.text, d.newline))
	}
	return []byte(d.mark + d.text)
}

// Empty reports whether the file holds nothing but white space.
func (d *TOML) Empty() bool { return strings.TrimSpace(d.text) == "" }

// Get returns a copy of the value at path, as JSON.
func (d *TOML) Get(path ...string) gjson.Result {
	var value any = d.values
	for _, key := range path {
		table, _ := value.(map[string]any)
		if value = table[key]; value == nil {
			return gjson.Result{}
		}
	}
	return gjson.Parse(encodeTOML(value))
}

// Set puts a string, or a list of them, at a path of two or more bare keys. It
// fails if a table on the way is written in a form that cannot be added to.
func (d *TOML) Set(value any, path ...string) error {
	table := path[:len(path)-1]
	key := path[len(path)-1]
	line := key + " = " + encodeTOML(value) + d.newline
	var text string
	if i := d.index(path, false); i >= 0 {
		old := d.statements[i]
		text = d.text[:old.keyEnd] + " = " + encodeTOML(value) + d.text[old.end:]
	} else if i = d.index(table, true); i >= 0 {
		for i+1 < len(d.statements) && !d.statements[i+1].header {
			i++
		}
		at := d.statements[i].lineEnd
		text = d.text[:at] + line + d.text[at:]
	} else {
		if text = d.text; text != "" {
			text += d.newline
		}
		text += "[" + strings.Join(table, ".") + "]" + d.newline + line
	}
	edited := *d
	if edited.load(text) != nil || edited.Get(path...).Raw != encodeTOML(value) {
		return notATable(table)
	}
	*d = edited
	return nil
}

// Remove deletes the value or table at path, if there is one.
func (d *TOML) Remove(path ...string) error {
	text := d.text
	for _, s := range slices.Backward(d.statements) {
		if len(s.path) < len(path) || !slices.Equal(s.path[:len(path)], path) {
			continue
		}
		before := text[:s.lineStart]
		after := text[s.lineEnd:]
		if comment := strings.TrimLeft(text[s.end:s.lineEnd], " \t"); strings.HasPrefix(comment, "#") {
			after = comment + after
		} else if s.header && (before == d.newline || strings.HasSuffix(before, "\n"+d.newline)) {
			before = strings.TrimSuffix(before, d.newline) // the blank line that Set puts above a table
		}
		text = before + after
	}
	if d.load(text) != nil || d.Get(path...).Exists() {
		return notATable(path)
	}
	return nil
}

func (d *TOML) index(path []string, header bool) int {
	return slices.IndexFunc(d.statements, func(s statement) bool { return s.header == header && slices.Equal(s.path, path) })
}

func notATable(path []string) error {
	name := strings.Join(path, ".")
	return fmt.Errorf("%s, or a table above it, is written inline, with dotted keys or as another type: give each a [header] of its own", name)
}

// encodeTOML writes JSON, in which a string or a list of them is also TOML.
func encodeTOML(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(value) != nil {
		return "{}" // it holds nan or inf, which JSON cannot
	}
	return strings.TrimSpace(out.String())
}
