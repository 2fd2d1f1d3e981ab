package hook

import (
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/harness"
)

// options are the hook's arguments, which the installer writes.
type options struct {
	harness harness.Name // --harness; empty for the default one
	pid     int          // --pid: the harness's process, if it does not say so itself
}

// parseOptions ignores what it does not know, which a newer installer may have written.
func parseOptions(args []string) options {
	var o options
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		switch name {
		case "--harness":
			o.harness = harness.Name(value)
		case "--pid":
			pid, _ := strconv.Atoi(value) // a shell that has no $PPID leaves it empty
			o.pid = max(pid, 0)
		}
	}
	return o
}
