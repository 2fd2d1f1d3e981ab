package secret

import "github.com/byline-dev/byline/internal/base/jsontext"

// MaskJSON is Mask for each string in a JSON text. The rest is left as it is.
func (s Scanner) MaskJSON(text string) string { return jsontext.MapStrings(text, s.Mask) }
