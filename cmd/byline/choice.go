package main

import (
	"fmt"
	"slices"
	"strings"
)

// choices is a flag that takes some of a few words, with commas between them. It may be repeated.
type choices[T ~string] struct {
	chosen  *[]T
	name    string
	allowed []T
}

func (c choices[T]) Type() string   { return c.name }
func (c choices[T]) String() string { return "" }

func (c choices[T]) Set(text string) error {
	for word := range strings.SplitSeq(text, ",") {
		value := T(strings.ToLower(strings.TrimSpace(word)))
		if !slices.Contains(c.allowed, value) {
			return fmt.Errorf("%.40q is not one of %s", value, c.list())
		}
		if !slices.Contains(*c.chosen, value) {
			*c.chosen = append(*c.chosen, value)
		}
	}
	return nil
}

func (c choices[T]) list() string {
	words := make([]string, len(c.allowed))
	for i, value := range c.allowed {
		words[i] = string(value)
	}
	return strings.Join(words, ", ")
}
