// Package gotest reads the output of `go test -json`.
package gotest

import (
	"bytes"
	"encoding/json"
	"strings"
)

// Report names tests as PACKAGE.TEST.
type Report struct {
	Passed, Failed, Skipped []string
	// Output is what the compiler, and the tests and packages that did not pass, printed.
	Output string
}

// Read ignores lines that are not events, such as the go command's own.
func Read(stream []byte) (r Report) {
	type test struct{ Package, Test string }
	var order []test
	printed := map[test][]string{}
	for line := range bytes.Lines(stream) {
		var e struct {
			test
			Action, Output string
		}
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if e.Output != "" {
			if printed[e.test] == nil {
				order = append(order, e.test)
			}
			printed[e.test] = append(printed[e.test], e.Output)
		}
		if e.Action == "pass" || e.Action == "skip" && e.Test == "" { // the latter has no test files
			delete(printed, e.test)
		}
		if list := map[string]*[]string{"pass": &r.Passed, "fail": &r.Failed, "skip": &r.Skipped}[e.Action]; list != nil && e.Test != "" {
			*list = append(*list, e.Package+"."+e.Test)
		}
	}
	var lines []string
	for _, t := range order {
		lines = append(lines, printed[t]...)
	}
	r.Output = strings.Join(lines, "")
	return r
}
