package claim

import (
	"iter"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// line is a line of prose without its Markdown. An empty text ends a block.
type line struct {
	text    string
	item    bool // of a list, or a row of a table
	heading bool
	leadIn  bool // it may introduce a list
}

// wrapColumn is the least length of a line that its writer may have wrapped.
const wrapColumn = 60

// proseLines yields the writer's own lines, leaving out code blocks, block
// quotes and unticked boxes.
func proseLines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var fence string
		var columns []string // the heading of the table being read
		for text != "" {
			var raw string
			raw, text = cutLine(text)
			switch {
			case fence != "":
				if strings.HasPrefix(raw, fence) && strings.Trim(raw, fence[:1]) == "" {
					fence = ""
				}
				continue
			case fenceOf(raw) != "":
				fence = fenceOf(raw)
				continue
			case strings.HasPrefix(raw, ">"):
				continue
			}
			var l line
			if strings.HasPrefix(raw, "|") {
				cells := strings.Split(strings.Trim(raw, "|"), "|")
				if columns == nil && isTableRule(text) {
					columns = cells
					continue
				}
				l = line{text: tableRow(cells, columns), item: true}
			} else {
				columns = nil
				l = parseLine(raw)
			}
			if !yield(l) {
				return
			}
		}
	}
}

// cutLine cuts off the first line, with the lines that continue it if it was wrapped.
func cutLine(text string) (first, rest string) {
	for start := 0; ; {
		length := strings.IndexByte(text[start:], '\n')
		if length < 0 {
			return strings.TrimSpace(text), ""
		}
		end := start + length
		rest = text[end+1:]
		next := strings.TrimLeft(rest, " ")
		if length < wrapColumn || next == "" || next[0] < 'a' || next[0] > 'z' {
			return strings.TrimSpace(text[:end]), rest
		}
		start = end + 1
	}
}

// fenceOf returns the marks with which a line opens a code block, if it does.
func fenceOf(raw string) string {
	if !strings.HasPrefix(raw, "```") && !strings.HasPrefix(raw, "~~~") {
		return ""
	}
	info := strings.TrimLeft(raw, raw[:1])
	if strings.Contains(info, "`") {
		return "" // inline code
	}
	return raw[:len(raw)-len(info)]
}

func parseLine(raw string) line {
	if title := strings.TrimLeft(raw, "#"); title != raw && strings.HasPrefix(title, " ") {
		return line{text: title, heading: true}
	}
	marker, item, _ := strings.Cut(raw, " ")
	number := strings.TrimRight(marker, ".)")
	numbered := number != marker && number != "" && strings.Trim(number, "0123456789") == ""
	if !numbered && marker != "-" && marker != "*" && marker != "+" && marker != "•" {
		bold := strings.HasPrefix(raw, "**") && strings.HasSuffix(raw, "**")
		return line{text: raw, leadIn: bold || strings.HasSuffix(raw, ":")}
	}
	switch box := strings.ToLower(item[:min(len(item), len("[x]"))]); box {
	case "[ ]":
		item = " "
	case "[x]":
		item = "✓" + item[len(box):]
	}
	return line{text: item, item: true}
}

// isTableRule reports whether text starts with the rule under a table's heading.
func isTableRule(text string) bool {
	rule, _, _ := strings.Cut(text, "\n")
	return strings.Contains(rule, "-") && strings.Trim(rule, "|-: \r") == ""
}

// maxColumnName bounds a column's name, which is repeated in every row.
const maxColumnName = 16

// tableRow reads a row as "subject: result". A bare number takes its column's name, as in "40 Passed".
func tableRow(cells, columns []string) string {
	for i, cell := range cells[:min(len(cells), len(columns))] {
		digits, name := strings.Trim(cell, " *"), strings.TrimSpace(columns[i])
		if digits != "" && strings.Trim(digits, "0123456789,") == "" && len(name) <= maxColumnName {
			cells[i] = digits + " " + name
		}
	}
	return strings.Join(cells, " : ")
}

// maxDepth is how deep a structured answer is read.
const maxDepth = 6

// asMarkdown rewrites a structured answer so that {"tests_passed": true} reads
// "tests passed: true". Any other text is returned as it is.
func asMarkdown(text string) string {
	if !strings.HasPrefix(text, `{`) || !gjson.Valid(text) {
		return text
	}
	var out strings.Builder
	writeValue(&out, gjson.Parse(text), 0)
	return out.String()
}

func writeValue(out *strings.Builder, value gjson.Result, depth int) {
	if value.Type != gjson.JSON {
		out.WriteString(value.String() + "\n")
		return
	}
	out.WriteString("\n")
	if depth == maxDepth {
		return
	}
	for key, member := range value.ForEach {
		if depth > 0 {
			out.WriteString("- ")
		}
		if value.IsObject() {
			writeName(out, key.Str)
		}
		writeValue(out, member, depth+1)
	}
}

// writeName writes a name in snake case or camel case as words.
func writeName(out *strings.Builder, name string) {
	previous := ' '
	for _, r := range name {
		if r == '_' || unicode.IsUpper(r) && unicode.IsLower(previous) {
			out.WriteByte(' ')
		}
		if r != '_' {
			out.WriteRune(r)
		}
		previous = r
	}
	out.WriteString(": ")
}
