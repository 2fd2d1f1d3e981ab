package shell

import "strings"

// wrapper is a program that runs another, leaves its output alone and passes its status on.
type wrapper struct {
	names    string
	flags    string // options without a value
	valued   string // options with one
	operands int    // that come before the command
	assigns  bool   // it takes NAME=value
	builtin  bool   // the command may still be the shell's own
	timed    bool
}

var wrappers = [...]wrapper{
	{names: "command builtin", builtin: true},
	{names: "exec nohup"},
	{names: "env", flags: "-i", valued: "-u --unset", assigns: true},
	{names: "cross-env", assigns: true},
	{names: "time", flags: "-p -v -l", valued: "-f"},
	{names: "nice", valued: "-n"},
	{names: "stdbuf", flags: "-oL -eL -o0 -e0"},
	{names: "caffeinate", flags: "-i -s -d"},
	{names: "arch", flags: "-arm64 -x86_64"},
	{names: "sudo", flags: "-E -n", valued: "-u"},
	{names: "xvfb-run", flags: "-a --auto-servernum"},
	{names: "timeout gtimeout", flags: "--foreground -v", valued: "-k -s --kill-after --signal", operands: 1, timed: true},
}

// wrapped is a command, with what its wrappers have given it.
type wrapped struct {
	args, env []string
	external  bool // it cannot be one of the shell's own
	timed     bool
}

// unwrap removes the wrappers. One with an option that is not known here stays.
func (c *wrapped) unwrap() {
	for i := 0; i < len(wrappers); i++ {
		if OneOf(Program(c.args[0]), wrappers[i].names) && c.remove(&wrappers[i]) {
			i = -1
		}
	}
}

func (c *wrapped) remove(w *wrapper) bool {
	rest, env := c.args[1:], c.env
	for ; len(rest) > 0; rest = rest[1:] {
		name, _, joined := strings.Cut(rest[0], "=")
		if OneOf(name, w.valued) && !joined && len(rest) > 1 {
			rest = rest[1:]
		} else if joined && w.assigns && !strings.HasPrefix(name, "-") {
			env = append(env, rest[0])
		} else if !OneOf(name, w.valued) && !OneOf(name, w.flags) && name != "--" {
			break
		}
	}
	if len(rest) <= w.operands || strings.HasPrefix(rest[w.operands], "-") || strings.HasPrefix(rest[0], "-") {
		return false
	}
	c.args = rest[w.operands:]
	c.env = env
	c.external = c.external || !w.builtin
	c.timed = c.timed || w.timed
	return true
}
