// Command byline-hook is the program that a harness runs at each event. It reads
// the event on stdin, and always exits 0. `byline install` writes its arguments.
package main

import "github.com/byline-dev/byline/hook"

func main() { hook.Main() }
