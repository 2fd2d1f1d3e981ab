package jsonedit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"
)

// Set puts value at path, making the objects on the way. Whatever is on the way
// already must be an object: see Expect.
func (d *Doc) Set(value any, path ...string) {
	if v := d.find(path); v != nil {
		margin, ownLine := d.layout(path)
		v.Value = d.render(value, margin, ownLine)
		return
	}
	parent, key := path[:len(path)-1], path[len(path)-1]
	if d.find(parent) != nil {
		d.add(parent, key, value)
		return
	}
	delete(d.Vacant, name(parent))
	d.Set(map[string]any{key: value}, parent...)
}

// Append adds value to the array at path, making it as Set would.
func (d *Doc) Append(value any, path ...string) {
	if d.find(path) != nil {
		d.add(path, "", value)
		return
	}
	delete(d.Vacant, name(path))
	d.Set([]any{value}, path...)
}

// add puts value last in a container, laid out like its neighbour.
func (d *Doc) add(path []string, key string, value any) {
	container := d.find(path)
	margin, ownLine := d.layout(path)
	var before hujson.Extra
	if siblings := starts(container); len(siblings) > 0 {
		before = siblings[len(siblings)-1].BeforeExtra
		if margin, ownLine = marginOf(before); ownLine {
			before = hujson.Extra(d.newline + margin)
		}
	} else {
		d.Vacant[name(path)] = string(*closing(container))
		if ownLine {
			*closing(container) = hujson.Extra(d.newline + margin)
			margin += d.indent
			before = hujson.Extra(d.newline + margin)
		}
	}
	added := hujson.Value{Value: d.render(value, margin, ownLine)}
	switch c := container.Value.(type) {
	case *hujson.Object:
		if ownLine {
			added.BeforeExtra = hujson.Extra(" ")
		}
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.Literal(encode(key))}, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		c.Elements = append(c.Elements, added)
	}
}

// Remove deletes the value at path, if any, and the containers that this empties.
func (d *Doc) Remove(path ...string) {
	if d.find(path) == nil {
		return
	}
	parent := path[:len(path)-1]
	container := d.find(parent)
	i, _ := child(container, path[len(path)-1])
	siblings := starts(container)
	if i == 0 && len(siblings) > 1 {
		siblings[1].BeforeExtra = siblings[0].BeforeExtra
	}
	// To hujson, space after the last value means a trailing comma.
	switch c := container.Value.(type) {
	case *hujson.Object:
		if c.Members = slices.Delete(c.Members, i, i+1); len(c.Members) > 0 {
			c.Members[len(c.Members)-1].Value.AfterExtra = nil
		}
	case *hujson.Array:
		if c.Elements = slices.Delete(c.Elements, i, i+1); len(c.Elements) > 0 {
			c.Elements[len(c.Elements)-1].AfterExtra = nil
		}
	}
	if len(siblings) > 1 {
		return
	}
	space, wasVacant := d.Vacant[name(parent)]
	delete(d.Vacant, name(parent))
	if !wasVacant && len(parent) > 0 {
		d.Remove(parent...)
	} else if *closing(container) = nil; hujson.Extra(space).IsStandard() {
		*closing(container) = hujson.Extra(space)
	}
}

// layout returns the indentation of the entry at path, and whether it begins a line.
func (d *Doc) layout(path []string) (margin string, ownLine bool) {
	if len(path) == 0 {
		return "", true
	}
	container := d.find(path[:len(path)-1])
	i, _ := child(container, path[len(path)-1])
	return marginOf(starts(container)[i].BeforeExtra)
}

func (d *Doc) render(value any, margin string, spread bool) hujson.ValueTrimmed {
	text := encode(value)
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

func name(path []string) string { return fmt.Sprintf("%q", path) }
