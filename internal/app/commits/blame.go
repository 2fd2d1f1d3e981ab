package commits

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence/authorship"
	"github.com/byline-dev/byline/internal/note"
)

// Line is a line of a file. Its JSON is that of `byline blame --json`.
type Line struct {
	Number      int       `json:"line"`
	Text        string    `json:"text"`
	Commit      string    `json:"commit,omitempty"` // none for a line that is not committed
	GitAuthor   string    `json:"git_author,omitempty"`
	CommittedAt time.Time `json:"committed_at,omitzero"`
	*Writer               // nil unless an agent is known to have written it
}

// Writer is an agent that wrote lines.
type Writer struct {
	DID       note.DID `json:"did,omitempty"`
	AgentType string   `json:"agent_type,omitempty"`
	Model     string   `json:"model,omitempty"`
	note.Actor
	Profile history.Profile `json:"-"`
}

// Blame returns the lines of a file in the worktree, each with its commit and
// its agent. Its path is from the top, with slashes. origins waits for git's blame of it.
func (r *Reader) Blame(ctx context.Context, path string, origins func() (git.Blame, error)) ([]Line, error) {
	content, err := r.readText(path)
	if err != nil {
		return nil, err
	}
	hashed := authorship.Lines(content)
	blame, err := origins()
	if err != nil {
		return nil, err
	}
	var lines []Line
	for text := range strings.Lines(content) {
		line := Line{Number: len(lines) + 1, Text: strings.TrimRight(text, "\r\n")}
		if origin := blame.Origin(line.Number); origin != nil {
			line.Commit = origin.Commit
			line.GitAuthor = origin.Author
			line.CommittedAt = origin.Time
		}
		lines = append(lines, line)
	}

	paths, err := r.pathsBehind(ctx, blame, hashed)
	if err != nil {
		return nil, err
	}
	authors, err := r.authorsInWorktree(ctx, append(paths, path), hashed)
	if err != nil {
		return nil, err
	}
	writers := writers{reader: r, byEdit: map[*authorship.Edit]*Writer{}, byAgent: map[writerKey]*Writer{}}
	for i, edit := range authors {
		number := hashed[i].Number
		origin := blame.Origin(number)
		if edit == nil || origin != nil && r.madeAfter(ctx, edit, origin.Commit, origin.Time, origin.Parent) {
			continue
		}
		if lines[number-1].Writer, err = writers.of(ctx, edit); err != nil {
			return nil, err
		}
	}
	return lines, nil
}

func (r *Reader) inWorktree(path string) string {
	return filepath.Join(r.repo.Top, filepath.FromSlash(path))
}

func (r *Reader) readText(path string) (string, error) {
	data, err := disk.Read(r.inWorktree(path), authorship.MaxFile)
	if err != nil {
		return "", err
	}
	if content := string(data); !strings.Contains(content, "\x00") {
		return content, nil
	}
	return "", fmt.Errorf("%s is binary, or saved as UTF-16, so it has no lines to attribute", path)
}

// pathsBehind returns the names that a file has had in git.
func (r *Reader) pathsBehind(ctx context.Context, blame git.Blame, lines []authorship.Line) ([]string, error) {
	commit, found := blame.AddedIn()
	if !found {
		return blame.Paths, nil
	}
	deleted, err := r.repo.Deleted(ctx, commit)
	if err != nil {
		return nil, err
	}
	edited, err := r.editedPaths(ctx, deleted)
	if err != nil {
		return nil, err
	}
	earlier, err := r.predecessor(lines, deletedAfterEdits(deleted, edited))
	if earlier.Path == "" {
		return blame.Paths, err
	}
	return append(blame.Paths, earlier.Path), err
}

func (r *Reader) authorsInWorktree(ctx context.Context, paths []string, lines []authorship.Line) ([]*authorship.Edit, error) {
	former, err := r.formerPaths(ctx, lines, func(path string) (bool, error) {
		_, err := os.Lstat(r.inWorktree(path))
		return !disk.Absent(err), nil
	})
	if err != nil {
		return nil, err
	}
	paths = slices.Compact(slices.Sorted(slices.Values(append(paths, former...))))
	edits, err := r.home.Journal.EditsOf(ctx, r.projects, paths)
	if err != nil {
		return nil, err
	}
	return r.attribute(ctx, lines, paths, edits)
}

// writers looks up each edit's agent once, and gives one Writer for each agent and model.
type writers struct {
	reader  *Reader
	byEdit  map[*authorship.Edit]*Writer
	byAgent map[writerKey]*Writer
}

type writerKey struct {
	note.Actor
	did   note.DID
	model string
}

func (w writers) of(ctx context.Context, edit *authorship.Edit) (*Writer, error) {
	if writer := w.byEdit[edit]; writer != nil {
		return writer, nil
	}
	agent, err := w.reader.agent(ctx, edit.Actor, edit.At)
	if err != nil {
		return nil, err
	}
	key := writerKey{note.Actor{Session: agent.SessionID, Agent: agent.AgentID}, agent.DID, edit.Model}
	if w.byAgent[key] == nil {
		profile, err := history.ProfileOf(ctx, w.reader.home.Journal, agent)
		if err != nil {
			return nil, err
		}
		w.byAgent[key] = &Writer{DID: agent.DID, AgentType: agent.Type, Model: edit.Model, Actor: key.Actor, Profile: profile}
	}
	w.byEdit[edit] = w.byAgent[key]
	return w.byEdit[edit], nil
}
