//go:build soak && linux

package soak

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// teammate is another person's home on the remote server. It meets no faults.
type teammate struct {
	*testbed.Bed
	agent *standin.Agent
	notes int
}

func newTeammate(t *testing.T, url string) *teammate {
	b := testbed.New(t)
	b.Config(fmt.Sprintf("[[server]]\nurl = %q\ninvite_code = 'soak'\nteardown = 'keep'\n", url))
	agent := b.Main("teammate", "opus")
	testbed.Must(agent.Start())
	b.Run("sync")
	return &teammate{Bed: b, agent: agent}
}

// beTeammate posts a note now and then, and retracts every fifth.
func (w *world) beTeammate(ctx context.Context) {
	for m := w.teammate; ctx.Err() == nil; w.await(ctx, "events", 40) {
		m.notes++
		m.Post(m.agent, fmt.Sprint("the teammate's note ", m.notes))
		if m.notes%5 == 0 {
			m.Run("retract", "--yes", m.Log()[m.notes-3].ID)
		}
	}
}

// checkTeam requires the home to have each of the teammate's notes once, and none that was retracted.
func (w *world) checkTeam() {
	type entry struct {
		URI, Status string
		Team        bool
	}
	var want, got []string
	for _, n := range w.teammate.Log() {
		if n.Status == "published" {
			want = append(want, n.URI)
		}
	}
	for _, n := range testbed.Lines[entry](w.Bed, "log", "--team", "--json") {
		if n.Team {
			got = append(got, n.URI)
		}
	}
	if len(want) == 0 || !slices.Equal(got, want) {
		w.T.Errorf("the teammate has published %q, and the home has read %q", want, got)
	}
}
