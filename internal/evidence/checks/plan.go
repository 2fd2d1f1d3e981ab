package checks

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/note"
)

// Plan is the programs that a command runs, as far as they decide what it prints.
type Plan struct {
	Parts       []Part            // in the order in which they run
	Unordered   bool              // a part can run, and end well, after another has failed
	Overlapping bool              // parts may run side by side, so that one's failure says nothing of those before it
	Hosts       []*runners.Output // of make, package managers and the like, which run the parts
	Inner       []*runners.Runner // the runners inside a part that sums them up itself, as turbo does
	Prose       bool              // one of the runners reads documents
	Announced   bool              // the outermost host ends every failure with a line that says so
	Script      string            // the package's script, which its package manager names as it begins
}

// Part is one program in a Plan.
type Part struct {
	Runner  *runners.Runner // nil if byline does not know the program
	Args    []string
	Silent  bool // it may print nothing if it succeeds
	Missing bool // it is a script that the project's files do not define
	Altered bool // its output is changed or cut short, so that its closing lines prove nothing

	condition bool // it is the shell's test
	site      site // of its project
}

func unknownPlan() Plan { return Plan{Parts: []Part{{}}} }

// add appends what runs next.
func (p *Plan) add(next Plan) {
	if p.Parts == nil {
		p.Announced = next.Announced
		p.Script = next.Script
	} else {
		p.Announced = p.Announced && next.Announced
	}
	p.Parts = slices.Concat(p.Parts, next.Parts)
	p.Hosts = union(p.Hosts, next.Hosts...)
	p.Inner = union(p.Inner, next.Inner...)
	p.Unordered = p.Unordered || next.Unordered
	p.Overlapping = p.Overlapping || next.Overlapping
	p.Prose = p.Prose || next.Prose
}

// disorder notes that the parts may run in any order, and after a failure.
func (p *Plan) disorder() {
	p.Unordered = true
	p.Overlapping = true
}

func union[T comparable](list []T, more ...T) []T {
	list = slices.Clip(list)
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func (p *Plan) alter() {
	p.Parts = slices.Clone(p.Parts)
	for i := range p.Parts {
		p.Parts[i].Altered = true
	}
}

// under returns the plan as a host runs it. A host with a closing summary of its own stands for all the parts.
func (p Plan) under(host *runners.Output) Plan {
	if host == nil {
		p.Announced = false
		return p
	}
	p.Hosts = union(p.Hosts, host)
	p.Announced = host.Announces
	if len(host.Passes) > 0 {
		p.Inner = p.known()
		p.Unordered = false
		p.Overlapping = true
		if p.HasUnknown() {
			p.Inner = append(p.Inner, nil)
		}
		p.Parts = []Part{{Runner: &runners.Runner{Output: host}}}
	}
	return p
}

func (p Plan) known() (list []*runners.Runner) {
	for _, part := range p.Parts {
		list = union(list, part.Runner)
	}
	return slices.DeleteFunc(union(list, p.Inner...), func(r *runners.Runner) bool { return r == nil || r.Output == nil || r.Kind == "" })
}

// onlyRunner returns the runner of a plan that starts no other program, or else nil.
func (p Plan) onlyRunner() *runners.Runner {
	if len(p.Parts) != 1 {
		return nil
	}
	return p.Parts[0].Runner
}

// HasUnknown reports whether the plan starts a program that byline does not know.
func (p Plan) HasUnknown() bool {
	return slices.Contains(p.Inner, nil) || slices.ContainsFunc(p.Parts, func(part Part) bool { return part.Runner == nil || part.Runner.Hosts })
}

// Runners returns the runners that the check is known to start and, if it starts an
// unknown program or a script that may since have changed, those that it may start too.
func (check Planned) Runners() (known, likely []*runners.Runner) {
	known = check.Plan.known()
	if !check.Plan.HasUnknown() && check.Plan.Script == "" {
		return known, nil
	}
	for r := range runners.All() {
		if r.Kind == "" || r.Output == nil || slices.Contains(known, r) {
			continue
		}
		sameFamily := check.Family == "" || r.Family == nil || r.Family.Name == check.Family
		if mayRun(check.Kind, r.Kind) && (sameFamily || len(known) == 0 && r.Kind == note.Test) {
			likely = append(likely, r)
		}
	}
	return known, likely
}

// mayRun reports whether a task of one kind may start a runner of another.
func mayRun(task, runner note.Kind) bool {
	switch task {
	case note.General, runner:
		return true
	case note.Build:
		return runner == note.Typecheck
	case note.Lint:
		return runner == note.Typecheck || runner == note.Format
	}
	return false
}

// Gated reports whether the part, run by r, may have a coverage gate. args are those of the command that started it.
func (p Part) Gated(r *runners.Runner, args []string) bool {
	words := strings.Fields(r.Output.Gate)
	if len(words) == 0 {
		return false
	}
	if containsAny(strings.Join(slices.Concat(args, p.Args), " "), words...) {
		return true
	}
	settings := slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") })
	for name := range strings.FieldsSeq(r.Family.Settings) {
		if containsAny(p.site.read(name), settings...) {
			return true
		}
	}
	return false
}
