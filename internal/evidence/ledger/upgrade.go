package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
)

// Versions 1 and 2 had a file of edits for each workspace, and for each session there a
// file of the runs that stood and one of their history. Each of the first two began with
// a line of its version and checksum, and then a line of JSON.

const upgradeWait = 2 * time.Second

// oldEdits is the head of a workspace's file. Seq numbered its edits.
type oldEdits struct {
	Root    string `json:"root"`
	Seq     int64  `json:"seq"`
	CodeSeq *int64 `json:"code_seq"` // the last edit of anything but prose; not in version 1
	Left    string `json:"byproducts"`
}

type oldSession struct {
	Root     string `json:"root"`
	Standing []struct {
		note.Run
		Seq  int64 `json:"seq"`  // the last edit before it
		Void bool  `json:"void"` // the code changed around it
	} `json:"standing"`
}

// upgrade turns the files of an earlier version into events, and then marks the folder
// with this one. If it is killed, the next process gives the same events again.
func (l *Ledger) upgrade() error {
	old := l.filesWith(".edits", ".session", ".history", ".marks", ".trail", ".start", ".task")
	if len(old) == 0 {
		return l.writeVersion()
	}
	return disk.WithLock(l.path("lock"), upgradeWait, nil, func() error {
		if l.checkVersion() == nil {
			return nil // another process has done it meanwhile
		}
		events, err := l.readOldFiles()
		if err != nil {
			return err
		}
		for _, event := range events {
			if err := l.append([]evidence.Event{event}); err != nil {
				return err
			}
		}
		if err := l.writeVersion(); err != nil {
			return err
		}
		for _, path := range append(old, l.path("tally")) {
			err = errors.Join(err, disk.Remove(path))
		}
		return err
	})
}

func (l *Ledger) writeVersion() error {
	return disk.Write(l.path("version"), fmt.Appendf(nil, "%s %d\n", magic, version))
}

// readOldFiles returns the old edits and standing runs in the order of their times, and spools the history.
func (l *Ledger) readOldFiles() ([]evidence.Event, error) {
	var events []evidence.Event
	workspaces := map[string]oldEdits{}
	for _, path := range l.filesWith(".edits") {
		var head oldEdits
		lines, err := l.readOldFile(path, &head)
		if err != nil {
			return nil, err
		}
		workspaces[head.Root] = head
		events = append(events, editsFrom(head.Root, lines)...)
	}
	for _, path := range l.filesWith(".session") {
		var session oldSession
		if _, err := l.readOldFile(path, &session); err != nil {
			return nil, err
		}
		events = append(events, session.runs(workspaces[session.Root])...)
		if err := l.spoolHistory(strings.TrimSuffix(path, ".session")+".history", session.Root); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(events, func(a, b evidence.Event) int { return timeOf(a).Compare(timeOf(b)) })
	return events, nil
}

// readOldFile decodes a file's head, and returns the lines after it. A damaged file counts as a missed event.
func (l *Ledger) readOldFile(path string, head any) ([][]byte, error) {
	data, err := disk.Read(path, maxFile)
	if err != nil {
		return nil, err
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	var found int
	var sum string
	_, _ = fmt.Sscanf(string(first), magic+" %d %s", &found, &sum)
	if err := disk.CheckFormat(path, found, version); err != nil {
		return nil, err
	}
	lines := bytes.Split(body, []byte("\n"))
	if sum != strings.TrimLeft(string(checksum(body)), "0") || json.Unmarshal(lines[0], head) != nil {
		l.noteMissed()
		return nil, nil
	}
	return lines[1:], nil
}

func editsFrom(root string, lines [][]byte) []evidence.Event {
	var events []evidence.Event
	for _, line := range lines {
		var old struct {
			note.Actor
			At    int64  `json:"at"`
			Path  string `json:"path"`
			Guess bool   `json:"guess"`
		}
		if json.Unmarshal(line, &old) == nil {
			edit := evidence.Edit{ID: evidence.Digest(root, string(line)), Actor: old.Actor, Root: root, Path: old.Path, Guess: old.Guess}
			edit.At = time.Unix(0, old.At).UTC()
			events = append(events, evidence.Event{Edit: &edit})
		}
	}
	return events
}

func (s oldSession) runs(edits oldEdits) []evidence.Event {
	lastEdit := edits.Seq
	if edits.CodeSeq != nil {
		lastEdit = *edits.CodeSeq
	}
	var events []evidence.Event
	for _, old := range s.Standing {
		run := old.Run
		run.Root = s.Root
		run.Left = edits.Left
		if run.Tree == "" && (old.Void || lastEdit > old.Seq || edits.Seq < old.Seq) {
			run.Freshness = note.Outdated
		}
		events = append(events, evidence.Event{Run: &run})
	}
	return events
}

// spoolHistory hands a session's runs to the journal. It names no repository, since
// the journal has had those that count for a commit, and may have pruned them.
func (l *Ledger) spoolHistory(path, root string) error {
	data, err := os.ReadFile(path)
	if err != nil || root == "" {
		return nil // no verdict rests on it
	}
	for line := range bytes.Lines(data) {
		var run note.Run
		if json.Unmarshal(line, &run) != nil {
			continue
		}
		run.Root = root
		if err := l.spool(run, "history "+run.ID, git.Info{}); err != nil {
			return err
		}
	}
	return nil
}

func timeOf(event evidence.Event) time.Time {
	if event.Run != nil {
		return event.Run.Ended
	}
	return event.Edit.At
}
