package evidence

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/note"
)

// This file works out what a claim needs when its subject is a command.

// commandNeeds reads a claimed command as if it had run, and needs each of its checks. It also returns the
// command's canonical name. harmless is true of one such as `git diff --check`, which is no check and claims nothing.
func (v *view) commandNeeds(command string) (needs []need, canonical string, harmless bool) {
	wanted, harmless := v.readClaimed(command, v.code.Root)
	words := wordsOf(command)
	for _, p := range v.parts() {
		if len(wanted) == 0 && !harmless && p.Command == command {
			return []need{v.toolNeed(&note.Run{Kind: p.Kind, Command: p.Command})}, p.Command, false
		}
		if !isAimedAt(p.run, words) {
			continue
		}
		// The agent may have run it in a folder of its own, or with more words.
		if there, _ := v.readClaimed(command, filepath.Join(v.code.Root, p.run.Module)); len(there) > 0 {
			wanted = there
		} else if len(wanted) == 0 && !harmless {
			return []need{v.toolNeed(p.run)}, p.run.Command, false
		}
		break
	}
	for i := range wanted {
		if namesOnlyATool(command, &wanted[i]) {
			needs = append(needs, v.toolNeed(&wanted[i]))
		} else {
			needs = append(needs, needOfRun(&wanted[i]))
		}
		canonical = cmp.Or(canonical, wanted[i].Command)
	}
	return needs, canonical, harmless
}

// namesOnlyATool reports whether a command is a tool with nothing to work on, as in "`go vet` is clean".
// Most test runners then run every test, so they say more.
func namesOnlyATool(command string, run *note.Run) bool {
	if run.Kind == note.Test && run.Command != "go test" {
		return false
	}
	operands := slices.DeleteFunc(strings.Fields(command), func(word string) bool { return strings.HasPrefix(word, "-") })
	return len(operands) <= len(strings.Fields(run.Command))
}

// toolNeed is the need of a claim that names a tool, and so is about the agent's changes.
func (v *view) toolNeed(wanted *note.Run) need {
	changes := v.changesNeed(wanted.Kind)
	usesTool := func(p part) certainty {
		if !isAsStrict(p, whole(wanted)) || !p.Has(wanted.Extras) {
			return maybe
		}
		same := p.Command == wanted.Command || p.run.Command == wanted.Command
		if same || len(wanted.Parts) == 1 && p.Command == wanted.Parts[0].Command {
			return yes
		}
		return maybe
	}
	n := need{kind: wanted.Kind, short: "may not be that check of what the agent changed"}
	if wanted.Kind == note.General {
		n.kind = ""
	}
	n.metBy = func(p part) certainty { return min(usesTool(p), changes.metBy(p)) }
	n.hitBy = func(p part) certainty { return min(usesTool(p), changes.hitBy(p)) }
	return n
}

func (v *view) readClaimed(command, dir string) (runs []note.Run, harmless bool) {
	projects := v.code.Projects
	if projects == nil {
		projects = workspace.Absent(v.code.Root)
	}
	harmless = true
	for _, event := range Read(Command{Line: command, Dir: dir, Declared: v.code.Declared, Exit: new(0)}, projects) {
		harmless = false
		if event.Run != nil && event.Run.Kind != note.AdHoc {
			runs = append(runs, *event.Run)
		}
	}
	return runs, harmless
}

func needOfRun(wanted *note.Run) need {
	wantedParts := partsOf(wanted)
	isTheSame := func(p part) bool { return wereTypedAlike(wanted, p.run) && p.run.Has(wanted.Extras) }
	n := need{kind: wanted.Kind, short: "may not be that command"}
	if wanted.Kind == note.General {
		n.kind = ""
	}
	n.metBy = func(p part) certainty {
		if p.run.Result == note.Passed && (isTheSame(p) || sameCheck(*p.run, *wanted)) {
			return yes
		}
		met := yes
		for _, w := range wantedParts {
			met = min(met, covers(p, w, true))
			if !isAsStrict(p, w) {
				met = min(met, maybe)
			}
		}
		// An answer may shorten a command, or leave out its folder. Only narrower paths show a gap.
		sameModule := len(wantedParts) == 1 && p.Module == wantedParts[0].Module
		narrower := sameModule && (!p.isFull() || differ(p.Family, wanted.Family))
		if met == no && (!narrower || hasFoldersOf(p, wantedParts[0])) {
			return maybe
		}
		return met
	}
	n.hitBy = func(p part) certainty {
		if isTheSame(p) {
			return yes
		}
		hit := no
		for _, w := range wantedParts {
			hit = max(hit, covers(w, p, false), failedWithin(w, p))
		}
		return hit
	}
	return n
}

// hasFoldersOf reports whether a part ran each folder of another, if not what lies below: ./cart for ./cart/...
func hasFoldersOf(p, wanted part) bool {
	lacks := func(target string) bool {
		return placeOf(target) == p.Module || !slices.Contains(p.Paths, placeOf(target))
	}
	return p.Filter == wanted.Filter && !slices.ContainsFunc(wanted.Paths, lacks)
}

// failedWithin reports whether a wider run's failure lies within a part's paths.
func failedWithin(wanted, failed part) certainty {
	if wanted.Filter != "" || checksTheSame(wanted, failed) != yes || hasSettings(wanted, failed) != yes {
		return no
	}
	if slices.ContainsFunc(failed.run.FailingIn, wanted.takesIn) {
		return yes
	}
	return no
}
