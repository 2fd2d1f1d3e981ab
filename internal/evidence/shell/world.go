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
	exited            bool
	errexit, pipefail bool
	headDiffers       bool // from ok, in the last pipeline
	dir               string
	saved             string // the variable that holds an earlier status
	savedOK           bool
}

func (w world) with(ok bool) world {
	w.ok = ok
	w.headDiffers = false
	return w
}

// turned returns the worlds after an option has been set.
func (w world) turned(s setting) []world {
	switch s {
	case errexitOn, errexitOff:
		w.errexit = s == errexitOn
	case pipefailOn, pipefailOff:
		w.pipefail = s == pipefailOn
	case errexitPerhaps:
		return append([]world{w}, w.turned(errexitOn)...)
	}
	return []world{w}
}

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

// each continues every world that has not exited.
func each(worlds []world, next func(world) []world) []world {
	var all []world
	for _, w := range worlds {
		after := []world{w}
		if !w.exited {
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
	case not:
		return each(p.run(n.kids[0], w, true), func(w world) []world {
			w.ok = !w.ok
			w.headDiffers = !w.headDiffers
			return []world{w}
		})
	case quit:
		w.exited = true
		return w.as(n.from)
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
			killed.exited = true
			worlds = slices.Concat(worlds, p.run(tree(fail), w, tested), []world{killed})
		}
		return worlds
	}
	worlds := p.command(n, w, tested)
	if n.op == opaque && w.errexit { // a loop may end badly without tripping -e
		return append(worlds, world{outcome: w.outcome, met: w.met, exited: true, dir: w.dir})
	}
	leavesStatus := n.op == option || n.op == assign || n.op == save
	if tested || leavesStatus {
		return worlds
	}
	for i, after := range worlds {
		if !after.ok && after.errexit {
			worlds[i].exited = true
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
		case w.dir == n.step.Dir || p.anyDir:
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
		return w.turned(n.setting)
	case save:
		w.saved = n.text
		w.savedOK = w.ok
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
		worlds[i].outcome = w.outcome
		worlds[i].met = w.met
		worlds[i].headDiffers = w.headDiffers && n.op == pipe
	}
	return worlds
}
