package repair

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// describe sums up how the copies of some accounts disagree, with a line for each way.
func describe(dir home.Dir, accounts []*account) (faults []string) {
	var unlisted, unrecorded, unwithdrawn, unhosted, unserved, unvouched int
	var archives []string
	for _, a := range accounts {
		unrecorded += len(a.unrecorded)
		unwithdrawn += len(a.unwithdrawn)
		if a.unlisted {
			unlisted++
		}
		if a.unhosted {
			unhosted++
		}
		if a.badRepository || len(a.unserved) > 0 {
			unserved++
		}
		if a.operatorUnlisted || a.vouchLost {
			unvouched++
		}
		if a.badArchive || a.archiveBehind {
			archives = append(archives, dir.Archive(a.DID))
		}
	}
	if unlisted+unrecorded > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost history: it lacks %s and %s that the home's other files hold",
			dir.Journal(), plain.Count(unlisted, "account"), plain.Count(unrecorded, "published note")))
	}
	if unwithdrawn > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost track of %s that a server or an archive still holds", dir.Journal(), plain.Count(unwithdrawn, "retracted note")))
	}
	if unhosted > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost %s that the journal lists", dir.PDS(), plain.Count(unhosted, "account")))
	}
	if unserved > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost published records of %s", dir.PDS(), plain.Count(unserved, "account")))
	}
	if unvouched > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost the operator's word for %s", dir, plain.Count(unvouched, "account")))
	}
	if len(archives) == 1 {
		faults = append(faults, fmt.Sprintf("the archive %s is missing, damaged or incomplete", archives[0]))
	} else if len(archives) > 1 {
		faults = append(faults, fmt.Sprintf("%d archives are missing, damaged or incomplete, such as %s", len(archives), archives[0]))
	}
	return faults
}

// tally counts what a repair has done, and what it could not.
type tally struct {
	salvaged []string       // the paths of the databases that were rebuilt
	journal  *sqlite.Losses // nil unless the journal is one of them

	accounts, entries     int // put back in the journal
	republished, archives int
	vouches, retractions  int
	keyless               []note.DID      // accounts whose signing key is lost
	unsigned              []journal.Entry // published entries of which no signed copy is left
}

func (t *tally) report() Report {
	r := Report{Restored: []string{}, Gone: t.goneFromJournal()}
	restored := func(format string, args ...any) { r.Restored = append(r.Restored, fmt.Sprintf(format, args...)) }
	for _, path := range t.salvaged {
		restored("%s was rebuilt from what could be read of it. Restart the sessions that are running, which have the old file open.", path)
	}
	if t.accounts+t.entries > 0 {
		restored("%s and %s are back in the journal.", plain.Count(t.accounts, "account"), plain.Count(t.entries, "published note"))
	}
	if t.republished > 0 {
		restored("The embedded server has %s again, from the journal.", plain.Count(t.republished, "note"))
	}
	if t.retractions > 0 {
		restored("The retraction of %s is carried out again.", plain.Count(t.retractions, "note"))
	}
	if t.vouches > 0 {
		restored("The operator vouches again for %s.", plain.Count(t.vouches, "account"))
	}
	if t.archives > 0 {
		restored("%s saved again from the server.", plain.Count(t.archives, "archive"))
	}

	if len(t.keyless) > 0 {
		r.Gone = append(r.Gone, fmt.Sprintf("The signing keys of %s, which now count as deleted. An agent that posts again gets a new DID: %s.",
			plain.Count(len(t.keyless), "account"), list(t.keyless, func(did note.DID) string { return string(did) })))
	}
	if len(t.unsigned) > 0 {
		r.Gone = append(r.Gone, fmt.Sprintf("The signatures of %s. The text is kept, but cannot be proved or exported: %s.",
			plain.Count(len(t.unsigned), "note"), list(t.unsigned, func(e journal.Entry) string { return e.ID })))
	}
	return r
}

// rebuiltTables are those of the journal whose lost rows come back, or do not matter.
var rebuiltTables = []string{"entries", "agents", "accounts", "changes", "notices", "pruned", "operators", "edit_keys", "periods", "rest", "sweeps"}

func (t *tally) goneFromJournal() []string {
	gone := []string{}
	lostWhole := t.journal == nil && t.accounts+t.entries > 0 || t.journal != nil && t.journal.Everything
	if lostWhole {
		gone = append(gone, "What only the lost journal held: final answers, unpublished notes, pins, session titles, awaited runs, "+
			"webhook events not yet delivered, and the checks and edits behind `check`, `report` and `blame`.")
	} else if t.journal != nil {
		switch lost := t.journal.Rows["entries"]; {
		case lost == sqlite.Uncounted:
			gone = append(gone, "Any final answers and unpublished notes that were in the damaged part of the journal. Their number cannot be read.")
		case lost > t.entries:
			gone = append(gone, fmt.Sprintf("%d of the journal's final answers and unpublished notes, which had no other copy.", lost-t.entries))
		}
		for _, table := range slices.Sorted(maps.Keys(t.journal.Rows)) {
			if !slices.Contains(rebuiltTables, table) {
				gone = append(gone, fmt.Sprintf("%s of the journal's table %q.", rows(t.journal.Rows[table]), table))
			}
		}
	}
	if t.entries > 0 {
		gone = append(gone, "The branch, files and list of checks beside each restored note. Its signed status and tree are kept.")
	}
	return gone
}

func rows(n int) string {
	if n == sqlite.Uncounted {
		return "Some rows"
	}
	return plain.Count(n, "row")
}

func list[T any](items []T, name func(T) string) string {
	names := make([]string, len(items))
	for i, item := range items {
		names[i] = name(item)
	}
	return strings.Join(names, ", ")
}
