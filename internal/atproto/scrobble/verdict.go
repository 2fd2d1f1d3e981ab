package scrobble

// Verdicts is the collection of the verdicts on final answers, which share = "verdicts" publishes.
const Verdicts = "local.byline.verdict"

// Verdict turns an Answer into the record of its verdict alone. The check's
// command goes too, since a project's own script is named by its path.
func Verdict(answer Record) Record {
	answer["$type"] = Verdicts
	delete(answer, "text")
	ours, _ := answer["byline"].(Record)
	checked, _ := ours["verification"].(Record)
	delete(checked, "command")
	return answer
}

// SetSharesVerdicts says in an Agent that its verdicts are published, so
// that a reader can tell an agent with no false claim from one that keeps them.
func SetSharesVerdicts(self Record) { self["share"] = "verdicts" }
