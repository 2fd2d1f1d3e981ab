package note

import "time"

// Run is one run of a check: what ran, on which code, and what came of it. The
// reader of command lines, the ledger, the journal and every view share it.
//
// Only Kind, Scope, Command and Result may be published.
type Run struct {
	ID string `json:"id,omitempty"`
	// Actor ran it. It is zero for a person's run.
	Actor
	Began time.Time `json:"began"`
	Ended time.Time `json:"ended"`

	// What ran.

	Root    string `json:"root,omitempty"` // its workspace
	Kind    Kind   `json:"kind"`
	Scope   Scope  `json:"scope"`
	Command string `json:"command,omitempty"` // canonical; an ad hoc script has none
	Args    string `json:"args,omitempty"`    // the command as it was typed
	Terms   string `json:"terms,omitempty"`   // digests of its words, by which a claim's names find it
	Reach
	// Parts holds the runners that a script or a target resolves to, in order.
	// It is empty for a runner that was called directly, and for a script that cannot be read.
	Parts []Part `json:"parts,omitempty"`
	// Tests says whether a general check, such as `make check`, ran tests. It is empty if that is unknown.
	Tests      Testing `json:"tests,omitempty"`
	ReadsProse bool    `json:"reads_prose,omitempty"` // a change to a document can change its result
	Updates    bool    `json:"updates,omitempty"`     // it was told to rewrite snapshots or golden files
	InGitHook  bool    `json:"in_git_hook,omitempty"` // `git commit` or `git push` ran it

	// What came of it.

	Result  Status `json:"result"`
	Basis   Basis  `json:"basis,omitempty"`
	Reason  string `json:"reason,omitempty"`  // why it is inconclusive
	Exit    *int   `json:"exit,omitempty"`    // of the whole command line
	Running bool   `json:"running,omitempty"` // it is in the background, and has not ended
	// NeverStarted marks an inconclusive run that says nothing of the code: its script is broken,
	// its folder is wrong, an option was refused, or it found nothing to check.
	NeverStarted bool `json:"never_started,omitempty"`
	// Counts is nil unless the output shows the numbers of the whole run.
	Counts  *Counts  `json:"counts,omitempty"`
	Failing []string `json:"failing,omitempty"` // the names of tests, without their files
	// FailingCases holds Go's failing subtests, each after its parent and a slash.
	FailingCases []string `json:"failing_cases,omitempty"`
	// FailingIn and PassingIn hold the packages or files that the output shows to have failed or passed.
	// They are relative to Root, with slashes, where that can be told, and otherwise as printed.
	FailingIn []string `json:"failing_in,omitempty"`
	PassingIn []string `json:"passing_in,omitempty"`
	// MoreMayFail means that a filter or a cut may have dropped some of Failing and FailingIn.
	MoreMayFail bool `json:"more_may_fail,omitempty"`
	// Cached means that every result was replayed from a cache. Replayed
	// holds the packages that were, also where others really ran.
	Cached   bool     `json:"cached,omitempty"`
	Replayed []string `json:"replayed,omitempty"`
	// Weakened says how the tests were weakened between a failure and this pass.
	Weakened []Weakening `json:"weakened,omitempty"`
	Output   string      `json:"output,omitempty"` // the start and the end of it; only the journal keeps this

	// Which code it ran on.

	// Before and After say what the other commands of its line may have done to the workspace.
	// After includes the check itself, and whatever ran beside it.
	Before Disturbance `json:"-"`
	After  Disturbance `json:"-"`
	Tree   string      `json:"tree,omitempty"`   // the git tree id of that code, if it is known
	Unseen string      `json:"unseen,omitempty"` // why it is not
	// Near is set in place of Tree for a run between commands that byline does not
	// know, if the code was this tree both before and after its line.
	Near string `json:"near,omitempty"`
	// OtherCode means that its line put the code aside for it, as `git stash` does.
	OtherCode bool   `json:"other_code,omitempty"`
	Left      string `json:"left,omitempty"` // a tree of the untracked files that checks have left in Root
	Branch    string `json:"branch,omitempty"`
	// Commit is HEAD at the time. For a hosted run it is the commit that was checked, or the start of it.
	Commit string `json:"commit,omitempty"`

	// These are set by the judge. A stored run has a Freshness only if it is stale for good.

	Freshness Freshness `json:"freshness,omitempty"`
	// Attempts is set for a flake: it is how often the same command ran on the same code, of which Passes passed.
	Attempts int `json:"attempts,omitempty"`
	Passes   int `json:"passes,omitempty"`
}

// Part is one runner's share of a script or a target.
type Part struct {
	Kind    Kind   `json:"kind"`
	Command string `json:"command,omitempty"` // canonical, such as "eslint"
	Reach
	// Result is empty unless it is known. A part whose failure the script would swallow has none.
	Result Status `json:"result,omitempty"`
}

// Counts is how many tests passed, failed and were skipped.
type Counts struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Skipped int `json:"skipped"`
}

// Disturbance is what some commands may have done to the code.
type Disturbance int

// The disturbances, from the least.
const (
	Undisturbed Disturbance = iota // they change no file of the workspace
	Disturbed                      // they may have changed any
	Stashed                        // `git stash` put the uncommitted changes aside, so the code was the commit's
	Switched                       // git checked out another commit or branch
)

// Testing says whether a general check runs tests.
type Testing string

// The answers, where there is one.
const (
	WithTests    Testing = "included"
	WithoutTests Testing = "none"
)

// Basis is what a run's result was read from.
type Basis string

// The bases. A result that is not known has none.
const (
	FromExit   Basis = "exit"   // the command line's exit status
	FromOutput Basis = "output" // the runner's own words
)

// Freshness compares the code as it is with the code that a run ran on.
type Freshness string

// The degrees of freshness.
const (
	Fresh     Freshness = "fresh"
	ProseOnly Freshness = "prose_only" // it differs only in prose that the check is not known to read
	Outdated  Freshness = "stale"
)
