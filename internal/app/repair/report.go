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
	var notInJournal, lostByJournal, stillSigned, notOnServer, lostByServer, unvouched int
	var archives []string
	for _, a := range accounts {
		lostByJournal += len(a.lostByJournal)
		stillSigned += len(a.stillSigned)
		if a.notInJournal {
			notInJournal++
		}
		if a.notOnServer {
			notOnServer++
		}
		if a.badRepository || len(a.lostByServer) > 0 {
			lostByServer++
		}
		if a.operatorLost || a.vouchLost {
			unvouched++
		}
		if a.badArchive || a.archiveBehind {
			archives = append(archives, dir.Archive(a.DID))
		}
	}
	if notInJournal+lostByJournal > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost history: it lacks %s and %s that the home's other files hold",
			dir.Journal(), plain.Count(notInJournal, "account"), plain.Count(lostByJournal, "published note")))
	}
	if stillSigned > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost track of %s that a server or an archive still holds", dir.Journal(), plain.Count(stillSigned, "retracted note")))
	}
	if notOnServer > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost %s that the journal lists", dir.PDS(), plain.Count(notOnServer, "account")))
	}
	if lostByServer > 0 {
		faults = append(faults, fmt.Sprintf("%s has lost published records of %s", dir.PDS(), plain.Count(lostByServer, "account")))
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

// outcome counts what a repair has done, and what it could not.
type outcome struct {
	salvaged []string       // the paths of the databases that were rebuilt
	journal  *sqlite.Losses // nil unless the journal is one of them

	accounts, entries     int // put back in the journal
	republished, archives int
	vouches, retractions  int
	withoutKey            []note.DID      // accounts whose signing key is lost
	unsigned              []journal.Entry // published entries of which no signed copy is left
}

func (o *outcome) report() Report {
	r := Report{Restored: []string{}, Gone: o.goneFromJournal()}
	restored := func(format string, args ...any) { r.Restored = append(r.Restored, fmt.Sprintf(format, args...)) }
	for _, path := range o.salvaged {
		restored("%s was rebuilt from what could be read of it. Restart the sessions that are running, which have the old file open.", path)
	}
	if o.accounts+o.entries > 0 {
		restored("%s and %s are back in the journal.", plain.Count(o.accounts, "account"), plain.Count(o.entries, "published note"))
	}
	if o.republished > 0 {
		restored("The embedded server has %s again, from the journal.", plain.Count(o.republished, "note"))
	}
	if o.retractions > 0 {
		restored("The retraction of %s is carried out again.", plain.Count(o.retractions, "note"))
	}
	if o.vouches > 0 {
		restored("The operator vouches again for %s.", plain.Count(o.vouches, "account"))
	}
	if o.archives > 0 {
		restored("%s saved again from the server.", plain.Count(o.archives, "archive"))
	}

	if len(o.withoutKey) > 0 {
		r.Gone = append(r.Gone, fmt.Sprintf("The signing keys of %s, which now count as deleted. An agent that posts again gets a new DID: %s.",
			plain.Count(len(o.withoutKey), "account"), list(o.withoutKey, func(did note.DID) string { return string(did) })))
	}
	if len(o.unsigned) > 0 {
		r.Gone = append(r.Gone, fmt.Sprintf("The signatures of %s. The text is kept, but cannot be proved or exported: %s.",
			plain.Count(len(o.unsigned), "note"), list(o.unsigned, func(e journal.Entry) string { return e.ID })))
	}
	return r
}

// rebuiltTables are those of the journal whose lost rows come back, or do not matter.
var rebuiltTables = []string{"entries", "agents", "accounts", "changes", "notices", "pruned", "operators", "edit_keys", "periods", "rest", "sweeps"}

func (o *outcome) goneFromJournal() []string {
	gone := []string{}
	if o.lostWholeJournal() {
		gone = append(gone, "What only the lost journal held: final answers, unpublished notes, pins, session titles, awaited runs, "+
			"webhook events not yet delivered, and the checks and edits behind `check`, `report` and `blame`.")
	} else if o.journal != nil {
		gone = append(gone, o.goneRows()...)
	}
	if o.entries > 0 {
		gone = append(gone, "The branch, files and list of checks beside each restored note. Its signed status and tree are kept.")
	}
	return gone
}

func (o *outcome) lostWholeJournal() bool {
	if o.journal != nil {
		return o.journal.Everything
	}
	return o.accounts+o.entries > 0 // a sound journal that lacked these is a new one
}

// goneRows says which rows of a rebuilt journal did not come back.
func (o *outcome) goneRows() (gone []string) {
	switch lost := o.journal.Rows["entries"]; {
	case lost == sqlite.Uncounted:
		gone = append(gone, "Any final answers and unpublished notes that were in the damaged part of the journal. Their number cannot be read.")
	case lost > o.entries:
		gone = append(gone, fmt.Sprintf("%d of the journal's final answers and unpublished notes, which had no other copy.", lost-o.entries))
	}
	for _, table := range slices.Sorted(maps.Keys(o.journal.Rows)) {
		if !slices.Contains(rebuiltTables, table) {
			gone = append(gone, fmt.Sprintf("%s of the journal's table %q.", rows(o.journal.Rows[table]), table))
		}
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
