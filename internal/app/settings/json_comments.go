package settings

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"
)

var stringOrComment = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|//[^\n]*|(?s:/\*.*?\*/)`)

// blankComments returns text with spaces in place of its comments, so that every offset holds.
func blankComments(text []byte) []byte {
	return stringOrComment.ReplaceAllFunc(text, func(found []byte) []byte {
		if found[0] == '"' {
			return found
		}
		return bytes.Repeat([]byte(" "), len(found))
	})
}

// splitExtra divides what lies between two tokens into its comments and the white space after them.
func splitExtra(extra hujson.Extra) (comments, space hujson.Extra) {
	comments = bytes.TrimRight(extra, " \t\r\n")
	return slices.Clip(comments), extra[len(comments):]
}

// joinExtra puts comments in front of what lies between two tokens, and ends their line if it must be ended.
func (d *JSON) joinExtra(comments, extra hujson.Extra) hujson.Extra {
	needsNewline := !bytes.HasSuffix(blankComments(slices.Concat(comments, []byte("x"))), []byte("x"))
	if needsNewline && !bytes.HasPrefix(bytes.TrimLeft(extra, " \t\r"), []byte("\n")) {
		return slices.Concat(comments, []byte(d.newline), extra)
	}
	return slices.Concat(comments, extra)
}
