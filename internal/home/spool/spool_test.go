package spool

import (
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

func TestEveryFieldSurvivesItsFile(t *testing.T) {
	dir, want := home.Dir(t.TempDir()), testbed.Filled[Item]()
	want.Kind, want.ID, want.Agent = Answer, "id", testbed.Must(state.ParseKey("s+a"))
	want.Data = []byte(`{"lines":1}`)
	testbed.Check(Put(dir, want))
	got := testbed.Must(Get(dir, Answer, "id"))
	if want.At = got.At; !reflect.DeepEqual(got, want) || got.At.IsZero() {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestSweepRemovesOnlyOldUnclaimedCalls(t *testing.T) {
	dir, old := home.Dir(t.TempDir()), time.Now().Add(-unclaimed-time.Hour)
	for _, item := range []Item{{Kind: Call, ID: "old"}, {Kind: Answer, ID: "old"}, {Kind: Call, ID: "new"}} {
		if testbed.Check(Put(dir, item)); item.ID == "old" {
			testbed.Check(os.Chtimes(path(dir, item.Kind, item.ID), old, old))
		}
	}
	if Sweep(dir); !slices.Equal(List(dir, Call), []string{"new"}) || len(List(dir, Answer)) != 1 {
		t.Fatalf("left: %v and %v", List(dir, Call), List(dir, Answer))
	}
}
