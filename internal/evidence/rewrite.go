package evidence

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// Rewrite replaces the content of one of the ledger's files with what change
// makes of it. A sealed file is sealed again, unless it was damaged.
func (l *Ledger) Rewrite(path string, change func([]byte) []byte) error {
	return l.locked(func() error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		first, body, _ := bytes.Cut(data, []byte("\n"))
		words := strings.Fields(string(first))
		if len(words) != 3 || words[0] != magic || words[2] != checksum(body) {
			return disk.Write(path, change(data))
		}
		body = change(body)
		return disk.Write(path, fmt.Appendf(nil, "%s %s %s\n%s", magic, words[1], checksum(body), body))
	})
}
