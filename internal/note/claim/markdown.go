package claim

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// line is a line of prose without its Markdown. An empty text ends a block.
type line struct {
	text    string
	item    bool // of a list, or a row of a table
	checked bool // its box is ticked
	fenced  bool // it is a line of a code block, and its text is that line as inline code
	heading int  // how deep it is, or 0 if it is no heading
	leadIn  bool // it may introduce a list
}

// wrapColumn is the least length of a line that its writer may have wrapped.
const wrapColumn = 60

// proseLines yields the writer's own lines, leaving out block quotes and unticked boxes.
func proseLines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var fence string
		var columns []string // the heading of the table being read
		for text != "" {
			var raw string
			if fence == "" {
				raw, text = cutLine(text)
			} else {
				raw, text, _ = strings.Cut(text, "\n")
				raw = strings.TrimSpace(raw)
			}
			switch {
			case fence != "" && strings.HasPrefix(raw, fence) && strings.Trim(raw, fence[:1]) == "":
				fence = ""
				continue
			case fence != "":
				isCommand := !strings.Contains(raw, "`") && isCommandLine(raw)
				if isCommand && !yield(line{text: "`" + raw + "`", item: true, fenced: true}) {
					return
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
		return line{text: title, heading: 1 + len(raw) - len(title)}
	}
	if raw == "<proposed_plan>" { // how Codex starts a plan
		return line{text: "plan", heading: 1}
	}
	marker, item, _ := strings.Cut(raw, " ")
	number := strings.TrimRight(marker, ".)")
	numbered := number != marker && number != "" && strings.Trim(number, "0123456789") == ""
	if !numbered && marker != "-" && marker != "*" && marker != "+" && marker != "•" {
		return parseParagraphLine(raw)
	}
	switch box := strings.ToLower(item[:min(len(item), len("[x]"))]); box {
	case "[ ]":
		return line{text: " ", item: true}
	case "[x]":
		return line{text: "✓" + item[len(box):], item: true, checked: true}
	}
	return line{text: item, item: true}
}

func parseParagraphLine(raw string) line {
	bold := strings.HasPrefix(raw, "**") && strings.HasSuffix(raw, "**")
	label := raw != "" && namesVerification(strings.ToLower(raw))
	if bold || label || strings.HasSuffix(raw, ":") {
		return line{text: raw, leadIn: true}
	}
	// A list may have no bullets but its ticks, or be of commands alone.
	first, _ := utf8.DecodeRuneInString(raw)
	onlyCode := first == '`' && strings.HasSuffix(raw, "`")
	return line{text: raw, item: markKind(first) == tick || onlyCode}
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
