package config

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/byline-dev/byline/internal/base/plain"
)

// A stock PDS allows this many characters in the first label of a handle.
const minOperator, maxOperator = 3, 18

const maxProject = 64 // bytes

// operatorName returns a name as it stands in a handle.
func operatorName(written string) (string, error) {
	name := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(written)), "@")
	if name != "" && !isOperatorName(name) {
		return "", fmt.Errorf(`operator is %.40q: give the first part of a handle, such as "alice", in %d to %d letters a-z, digits and inner hyphens`, written, minOperator, maxOperator)
	}
	return name, nil
}

func isOperatorName(name string) bool {
	if len(name) < minOperator || len(name) > maxOperator {
		return false
	}
	if strings.Trim(name, "-") != name {
		return false
	}
	return plain.IsWord(name, "-")
}

// projectLabel refuses what looks like a path, since the label is published.
func projectLabel(written string) (string, error) {
	label := strings.TrimSpace(written)
	isUnixPath := strings.IndexAny(label, "/~") == 0 || strings.HasPrefix(label, "./") || strings.HasPrefix(label, "../")
	isWindowsPath := strings.Contains(label, `\`) || strings.Index(label, ":/") == 1
	switch {
	case isUnixPath || isWindowsPath:
		return "", fmt.Errorf(`project is %.40q: it is published, so give a label such as "shop", and not a path`, written)
	case len(label) > maxProject || strings.ContainsFunc(label, unicode.IsControl):
		return "", fmt.Errorf("project is %.40q: give one line of at most %d bytes", written, maxProject)
	}
	return label, nil
}
