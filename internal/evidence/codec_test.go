package evidence

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestEveryFieldSurvivesItsFile(t *testing.T) {
	s := testbed.Filled[session]()
	for i := range s.Checks {
		s.Checks[i].Root, s.Checks[i].Freshness = "", "" // neither is stored
	}
	for want, got := range map[decoder]decoder{
		&s: new(session), new(testbed.Filled[edits]()): new(edits), new(testbed.Filled[trail]()): new(trail), new(testbed.Filled[task]()): new(task),
	} {
		path := filepath.Join(t.TempDir(), "file")
		testbed.Check(seal(path, want, nil))
		testbed.Must(unseal(path, got))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
