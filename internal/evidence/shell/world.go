package shell

import (
	"path/filepath"
	"slices"
)

// world is one way in which the script may have run so far.
type world struct {
	outcome           Outcome // of the steps that the proof is about
	met               uint16  // a bit for each fact that needs something to have happened, once it has
	ok                bool    // the last status was 0
	leaving           string  // what a jump under way leaves
	errexit, pipefail bool
	headDiffers       bool // from ok, in the last pipeline
	dir               string
	saved             string // the variable that holds an earlier status
	savedOK           bool
}

func (w world) with(ok bool) world { w.ok, w.headDiffers = ok, false; return w }

// as returns the worlds in which the status is the one that from names.
func (w world) as(from string) []world {
	switch {
	case from == lastStatus:
		return []world{w.with(w.ok)}
	case from == headStatus:
		return []world{w.with(w.ok != w.headDiffers)}
	case from == badStatus:
		return []world{w.with(false)}
	case from != anyStatus && from == w.saved:
		return []world{w.with(w.savedOK)}
	}
	return w.either()
}

func (w world) either() []world { return []world{w.with(true), w.with(false)} }

// prover follows a script through every world.
type prover struct {
	*Script
	targets []*Step // the steps that the proof is about
	Ending
}

// each continues every world that is not in a jump.
func each(worlds []world, next func(world) []world) []world {
	var all []world
	for _, w := range worlds {
		after := []world{w}
		if w.leaving == "" {
			after = next(w)
		}
		for _, a := range after {
			if !slices.Contains(all, a) {
				all = append(all, a)
			}
		}
	}
	return all
}

// run returns the worlds after n. tested is set where `set -e` does not apply.
func (p prover) run(n *node, w world, tested bool) []world {
	p.fuel--
	if p.fuel < 0 {
		return nil
	}
	switch n.op {
	case sequence:
		worlds := []world{w}
		for _, kid := range n.kids {
			worlds = each(worlds, func(w world) []world { return p.run(kid, w, tested) })
		}
		return worlds
	case and, or, branch:
		return each(p.run(n.kids[0], w, true), func(w world) []world {
			if w.ok == (n.op != or) {
				return p.run(n.kids[1], w, tested)
			} else if n.op == branch {
				return p.run(n.kids[2], w, tested)
			}
			return []world{w}
		})
	case choose:
		return each(p.run(n.kids[0], w, true), func(chosen world) []world {
			next := n.kids[2]
			if chosen.ok {
				next = n.kids[1]
			}
			chosen.ok, chosen.headDiffers = w.ok, w.headDiffers
			return p.run(next, chosen, tested)
		})
	case not:
		return each(p.run(n.kids[0], w, true), func(w world) []world {
			w.ok, w.headDiffers = !w.ok, !w.headDiffers
			return []world{w}
		})
	case jump:
		w.leaving = n.text
		return w.as(n.from)
	case catch:
		worlds := p.run(n.kids[0], w, tested)
		for i, after := range worlds {
			if after.leaving == n.text {
				worlds[i].leaving = ""
			}
		}
		return worlds
	case redirect:
		worlds := p.run(n.kids[0], w, tested)
		if n.step == nil || slices.ContainsFunc(n.step.Writes, func(path string) bool { return !p.Exists(filepath.Dir(Join(n.step.Dir, path)) + "/") }) {
			worlds = append(worlds, p.run(tree(fail), w, tested)...)
		}
		return worlds
	case write:
		worlds := p.run(n.kids[0], w, tested)
		if sink := n.step.Stdout; sink != p.Open && sink.mayClose() {
			// SIGPIPE kills a program alone, but a builtin with its whole subshell. Allow for both.
			killed := w.with(false)
			killed.leaving = theShell
			worlds = slices.Concat(worlds, p.run(tree(fail), w, tested), []world{killed})
		}
		return worlds
	}
	worlds := p.command(n, w, tested)
	if n.op == opaque && w.errexit { // a loop may end badly without tripping -e
		return append(worlds, world{outcome: w.outcome, met: w.met, leaving: theShell, dir: w.dir})
	}
	for i, after := range worlds {
		if n.op != option && n.op != assign && n.op != save && !after.ok && after.errexit && !tested {
			worlds[i].leaving = theShell
		}
	}
	return worlds
}

// command returns the worlds after a node that `set -e` treats as one command.
func (p prover) command(n *node, w world, tested bool) []world {
	switch n.op {
	case pipe:
		side := func(i int, w world) []world { return p.apart(n.kids[i].kids[0], w, w, tested) }
		return each(side(0, w), func(left world) []world {
			return each(side(1, left.with(w.ok)), func(right world) []world {
				after := right.with(right.ok && (left.ok || !w.pipefail))
				after.headDiffers = after.ok != (left.ok != left.headDiffers)
				return []world{after}
			})
		})
	case subshell:
		return p.apart(n.kids[0], w, w, tested)
	case program:
		return p.apart(n.kids[0], w, world{outcome: w.outcome, met: w.met, ok: true, dir: w.dir}, false)
	case run:
		worlds := w.either()
		switch {
		case !slices.Contains(p.targets, n.step), w.outcome == Failed:
		case w.dir == n.step.Dir || p.trusted:
			worlds[0].outcome, worlds[1].outcome = Succeeded, Failed
		default:
			worlds[0].outcome, worlds[1].outcome = Unproved, Unproved
		}
		return p.agreeing(n.step, worlds)
	case echo:
		if p.mentions(n.step) {
			worlds := p.agreeing(n.step, w.as(n.from))
			for i := range worlds {
				worlds[i] = worlds[i].with(true)
			}
			return worlds
		}
		w = w.with(true)
	case chdir:
		moved := w.with(true)
		moved.dir = n.text
		if w.dir != n.step.Dir {
			moved.dir = Unknown
		} else if p.Exists(n.text + "/") {
			return []world{moved}
		}
		return []world{moved, w.with(false)}
	case load:
		if w.dir != n.step.Dir || !p.Exists(Join(w.dir, n.text)) {
			return w.either()
		}
		w = w.with(true)
	case option:
		if n.text == "?e" {
			strict := w
			strict.errexit = true
			return []world{w, strict}
		} else if n.text[1] == 'e' {
			w.errexit = n.text[0] == '-'
		} else {
			w.pipefail = n.text[0] == '-'
		}
	case save:
		w.saved, w.savedOK = n.text, w.as(n.from)[0].ok
	case zero:
		return w.as(n.from)
	case assign:
		if w.saved == n.text {
			w.saved = ""
		}
	case opaque:
		w.saved = ""
		return w.either()
	default:
		w = w.with(n.op == succeed)
	}
	return []world{w}
}

// apart runs n in a child process, of which only the status comes back.
func (p prover) apart(n *node, parent, child world, tested bool) []world {
	worlds := p.run(n, child, tested)
	for i, w := range worlds {
		worlds[i] = parent.with(w.ok)
		worlds[i].outcome, worlds[i].met = w.outcome, w.met
		worlds[i].headDiffers = w.headDiffers && n.op == pipe
	}
	return worlds
}
