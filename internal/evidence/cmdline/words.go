package cmdline

import (
	"slices"
	"strconv"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
)

// words is all that the runners of a command or a check are known to print.
type words struct {
	runners []*runners.Runner
	hosts   []*runners.Output
	script  string
}

// wordsOf gathers the words of some checks. A runner that is only likely counts if lines hold its summary or a failure.
func wordsOf(plan checks.Plan, found []checks.Planned, lines []string) *words {
	w := &words{hosts: plan.Hosts, script: plan.Script}
	var likely []*runners.Runner
	for _, check := range found {
		known, others := check.Runners()
		w.runners, likely = append(w.runners, known...), append(likely, others...)
	}
	// Each runner's patterns take time to compile, so others are tried only if the known ones say nothing.
	if len(likely) == 0 || !plan.HasUnknown() && slices.ContainsFunc(w.runners, func(r *runners.Runner) bool { return w.heard(r, lines) }) {
		return w
	}
	for _, r := range likely {
		if !slices.ContainsFunc(w.runners, func(o *runners.Runner) bool { return o.Output == r.Output }) && w.heard(r, lines) {
			w.runners = append(w.runners, r)
		}
	}
	return w
}

func (w *words) heard(r *runners.Runner, lines []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return !runners.Opening.Match(line) && w.match(r.Output.Telling(), line) })
}

// bare returns a line without what a host has put before it.
func (w *words) bare(line string) string {
	for _, host := range w.hosts {
		line = host.Prefix.Trim(line)
	}
	return line
}

func (w *words) match(p runners.Pattern, line string) bool {
	if p.Match(line) {
		return true
	}
	bare := w.bare(line)
	return bare != line && p.Match(bare)
}

// byRunner reports whether a line is one that test accepts for any of the runners.
func (w *words) byRunner(line string, test func(*runners.Output, string) bool) bool {
	bare := w.bare(line)
	return slices.ContainsFunc(w.runners, func(r *runners.Runner) bool { return test(r.Output, line) || bare != line && test(r.Output, bare) })
}

func (w *words) byHost(line string, test func(*runners.Output, string) bool) bool {
	return slices.ContainsFunc(w.hosts, func(host *runners.Output) bool { return test(host, line) })
}

func (w *words) byAny(line string, test func(*runners.Output, string) bool) bool {
	return w.byRunner(line, test) || w.byHost(line, test)
}

func fails(o *runners.Output, line string) bool   { return o.Fails.Match(line) && !o.Nothing.Match(line) }
func symptom(o *runners.Output, line string) bool { return o.Symptoms.Match(line) }
func nothing(o *runners.Output, line string) bool { return o.Nothing.Match(line) }
func closes(o *runners.Output, line string) bool  { return o.Closes(line) }
func says(o *runners.Output, line string) bool    { return o.Says(line) }

func objects(o *runners.Output, line string) bool {
	return o.Fails.Match(line) || o.Nothing.Match(line) || o.Doubts.Match(line) && !isFraming(line) && !o.Says(line)
}

// know reports whether a line is one of the runners', or names the script.
func (w *words) know(line string) bool {
	return w.byAny(line, says) || w.byRunner(line, objects) || w.byRunner(line, symptom) || w.announces(line)
}

// announces recognises the line with which npm and pnpm begin a script, such as "> shop@1.0.0 test".
func (w *words) announces(line string) bool {
	if w.script == "" || !strings.HasPrefix(line, "> ") {
		return false
	}
	fields := strings.Fields(line)
	return len(fields) > 2 && strings.Contains(fields[1], "@") && fields[2] == w.script || len(fields) == 2 && fields[1] == w.script
}

// isFraming reports whether a line is blank, or what a launcher prints around any run.
func isFraming(line string) bool {
	return line == "" || runners.Opening.Match(line) || runners.Closing.Match(line)
}

// alarms reports whether a line may be about a failure, and is not known from runs that succeed.
func (w *words) alarms(line string) bool {
	return !isFraming(line) && runners.Alarm.Match(line) && !w.byAny(line, says)
}

// idled reports whether lines say that a check looked at nothing.
func (w *words) idled(check checks.Planned, lines []string) bool {
	for _, host := range w.hosts {
		if some, none := host.Work(lines); none && !some {
			return true
		}
	}
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = w.bare(line)
	}
	idle := false
	for _, r := range w.runners {
		if r.Kind != check.Kind {
			continue
		}
		some, none := r.Output.Work(lines)
		someBare, noneBare := some, none
		if len(w.hosts) > 0 {
			someBare, noneBare = r.Output.Work(bare)
		}
		if some || someBare {
			return false
		}
		idle = idle || none || noneBare
	}
	return idle
}

// idleStatus reports whether a runner ends with a status when it has nothing to check.
func (w *words) idleStatus(status int) bool {
	return len(w.runners) == 1 && shell.OneOf(strconv.Itoa(status), w.runners[0].Output.NothingExits)
}
