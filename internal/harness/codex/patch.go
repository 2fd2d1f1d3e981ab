package codex

import (
	"strings"

	"github.com/byline-dev/byline/internal/harness"
)

// readPatch returns the edits in the input of the apply_patch tool. That has a
// section for each file: a header such as "*** Update File: PATH", then diff lines.
func readPatch(dir, patch string) []harness.Edit {
	var edits []harness.Edit
	var lines []string // of the last edit
	updating := false
	endSection := func() {
		if len(lines) > 0 && len(edits) > 0 {
			last := &edits[len(edits)-1]
			last.Old, last.New = harness.PatchSides(lines)
		}
		lines = nil
	}
	for line := range strings.Lines(patch) {
		line = strings.TrimRight(line, "\r\n")
		action, path, _ := strings.Cut(strings.TrimSpace(line), ": ")
		if updating && strings.HasPrefix(line, " ") { // elsewhere a header may be indented
			action = ""
		}
		switch action {
		case "*** Add File", "*** Update File", "*** Delete File", "*** Move to":
			// A move follows its source's header at once, so the lines go with the new path.
			endSection()
			updating = action == "*** Update File" || action == "*** Move to"
			edits = append(edits, harness.Edit{Path: harness.Abs(dir, path), Whole: action == "*** Add File"})
		default:
			lines = append(lines, line)
		}
	}
	endSection()
	return edits
}
