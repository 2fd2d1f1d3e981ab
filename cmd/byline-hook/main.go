// Command byline-hook is byline's Claude Code hook. It takes no arguments,
// reads one event on stdin, and always exits 0.
package main

import (
	"github.com/byline-dev/byline/hook"
	_ "github.com/byline-dev/byline/internal/base/bigstack"
)

func main() { hook.Main() }
