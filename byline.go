// Package byline holds the hook wiring that the installer and the Claude Code
// plugin share. The commands are in cmd.
package byline

import _ "embed" // for hooks.json

//go:embed hooks.json
var hooks string

// Hooks returns hooks.json: the events that byline-hook needs from Claude Code.
func Hooks() string { return hooks }
