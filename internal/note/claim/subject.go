package claim

import (
	"slices"
	"strings"
)

// A subject is built around its head, the word that has a topic. In "all 12
// cart tests in `shop/`", the head is "tests".

// headBefore finds the head of the subject whose verb is words[i], or returns -1.
// If far is set, words such as "for the parser" may stand between them.
func (p *phrase) headBefore(i int, far bool) int {
	first := max(0, i-reach)
	if far {
		for j := first; j < i-2; j++ {
			if p.words[j].topic != "" && opensQualifier(p.words[j+1].text) && !isFiller(p.words[j+2].text) {
				return j
			}
			if p.words[j].topic != "" && p.words[j+1].is("that", "i") {
				return j
			}
		}
	}
	for j := i - 1; j >= first; j-- {
		w := p.words[j]
		switch {
		case w.topic != "":
			return j
		case w.isCount() && p.at(j-1).is("reports", "reported", "shows", "gives", "with", "has"):
		case !isFiller(w.text) && w.kind != code:
			return -1
		}
	}
	return -1
}

// headAfter finds the head of the object of the verb at words[i], or returns -1.
func (p *phrase) headAfter(i int) int {
	for j := i + 1; j < min(len(p.words), i+reach); j++ {
		w := p.words[j]
		switch {
		case w.topic != "" && p.at(j+1).topic == "":
			return j
		case w.topic == "" && roleOf(w) == noRole:
			return -1
		}
	}
	return -1
}

// subjectAt reads the subject whose head is words[head].
func (p *phrase) subjectAt(head int) Claim {
	w := p.words[head]
	subject := Claim{Topic: w.topic, Ran: p.ran}
	if w.kind == command {
		subject.Command = w.written
		return subject
	}
	if isVerb(w.text) {
		return subject
	}
	if w.kind == code || namesSuite(w.text) {
		subject.Names = w.names()
	}
	first := p.readModifiers(&subject, head)
	if w.is("suite") && (first == 0 || p.words[first].is("the")) {
		subject.All = true
	}
	// In "lint and tests all pass", the word is about the list.
	if w.is("tests") && p.at(head+1).is("all") && subject.Count == 0 && len(p.listed) == 0 {
		subject.All = true
	}
	if w.is("test", "spec") && !subject.All && p.at(first).is("the", "a", "this") && !isFiller(p.at(head+1).text) {
		subject.Part = true // one test
	}
	if w.is("suites") || countsOtherThings(p.at(head+1).text) {
		subject.Count = 0
	}
	p.readQualifier(&subject, head+1)
	return tidy(subject)
}

// tidy drops what the rest of a subject overrules.
func tidy(c Claim) Claim {
	if c.Topic == CI {
		c.Names = nil
	}
	if c.Topic != Tests {
		c.Count = 0
		c.All = false
	}
	if c.isNarrowed() || c.Part {
		c.All = false
	}
	if c.Command != "" {
		c.Part = false
	}
	return c
}

// maxPlainNames is how many words in a row may name something. A longer run is a clause.
const maxPlainNames = 3

// readModifiers reads the words before a head, and returns where they start.
func (p *phrase) readModifiers(subject *Claim, head int) int {
	var names []string
	plainNames := 0
	determined := false // an article or a number was passed, and no name stands before one
	first := head
	for ; first > max(0, head-reach); first-- {
		w := p.words[first-1]
		role := roleOf(w)
		if role == kindRole && subject.Topic == Tests {
			role = nameRole
		}
		if role == noRole || role == nameRole && determined {
			break
		}
		switch role {
		case nameRole:
			names = append(w.names(), names...)
			if w.kind == english {
				plainNames++
			}
		case countRole:
			if !p.at(first-2).is("about", "around", "roughly", "approximately", "over") {
				subject.Count = w.count
			}
			subject.Part = subject.Part || w.kind == some
		case wholeRole:
			subject.All = true
		case partRole:
			subject.Part = true
		case hostRole:
			if w.topic == CI || subject.Topic == Checks {
				subject.Topic = CI
			}
		}
		determined = determined || role == articleRole || role == countRole || w.is("all", "every")
	}
	if p.at(first-1).is("added", "wrote", "adds") {
		subject.Part = true
	}
	if plainNames > maxPlainNames {
		return first
	}
	if first == 0 && !determined && len(names)+len(subject.Names) > 0 {
		names = append(p.namesListedBefore(), names...)
	}
	subject.Names = addNames(names, subject.Names)
	return first
}

// namesListedBefore returns "cart" and "tax" for the last phrase of "the cart, tax and mail tests".
func (p *phrase) namesListedBefore() []string {
	if !p.opener.is("and", "/", "+", "&") {
		return nil
	}
	var names []string
	for i := p.start - 1; i > 0 && len(names) < maxNames && p.sentence[i].kind == joiner; {
		i--
		if p.sentence[i].is(",") {
			continue
		}
		w := p.sentence[i]
		if roleOf(w) < kindRole || w.topic != "" {
			break
		}
		i--
		before := at(p.sentence, i)
		if before.kind == english && !before.is("the", "all", "both", "ran") {
			break
		}
		names = append(w.names(), names...)
	}
	return names
}

// readQualifier reads the words after a head, as in "tests for the parser".
func (p *phrase) readQualifier(subject *Claim, i int) {
	opener := p.at(i)
	switch {
	case opener.kind == code:
		subject.Names = addNames(subject.Names, opener.codeNames())
		return
	case opener.is("that", "which", "i", "we", "you", "added", "related", "covering"):
		subject.Part = subject.Topic == Tests
		return
	case opener.is("in", "on") && p.at(i+1).topic == CI:
		subject.Topic = CI
		return
	case !opener.is("in", "for", "under", "of", "across"):
		return
	}
	for j := i + 1; j < min(len(p.words), i+reach/2); j++ {
		w := p.words[j]
		role := roleOf(w)
		switch {
		case role == wholeRole, w.is("repo", "repository", "project", "workspace"):
			subject.All = subject.All || p.has(i, "all", "every")
		case role >= kindRole:
			subject.Names = addNames(subject.Names, w.names())
		case role == partRole:
			subject.Part = true
		case w.is("this", "package", "file", "module"):
			isNamed := len(subject.Names) > 0 || roleOf(p.at(j+1)) >= kindRole
			subject.Part = subject.Part || !isNamed
		case role == noRole:
			return
		}
	}
}

// readPlace reads the words after a result, as in "pass in `web/`" or "pass in CI".
func (p *phrase) readPlace(subject *Claim, i int) {
	for end := i + 3; i < end && p.at(i).is("now", "again", "locally", "cleanly", "successfully"); {
		i++
	}
	place := i + 1
	if p.at(place).is("the") {
		place++
	}
	w := p.at(place)
	switch {
	case p.at(i).kind == every, p.at(i).kind == number && p.at(i+1).is("tests"):
		if subject.Topic == Tests {
			subject.Count = p.at(i).count
		}
	case p.at(i).is("with") && p.at(i+1).isCount() && p.at(i+2).is("tests"):
		subject.Count = p.at(i + 1).count
	case w.kind == command && p.at(i).is("via", "with", "under", "using", "in"):
		if subject.Command == "" && (subject.Topic == w.topic || w.topic == Checks) {
			subject.Command = w.written
			subject.Names = nil
		}
	case p.at(i).is("in", "on") && (w.topic == CI || w.is("pr", "github")):
		subject.Topic = CI
	case !p.at(i).is("in", "for", "from"):
	case w.kind == code:
		subject.Names = addNames(subject.Names, w.codeNames())
	case roleOf(w) == partRole:
		subject.Part = true
	case roleOf(w) == nameRole && p.at(place+1).is("package", "module", "crate", "folder", "directory", "suite"),
		roleOf(w) == nameRole && p.at(i).is("for") && subject.Topic == Tests && place == len(p.words)-1:
		subject.Names = addNames(subject.Names, w.names())
	}
	if !subject.Part || !subject.isNarrowed() {
		*subject = tidy(*subject)
	}
}

// bareSubjects returns the subject of a phrase that only names one, such as "the unit tests".
func (p *phrase) bareSubjects() []Claim {
	head := len(p.words) - 1
	for head >= 0 && (p.words[head].kind == code && p.words[head].topic == "" || p.words[head].is("results", "result", "status", "run", "cases")) {
		head--
	}
	if p.at(head).is("in", "from") && p.at(head-1).kind == command { // "`npm test` in `web/`"
		subject := p.subjectAt(head - 1)
		subject.Names = p.at(head + 1).codeNames()
		return []Claim{subject}
	}
	if p.at(head).topic == "" {
		return nil
	}
	for _, w := range slices.Backward(p.words[:head]) {
		if w.is("that", "verified", "confirmed", "ran", "re-ran", "reran") {
			break
		}
		if roleOf(w) == partRole && !strings.HasSuffix(w.text, "ed") || w.is("targeted", "focused", "related", "affected") {
			continue
		}
		if strings.HasSuffix(w.text, "ed") || w.is("i", "we", "wrote", "write", "add", "fix", "update", "for", "of", "to", "in", "with") {
			return nil // a verb's object
		}
	}
	return []Claim{p.subjectAt(head)}
}

// mentions returns the last subject that the phrase names.
func (p *phrase) mentions() []Claim {
	for i, w := range slices.Backward(p.words) {
		if w.topic != "" {
			return []Claim{p.subjectAt(i)}
		}
	}
	return nil
}

// withListed returns the phrase's own subjects, with those that wait for the same result.
func (p *phrase) withListed(own []Claim) []Claim {
	switch {
	case len(own) == 0:
		return p.listed
	case p.opener.kind == joiner:
		if labelled := p.labelled(own[0]); p.at(0).is("all") && labelled[0].Command != own[0].Command {
			return labelled // "I ran `go test ./cart` and all tests pass"
		}
		return addClaims(slices.Clone(p.listed), own...)
	}
	return p.labelled(own[0])
}

// labelled returns a subject as the label before it narrows it, as in "`go test ./cart`: all 12 tests".
func (p *phrase) labelled(subject Claim) []Claim {
	if len(p.listed) != 1 || p.listed[0].Topic != subject.Topic && p.listed[0].Topic != CI {
		return []Claim{subject}
	}
	label := p.listed[0]
	if subject.isNarrowed() && label.Topic != CI {
		return []Claim{subject}
	}
	if subject.Count > 0 {
		label.Count = subject.Count
	}
	label.All = label.All || subject.All
	label.Part = label.Part || subject.Part
	return []Claim{tidy(label)}
}

// withCount gives a count of passes to the one subject that it can be about.
func withCount(subjects []Claim, count word) []Claim {
	if len(subjects) != 1 || subjects[0].Topic != Tests || count.count == 0 {
		return subjects
	}
	subject := subjects[0]
	subject.Count = count.count
	if count.kind == some {
		subject = partOf(subject)
	}
	return []Claim{subject}
}

// addNames returns a new list of the names of both, as far as there is room.
func addNames(names, more []string) []string {
	var all []string
	for _, name := range slices.Concat(names, more) {
		if len(all) < maxNames && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
