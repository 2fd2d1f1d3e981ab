package evidence

import (
	"path/filepath"
	"reflect"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func TestEveryFieldSurvivesItsFile(t *testing.T) {
	for want, got := range map[decoder]decoder{
		new(testbed.Filled[session]()): new(session), new(testbed.Filled[edits]()): new(edits), new(testbed.Filled[trail]()): new(trail),
	} {
		path := filepath.Join(t.TempDir(), "file")
		testbed.Check(seal(path, want, nil))
		if testbed.Must(unseal(path, got)); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
