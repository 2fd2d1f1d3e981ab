package testbed

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/byline-dev/byline/internal/base/disk"
)

// SourceSecret signs hints for a Source.
const SourceSecret = "whsec_YSBtYWRlLXVwIHNlY3JldCBmb3IgdGhlIGJyaWRnZSE="

// The state is read before the question is logged, so a test that has seen the
// question may change the state without changing that answer.
const sourceScript = `state=$(cat "$0/run-$1" 2>/dev/null); echo "$1" >>"$0/asked"; test -n "$state" || state='{"conclusion":"queued"}'; echo "$state"`

// Source is the source "ci": a shell script that prints what the test has put in
// a file, and logs each run that it is asked about. A run is queued until Set says otherwise.
type Source struct{ dir string }

// NewSource returns a Source that keeps its files in an existing folder.
func NewSource(dir string) Source { return Source{dir} }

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
`, sourceScript, s.dir, SourceSecret, strings.Join(lines, "\n"))
}

// Command returns the arguments that ask about a run.
func (s Source) Command(run string) []string { return []string{"sh", "-c", sourceScript, s.dir, run} }

// Set gives a run a state, and a commit unless that is empty.
func (s Source) Set(run, state, commit string) {
	s.Print(run, fmt.Sprintf(`{"conclusion":%q,"sha":%q}`, state, commit))
}

// Print sets all that the source prints about a run.
func (s Source) Print(run, output string) {
	Check(disk.Write(filepath.Join(s.dir, "run-"+run), []byte(output)))
}

// Asked returns the runs that the source has been asked about, in order.
func (s Source) Asked() []string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "asked"))
	return strings.Fields(string(log))
}
