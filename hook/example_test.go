package hook_test

import "github.com/byline-dev/byline/hook"

// This is the whole of a hook program. Main reads one event from stdin, and
// never returns. The program must be installed beside byline.
func ExampleMain() {
	hook.Main()
}
