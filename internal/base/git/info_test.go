package git

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	sha1   = "1111111111111111111111111111111111111111"
	other  = "2222222222222222222222222222222222222222"
	onMain = "ref: refs/heads/main\n"
)

type files = map[string]string

func build(t testing.TB, tree files) string {
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range tree {
		path := filepath.Join(top, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func TestHead(t *testing.T) {
	var many strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&many, "%s refs/changes/%06d\n^%s\n", other, i, other)
	}
	const sorted, packedMain = "# pack-refs with: peeled sorted \n", sha1 + " refs/heads/main\n"
	for name, c := range map[string]struct {
		git          files
		branch, head string
	}{
		"loose":               {files{"HEAD": onMain, "refs/heads/main": sha1 + "\n"}, "main", sha1},
		"CRLF":                {files{"HEAD": "ref: refs/heads/a/b\r\n", "refs/heads/a/b": sha1 + "\r\n"}, "a/b", sha1},
		"SHA-256":             {files{"HEAD": onMain, "refs/heads/main": sha1 + other[:24]}, "main", sha1 + other[:24]},
		"packed":              {files{"HEAD": onMain, "packed-refs": sorted + many.String() + packedMain}, "main", sha1},
		"packed out of order": {files{"HEAD": onMain, "packed-refs": other + " refs/heads/main2\n" + packedMain}, "main", sha1},
		"loose over packed":   {files{"HEAD": onMain, "refs/heads/main": other, "packed-refs": packedMain}, "main", other},
		"damaged over packed": {files{"HEAD": onMain, "refs/heads/main": "", "packed-refs": packedMain}, "main", ""},
		"huge over packed":    {files{"HEAD": onMain, "refs/heads/main": many.String(), "packed-refs": packedMain}, "main", ""},
		"detached":            {files{"HEAD": sha1 + "\n"}, "", sha1},
		"empty repository":    {files{"HEAD": onMain}, "main", ""},
		"symbolic branch":     {files{"HEAD": "ref: refs/heads/master", "refs/heads/master": onMain, "refs/heads/main": sha1}, "main", sha1},
		"symbolic loop":       {files{"HEAD": onMain, "refs/heads/main": onMain}, "", ""},
		"reftable":            {files{"HEAD": "ref: refs/heads/.invalid\n", "refs/heads": "this repository uses the reftable format"}, "", ""},
		"outside refs":        {files{"HEAD": "ref: refs/heads/../../x", "x": sha1}, "", ""},
		"garbage":             {files{"HEAD": "\x1b[2J" + sha1[4:]}, "", ""},
	} {
		tree := files{"sub/a": ""}
		for path, text := range c.git {
			tree[".git/"+path] = text
		}
		top := build(t, tree)
		if got, want := ReadInfo(filepath.Join(top, "sub")), (Info{top, top, c.branch, c.head}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestLayouts(t *testing.T) {
	top := build(t, files{
		"main/.git/HEAD": onMain, "main/.git/refs/heads/main": sha1, "main/.git/refs/heads/fix": other, "main/hollow/.git/x": "",
		"linked/.git": "gitdir: ../main/.git/worktrees/w\r\n", "main/.git/worktrees/w/HEAD": "ref: refs/heads/fix", "main/.git/worktrees/w/commondir": "../..\n",
		"main/sub/.git": "gitdir: ../.git/modules/sub\n", "main/.git/modules/sub/HEAD": other, "main/.git/modules/sub/config": "[core]\n\tworktree = ../../../sub\n",
		"of-sub/.git": "gitdir: ../main/.git/modules/sub/worktrees/w", "main/.git/modules/sub/worktrees/w/HEAD": sha1, "main/.git/modules/sub/worktrees/w/commondir": "../..",
		"bare.git/HEAD": sha1, "bare.git/objects/x": "", "bare.git/refs/x": "",
		"of-bare/.git": "gitdir: ../bare.git/worktrees/w", "bare.git/worktrees/w/HEAD": other, "bare.git/worktrees/w/commondir": "../..",
		"main/orphan/.git": "gitdir: /gone", "plain/a": "",
	})
	at := func(name string) string { return filepath.Join(top, name) }
	if err := os.Symlink(at("linked"), at("plain/link")); err != nil {
		t.Fatal(err)
	}
	for dir, want := range map[string]Info{
		"linked":      {at("main"), at("linked"), "fix", other},
		"plain/link":  {at("main"), at("linked"), "fix", other},
		"main/hollow": {at("main"), at("main"), "main", sha1},
		"main/sub":    {at("main/sub"), at("main/sub"), "", other},
		"of-sub":      {at("main/sub"), at("of-sub"), "", sha1},
		"bare.git":    {at("bare.git"), "", "", sha1},
		"of-bare":     {at("bare.git"), at("of-bare"), "", other},
		"main/orphan": {}, "main/gone": {}, "plain": {},
	} {
		if got := ReadInfo(at(dir)); got != want {
			t.Errorf("%s: got %+v, want %+v", dir, got, want)
		}
		if got := Locate(at(dir)); got != (Info{Repo: want.Repo, Worktree: want.Worktree}) {
			t.Errorf("%s: located %+v", dir, got)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(onMain, sha1+" refs/heads/main\n")
	f.Fuzz(func(t *testing.T, head, packed string) {
		got := ReadInfo(build(t, files{".git/HEAD": head, ".git/packed-refs": packed}))
		if !strings.Contains(head, got.Branch) || !strings.Contains(head+packed, got.Head) || strings.ContainsAny(got.Branch+got.Head, "\x1b\n ") {
			t.Errorf("got %+v", got)
		}
	})
}
