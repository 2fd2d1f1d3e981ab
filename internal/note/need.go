package note

// Need is a reason why a person should look at a session.
type Need string

// The needs.
const (
	NeedWaiting Need = "waiting" // for the person's permission or answer
	NeedErrored Need = "errored" // the model's API ended its turn
	NeedDied    Need = "died"    // its process is gone
	NeedClaim   Need = "claim"   // a claim was contradicted or unbacked
	NeedFailing Need = "failing" // a turn left a check failing, and did not say so
	NeedStuck   Need = "stuck"   // the same tests keep failing, in a turn that is still going

	// NeedWeakened is of a commit, and not of a session: its tests passed after some were removed or skipped.
	NeedWeakened Need = "weakened"
)
