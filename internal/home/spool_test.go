package home_test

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
	dir, want := home.Dir(t.TempDir()), testbed.Filled[home.SpoolItem]()
	want.Kind, want.ID, want.Agent = home.SpoolAnswer, "id", testbed.Must(state.ParseKey("s+a"))
	want.Data = []byte(`{"lines":1}`)
	testbed.Check(home.Spool(dir, want))
	got := testbed.Must(home.ReadSpooled(dir, home.SpoolAnswer, "id"))
	if want.At = got.At; !reflect.DeepEqual(got, want) || got.At.IsZero() {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestSweepRemovesOnlyOldUnclaimedCalls(t *testing.T) {
	dir, old := home.Dir(t.TempDir()), time.Now().Add(-home.CallLifetime-time.Hour)
	for _, item := range []home.SpoolItem{{Kind: home.SpoolCall, ID: "old"}, {Kind: home.SpoolAnswer, ID: "old"}, {Kind: home.SpoolCall, ID: "new"}} {
		if testbed.Check(home.Spool(dir, item)); item.ID == "old" {
			testbed.Check(os.Chtimes(home.SpoolPath(dir, item.Kind, item.ID), old, old))
		}
	}
	if home.SweepSpool(dir); !slices.Equal(home.ListSpooled(dir, home.SpoolCall), []string{"new"}) || len(home.ListSpooled(dir, home.SpoolAnswer)) != 1 {
		t.Fatalf("left: %v and %v", home.ListSpooled(dir, home.SpoolCall), home.ListSpooled(dir, home.SpoolAnswer))
	}
}
