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
	choose   // a branch whose condition leaves the status as it was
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
	option // text: +e, -e, ?e, +p or -p
	assign // text: a variable that gets some value
	save   // text: a variable that gets the status named by from
	zero   // succeeds if the status named by from is 0
	jump   // text: what it leaves, with the status named by from
	catch  // text: the jump that ends here; kids: body
)

// What a jump leaves.
const (
	theShell    = "exit"
	theFunction = "return"
	theLoop     = "break"
	theRound    = "continue"
)

// node is as much of the syntax tree as decides the exit status.
type node struct {
	op   op
	kids []*node
	step *Step
	text string
	from string // a variable that may hold a status, or one of these:
}

const (
	lastStatus = "?"
	headStatus = "|" // of the last pipeline's first command
	badStatus  = "!" // a number that is not 0
	anyStatus  = ""  // one that is not known
)

func tree(o op, kids ...*node) *node { return &node{op: o, kids: kids} }

func caught(leaves string, body *node) *node {
	return &node{op: catch, text: leaves, kids: []*node{body}}
}
