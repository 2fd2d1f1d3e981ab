package hook

import "github.com/tidwall/sjson"

// response is one JSON object for the harness, or empty for none.
type response string

func respond(event string) response {
	return response("").set("hookSpecificOutput.hookEventName", event)
}

func (r response) set(path, value string) response {
	out, _ := sjson.Set(string(r), path, value) // fails only on a bad path
	return response(out)
}

func nudged(event string) response {
	return respond(event).set("hookSpecificOutput.additionalContext", Nudge)
}

// stamped gives no permission decision: the user's own rules still apply.
func stamped(arguments string) response {
	out, _ := sjson.SetRaw(string(respond("PreToolUse")), "hookSpecificOutput.updatedInput", arguments)
	return response(out)
}

func denied(reason string) response {
	return respond("PreToolUse").
		set("hookSpecificOutput.permissionDecision", "deny").
		set("hookSpecificOutput.permissionDecisionReason", reason)
}

// toldUser shows a message that the model does not see.
func toldUser(message string) response { return response("").set("systemMessage", message) }
