package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
)

// patterns is all that the runners of a command or a check are known to print.
type patterns struct {
	runners []*runners.Runner
	hosts   []*runners.Output // of make, package managers and the like, which start the runners
	script  string            // the name of the package's script, if it is one
}

// patternsOf gathers the patterns of some checks. A runner that is only likely counts if lines hold its summary or a failure.
func patternsOf(plan checks.Plan, found []checks.Planned, lines []string) *patterns {
	p := &patterns{hosts: plan.Hosts, script: plan.Script}
	var likely []*runners.Runner
	for _, check := range found {
		known, others := check.Runners()
		p.runners = append(p.runners, known...)
		likely = append(likely, others...)
	}
	if len(likely) == 0 {
		return p
	}
	// Each runner's patterns take time to compile, so others are tried only if the known ones say nothing.
	shows := func(r *runners.Runner) bool { return p.shows(r, lines) }
	if !plan.HasUnknown() && slices.ContainsFunc(p.runners, shows) {
		return p
	}
	for _, r := range likely {
		gathered := slices.ContainsFunc(p.runners, func(other *runners.Runner) bool { return other.Output == r.Output })
		if !gathered && shows(r) {
			p.runners = append(p.runners, r)
		}
	}
	return p
}

// shows reports whether a runner can be told from some lines.
func (p *patterns) shows(r *runners.Runner, lines []string) bool {
	telling := r.Output.Telling()
	return slices.ContainsFunc(lines, func(line string) bool { return p.match(telling, line) && !runners.Opening.Match(line) })
}

// bare returns a line without what a host has put before it.
func (p *patterns) bare(line string) string {
	for _, host := range p.hosts {
		line = host.Prefix.Trim(line)
	}
	return line
}

// linesFor returns lines as a runner printed them. A host's prefix can look
// like the start of the runner's own line, so a line that it knows stays whole.
func (p *patterns) linesFor(o *runners.Output, lines []string) []string {
	own := slices.Clone(lines)
	for i, line := range lines {
		if bare := p.bare(line); bare != line && !o.Knows(line) {
			own[i] = bare
		}
	}
	return own
}

func (p *patterns) match(pattern runners.Pattern, line string) bool {
	if pattern.Match(line) {
		return true
	}
	bare := p.bare(line)
	return bare != line && pattern.Match(bare)
}

// lineTest reports whether a line is of some sort, for a program with this output.
type lineTest func(o *runners.Output, line string) bool

func fails(o *runners.Output, line string) bool     { return o.Fails.Match(line) && !o.Nothing.Match(line) }
func symptom(o *runners.Output, line string) bool   { return o.Symptoms.Match(line) }
func nothing(o *runners.Output, line string) bool   { return o.Nothing.Match(line) }
func closes(o *runners.Output, line string) bool    { return o.Closes(line) }
func listsFile(o *runners.Output, line string) bool { return o.Listing.Match(line) }
func says(o *runners.Output, line string) bool      { return o.Says(line) }

func rulesOutPass(o *runners.Output, line string) bool {
	if o.Fails.Match(line) || o.Nothing.Match(line) {
		return true
	}
	return o.Doubts.Match(line) && !isLauncherLine(line) && !o.Says(line)
}

// byRunner reports whether a line passes a test for any of the runners.
func (p *patterns) byRunner(line string, test lineTest) bool {
	bare := p.bare(line)
	return slices.ContainsFunc(p.runners, func(r *runners.Runner) bool {
		return test(r.Output, line) || bare != line && test(r.Output, bare)
	})
}

func (p *patterns) byHost(line string, test lineTest) bool {
	return slices.ContainsFunc(p.hosts, func(host *runners.Output) bool { return test(host, line) })
}

func (p *patterns) byAny(line string, test lineTest) bool {
	return p.byRunner(line, test) || p.byHost(line, test)
}

// know reports whether a line is one of the runners', or names the script.
func (p *patterns) know(line string) bool {
	if p.byAny(line, says) || p.namesScript(line) {
		return true
	}
	return p.byRunner(line, rulesOutPass) || p.byRunner(line, symptom)
}

// namesScript recognises the line with which npm and pnpm begin a script, such as "> shop@1.0.0 test".
func (p *patterns) namesScript(line string) bool {
	rest, ok := strings.CutPrefix(line, "> ")
	if !ok || p.script == "" {
		return false
	}
	words := strings.Fields(rest)
	if len(words) == 1 {
		return words[0] == p.script
	}
	return len(words) > 1 && strings.Contains(words[0], "@") && words[1] == p.script
}

// isLauncherLine reports whether a line is blank, or what a launcher prints around any run.
func isLauncherLine(line string) bool {
	return line == "" || runners.Opening.Match(line) || runners.Closing.Match(line)
}

// mayMeanFailure reports whether a line may be about a failure, and is not known from runs that succeed.
func (p *patterns) mayMeanFailure(line string) bool {
	return !isLauncherLine(line) && runners.Alarm.Match(line) && !p.byAny(line, says)
}
