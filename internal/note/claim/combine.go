package claim

import "slices"

// combine rewrites the last few words where they have one meaning together.
func combine(words []word) []word {
	if joined, size := joinCode(words); size > 0 {
		return append(words[:len(words)-size], joined)
	}
	n := len(words)
	last := words[n-1]
	before := at(words, n-2)
	third := at(words, n-3)
	switch {
	case last.is("of") && before.is("out") && third.kind == number:
		return append(words[:n-2], last)
	case last.kind == number && before.is("of") && third.kind == number:
		return append(words[:n-3], ratio(third.count, last.count))
	case before.is("type", "types") && last.is("check", "checks", "checking", "checker"):
		return append(words[:n-2], word{text: "typecheck", kind: english, topic: Types})
	case before.is("format") && last.is("check", "checks"):
		return append(words[:n-2], word{text: "formatting", kind: english, topic: Format})
	case last.is("format") && before.kind == joiner && third.topic != "":
		words[n-1].topic = Format
	case last.is("off") && before.is("turned", "switched"):
		return append(words[:n-2], word{text: "disabled", kind: english})
	case before.is("github") && last.is("actions"):
		return append(words[:n-2], word{text: "ci", kind: english, topic: CI})
	case before.is("type", "compile", "compiler") && last.is("errors", "error"):
		words[n-2].topic = Types
	case last.is("check", "checks", "checking", "verification") && before.topic != "" && !before.is("test", "tests"):
		return words[:n-1] // "lint checks" are lint
	case last.is("checks", "gates", "verification") && before.kind == english && !qualifiesChecks(before.text):
		words[n-1].topic = "" // such as "health checks"
	case last.is("but") && before.is("all"):
		return append(words[:n-2], word{text: "most", kind: english})
	case last.is("from") && before.is("apart", "aside"), last.is("than") && before.is("other"):
		return append(words[:n-2], word{text: "except", kind: turn})
	case last.is("out") && before.is("timed", "times"):
		return append(words[:n-2], word{text: "failed", kind: english})
	case last.kind == number && before.is(":") && isTallyLabel(words[:n-2]):
		return append(words[:n-3], last, third) // "failed: 2" is "2 failed"
	}
	return words
}

// isTallyLabel reports whether the last word, such as "Passed", stands alone.
func isTallyLabel(words []word) bool {
	last := at(words, len(words)-1)
	if !isPass(last.text) && !isFail(last.text) {
		return false
	}
	return len(words) == 1 || words[len(words)-2].separates()
}

// joinCode makes one word of the last size words, if they are a list of names
// such as "`cart`, `tax`", or a command with no backticks such as "npm run lint".
func joinCode(words []word) (joined word, size int) {
	n := len(words)
	last := words[n-1]
	before := at(words, n-2)
	if last.kind == code && before.unquoted && len(before.written) < maxQuote && last.written != "" {
		before.written += " " + last.written
		return before, 2
	}
	if last.kind == code && before.kind == joiner {
		size = 3
		if before.is("and") && at(words, n-3).is(",") {
			size = 4
		}
		first := at(words, n-size)
		if first.kind != code || first.topic != last.topic || first.written == "" {
			return word{}, 0
		}
		first.others = addNames(slices.Clip(first.others), last.names())
		return first, size
	}
	if last.kind != english || isPlural(last.text) {
		return word{}, 0
	}
	var line string
	switch {
	case launchesTasks(before.written):
		line = before.written + " " + last.written
		size = 2
	case before.is("run") && launchesTasks(at(words, n-3).written):
		line = words[n-3].written + " run " + last.written
		size = 3
	}
	topic := commandTopic(line)
	if topic == "" || line == "go check" || line == "go verify" {
		return word{}, 0
	}
	return word{kind: command, written: line, topic: topic, unquoted: true}, size
}
