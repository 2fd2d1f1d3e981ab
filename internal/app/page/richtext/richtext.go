// Package richtext turns a model's Markdown into a tree that the page can draw
// without parsing HTML. Raw HTML stays text, and an image becomes a link, so
// drawing the tree fetches nothing.
package richtext

import (
	"net/url"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"
)

// A text past these limits is shown as it was written. Parsing takes time
// that grows with the square of the brackets and markers in one paragraph.
const (
	maxBytes   = 256 << 10
	maxMarkers = 4000
)

// maxDepth is how far elements nest. What lies deeper keeps only its words.
const maxDepth = 24

// Node is an element, or a piece of text if it has no Tag.
type Node struct {
	Tag      string `json:"tag,omitempty"`
	Text     string `json:"text,omitempty"`
	Href     string `json:"href,omitempty"`  // of a link: always http or https
	Start    int    `json:"start,omitempty"` // of a numbered list
	Align    string `json:"align,omitempty"` // of a table's cell
	Children []Node `json:"children,omitempty"`
}

// Parse reads GitHub's flavour of Markdown.
func Parse(markdown string) []Node {
	if tooHard(markdown) {
		return []Node{element("pre", Node{Text: markdown})}
	}
	src := source(markdown)
	document := parser.New(parser.WithExtensions(extension.NewGFMParser())).Parse(src)
	return src.children(document, 0)
}

func tooHard(markdown string) bool {
	if len(markdown) > maxBytes {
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

func element(tag string, children ...Node) Node { return Node{Tag: tag, Children: children} }

// source is the text to which goldmark's nodes point.
type source []byte

func (s source) children(parent ast.Node, depth int) []Node {
	var nodes []Node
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

func (s source) convert(n ast.Node, depth int) []Node {
	if leaf, ok := s.leaf(n); ok {
		return leaf
	}
	node := Node{Children: s.children(n, depth)}
	switch n := n.(type) {
	case *ast.Paragraph:
		if box := checkBox(n); box != "" {
			node.Children = append([]Node{{Text: box}}, node.Children...)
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
		return link(n.Destination.Value(s), append([]Node{{Text: "Image: "}}, node.Children...))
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
	return []Node{node}
}

// leaf converts the nodes that hold text and no other node.
func (s source) leaf(n ast.Node) ([]Node, bool) {
	switch n := n.(type) {
	case *ast.Text:
		node := Node{Text: n.Value.Value(s)}
		if n.SoftLineBreak() || n.HardLineBreak() {
			node.Text += "\n"
		}
		return []Node{node}, true
	case *ast.CodeSpan:
		return []Node{element("code", Node{Text: n.Value.Value(s)})}, true
	case *ast.RawHTML:
		return []Node{{Text: n.Value.Str(s)}}, true
	case *ast.HTMLBlock:
		return []Node{element("p", Node{Text: n.Value.Str(s)})}, true
	case *ast.CodeBlock:
		return []Node{element("pre", Node{Text: n.Value.Str(s)})}, true
	case *ast.AutoLink:
		label := []Node{{Text: n.Label.Value(s)}}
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
func link(destination string, label []Node) []Node {
	if u, err := url.Parse(destination); err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") {
		return []Node{{Tag: "a", Href: u.String(), Children: label}}
	}
	if destination == "" || len(label) == 1 && label[0].Text == destination {
		return label
	}
	return append(label, Node{Text: " (" + destination + ")"})
}
