package scrobble

// Answers is the collection of the final answers that a person has published.
const Answers = "local.byline.answer"

// MaxAnswerBytes is the length of the longest answer that can be published.
const MaxAnswerBytes = 256 << 10

// Answer turns the record that an entry would have as a note into that of a
// final answer. The parent is left to the agent's own record, since an answer
// can be older than the account that signs it.
func Answer(asNote Record) Record {
	asNote["$type"] = Answers
	delete(asNote, "parent")
	return asNote
}
