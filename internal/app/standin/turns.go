package standin

// Prompt sends a person's prompt.
func (a *Agent) Prompt(text string) (Reply, error) {
	return a.Send("UserPromptSubmit", Fields{"prompt": text})
}

// Returned reports that a foreground subagent's result has reached a, its parent.
func (a *Agent) Returned(sub *Agent) (Reply, error) {
	return a.Send("PostToolUse", Fields{
		"tool_name": "Agent", "tool_input": Fields{}, "tool_use_id": NewTurn(),
		"tool_response": Fields{"status": "completed", "agentId": sub.ID},
	})
}

// Notified is Returned for a background subagent.
func (a *Agent) Notified(sub *Agent) (Reply, error) {
	return a.Prompt("<task-notification>\n<task-id>" + sub.ID + "</task-id>\n<status>completed</status>\n" +
		"<summary>Agent \"task\" finished</summary>\n</task-notification>")
}
