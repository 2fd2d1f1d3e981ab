package checks

import "github.com/byline-dev/byline/internal/note"

// reading is what the lines of a task do. Its check is the commands with the highest role.
type reading struct {
	role   role
	masked bool // the task can succeed though one of them failed
	sure   bool // it succeeds only if one of them ran

	extras []string // of the known checks in the lines
	plan   Plan
	shares []Share

	checked  bool // the lines run a known check other than a formatter's
	verifies bool // they run a formatter's
	rewrites bool // they change source files
	updates  bool // those are snapshots
	late     bool // they do so after a check, or beside one
}

// onTrust stands for what is not read, which is like any unknown program.
func onTrust() reading { return reading{role: program, sure: true, plan: unknownPlan()} }

// undefined stands for a task that the project's files do not define.
func undefined() reading {
	r := onTrust()
	r.plan.Parts[0].Missing = true
	return r
}

// add appends what runs next.
func (r *reading) add(next reading) {
	if next.role > r.role {
		r.role = next.role
		r.masked = next.masked
		r.sure = next.sure
	} else if next.role == r.role {
		r.masked = r.masked || next.masked
		r.sure = r.sure || next.sure
	}
	r.extras = append(r.extras, next.extras...)
	r.plan.add(next.plan)
	r.shares = append(r.shares, next.shares...)
	r.late = r.late || next.late || next.rewrites && r.checked
	r.checked = r.checked || next.checked
	r.verifies = r.verifies || next.verifies
	r.rewrites = r.rewrites || next.rewrites
	r.updates = r.updates || next.updates
}

// asChore returns r without its claim to be the check.
func (r reading) asChore() reading {
	r.role = chore
	r.masked = false
	r.sure = false
	return r
}

// named weighs the reading of a task that another calls by what its name promises.
func (r reading) named(kind note.Kind, name string) reading {
	switch promise := roleOf(kind, name); {
	case r.role == chore, r.role == runner, promise == program:
	case promise == chore:
		return r.asChore()
	default:
		r.role = promise
	}
	return r
}

// aside weighs what runs only before or after a task's own lines.
func (r reading) aside() reading {
	if r.role == runner {
		return r
	}
	return r.asChore()
}

// asPrerequisite weighs the reading of a task that another needs, which may have lines of its own.
func (r reading) asPrerequisite(kind note.Kind, name string, hasLines bool) reading {
	r = r.named(kind, name)
	if hasLines && kind != note.Build && kind != note.General {
		return r.aside()
	}
	return r
}

// standFor makes a task that another calls a share by its name, if its lines have only unknown programs.
// So `npm run validate` has tests if it calls `npm test`, whichever runner that starts.
func (r *reading) standFor(task Planned, name string) {
	kind, partial := kindOf(name)
	if kind == "" || kind == note.General || kind == note.Format {
		return
	}
	if r.role < program || r.shares != nil {
		return
	}
	task.Kind = kind
	if partial {
		task.Filter += name
	}
	r.shares = []Share{task.share(nil, r.sure && !r.masked)}
}
