package runs

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/note"
)

// Asking a source fails closed: only a state that the config lists ends a run.

// SourceAnswer is what a source said about a run.
type SourceAnswer struct {
	Status note.RunStatus // RunSucceeded, RunFailed or, for any other state, RunWaiting
	State  string         // in the source's own words
	Commit string         // in lower-case hex, or empty
}

// AskSource runs the source's command in dir and, if that defers, its fallback. An
// error means that the source could not be asked, and says nothing of the run.
func AskSource(ctx context.Context, s config.Source, id note.RunID, dir string) (SourceAnswer, error) {
	answer, err := askWith(ctx, s, s.Command, id, dir)
	if err != nil || !slices.Contains(s.Defer, answer.State) {
		return answer, err
	}
	second, err := askWith(ctx, s, s.Fallback, id, dir)
	if err != nil {
		return second, fmt.Errorf("the fallback: %w", err)
	}
	if second.Commit == "" {
		second.Commit = answer.Commit
	}
	return second, nil
}

func askWith(ctx context.Context, s config.Source, argv []string, id note.RunID, dir string) (SourceAnswer, error) {
	argv = slices.Clone(argv)
	for i := range argv {
		argv[i] = strings.ReplaceAll(argv[i], config.RunPlaceholder, string(id))
	}
	output, err := runCommand(ctx, s, argv, dir)
	if err != nil {
		return SourceAnswer{Status: note.RunWaiting}, err
	}
	return readAnswer(s, output)
}

// readAnswer finds the state and the commit in a command's output.
func readAnswer(s config.Source, output string) (SourceAnswer, error) {
	output = strings.TrimSpace(strings.TrimPrefix(output, "\ufeff"))
	answer := SourceAnswer{Status: note.RunWaiting, State: output}
	if s.State != "" {
		// gjson would find a state in output that was cut short.
		if !gjson.Valid(output) {
			return SourceAnswer{Status: note.RunWaiting}, errors.New("its output is not JSON")
		}
		value := gjson.Get(output, s.State)
		if !value.Exists() || value.Type == gjson.JSON {
			return SourceAnswer{Status: note.RunWaiting}, fmt.Errorf("its output has no single value at %q", s.State)
		}
		answer.State = strings.TrimSpace(value.String())
	}
	switch {
	case slices.Contains(s.Succeeded, answer.State):
		answer.Status = note.RunSucceeded
	case slices.Contains(s.Failed, answer.State):
		answer.Status = note.RunFailed
	}
	if s.Commit != "" {
		answer.Commit = commitID(gjson.Get(output, s.Commit).Str)
	}
	return answer, nil
}

// commitID returns text if it is a commit's id, whole or abbreviated, and otherwise "".
func commitID(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	if len(text) < 7 || len(text) > 64 || strings.Trim(text, "0123456789abcdef") != "" {
		return ""
	}
	return text
}
