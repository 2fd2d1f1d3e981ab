package shell

// op is what a node does.
type op int

const (
	sequence op = iota
	and
	or
	pipe
	not
	branch   // kids: condition, then, else
	subshell // kids: body
	program  // a new shell; kids: body
	redirect // kids: the command, which does not run if a file cannot be opened
	write    // step, which is killed if its reader has gone; kids: what it does otherwise
	opaque   // any status
	run      // step, with any status
	echo     // step, which succeeds; it prints the status named by from, if any
	succeed
	fail
	chdir  // from step.Dir to text
	load   // text: a script that only sets variables, and fails only if it is missing
	option // setting: what `set` changes
	assign // text: a variable that gets some value
	save   // text: a variable that gets the last status
	quit   // leaves the shell, with the status named by from
)

// setting is a change to one of the shell's options.
type setting int

const (
	errexitOn setting = iota
	errexitOff
	errexitPerhaps // Claude Code runs a line on the left of an &&, where Bash ignores `set -e`
	pipefailOn
	pipefailOff
)

// node is as much of the syntax tree as decides the exit status.
type node struct {
	op      op
	kids    []*node
	step    *Step
	text    string
	setting setting
	from    string // a variable that may hold a status, or one of these:
}

const (
	lastStatus = "?"
	headStatus = "|" // of the last pipeline's first command
	badStatus  = "!" // a number that is not 0
	anyStatus  = ""  // one that is not known
)

func tree(o op, kids ...*node) *node { return &node{op: o, kids: kids} }

func turn(s setting) *node { return &node{op: option, setting: s} }
