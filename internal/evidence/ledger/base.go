package ledger

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
)

// move is one entry of git's log of where a checkout's HEAD has been.
type move struct {
	commit  string
	parents []string
	at      time.Time
	message string
}

// moves returns HEAD's latest moves, from the newest. It returns none if git keeps no such log.
func (c *checkout) moves() []move {
	out, _ := git.Output(c.ctx, c.root, "log", "--walk-reflogs", "--max-count=500", "--no-show-signature", "--date=unix",
		"--format=%H%x00%P%x00%gd%x00%gs", "HEAD", "--")
	var moves []move
	for line := range strings.Lines(string(out)) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		if len(fields) != 4 {
			continue
		}
		seconds, _ := strconv.ParseInt(strings.Trim(fields[2], "HEAD@{}"), 10, 64)
		moves = append(moves, move{commit: fields[0], parents: strings.Fields(fields[1]), at: time.Unix(seconds, 0), message: fields[3]})
	}
	return moves
}

// bringsIn reports whether a move took the checkout to work that was not done in it.
func (m move) bringsIn() bool {
	action, detail, _ := strings.Cut(m.message, ": ")
	verb, _, _ := strings.Cut(action, " ")
	switch verb {
	case "pull", "rebase":
		isStep := strings.HasSuffix(action, ")") // a rebase starts at the others' work, and then replays ours
		return !isStep || strings.HasSuffix(action, "(start)")
	case "reset":
		return !strings.Contains(detail, "HEAD")
	}
	return verb == "checkout" || verb == "merge"
}

// baseOf returns the commit that holds the tests which a session did not write: HEAD when
// the session began, or what a pull or a checkout has brought in since. At its first run, HEAD was first.
func baseOf(moves []move, began time.Time, first string) string {
	reachedFirst := !slices.ContainsFunc(moves, func(m move) bool { return m.commit == first })
	for i := 0; i < len(moves); i++ {
		m := moves[i]
		// Git's times are whole seconds, so they alone cannot tell what came after the first run.
		reachedFirst = reachedFirst || m.commit == first
		if reachedFirst && !m.at.After(began) {
			return m.commit
		}
		if !m.bringsIn() {
			continue
		}
		brought := m.commit
		if strings.Contains(m.message, ": Merge made") && len(m.parents) == 2 {
			brought = m.parents[1]
		}
		been := slices.IndexFunc(moves[i+1:], func(earlier move) bool { return earlier.commit == brought })
		if been < 0 {
			return brought
		}
		i += been // it only came back, made a branch, or merged its own
	}
	return first
}
