package rig

import "github.com/byline-dev/byline/internal/app/standin"

// PluginTool is the scrobble tool's name in a plugin install.
const PluginTool = "mcp__plugin_byline_vibescrobble__scrobble"

// Scripts says what the model does, by name. Run and Spawn choose a script.
type Scripts map[string]Script

// Script is the model's replies in order. Past its end the model says "done".
type Script []Turn

// Turn is one reply of the model.
type Turn struct {
	blocks []block
	before func()
	status int
}

// block is text or, with a tool, a call.
type block struct {
	text, tool string
	input      standin.Fields
}

// Say is plain text, which ends the agent's run as its final answer.
func Say(text string) Turn { return Turn{blocks: []block{{text: text}}} }

// Call calls any tool.
func Call(tool string, input standin.Fields) Turn {
	return Turn{blocks: []block{{tool: tool, input: input}}}
}

// Scrobble posts a note through a settings install.
func Scrobble(text string) Turn { return Call(standin.Tool, standin.Fields{"text": text}) }

// Bash runs a command.
func Bash(command string) Turn { return Call("Bash", standin.Fields{"command": command}) }

// Write creates a file, at an absolute path.
func Write(path, content string) Turn {
	return Call("Write", standin.Fields{"file_path": path, "content": content})
}

// Edit replaces one whole line of a file, at an absolute path.
func Edit(path, from, to string) Turn {
	return Call("Edit", standin.Fields{"file_path": path, "old_string": from, "new_string": to})
}

// Spawn runs a script in a foreground subagent, whose task is described by the
// script's name. An empty model is inherited.
func Spawn(script, agentType, model string) Turn {
	input := standin.Fields{"description": script, "prompt": Prompt(script), "subagent_type": agentType, "run_in_background": false}
	if model != "" {
		input["model"] = model
	}
	return Call("Agent", input)
}

// Together makes several calls in one reply.
func Together(turns ...Turn) Turn {
	var all Turn
	for _, t := range turns {
		all.blocks = append(all.blocks, t.blocks...)
	}
	return all
}

// APIError answers with an HTTP error instead of a reply.
func APIError(status int) Turn { return Turn{status: status} }

// After has f run, on the API's goroutine, before the model gives this reply.
func (t Turn) After(f func()) Turn {
	t.before = f
	return t
}

// Prompt is the text that starts a script, wherever a user's text can go.
func Prompt(script string) string { return "<script:" + script + ">" }

// begin returns the reply at an index, once what must come before it has run.
func (s Script) begin(index int) Turn {
	if index >= len(s) {
		return Say("done")
	}
	if s[index].before != nil {
		s[index].before()
	}
	return s[index]
}
