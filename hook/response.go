package hook

import "github.com/byline-dev/byline/internal/base/jsontext"

// response is one JSON object for the harness, or empty for none.
type response string

func respond(event string, output jsontext.Builder) response {
	return response(jsontext.Object().Raw("hookSpecificOutput", output.Text("hookEventName", event).End()).End())
}

func nudged(event string) response {
	return respond(event, jsontext.Object().Text("additionalContext", Nudge))
}

// stamped gives no permission decision: the user's own rules still apply.
func stamped(arguments string) response {
	return respond("PreToolUse", jsontext.Object().Raw("updatedInput", arguments))
}

func denied(reason string) response {
	return respond("PreToolUse", jsontext.Object().Text("permissionDecision", "deny").Text("permissionDecisionReason", reason))
}

// toldUser shows a message that the model does not see.
func toldUser(message string) response {
	return response(jsontext.Object().Text("systemMessage", message).End())
}
