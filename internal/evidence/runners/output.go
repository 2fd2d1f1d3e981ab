package runners

import (
	"iter"
	"regexp"
	"slices"
	"sync"
)

// Output is what a runner prints.
type Output struct {
	// Passes is its closing summary after a success. Each pattern must match a line.
	Passes []Pattern
	// Silent says that it prints nothing after a success, at least some of the time.
	Silent bool
	// MustClose says that it exits with 0, and without a word, if it finds nothing to check.
	MustClose bool
	// Repeats says that it prints Passes once for each part of a run, and one of Fails at the end if any part failed.
	Repeats bool
	// Fails are the lines that only a failed run prints.
	Fails Pattern
	// Symptoms are lines that show a failure, unless the run goes on to print Passes.
	Symptoms Pattern
	// Listing are lines that show a failure by naming a file, as any other command may do too.
	Listing Pattern
	// Doubts are lines that rule out a pass.
	Doubts Pattern
	// Chatter are other lines of a successful run, above all those that follow Passes.
	Chatter Pattern
	// Prefix is what it puts before the lines of the runners that it starts.
	Prefix Pattern

	// Whole says that a failure can be followed by Passes, so that tail must have cut nothing.
	Whole bool
	// Above are lines that come before any word of a failure. If set, tail must have kept one.
	Above Pattern
	// Gate holds words that, in a run's arguments or settings, show that it can fail beside Passes,
	// as with a coverage gate. If Gate is set, Whole and Above apply only to such a run.
	Gate string
	// Ends holds a line for each way to fail beside Passes. A grep must keep them all.
	Ends []string
	// Complaints holds a line for each way in which a failed run can end. If it is set, then
	// silence after a `grep -v` that keeps them all is a pass, whatever became of Passes.
	Complaints []string
	// Decides says that there is no such way, unless a Gate is set.
	Decides bool
	// Announces says that one of Fails is among the last lines of every run that fails.
	Announces bool
	// Tight says that it prints no blank lines, which a harness would trim from the ends of its output.
	Tight bool
	// Blanks is the most blank lines with which a failed run ends, if that is unusually many.
	Blanks int

	// Empty are lines that say that some part of a run checked nothing.
	Empty Pattern
	// Ran are lines that say that a part checked something. The default is the last of Passes.
	Ran Pattern
	// Skip are lines after which the next of Ran does not count, since it may sum up only skipped tests.
	Skip Pattern
	// UpToDate is a line that says that the "task" in it was not run, since there was nothing to do.
	UpToDate Pattern
	// Nothing are lines of a run that failed because it had nothing to check, or was called wrongly.
	Nothing Pattern
	// NothingExits are the exit statuses of such a run.
	NothingExits string

	// Report is how it tells of each test, if byline reads that.
	Report *Report
}

// Pattern is a regular expression for the start of a line that has no colours
// and no space at its end. The empty Pattern matches nothing.
type Pattern string

var compiled sync.Map // of Pattern to *regexp.Regexp, filled on demand

func (p Pattern) regexp() *regexp.Regexp {
	re, ok := compiled.Load(p)
	if !ok {
		re, _ = compiled.LoadOrStore(p, regexp.MustCompile("^(?:"+string(p)+")"))
	}
	return re.(*regexp.Regexp)
}

// Match reports whether line starts with the pattern.
func (p Pattern) Match(line string) bool {
	return p != "" && line != "" && p.regexp().MatchString(line)
}

// Trim removes the pattern from the start of line.
func (p Pattern) Trim(line string) string {
	if p == "" {
		return line
	}
	return line[len(p.regexp().FindString(line)):]
}

// groups yields the name and the text of each named group that has some text in line.
func (p Pattern) groups(line string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		if !p.Match(line) {
			return
		}
		names := p.regexp().SubexpNames()
		for i, text := range p.regexp().FindStringSubmatch(line) {
			if names[i] != "" && text != "" && !yield(names[i], text) {
				return
			}
		}
	}
}

// group returns the text of a named group in line, or "".
func (p Pattern) group(line, name string) string {
	for found, text := range p.groups(line) {
		if found == name {
			return text
		}
	}
	return ""
}

// Closes reports whether line is a part of the closing summary of a success.
func (o *Output) Closes(line string) bool {
	return slices.ContainsFunc(o.Passes, func(p Pattern) bool { return p.Match(line) })
}

// Telling returns the lines by which the runner can be told from others: its summary, and those of a run that failed or idled.
func (o *Output) Telling() Pattern {
	patterns := slices.DeleteFunc(append([]Pattern{o.Fails, o.Empty, o.Nothing}, o.Passes...), func(p Pattern) bool { return p == "" })
	var joined Pattern
	for _, p := range patterns {
		joined += "|" + p
	}
	return joined[min(1, len(joined)):]
}

// Says reports whether line is one that a successful run is known to print.
func (o *Output) Says(line string) bool {
	return o.Closes(line) || o.Chatter.Match(line) || o.Empty.Match(line)
}

// LeftUndone returns the task that line says was not run, or "".
func (o *Output) LeftUndone(line string) string { return o.UpToDate.group(line, "task") }

// Knows reports whether line is in one of the runner's patterns.
func (o *Output) Knows(line string) bool {
	if o.Says(line) || o.Fails.Match(line) || o.Symptoms.Match(line) {
		return true
	}
	return o.Report != nil && (o.Report.Counts.Match(line) || o.Report.Failing.Match(line))
}

// Work reports whether lines say that a part of a run checked something, and that a part checked nothing.
func (o *Output) Work(lines []string) (some, none bool) {
	if o.Empty == "" && o.Report == nil {
		return false, false
	}
	ran := o.Ran
	if ran == "" && len(o.Passes) > 0 {
		ran = o.Passes[len(o.Passes)-1]
	}
	skipping := false
	for _, line := range lines {
		switch {
		case o.Skip.Match(line):
			skipping = true
		case o.Empty.Match(line):
			none = true
		case skipping && o.Closes(line):
			skipping = false
			none = true
		case ran.Match(line):
			some = true
		}
	}
	if o.skippedAll(lines) {
		return false, true
	}
	return some, none
}

// skippedAll reports whether the runner's counts show that no test ran.
func (o *Output) skippedAll(lines []string) bool {
	if o.Report == nil || o.Repeats { // each part of such a run says for itself whether it was empty
		return false
	}
	counts := o.Report.count(lines, false)
	return counts != nil && counts.Passed+counts.Failed == 0
}

// The lines that belong to no one runner.
const (
	// Opening is what launchers print before a runner starts.
	Opening Pattern = `> \S|\$ \S|\[\S+\] \$ |task: \[|yarn run v|npm (warn|WARN) |\s*\[?WARN\]?\s|warning package\.json|Scope: |mise WARN|` +
		`npm notice|\(node:\d+\) |\(Use .node --trace|g?make(\[\d+\])?: Entering |go: downloading |Using CPython |Creating virtual environment|` +
		`\s*(Resolved|Installed|Uninstalled|Audited|Prepared) \d+ packages?|\s*(Building|Built) \S+ @ |warning: .VIRTUAL_ENV|warning: Git tree .* is dirty|` +
		`Browserslist: |\s+npx update-browserslist-db|\s+Why you should do it regularly|\[baseline-browser-mapping\] `

	// Closing is what launchers and wrappers print after a runner has ended, whether or not it failed.
	Closing Pattern = `npm notice|Shell cwd was reset to |Done in \d|✨ +Done|Finished in \d|\[\S+\] Finished in |g?make(\[\d+\])?: Leaving |(real|user|sys)\s+\d|.* \d+% cpu \S+ total$`

	// Alarm is a line that may be about a failure, whoever printed it.
	Alarm Pattern = `(?i)(.*[^\w./-])?(\w*errors?|err|fail(s|ed|ure|ures)?|fatal|panic(ked)?|killed|abort(ed)?|segmentation|traceback|\w*exception|` +
		`threshold|minimum coverage|timed out|terminated|interrupted|cannot|denied|no such|not found|binary file|exit(ed)?( with)? (code|status):? [1-9]\d*)($|[^\w./-]|\.($|\s))`

	// NotStarted is a launcher's complaint that it could not find or fetch a runner or a task.
	NotStarted Pattern = `(\S*/)?(python|pypy)[\d.]*: No module named |g?make.*(\] Error 127$|No rule to make target [^,]*$)|` +
		`(\S*/|\()?(sh|bash|zsh|dash|eval|env|timeout|bundler|pyenv|rbenv)\)?:.*(not found|No such file or directory)|` +
		`npm (error|ERR!) (code E([A-KM-Z0-9]|L[^I])|Missing script)|npm .*(could not determine executable|canceled due to missing packages)|` +
		`.*ERR_PNPM_((RECURSIVE_RUN_)?NO_SCRIPT|.*" not found)|error Command .* not found|error: Script not found|Command not found: |` +
		`error: (Failed to spawn|no such command|.*is not installed for the toolchain)|go: (no such tool|cannot find main module|go\.mod file not found)|` +
		`.*is not recognized as (the|a) name of a cmdlet|  requireStack: \[\]$`

	// Refusal is a complaint with which a shell or a program gives up at once: about its
	// arguments, its folder or its script. It shows that only as the first thing that is printed.
	Refusal Pattern = `(zsh|\(eval\))(:\d+)?: (no matches found|no such file or directory|bad pattern|parse error)|` +
		`(\S+: )?([Ee]rror:? )?(?i:unknown|unrecognized|invalid|bad|illegal) (command-line )?(option|flag|shorthand flag|subcommand)\b|` +
		`\S+: (-c: )?(line )?\d+: ([Ss]yntax error|.*: (not found|command not found|Permission denied)$)|` +
		`(\S*/)?(sh|bash|zsh|dash)(:\d+)?: (.*: (Permission denied|bad interpreter)|permission denied: )|` +
		`\w*[Mm]akefile:\d+: \*\*\* (missing separator|unterminated|recipe commences)|g?make: \*\*\* \S+: No such file or directory|` +
		`(\S*/)?(python|pypy)[\d.]*: can't open file |.*ERR_PNPM_NO_(IMPORTER_MANIFEST_FOUND|PKG_MANIFEST)|` +
		`error Couldn't find a package\.json|\W*ERROR\W+This project is configured to use `

	// BrokenCode is an error in compiling or importing the project's code, which is a failure whatever follows it.
	BrokenCode Pattern = `(E +)?(Syntax|Import|ModuleNotFound|Reference)Error\b|_+ ERROR collecting |\S+\.go:\d+:\d+: |ERROR: .* failed: \(Exit \d`

	// ScriptFailure is how a package manager says that a script failed, which it does not say of a program that it ran.
	ScriptFailure Pattern = `\W*ELIFECYCLE\b`

	// GitSubject is a line in which git shows the subject of a commit, or a file in one.
	GitSubject Pattern = `\[.+ [0-9a-f]{7,}\] |[0-9a-f]{7,} \S| (create|delete) mode \d+ `
)
