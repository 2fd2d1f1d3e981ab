// Command byline-hook is byline's Claude Code hook. It takes no arguments,
// reads one event on stdin, and always exits 0.
package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/byline-dev/byline/hook"
)

func main() {
	signal.Ignore(syscall.SIGPIPE) // a harness that has stopped listening is no failure
	hook.Run(os.Stdin, os.Stdout, os.Stderr)
}
