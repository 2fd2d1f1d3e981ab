package transcript_test

import (
	"fmt"

	"github.com/byline-dev/byline/transcript"
)

func ExampleModel() {
	// The file ends with a subagent's row, which says nothing of the main agent.
	fmt.Println(transcript.Model("testdata/example.jsonl", ""))
	fmt.Println(transcript.Model("testdata/example.jsonl", "a1"))
	// Output:
	// large-model
	// small-model
}
