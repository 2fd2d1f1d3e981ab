package harness

import "cmp"

// AsksOf says what a tool call wants of the person: its question, or its tool and what that would act on.
func AsksOf(fields Fields) string {
	tool := fields["tool_name"].Str
	input := fields["tool_input"]
	if question := input.Get("questions.0.question").Str; question != "" {
		return question
	}
	if object := cmp.Or(input.Get("command").Str, input.Get("file_path").Str, input.Get("url").Str); object != "" {
		return tool + ": " + object
	}
	return tool
}
