package cmdline

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/note"
)

// proof is the way in which a command's output shows that it passed.
type proof int

const (
	noProof   proof = iota
	bySilence       // nothing complained, which says nothing of whether anything was checked
	bySummary
)

// hearing is one voice of a check, while its lines are searched for a pass.
type hearing struct {
	*run
	*voice
	view
	lines span // those that the command may have printed
}

// provesPass returns the best proof that the output holds of a command's success.
func (r *run) provesPass(c *command) (best proof) {
	if c.Timed || c.Hidden || r.out.endCut || r.script.Tainted() || r.objected(c) {
		return noProof
	}
	for _, v := range c.voices {
		if v.appended || v.stored && !r.surelyRan(c) {
			continue
		}
		h := hearing{run: r, voice: v, lines: r.narrowed(v)}
		if h.view = h.look(); h.keepsEnd {
			best = max(best, h.prove())
		}
	}
	return best
}

// objected reports whether a line that may be a command's own rules out its pass.
func (r *run) objected(c *command) bool {
	return slices.ContainsFunc(c.voices, func(v *voice) bool {
		lines := v.stretch
		if v.direct { // some harnesses put all of standard error last
			lines = span{0, len(r.out.lines)}
		}
		own := r.narrowed(v)
		return lines.any(func(i int) bool {
			line := r.text(v, i)
			if runners.NotStarted.Match(line) || c.words.byHost(line, objects) {
				return own.holds(i) || !r.isAnothersComplaint(v, i)
			}
			return c.words.byRunner(line, objects) && (v.own.holds(i) || !r.isAnothersComplaint(v, i))
		})
	})
}

// isAnothersComplaint reports whether a line that objects to a pass is in its place as another check's.
func (r *run) isAnothersComplaint(v *voice, i int) bool {
	return slices.ContainsFunc(r.voices, func(o *voice) bool {
		line := r.text(o, i)
		sorted := v.direct && o.direct && v.stretch != o.stretch // its place says nothing if standard error came last
		return o.command != v.command && len(o.Checks) > 0 && o.own.holds(i) && o.words.byAny(line, objects) && (!sorted || o.stretch.to != len(r.out.lines))
	})
}

func (h hearing) prove() proof {
	parts := h.Plan.Parts
	if len(parts) == 0 || slices.ContainsFunc(parts, func(p checks.Part) bool { return p.Altered }) {
		return noProof
	}
	last := len(parts) - 1
	for last >= 0 && parts[last].Silent {
		last--
	}
	switch {
	case len(parts) == 1 && h.onePartCloses(parts[0]), len(parts) > 1 && h.partsClose(parts, last):
		return bySummary
	case !h.complete || h.greps != nil || !h.surelyRan(h.command):
		return noProof
	case (last < 0 || len(parts) == 1 && parts[0].Missing && !h.tests()) && h.isSilent(), h.hostIsContent():
		return bySilence
	}
	return noProof
}

func (h hearing) tests() bool {
	return slices.ContainsFunc(h.Checks, func(check checks.Planned) bool { return check.Kind == note.Test })
}

// onePartCloses looks for the summary of a command that starts one program.
func (h hearing) onePartCloses(part checks.Part) bool {
	if h.Plan.Unordered && !h.keepsStart { // a loop's last round hides those before it
		return false
	}
	if part.Runner != nil {
		if end, ok := h.summary(part, part.Runner, 1); ok {
			return h.endsWell(end, false)
		}
	}
	if len(h.Plan.Hosts) == 0 || h.Plan.Unordered || part.Runner != nil && h.Plan.Script == "" {
		return false
	}
	// The project's script may start any runner, so nothing unknown may follow the summary.
	return slices.ContainsFunc(h.words.runners, func(r *runners.Runner) bool {
		end, ok := h.summary(part, r, 1)
		return ok && h.endsWell(end, true)
	})
}

// partsClose looks for the proof of a script of several steps, of which last is the last that has a summary.
func (h hearing) partsClose(parts []checks.Part, last int) bool {
	if last < 0 || !h.complete || h.greps != nil {
		return false
	}
	needed := parts[last : last+1] // it ran only if the steps before it had succeeded
	if h.Plan.Unordered || slices.ContainsFunc(parts[:last], func(p checks.Part) bool { return p.Runner == nil && h.Plan.Script == "" && len(h.Plan.Hosts) == 0 }) {
		if !h.keepsStart || h.alarmIn(h.lines) {
			return false
		}
		needed = parts
	}
	end := -1
	for _, part := range needed {
		if part.Silent {
			continue
		}
		if part.Runner == nil {
			return false
		}
		times := 0
		for _, other := range parts {
			if other.Runner == part.Runner {
				times++
			}
		}
		if h.Plan.Unordered || h.Plan.HasUnknown() && times > 1 {
			if part.Runner.Output.Repeats && h.Plan.HasUnknown() {
				return false
			}
		} else {
			times = 1
		}
		at, ok := h.summary(part, part.Runner, times)
		if !ok {
			return false
		}
		end = max(end, at)
	}
	return h.endsWell(end, h.Plan.Unordered || last < len(parts)-1 || h.Plan.HasUnknown())
}

// summary returns the last line of a runner's closing summary, which it must have printed some number of times.
func (h hearing) summary(part checks.Part, r *runners.Runner, times int) (end int, ok bool) {
	o := r.Output
	if len(o.Passes) == 0 || !h.showsFailures(part, r) {
		return 0, false
	}
	// A grep may have dropped the line that says that there were no tests.
	if h.greps != nil && h.tests() && o.Ran != "" && !h.lines.any(h.where(h.voice, func(line string) bool { return h.words.match(o.Ran, line) })) {
		return 0, false
	}
	for _, pattern := range o.Passes {
		found := h.lines.all(h.where(h.voice, func(line string) bool { return h.words.match(pattern, line) }))
		if len(found) < times || !h.areOwn(found, o) {
			return 0, false
		}
		end = max(end, found[len(found)-1])
	}
	return end, true
}

// showsFailures reports whether the filters would have let a failure of the runner show beside its summary.
func (h hearing) showsFailures(part checks.Part, r *runners.Runner) bool {
	o := r.Output
	gated := part.Gated(r, h.Args)
	if !h.complete || h.greps != nil {
		keepsEnds := h.complete && o.Ends != nil && !slices.ContainsFunc(o.Ends, h.drops)
		return !gated && (o.Decides || keepsEnds && (o.Above == "" || h.keepsStart))
	}
	switch {
	case h.keepsStart, o.Gate != "" && !gated:
		return true
	case o.Whole:
		return false
	case o.Above != "":
		return h.lines.any(h.where(h.voice, func(line string) bool { return h.words.match(o.Above, line) }))
	}
	return true
}

// areOwn reports whether no other command can have printed the closing lines that were found.
func (h hearing) areOwn(found []int, o *runners.Output) bool {
	if h.besideScript() && !h.outspeaksScripts() {
		return false
	}
	if slices.ContainsFunc(found, func(i int) bool { return len(h.rivals(h.voice, i)) == 0 }) {
		return true
	}
	// Checks with the same runner have all passed if there is a summary for each, and nothing is amiss.
	if h.shared && !h.keepsStart { // one tail for them all may have kept only the last one's lines
		return false
	}
	twins := h.rivals(h.voice, found[0])
	all := h.stretch.all(h.where(h.voice, func(line string) bool { return h.words.match(o.Passes[0], line) }))
	return len(all) > len(twins) && h.surelyRan(h.command) && h.complete && h.greps == nil && !h.alarmIn(h.stretch) &&
		!slices.ContainsFunc(twins, func(p *voice) bool { return len(p.Checks) == 0 })
}

// outspeaksScripts reports whether a summary is the check's though an unknown program prints beside it.
// A runner that has started prints something, so the last words are its own if it is the last to print.
func (h hearing) outspeaksScripts() bool {
	followed := slices.ContainsFunc(h.peers, func(p *voice) bool {
		return len(p.Checks) == 0 && p.manner() == starts && (p.Detached || h.before(p))
	})
	silent := slices.ContainsFunc(h.Plan.Parts, func(p checks.Part) bool { return p.Silent })
	return h.complete && h.greps == nil && !silent && h.surelyRan(h.command) && (!followed || !h.tests())
}

// endsWell reports whether nothing after a summary speaks of a failure. If strict, each line there must be known.
func (h hearing) endsWell(end int, strict bool) bool {
	after := span{end + 1, h.lines.to}
	if h.alarmIn(after) || after.any(h.where(h.voice, func(line string) bool { return h.words.byRunner(line, symptom) })) {
		return false
	}
	if strict && h.direct && h.filters != nil && h.alarmIn(h.lines) { // a later step's complaint may have overtaken the summary
		return false
	}
	return !strict || h.areExplained(after)
}

func (h hearing) alarmIn(s span) bool { return s.any(h.where(h.voice, h.words.alarms)) }

// isSilent reports whether a command that prints only its complaints has printed none.
func (h hearing) isSilent() bool {
	if !h.tailIsWide() || !h.keepsStart && (h.shared || h.out.cut || h.Plan.Unordered) {
		return false
	}
	return !h.alarmIn(h.lines) && !h.stretch.any(h.where(h.voice, func(line string) bool { return h.words.byRunner(line, symptom) })) && h.areExplained(h.lines)
}

// areExplained reports whether each of some lines is known from runs that succeed, or can be put down to another command.
func (h hearing) areExplained(s span) bool {
	odd := s.all(h.where(h.voice, func(line string) bool { return !isFraming(line) && !h.words.byAny(line, says) && !h.echoesPart(line) }))
	if len(odd) == 0 {
		return true
	}
	// Had the runner printed these lines, all of them would show, and one would be a complaint that byline knows.
	known := !h.Plan.HasUnknown() || h.Plan.Announced
	return known && (h.window == 0 || len(odd) < h.window) && !slices.ContainsFunc(odd, func(i int) bool {
		return !slices.ContainsFunc(h.peers, func(p *voice) bool { return p.command != h.command && p.own.holds(i) && h.isTalkative(p) })
	})
}

// echoesPart reports whether a line is make's or just's echo of a command that it runs.
func (h hearing) echoesPart(line string) bool {
	return len(h.Plan.Hosts) > 0 && slices.ContainsFunc(h.Plan.Parts, func(p checks.Part) bool {
		return p.Args != nil && strings.HasSuffix(line, strings.Join(p.Args, " "))
	})
}

// isTalkative reports whether a voice may print lines that byline does not know. A runner
// that is silent on success does so once it has findings, which it then sums up.
func (r *run) isTalkative(v *voice) bool {
	if len(v.Checks) == 0 || slices.ContainsFunc(v.Plan.Parts, func(p checks.Part) bool { return !p.Silent }) {
		return true
	}
	return v.own.any(func(i int) bool {
		line := r.text(v, i)
		return (v.words.byRunner(line, closes) || v.words.byRunner(line, fails)) && r.owns(v, i)
	})
}

// hostIsContent reports whether a host that announces every failure has announced none.
func (h hearing) hostIsContent() bool {
	const closingLines = 3
	if !h.Plan.Announced || !h.tailIsWide() || h.shared || h.direct && h.out.cut {
		return false
	}
	if h.tests() && !h.lines.any(h.where(h.voice, func(line string) bool { return h.words.byAny(line, closes) })) {
		return false
	}
	complaints := h.stretch.any(h.where(h.voice, func(line string) bool { return h.words.byHost(line, objects) }))
	return !complaints && !h.alarmIn(span{max(h.lines.from, h.lines.to-closingLines), h.lines.to})
}

// quotes reports whether a command has a line among its own arguments, as an echo does.
func (c *command) quotes(line string) bool {
	text := strings.Join(strings.Fields(strings.NewReplacer(`\t`, " ", `\n`, " ").Replace(strings.Join(c.Args, " ")+" "+c.Input)), " ")
	formats := shell.OneOf(c.Args[0], "printf") && strings.Contains(text, "%")
	return formats || strings.Contains(text, strings.Join(strings.Fields(line), " "))
}
