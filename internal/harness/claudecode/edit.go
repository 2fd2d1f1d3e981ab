package claudecode

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// readEdit reads a call to an editing tool, and reports whether it changed a file.
func readEdit(dir, tool string, input, response gjson.Result) (harness.Edit, bool) {
	in := harness.Members(input)
	out := harness.Members(response)
	path := cmp.Or(in["file_path"].Str, in["notebook_path"].Str)
	if path == "" || out["staged"].Bool() {
		return harness.Edit{}, false
	}
	edit := harness.Edit{Path: harness.Abs(dir, path)}
	if out["userModified"].Bool() {
		return edit, true
	}
	original := out["originalFile"]
	switch tool {
	case "Write":
		edit.Old = original.Str
		edit.New = in["content"].Str
		edit.Whole = original.Type == gjson.String || out["type"].Str == "create"
	case "Edit":
		replace(&edit, original, []gjson.Result{input})
	case "MultiEdit":
		replace(&edit, original, in["edits"].Array())
	}
	if hunks := out["structuredPatch"].Array(); !edit.Whole && len(hunks) > 0 {
		edit.Old, edit.New = sidesOf(hunks)
	}
	return edit, true
}

// replace sets the whole file before and after some replacements or, if the
// original is not known, the passages that they name.
func replace(edit *harness.Edit, original gjson.Result, replacements []gjson.Result) {
	text := original.Str
	whole := original.Type == gjson.String
	var before, after []string
	for _, r := range replacements {
		from := r.Get("old_string").Str
		to := r.Get("new_string").Str
		before = append(before, from)
		after = append(after, to)
		switch {
		case !whole || !strings.Contains(text, from):
			whole = false // the tool also matches through curly quotes and line endings
		case r.Get("replace_all").Bool() && from != "":
			whole = len(text)+strings.Count(text, from)*len(to) <= harness.MaxPayload
			if whole {
				text = strings.ReplaceAll(text, from, to)
			}
		default:
			text = strings.Replace(text, from, to, 1)
		}
	}
	if whole {
		edit.Old = original.Str
		edit.New = text
		edit.Whole = true
		return
	}
	edit.Old = strings.Join(before, "\n")
	edit.New = strings.Join(after, "\n")
}

// sidesOf returns the lines of a patch as they were before and after it.
func sidesOf(hunks []gjson.Result) (before, after string) {
	var lines []string
	for _, hunk := range hunks {
		for _, line := range hunk.Get("lines").Array() {
			lines = append(lines, line.Str)
		}
	}
	return harness.PatchSides(lines)
}
