// Package sourcetest is a source of runs for tests: a shell script that prints
// what the test has put in a file, and logs each run that it is asked about.
package sourcetest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// Secret signs hints for a Source.
const Secret = "whsec_YSBtYWRlLXVwIHNlY3JldCBmb3IgdGhlIGJyaWRnZSE="

// The state is read before the question is logged, so a test that has seen the
// question may change the state without changing that answer.
const script = `state=$(cat "$0/run-$1" 2>/dev/null); echo "$1" >>"$0/asked"; test -n "$state" || state='{"conclusion":"queued"}'; echo "$state"`

// Source is the source "ci". A run is queued until Set says otherwise.
type Source struct{ dir string }

// New returns a Source that keeps its files in an existing folder.
func New(dir string) Source { return Source{dir} }

// Table returns the [[source]] for config.toml, with any further lines.
func (s Source) Table(lines ...string) string {
	return fmt.Sprintf(`[[source]]
name = "ci"
command = ["sh", "-c", %q, %q, "{run}"]
state = "conclusion"
commit = "sha"
succeeded = ["success"]
failed = ["failure"]
secret = %q
timeout = "1m"
%s
`, script, s.dir, Secret, strings.Join(lines, "\n"))
}

// Command returns the arguments that ask about a run.
func (s Source) Command(run string) []string { return []string{"sh", "-c", script, s.dir, run} }

// Set gives a run a state, and a commit unless that is empty.
func (s Source) Set(run, state, commit string) {
	s.Print(run, fmt.Sprintf(`{"conclusion":%q,"sha":%q}`, state, commit))
}

// Print sets all that the source prints about a run.
func (s Source) Print(run, output string) {
	testbed.Check(atomicfile.Write(filepath.Join(s.dir, "run-"+run), []byte(output)))
}

// Asked returns the runs that the source has been asked about, in order.
func (s Source) Asked() []string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "asked"))
	return strings.Fields(string(log))
}
