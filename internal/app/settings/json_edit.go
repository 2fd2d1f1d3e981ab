package settings

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// wasNull is the entry in Vacant for a container that replaced a null.
const wasNull = "null"

// Set puts value at path, making the objects on the way. Whatever is on the way
// already must be an object: see Expect.
func (d *JSON) Set(value any, path ...string) {
	if v := d.find(path); v != nil {
		margin, ownLine := d.layout(path)
		v.Value = d.render(value, margin, ownLine)
		return
	}
	parent := path[:len(path)-1]
	key := path[len(path)-1]
	if d.find(parent) != nil {
		d.add(parent, Object, key, value)
		return
	}
	delete(d.Vacant, pathName(parent))
	d.Set(map[string]any{key: value}, parent...)
}

// Append adds value to the array at path, making it as Set would.
func (d *JSON) Append(value any, path ...string) {
	if d.find(path) != nil {
		d.add(path, Array, "", value)
		return
	}
	delete(d.Vacant, pathName(path))
	d.Set([]any{value}, path...)
}

// add puts value last in a container of a kind, laid out like its neighbour.
func (d *JSON) add(path []string, kind Kind, key string, value any) {
	container := d.find(path)
	if d.IsNull(path...) {
		container.Value = map[Kind]hujson.ValueTrimmed{Object: new(hujson.Object), Array: new(hujson.Array)}[kind]
		defer func() { d.Vacant[pathName(path)] = wasNull }()
	}
	// Comments at the end of the container stay beside what they follow.
	var comments hujson.Extra
	comments, *closing(container) = splitExtra(*closing(container))
	margin, ownLine := d.layout(path)
	var before hujson.Extra
	if siblings := starts(container); len(siblings) > 0 {
		before = siblings[len(siblings)-1].BeforeExtra
		if margin, ownLine = marginOf(before); ownLine {
			before = hujson.Extra(d.newline + margin)
		} else {
			_, before = splitExtra(before)
		}
	} else {
		d.Vacant[pathName(path)] = string(*closing(container))
		if ownLine {
			*closing(container) = hujson.Extra(d.newline + margin)
			margin += d.indent
			before = hujson.Extra(d.newline + margin)
		}
	}
	before = d.joinExtra(comments, before)
	added := hujson.Value{Value: d.render(value, margin, ownLine)}
	switch c := container.Value.(type) {
	case *hujson.Object:
		if ownLine {
			added.BeforeExtra = hujson.Extra(" ")
		}
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.Literal(encodeJSON(key))}, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		c.Elements = append(c.Elements, added)
	}
}

// Remove deletes the value at path, if any, and the containers that this empties.
func (d *JSON) Remove(path ...string) {
	if d.find(path) == nil {
		return
	}
	parent := path[:len(path)-1]
	container := d.find(parent)
	i, _ := child(container, path[len(path)-1])
	siblings := starts(container)
	// The comments in front of the value may be about the one before it, so they stay.
	comments, space := splitExtra(siblings[i].BeforeExtra)
	if i+1 < len(siblings) {
		next := &siblings[i+1].BeforeExtra
		if i == 0 && next.IsStandard() {
			*next = space
		}
		*next = d.joinExtra(comments, *next)
		comments = nil
	}
	// To hujson, anything after the last value means a trailing comma.
	if last := cut(container, i); last != nil {
		trailing, _ := splitExtra(last.AfterExtra)
		last.AfterExtra = nil
		*closing(container) = d.joinExtra(trailing, d.joinExtra(comments, *closing(container)))
		return
	}
	d.restoreEmptied(parent, comments)
}

// cut deletes a container's member or element, and returns the value that is now its last.
func cut(container *hujson.Value, i int) (last *hujson.Value) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		if c.Members = slices.Delete(c.Members, i, i+1); len(c.Members) > 0 {
			return &c.Members[len(c.Members)-1].Value
		}
	case *hujson.Array:
		if c.Elements = slices.Delete(c.Elements, i, i+1); len(c.Elements) > 0 {
			return &c.Elements[len(c.Elements)-1]
		}
	}
	return nil
}

// restoreEmptied puts back what was at path before anything was added to the container
// there, which is now empty but for comments.
func (d *JSON) restoreEmptied(path []string, comments hujson.Extra) {
	container := d.find(path)
	later, _ := splitExtra(*closing(container))
	comments = d.joinExtra(comments, later)
	was, known := d.Vacant[pathName(path)]
	delete(d.Vacant, pathName(path))
	switch {
	case len(comments) == 0 && len(path) > 0 && !known:
		d.Remove(path...)
	case len(comments) == 0 && len(path) > 0 && was == wasNull:
		container.Value = hujson.Literal(wasNull)
	default:
		space := hujson.Extra(was)
		if !space.IsStandard() {
			space = nil
		}
		if len(later) == 0 {
			comments, _ = splitExtra(comments)
		}
		*closing(container) = d.joinExtra(comments, space)
	}
}

// layout returns the indentation of the entry at path, and whether it begins a line.
func (d *JSON) layout(path []string) (margin string, ownLine bool) {
	if len(path) == 0 {
		return "", true
	}
	container := d.find(path[:len(path)-1])
	i, _ := child(container, path[len(path)-1])
	return marginOf(starts(container)[i].BeforeExtra)
}

func (d *JSON) render(value any, margin string, spread bool) hujson.ValueTrimmed {
	text := encodeJSON(value)
	if spread {
		var out bytes.Buffer
		_ = json.Indent(&out, text, margin, d.indent) // text is valid
		text = bytes.ReplaceAll(out.Bytes(), []byte("\n"), []byte(d.newline))
	}
	v, _ := hujson.Parse(text)
	return v.Value
}

// closing returns the white space before a container's closing bracket.
func closing(container *hujson.Value) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		return &object.AfterExtra
	}
	return &container.Value.(*hujson.Array).AfterExtra
}

func pathName(path []string) string { return fmt.Sprintf("%q", path) }
