package journal

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/atproto/bundle"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

// withAgent returns a new journal that knows one agent, which has no account.
func withAgent(t *testing.T) (*Journal, state.Key) {
	t.Parallel()
	j := testbed.Must(Open(t.Context(), filepath.Join(t.TempDir(), "journal.db")))
	t.Cleanup(func() { j.Close() })
	agent := testbed.Must(state.ParseKey("s"))
	testbed.Check(j.Remember(t.Context(), state.Agent{Key: agent, Session: agent, Revision: 1, Started: time.Now()}))
	return j, agent
}

func giveAccount(t *testing.T, j *Journal, agent state.Key, status AccountStatus) Account {
	testbed.Check(j.AddPendingAccount(t.Context(), agent, "s.test", Policy{Server: config.Embedded, Teardown: config.Delete}))
	account := testbed.Must(j.Accounts(t.Context(), agent))[0]
	account.DID, account.Parent, account.Status = "did:plc:own", "did:plc:parent", status
	testbed.Check(j.UpdateAccount(t.Context(), account))
	return account
}

func addNote(t *testing.T, j *Journal, s stamp.Stamp, hold bool) Entry {
	return testbed.Must(j.AddNote(t.Context(), &s, note.CodeState{}, hold))
}

func TestNotesFromBeforeAnAccountComeFirstAndGetItsParent(t *testing.T) {
	j, agent := withAgent(t)
	addNote(t, j, stamp.Stamp{Agent: "s", Text: "early"}, false)
	account := giveAccount(t, j, agent, Opened)
	addNote(t, j, stamp.Stamp{DID: account.DID, Text: "late"}, false)
	testbed.Check(j.AssignNotes(t.Context(), account))
	var got []string
	for range 2 {
		e := testbed.Must(j.NextQueued(t.Context(), account.DID))
		got = append(got, e.Text+":"+string(e.Parent))
		testbed.Check(j.MarkPublished(t.Context(), e))
	}
	if want := []string{"early:did:plc:parent", "late:"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := j.db.Exec(t.Context(), `UPDATE entries SET parent = 'did:plc:other'`); err == nil {
		t.Error("a parent was changed once it was signed")
	}
	if _, err := j.AddNote(t.Context(), &stamp.Stamp{Agent: "stranger"}, note.CodeState{}, false); !errors.Is(err, ErrNotFound) {
		t.Errorf("an unknown agent's note: %v", err)
	}
}

func TestWritersAtOnceGetOneNoteForAStampAndOneWinnerForADraft(t *testing.T) {
	j, agent := withAgent(t)
	did := giveAccount(t, j, agent, Opened).DID
	draft := addNote(t, j, stamp.Stamp{DID: did, Text: "draft"}, true)
	var winners atomic.Int32
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() {
			addNote(t, j, stamp.Stamp{DID: did, Turn: fmt.Sprint(i / 2), Text: "hi"}, false)
			if _, err := j.Resolve(t.Context(), draft.ID, i%2 == 0, "cli"); err == nil {
				winners.Add(1)
			} else if !errors.Is(err, ErrResolved) {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	if notes := testbed.Must(j.Latest(t.Context(), Filter{Text: "hi"}, 0)); len(notes) != 4 || winners.Load() != 1 {
		t.Errorf("%d notes and %d winners", len(notes), winners.Load())
	}
}

func TestANoteAndADeletionExcludeEachOther(t *testing.T) {
	j, agent := withAgent(t)
	account := giveAccount(t, j, agent, Closed)
	queued := addNote(t, j, stamp.Stamp{DID: account.DID, Text: "in time"}, false)
	if testbed.Must(j.BeginDeletion(t.Context(), account)) {
		t.Fatal("a deletion began while a note waited")
	}
	testbed.Check(j.MarkPublished(t.Context(), queued))
	testbed.Must(j.BeginDeletion(t.Context(), account))
	if _, err := j.AddNote(t.Context(), &stamp.Stamp{DID: account.DID, Text: "too late"}, note.CodeState{}, false); !errors.Is(err, ErrDeleted) {
		t.Errorf("got %v", err)
	}
}

func TestTeammatesEntriesInterleaveAcrossPagesAndAreNoWork(t *testing.T) {
	j, agent := withAgent(t)
	own := addNote(t, j, stamp.Stamp{Agent: "s", Text: "own"}, false)
	batch := j.NewTeamBatch("https://pds.example")
	batch.Restart(0)
	batch.PutRepo(TeamRepo{DID: "did:plc:other", Active: true})
	const half = pageSize + 5
	for i := range 2 * half {
		// All have the same call and text, which would give them one id.
		at := own.CreatedAt.Add(time.Duration(2*(i-half)+1) * time.Second)
		s := bundle.Statement{DID: "did:plc:other", URI: fmt.Sprint(i), Kind: "note", Turn: "t", Text: "theirs", CreatedAt: at}
		batch.PutRecord(s.DID, fmt.Sprint("c/", i), "hash", bundle.Record{Statement: &s})
	}
	testbed.Check(batch.Write(t.Context()))
	for _, order := range []Order{OldestFirst, NewestFirst} {
		var team []bool
		for e, err := range j.Entries(t.Context(), Filter{Team: true}, order) {
			testbed.Check(err)
			team = append(team, e.Team)
		}
		if len(team) != 2*half+1 || slices.Index(team, false) != half {
			t.Errorf("%s: %d entries, with the own one at %d", order, len(team), slices.Index(team, false))
		}
	}
	if owed := testbed.Must(j.Unsettled(t.Context())); !slices.Equal(owed, []state.Key{agent}) {
		t.Errorf("work is owed for %v", owed)
	}
}

func TestATeammatesSignedVerdictNeedsAVerificationThatAllowsIt(t *testing.T) {
	tests := func(status note.Status) *note.Verification {
		return &note.Verification{Status: status, Kind: note.Test, Scope: note.Full}
	}
	for _, c := range []struct {
		text         string
		checked      *note.Verification
		signed, want note.Claim
	}{
		{"tests pass", tests(note.Passed), "", note.Backed},
		{"tests pass", tests(note.Passed), note.Contradicted, note.Contradicted},
		{"tests pass", &note.Verification{Status: note.Passed, Kind: note.Lint}, note.Backed, note.Backed},
		{"tests pass", tests(note.Failed), note.Backed, note.Contradicted},
		{"tests pass", tests(note.Stale), note.Backed, note.Unbacked},
		{"tests pass", nil, "splendid", note.Unclear},
		{"reading", tests(note.Passed), note.Backed, ""},
	} {
		if got := teamClaim(bundle.Statement{Text: c.text, Verification: c.checked, Claim: c.signed}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
