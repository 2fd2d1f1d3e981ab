package main

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/note"
)

func TestExportVerifies(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable("embedded", deleting) + serverTable(server.URL, `dirs = ["~"]`))
	deleted, remote := begin(b, "deleted"), b.Main("remote", "opus")
	remote.Cwd = b.UserHome
	b.Post(beginSub(deleted, "a"), "from a deleted account")
	b.Post(remote, "from a closed one")
	b.Post(begin(b, "open"), "from an open one")
	finish(b, deleted)
	finish(b, remote)
	wantStatuses(b, "deleted deleted closed open")

	file := filepath.Join(b.Root, "export")
	wantText(t, b.Run("export", "--out", file, "--agent", "a"), "2 agents") // with its parent
	wantText(t, b.Run("verify", file), "Verified 1 note from 2 agents")
	b.Run("export", "--out", file)
	wantText(t, b.Run("verify", file), "Verified 3 notes from 4 agents", "does not prove", "For 1 agent the file has no genesis")
	wantFailure(b, "no agent with a repository", "export", "--out", file, "--session", "none")

	data, victim := testbed.Must(os.ReadFile(file)), b.Agents()[1].DID
	lines := bytes.SplitAfter(data, []byte("\n"))
	b.Write(file, string(bytes.Join(append(lines[:2:2], lines[3:]...), nil)))
	r := b.Try("verify", file)
	wantEqual(t, "the exit status", r.Exit, 1)
	wantText(t, r.Stdout, "FAIL", victim)
}

func TestExportSaysWhatItLacks(t *testing.T) {
	b := parallelBed(t)
	server := newRemotePDS(t)
	b.Config(serverTable(server.URL))
	main := begin(b, "s")
	b.Post(main, "archived")
	finish(b, main)
	b.Post(main, "never archived")
	lost := didOf(t, begin(b, "lost"))
	b.Run("sync")
	note := b.Log()[1]
	for _, did := range []string{note.DID, lost} {
		server.lose(t, did)
	}
	wantText(t, b.Try("export", "--out", "export").Stderr, note.DID+" lacks 1 note", lost+" is left out")
	wantText(t, b.Run("verify", "export"), "Verified 1 note")
	wantText(t, b.Run("show", note.URI), "unchecked")
}

func TestExportAsksTheServerForALostArchive(t *testing.T) {
	b := parallelBed(t)
	testbed.Check(os.Remove(b.Home.Archive(note.DID(closeIn(b, b.Project)))))
	b.Run("export", "--out", "export")
	wantText(t, b.Run("verify", "export"), "Verified 1 note")
}

func TestExportUsesTheOtherCopyOrNamesWhatItLeftOut(t *testing.T) {
	b := parallelBed(t)
	sessions := []string{"emptied", "whole", "running"}
	for _, session := range sessions {
		a := begin(b, session)
		b.Post(a, "from "+session)
		if session != "running" {
			finish(b, a)
		}
	}
	testbed.Check(b.MCP().Close())
	agents := b.Agents()

	testbed.Check(os.Truncate(b.Home.Archive(note.DID(agents[0].DID)), 0))
	wantText(t, exported(b), "from emptied", "from whole", "from running")

	for _, spoil := range []func() error{
		func() error { return os.WriteFile(b.Home.PDS(), []byte(strings.Repeat("garbage ", 1000)), 0o600) },
		func() error { return os.Remove(b.Home.PDS()) },
	} {
		testbed.Check(spoil())
		r := b.Try("export", "--out", "proof")
		wantText(t, r.Stdout+r.Stderr, "Wrote 1 agent", agents[0].DID+" is left out", agents[2].DID+" is left out")
		wantText(t, b.Run("verify", "proof"), "from whole")
	}
}
