package page

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// A model's Markdown reaches the page as a tree of elements, so that the page can
// draw it without ever parsing HTML. Raw HTML stays text, and an image becomes a
// link, so drawing the tree fetches nothing.

// A text past these limits is shown as it was written. Parsing takes time
// that grows with the square of the brackets and markers in one paragraph.
const (
	maxMarkdownBytes = 256 << 10
	maxMarkers       = 4000
)

// maxDepth is how far elements nest. What lies deeper keeps only its words.
const maxDepth = 24

// RichNode is an element, or a piece of text if it has no Tag.
type RichNode struct {
	Tag      string     `json:"tag,omitempty"`
	Text     string     `json:"text,omitempty"`
	Href     string     `json:"href,omitempty"`  // of a link: always http or https
	Start    int        `json:"start,omitempty"` // of a numbered list
	Align    string     `json:"align,omitempty"` // of a table's cell
	Children []RichNode `json:"children,omitempty"`
}

// ParseMarkdown reads GitHub's flavour of Markdown.
func ParseMarkdown(markdown string) []RichNode {
	if tooHard(markdown) {
		return []RichNode{element("pre", RichNode{Text: markdown})}
	}
	src := markdownSource(markdown)
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(src)
	return src.children(document, 0)
}

func tooHard(markdown string) bool {
	if len(markdown) > maxMarkdownBytes {
		return true
	}
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(markdown, "\r", ""), "\n\n") {
		markers := 0
		for _, marker := range "[<>*_~`-+." {
			markers += strings.Count(paragraph, string(marker))
		}
		if markers > maxMarkers {
			return true
		}
	}
	return false
}

func element(tag string, children ...RichNode) RichNode {
	return RichNode{Tag: tag, Children: children}
}

// markdownSource is the text to which goldmark's nodes point.
type markdownSource []byte

func (s markdownSource) children(parent ast.Node, depth int) []RichNode {
	var nodes []RichNode
	for child := parent.FirstChild(); child != nil; child = child.NextSibling() {
		for _, node := range s.convert(child, depth+1) {
			// Joined, a phrase that was searched for can be marked as one.
			if last := len(nodes) - 1; last >= 0 && node.Tag == "" && nodes[last].Tag == "" {
				nodes[last].Text += node.Text
			} else {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

func (s markdownSource) convert(n ast.Node, depth int) []RichNode {
	if leaf, ok := s.leaf(n); ok {
		return leaf
	}
	node := RichNode{Children: s.children(n, depth)}
	switch n := n.(type) {
	case *ast.Paragraph:
		if box := checkBox(n); box != "" {
			node.Children = append([]RichNode{{Text: box}}, node.Children...)
		}
		// In a list without blank lines, an item's text is no paragraph of its own.
		if list, ok := n.Parent().Parent().(*ast.List); !ok || !list.IsTight {
			node.Tag = "p"
		}
	case *ast.Heading:
		node.Tag = "h" + strconv.Itoa(min(n.Level+2, 6)) // below the sheet's own title
	case *ast.Blockquote:
		node.Tag = "blockquote"
	case *ast.ThematicBreak:
		node.Tag = "hr"
	case *ast.List:
		node.Tag = "ul"
		if n.IsOrdered() {
			node.Tag, node.Start = "ol", n.Start
		}
	case *ast.ListItem:
		node.Tag = "li"
	case *ast.Emphasis:
		node.Tag = "em"
	case *ast.Strong:
		node.Tag = "strong"
	case *ast.Link:
		return link(n.Destination.Value(s), node.Children)
	case *ast.Image:
		return link(n.Destination.Value(s), append([]RichNode{{Text: "Image: "}}, node.Children...))
	case *gfm.Strikethrough:
		node.Tag = "del"
	case *gfm.Table:
		node.Tag = "table"
	case *gfm.TableHeader, *gfm.TableRow:
		node.Tag = "tr"
	case *gfm.TableCell:
		node.Tag, node.Align = "td", n.Alignment.String()
		if n.Parent().Kind() == gfm.KindTableHeader {
			node.Tag = "th"
		}
	}
	if node.Tag == "" || depth > maxDepth {
		return node.Children
	}
	return []RichNode{node}
}

// leaf converts the nodes that hold text and no other node.
func (s markdownSource) leaf(n ast.Node) ([]RichNode, bool) {
	switch n := n.(type) {
	case *ast.Text:
		node := RichNode{Text: n.Value.Value(s)}
		if n.SoftLineBreak() || n.HardLineBreak() {
			node.Text += "\n"
		}
		return []RichNode{node}, true
	case *ast.CodeSpan:
		return []RichNode{element("code", RichNode{Text: n.Value.Value(s)})}, true
	case *ast.RawHTML:
		return []RichNode{{Text: n.Value.Str(s)}}, true
	case *ast.HTMLBlock:
		return []RichNode{element("p", RichNode{Text: n.Value.Str(s)})}, true
	case *ast.CodeBlock:
		return []RichNode{element("pre", RichNode{Text: n.Value.Str(s)})}, true
	case *ast.AutoLink:
		label := []RichNode{{Text: n.Label.Value(s)}}
		destination := n.Destination.Value(s)
		if strings.HasPrefix(destination, "mailto:") {
			return label, true
		}
		return link(destination, label), true
	}
	return nil, false
}

// checkBox returns the mark that starts a task list's item, if n is its first paragraph.
func checkBox(n ast.Node) string {
	status, isTask := extension.TaskStatusOf(n.Parent())
	switch {
	case !isTask || n.PreviousSibling() != nil:
		return ""
	case status == extension.TaskStatusActive:
		return "☐ "
	}
	return "☑ "
}

// link spells out a destination that is no web address, such as a file's path or a script.
func link(destination string, label []RichNode) []RichNode {
	if u, err := url.Parse(destination); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return []RichNode{{Tag: "a", Href: u.String(), Children: label}}
	}
	if destination == "" || len(label) == 1 && label[0].Text == destination {
		return label
	}
	return append(label, RichNode{Text: " (" + destination + ")"})
}
