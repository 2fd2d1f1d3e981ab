package stamp

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/disk"
)

// CheckVersion fails, with format.ErrNewer, if a call's proof is of a version
// that a later release makes. A server asks this before Parse, because that
// release's hook may add arguments which Parse would take for forgery.
func CheckVersion(arguments string) error {
	prefix, _, _ := strings.Cut(gjson.Get(arguments, proofKey).Str, ".")
	digits, isVersion := strings.CutPrefix(prefix, "v")
	if version, err := strconv.ParseUint(digits, 10, 16); !isVersion || err != nil || version <= 2 {
		return nil
	}
	return fmt.Errorf("the stamp was %w than this running server: carry on without this note, and ask the user to restart Claude Code, or whichever harness this is", disk.ErrNewer)
}
