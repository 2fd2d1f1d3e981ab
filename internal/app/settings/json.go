// Package settings adds entries to a [JSON] or [TOML] file that someone else owns,
// and takes them out again, without changing any other byte. No comment is ever lost.
//
// It reads JSON as JavaScript does: no trailing commas, no comments unless asked,
// and the last of a repeated key wins. A path is a list of keys and decimal indexes.
package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"github.com/tidwall/gjson"
)

const byteOrderMark = "\ufeff"

// Kind is the kind of a container.
type Kind hujson.Kind

// The kinds of container.
const (
	Object Kind = '{'
	Array  Kind = '['
)

// JSON is a file that holds one JSON object.
type JSON struct {
	// Vacant remembers the containers that were empty until something was added,
	// with the white space that they held, or "null" if they were that. Remove puts
	// those back and deletes any other that it empties, so keep this between the two.
	Vacant map[string]string

	source  []byte // less the byte-order mark
	mark    string
	root    hujson.Value
	newline string
	indent  string

	commented  bool
	unfinished bool // the file ends in a comment and no line end
}

// ParseJSON reads data, taking a blank file as an empty object. Its errors give a
// position and quote at most one character.
func ParseJSON(data []byte) (*JSON, error) { return parseJSON(data, false) }

// ParseJSONWithComments is Parse for a file that may have comments. Edits keep them.
func ParseJSONWithComments(data []byte) (*JSON, error) { return parseJSON(data, true) }

func parseJSON(data []byte, allowComments bool) (*JSON, error) {
	d := &JSON{Vacant: map[string]string{}, newline: "\n", indent: "  "}
	var marked bool
	if d.source, marked = bytes.CutPrefix(data, []byte(byteOrderMark)); marked {
		d.mark = byteOrderMark
	}
	if bytes.Contains(data, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if Blank(data) {
		d.source = []byte("{}" + d.newline)
	}
	plain := d.source
	if allowComments {
		plain = blankComments(d.source)
		d.commented = !bytes.Equal(plain, d.source)
	}
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(plain, new(json.RawMessage))); ok {
		return nil, d.explain(plain, bad)
	}
	if d.unfinished = d.commented && !bytes.HasSuffix(d.source, []byte("\n")); d.unfinished {
		d.source = slices.Concat(d.source, []byte(d.newline)) // hujson needs a comment's line to end
	}
	var err error
	if d.root, err = hujson.Parse(d.source); err != nil {
		return nil, err
	}
	if err := d.Expect(Object); err != nil {
		return nil, err
	}
	if members := d.root.Value.(*hujson.Object).Members; len(members) > 0 {
		if margin, ok := marginOf(members[0].Name.BeforeExtra); ok {
			d.indent = margin
		}
	}
	return d, nil
}

// explain names the usual slips of a hand edit, which encoding/json describes by their first byte.
func (d *JSON) explain(text []byte, bad *json.SyntaxError) error {
	at := max(int(bad.Offset)-1, 0)
	before := bytes.TrimRight(text[:at], " \t\r\n")
	switch r, size := utf8.DecodeRune(d.source[at:]); {
	case size > 1:
		return fmt.Errorf("%s: unexpected character %#U", d.position(at), r)
	case bytes.HasPrefix(d.source[at:], []byte("//")), bytes.HasPrefix(d.source[at:], []byte("/*")):
		return fmt.Errorf("%s: a comment", d.position(at))
	case (r == '}' || r == ']') && bytes.HasSuffix(before, []byte(",")):
		return fmt.Errorf("%s: a trailing comma before %q", d.position(at), r)
	}
	return fmt.Errorf("%s: %w", d.position(at), bad)
}

// Blank reports whether data holds nothing but white space.
func Blank(data []byte) bool {
	return len(bytes.Trim(bytes.TrimPrefix(data, []byte(byteOrderMark)), " \t\r\n")) == 0
}

// Bytes returns the file with its edits.
func (d *JSON) Bytes() []byte {
	text := append([]byte(d.mark), d.root.Pack()...)
	if d.unfinished {
		return bytes.TrimSuffix(text, []byte(d.newline))
	}
	return text
}

// Empty reports whether the file has no members and no comments.
func (d *JSON) Empty() bool { return len(starts(&d.root)) == 0 && d.root.IsStandard() }

// Get returns a copy of the value at path, with repeated keys resolved.
func (d *JSON) Get(path ...string) gjson.Result {
	v := d.find(path)
	if v == nil {
		return gjson.Result{}
	}
	var value any
	text := v.Pack()
	if d.commented {
		text = blankComments(text)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		panic(err) // Parse and every edit keep the tree valid
	}
	return gjson.ParseBytes(encodeJSON(value))
}

// Expect fails, with a position, if there is a value of another kind at path,
// or anything but an object on the way to it.
func (d *JSON) Expect(kind Kind, path ...string) error {
	if len(path) > 0 {
		if err := d.Expect(Object, path[:len(path)-1]...); err != nil {
			return err
		}
	}
	v := d.find(path)
	if v == nil || Kind(v.Value.Kind()) == kind {
		return nil
	}
	what := "the top-level value"
	if len(path) > 0 {
		what = strings.Join(path, ".")
	}
	return fmt.Errorf("%s: %s must be %s", d.position(v.StartOffset), what, map[Kind]string{Object: "an object", Array: "an array"}[kind])
}

// IsNull reports whether the value at path is null. Set and Append take that for an empty container.
func (d *JSON) IsNull(path ...string) bool {
	v := d.find(path)
	return v != nil && v.Value.Kind() == 'n'
}

// Position says where the value at path, which must exist, was in the parsed file.
func (d *JSON) Position(path ...string) string { return d.position(d.find(path).StartOffset) }

func (d *JSON) position(offset int) string {
	before := d.source[:max(offset, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}

func (d *JSON) find(path []string) *hujson.Value {
	v := &d.root
	for _, step := range path {
		if _, v = child(v, step); v == nil {
			return nil
		}
	}
	return v
}

// child returns a container's member or element, and its index.
func child(v *hujson.Value, step string) (int, *hujson.Value) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i, member := range slices.Backward(c.Members) {
			if member.Name.Value.(hujson.Literal).String() == step {
				return i, &c.Members[i].Value
			}
		}
	case *hujson.Array:
		if i, err := strconv.Atoi(step); err == nil && 0 <= i && i < len(c.Elements) {
			return i, &c.Elements[i]
		}
	}
	return -1, nil
}

// starts returns the first token of each member or element, which carries the
// white space before it.
func starts(v *hujson.Value) (all []*hujson.Value) {
	switch c := v.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			all = append(all, &c.Members[i].Name)
		}
	case *hujson.Array:
		for i := range c.Elements {
			all = append(all, &c.Elements[i])
		}
	}
	return all
}

// marginOf returns the indentation that ends space, if space breaks the line.
func marginOf(space hujson.Extra) (string, bool) {
	i := bytes.LastIndexByte(space, '\n')
	line := space[i+1:]
	return string(line[:len(line)-len(bytes.TrimLeft(line, " \t"))]), i >= 0
}

func encodeJSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err) // a caller passed a value that is not JSON
	}
	return bytes.TrimSpace(out.Bytes())
}
