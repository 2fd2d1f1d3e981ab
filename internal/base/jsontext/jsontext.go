// Package jsontext writes JSON without reflection, for the hook's short life.
package jsontext

import (
	"strings"

	"github.com/tidwall/gjson"
)

// Builder is an object that has not ended. It leaves out empty values.
type Builder []byte

// Object begins an object.
func Object() Builder { return append(make(Builder, 0, 512), '{') }

// Text adds a string.
func (b Builder) Text(key, value string) Builder {
	if value == "" {
		return b
	}
	return gjson.AppendJSONString(b.key(key), value)
}

// Flag adds a boolean if it is true.
func (b Builder) Flag(key string, set bool) Builder {
	if !set {
		return b
	}
	return b.Raw(key, "true")
}

// Raw adds a value that is already JSON.
func (b Builder) Raw(key, value string) Builder {
	if value == "" {
		return b
	}
	return append(b.key(key), value...)
}

func (b Builder) key(key string) Builder {
	if len(b) > 1 {
		b = append(b, ',')
	}
	return append(gjson.AppendJSONString(b, key), ':')
}

// End returns the object.
func (b Builder) End() string { return string(b) + "}" }

// Quote returns s as JSON.
func Quote(s string) string { return string(gjson.AppendJSONString(nil, s)) }

// List returns an array of the encoded items, or "" if there are none.
func List[T any](items []T, encode func(T) string) string {
	if len(items) == 0 {
		return ""
	}
	encoded := make([]string, len(items))
	for i, item := range items {
		encoded[i] = encode(item)
	}
	return "[" + strings.Join(encoded, ",") + "]"
}
