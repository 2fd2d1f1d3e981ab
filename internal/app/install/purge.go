package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// CheckHome fails unless all that dir holds is byline's, so that a BYLINE_HOME
// set to a folder with other uses is never purged.
func CheckHome(dir home.Dir) error {
	if user, err := os.UserHomeDir(); err == nil && sameFile(user, string(dir)) {
		return fmt.Errorf("%s is your own home folder, so it is not purged: check BYLINE_HOME", dir)
	}
	entries, err := os.ReadDir(string(dir))
	if err != nil {
		return err
	}
	if _, err := config.Load(dir.Config()); err != nil && !Used(dir) {
		return fmt.Errorf("%s does not look like a byline home, so it is not purged: check BYLINE_HOME (%w)", dir, err)
	}
	ours := []string{
		dir.Config(), dir.AnswersOff(), dir.Key(), dir.Log(), dir.State(), dir.Spool(), dir.Work(), dir.Outages(), dir.Evidence(),
		dir.Memos(), dir.Inbox(), dir.Damaged(), dir.Programs(), dir.Journal(), dir.PDS(), filepath.Dir(dir.Archive("")), receiptFolder, ".tmp", ".DS_Store",
	}
	for _, entry := range entries {
		// A suffix after punctuation is a lock, a database's log or an older copy.
		if !slices.ContainsFunc(ours, func(path string) bool {
			rest, ok := strings.CutPrefix(entry.Name(), filepath.Base(path))
			return ok && (rest == "" || strings.ContainsAny(rest[:1], ".-~"))
		}) {
			return fmt.Errorf("%s holds %q, which is not byline's, so it is not purged: check BYLINE_HOME, or move that out", dir, entry.Name())
		}
	}
	return nil
}

// Purge deletes the home and, if it is a link, the folder behind it.
func Purge(dir home.Dir) error {
	target, err := filepath.EvalSymlinks(string(dir))
	if err != nil {
		return err
	}
	if err := home.Dir(target).Remove(); err != nil {
		return err
	}
	return dir.Remove()
}

// Used reports whether any session has left something in the home.
func Used(dir home.Dir) bool { return exists(dir.State()) || exists(dir.Journal()) }
