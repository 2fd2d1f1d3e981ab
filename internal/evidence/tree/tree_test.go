package tree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

type repo = testbed.GitRepo

var project = map[string]string{
	"a.go": "one\n", "a-b": "dash\n", "a/b.go": "two\n", "a/c/d.go": "three\n", "z/e.go": "four\n", ".gitignore": "*.log\n",
}

// bed is a repository and the folder of a store. Each look opens the store anew, as a hook does.
type bed struct {
	repo
	t     *testing.T
	store string
}

func newBed(t *testing.T, options ...string) *bed {
	return &bed{testbed.NewGitRepo(t, project, options...), t, filepath.Join(t.TempDir(), "trees")}
}

func (b *bed) take() *Tree {
	b.t.Helper()
	before := b.fingerprint()
	tree, err := Open(b.store).Take(b.t.Context(), b.Dir)
	if err != nil {
		b.t.Fatal(err)
	}
	if !maps.Equal(before, b.fingerprint()) {
		b.t.Error("looking changed the repository")
	}
	return tree
}

// fingerprint returns every file beside the checkout, with its content.
func (b *bed) fingerprint() map[string]string {
	files := map[string]string{}
	testbed.Check(filepath.WalkDir(filepath.Dir(b.Dir), func(path string, e fs.DirEntry, err error) error {
		files[path] = ""
		if info, _ := e.Info(); err == nil && info.Mode().IsRegular() && info.Size() < maxHashed {
			files[path] = string(testbed.Must(os.ReadFile(path)))
		}
		return err
	}))
	return files
}

// ageIndex dates the index after its files, so that what it says of them is believed.
func (b *bed) ageIndex() {
	later := time.Now().Add(time.Hour)
	testbed.Check(os.Chtimes(b.Path(".git/index"), later, later))
}

func (b *bed) addSubmodule() repo {
	origin := testbed.InitGitRepo(b.Path("../origin"), map[string]string{"s.go": "sub\n"})
	b.Git("submodule", "--quiet", "add", origin.Dir, "sub")
	b.Commit()
	return repo{Dir: b.Path("sub")}
}

func (b *bed) sparse(options ...string) {
	b.Git(append([]string{"sparse-checkout", "set", "--cone", "a"}, options...)...)
}

func TestTheIDIsWhatGitWouldWrite(t *testing.T) {
	for name, arrange := range map[string]func(*bed){
		"clean": func(b *bed) { b.ageIndex() },
		"edited, added, removed and ignored": func(b *bed) {
			b.Write("a.go", "ONE\n")
			b.Write("a/c.new", "")
			b.Write("x.log", "ignored")
			b.Remove("z")
		},
		"staged, then changed again": func(b *bed) {
			b.Write("n", "1")
			b.Write("intended", "1")
			b.Git("add", "n")
			b.Git("add", "-N", "intended")
			b.Git("rm", "--quiet", "--cached", "a.go")
			b.Write("n", "2")
		},
		"odd names": func(b *bed) {
			for _, name := range []string{"new\nline", "tab\tbed", `"quoted"`, "-dash", "é \\", "? x", "  ctime: 1", ":(top)*"} {
				b.Write(name, "x\r\n")
			}
			b.Commit()
			b.Git("config", "core.autocrlf", "true")
			b.Write("new\nline", "y\r\n")
			b.Write("\"untracked\"\n", "y\r\n")
		},
		"modes and links": func(b *bed) {
			testbed.Check(os.Chmod(b.Path("a.go"), 0o700))
			testbed.Check(os.Symlink("nowhere", b.Path("link")))
			b.Remove("a-b")
			testbed.Check(os.Symlink("a", b.Path("a-b")))
		},
		"modes that mean nothing": func(b *bed) {
			b.Git("update-index", "--chmod=+x", "a-b")
			b.Git("config", "core.fileMode", "false")
			testbed.Check(os.Chmod(b.Path("a.go"), 0o700))
		},
		"a folder became a link": func(b *bed) {
			b.ageIndex()
			testbed.Check(os.Rename(b.Path("a"), b.Path("../moved")))
			testbed.Check(os.Symlink("../moved", b.Path("a")))
		},
		"a file and a folder changed places": func(b *bed) {
			b.Remove("a.go")
			b.Write("a.go/x", "")
			b.Remove("z")
			b.Write("z", "")
		},
		"unborn branch": func(b *bed) {
			b.Remove(".git")
			testbed.InitGitRepo(b.Dir, nil)
		},
		"no files": func(b *bed) { b.Git("rm", "--quiet", "-r", ".") },
		"merge in progress": func(b *bed) {
			b.Git("switch", "--quiet", "--create", "side")
			b.Write("a.go", "side\n")
			b.Write("a-b", "side\n")
			b.Commit()
			b.Git("switch", "--quiet", "main")
			b.Write("a.go", "main\n")
			b.Remove("a-b")
			b.Commit()
			if b.Command("merge", "side").Run() == nil {
				b.t.Fatal("no conflict")
			}
		},
		"linked worktree": func(b *bed) {
			b.Git("worktree", "add", "--quiet", "../linked")
			b.Dir = b.Path("../linked")
			b.Write("a.go", "linked\n")
		},
		"sparse checkout": func(b *bed) { b.sparse(); b.Write("a/b.go", "changed\n") },
		"sparse index":    func(b *bed) { b.sparse("--sparse-index"); b.Write("a/b.go", "changed\n") },
		"split index, version 4": func(b *bed) {
			b.Git("update-index", "--split-index", "--index-version=4")
			b.Write("a.go", "changed\n")
		},
		"a lock that git holds": func(b *bed) { b.Write(".git/index.lock", ""); b.Write("a.go", "changed\n") },
		"submodule":             func(b *bed) { b.addSubmodule() },
		"submodule at another commit": func(b *bed) {
			sub := b.addSubmodule()
			sub.Write("s.go", "changed\n")
			sub.Commit()
		},
		"submodule that is not fetched": func(b *bed) { b.addSubmodule(); b.Git("submodule", "--quiet", "deinit", "sub") },
		"inside a submodule":            func(b *bed) { b.repo = b.addSubmodule(); b.Write("s.go", "changed\n") },
		"nested checkout":               func(b *bed) { testbed.InitGitRepo(b.Path("a/c.d"), map[string]string{"n": ""}) },
		"line endings, idents and encodings": func(b *bed) {
			b.Write("kept.txt", "committed so\r\n")
			b.Commit()
			b.Write(".gitattributes", "* text=auto\n*.c ident\n*.bin -text\n*.l1 working-tree-encoding=ISO-8859-1\n")
			b.Write("kept.txt", "changed\r\n")
			b.Write("a.go", "changed\r\n")
			b.Write("x.bin", "raw\r\n")
			b.Write("x.c", "$Id: old $\n")
			b.Write("x.l1", "caf\xe9\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBed(t)
			arrange(b)
			first, second := b.take(), b.take()
			if want := b.Tree(); first.ID != want || second.ID != want {
				t.Errorf("got %s and %s, want %s", first.ID, second.ID, want)
			}
		})
	}
}

func TestOtherRepositoryFormats(t *testing.T) {
	testbed.UseRecentGit(t)
	for _, option := range []string{"--object-format=sha256", "--ref-format=reftable"} {
		b := newBed(t, option)
		head := b.Git("rev-parse", "HEAD")
		if got := git.ReadInfo(b.Path("a")); got.Branch != "main" || got.Head != head {
			t.Errorf("%s: got %+v", option, got)
		}
		b.Write("a/c/d.go", "changed\n")
		got, store := b.take(), Open(b.store)
		changed := testbed.Must(changedPaths(t, store, b.Dir, testbed.Must(store.OfCommit(t.Context(), b.Dir, head)), got.ID))
		if got.ID != b.Tree() || !slices.Equal(changed, []string{"a/c/d.go"}) {
			t.Errorf("%s: got %s, which differs in %q", option, got.ID, changed)
		}
		b.Git("switch", "--quiet", "--detach")
		if got := git.ReadInfo(b.Dir); got.Branch != "" || got.Head != head {
			t.Errorf("%s, detached: got %+v", option, got)
		}
		b.Git("checkout", "--quiet", "--orphan", "new")
		if got := git.ReadInfo(b.Dir); got.Branch != "new" || got.Head != "" {
			t.Errorf("%s, unborn: got %+v", option, got)
		}
	}
}

func TestNoChangeHides(t *testing.T) {
	// Each case returns the file that is then changed, keeping its size and its time.
	for name, arrange := range map[string]func(*bed) string{
		"within a second of the index": func(*bed) string { return "a.go" },
		"long after the index":         func(b *bed) string { b.ageIndex(); return "a.go" },
		"assume-unchanged":             func(b *bed) string { b.Git("update-index", "--assume-unchanged", "a.go"); return "a.go" },
		"skip-worktree":                func(b *bed) string { b.Git("update-index", "--skip-worktree", "a.go"); return "a.go" },
		"outside the sparse cone":      func(b *bed) string { b.sparse("--sparse-index"); b.Write("z/e.go", "four\n"); return "z/e.go" },
		"a config that trusts little": func(b *bed) string {
			b.Git("config", "core.trustctime", "false")
			b.Git("config", "core.checkStat", "minimal")
			b.ageIndex()
			return "a.go"
		},
		"core.worktree elsewhere": func(b *bed) string {
			b.Git("config", "core.worktree", b.Path("z"))
			b.Write("new", "text")
			return "new"
		},
		"tracked but ignored": func(b *bed) string { b.Write("x.log", "text"); b.Git("add", "-f", "x.log"); return "x.log" },
		"a file whose hash is remembered": func(b *bed) string {
			b.Write("new", "text")
			testbed.Eventually(b.t, "the hash to be kept", func() bool {
				b.take()
				return slices.ContainsFunc(testbed.Must(filepath.Glob(b.store+"/*/*"+hashesExt)), func(path string) bool {
					return strings.Contains(string(testbed.Must(os.ReadFile(path))), " new\x00")
				})
			})
			return "new"
		},
		"an ignored submodule": func(b *bed) string {
			b.addSubmodule()
			b.Git("config", "submodule.sub.ignore", "all")
			return "sub/s.go"
		},
		"a submodule that is dirty already": func(b *bed) string { b.addSubmodule().Write("new", ""); return "sub/s.go" },
		"a nested checkout with no commit":  func(b *bed) string { testbed.InitGitRepo(b.Path("n"), nil).Write("f", "text"); return "n/f" },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b := newBed(t)
			path := arrange(b)
			before := b.take().ID
			text, at := string(testbed.Must(os.ReadFile(b.Path(path)))), testbed.Must(os.Stat(b.Path(path))).ModTime()
			for _, content := range []string{strings.ToUpper(text), text} {
				b.Write(path, content)
				testbed.Check(os.Chtimes(b.Path(path), at, at))
				if same := b.take().ID == before; same != (content == text) {
					t.Errorf("with %q, the tree is the same: %v", content, same)
				}
			}
		})
	}
}

func TestNothingThatARepositoryConfiguresIsStarted(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	const large = "a large file\n"
	b.Write("big.bin", fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(large)), len(large)))
	b.Write(".gitattributes", "*.bin filter=lfs\n*.u filter=unspecified\n*.n filter=unset\n")
	sub := b.addSubmodule()
	committed := b.Git("rev-parse", "HEAD^{tree}")

	// If this runs, take finds its mark beside the checkout.
	program := b.Path("../program")
	testbed.Check(os.WriteFile(program, []byte("#!/bin/sh\ntouch \"$0.ran\"\ncat\n"), 0o700))
	for _, r := range []repo{b.repo, sub} {
		for _, key := range []string{"core.fsmonitor", "filter.lfs.clean", "filter.lfs.process", "filter.unspecified.clean", "filter.unset.clean"} {
			r.Git("config", key, program)
		}
	}
	testbed.Check(os.MkdirAll(b.Path(".git/hooks"), 0o700))
	testbed.Check(os.Symlink(program, b.Path(".git/hooks/post-index-change")))

	b.Write("big.bin", large)
	if got := b.take().ID; got != committed {
		t.Errorf("a large file that was only written again gave %s, want %s", got, committed)
	}
	seen := map[string]bool{committed: true}
	for _, name := range []string{"big.bin", "x.u", "x.n"} {
		b.Write(name, "changed\r\n")
		id := b.take().ID
		if seen[id] {
			t.Errorf("the change to %s is hidden", name)
		}
		seen[id] = true
	}
}

func TestTheStoreKeepsNamesAndNoContent(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	before := b.take().ID
	b.Write("a/c/d.go", "a secret")
	b.Write("a/new/f", "a secret")
	b.Remove("z")
	after := b.take()
	for _, path := range testbed.Must(filepath.Glob(b.store + "/*/*")) {
		if strings.Contains(string(testbed.Must(os.ReadFile(path))), "secret") {
			t.Errorf("%s holds content", path)
		}
	}
	diff := func() ([]string, error) { return changedPaths(t, Open(b.store), b.Dir, before, after.ID) }
	want := []string{"a/c/d.go", "a/new/f", "z/e.go"}
	if got, err := diff(); !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if !after.Untracked("a/new/f") || after.Untracked("a.go") || !after.Covers("a/c") || after.Covers("z") {
		t.Error("the tree is wrong about its files")
	}

	testbed.Check(Open(b.store).shrink(0))
	if got, err := diff(); err == nil {
		t.Errorf("a tree that is lost gave %q", got)
	}
	b.Commit()
	if got, err := diff(); !slices.Equal(got, want) {
		t.Errorf("from the repository: got %q, %v", got, err)
	}
}

func TestAWorktreeInsideItsRepositoryIsLeftOut(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	before := b.take().ID
	b.Git("worktree", "add", "--quiet", ".claude/worktrees/w")
	if b.take().ID != before {
		t.Error("the tree changed")
	}
}

func TestAFileTooLargeToReadStillCounts(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("huge", "")
	testbed.Check(os.Truncate(b.Path("huge"), 1<<36))
	first, second := b.take().ID, b.take().ID
	testbed.Check(os.Truncate(b.Path("huge"), 1<<36+1))
	if third := b.take().ID; first != second || first == third {
		t.Errorf("got %s, %s and %s", first, second, third)
	}
}

func TestWhenThereIsNoTree(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	take := func(ctx context.Context, dir string) error {
		_, err := Open(b.store).Take(ctx, dir)
		return err
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := take(ended, b.Dir); !errors.Is(err, context.Canceled) {
		t.Errorf("past the deadline: %v", err)
	}
	if err := take(t.Context(), b.Path("a")); !errors.Is(err, ErrNoCheckout) {
		t.Errorf("below the top: %v", err)
	}
	b.addSubmodule().Remove(".git")
	if err := take(t.Context(), b.Dir); err == nil {
		t.Error("files that git does not look at were passed over")
	}
	b.Write(".git/index", "damaged")
	if err := take(t.Context(), b.Dir); err == nil || !strings.Contains(err.Error(), "index") {
		t.Errorf("a damaged index: %v", err)
	}
}

func changedPaths(t *testing.T, s *Store, root, from, to string) (paths []string, err error) {
	for change, err := range s.Changes(t.Context(), root, from, to) {
		if err != nil {
			return nil, err
		}
		paths = append(paths, change.Path)
	}
	return paths, nil
}

// parse gives a listing its text in pieces of one size.
func parse(text string, size int) (files []file, whole bool) {
	var batches [][]file
	l := &listing{idLength: 40, use: func(batch []file) { batches = append(batches, batch) }}
	for piece := range slices.Chunk([]byte(text), size) {
		if _, err := l.Write(piece); err != nil {
			return nil, false
		}
	}
	return inOrder(batches), l.partial == ""
}

func listed(path string, stage int) string {
	return fmt.Sprintf("H 100644 %040d %d\t%s\x00  ctime: 1:2\n  mtime: 3:4\n  dev: 5\tino: 6\n  uid: 0\tgid: 0\n  size: 78\tflags: 0\n", 0, stage, path)
}

func TestAListingMayBeCutAnywhere(t *testing.T) {
	text := "? z\x00? b/\x00" + listed("a", 0) + listed("c\n", 2) + listed("c\n", 3) + listed("d", 0)
	for size := 1; size <= len(text); size++ {
		files, whole := parse(text, size)
		var got []string
		for _, f := range files {
			got = append(got, fmt.Sprint(f.path, ":", f.indexed.size))
		}
		if !whole || !slices.Equal(got, []string{"a:78", "b:0", "c\n:0", "d:78", "z:0"}) {
			t.Fatalf("in pieces of %d: got %q, whole %v", size, got, whole)
		}
		if _, whole := parse(strings.Replace(text, "mtime", "other", 1), size); whole {
			t.Fatalf("in pieces of %d: an unknown form was taken", size)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("? new\x00" + listed("a/b", 0))
	f.Fuzz(func(t *testing.T, text string) {
		parseObject([]byte(text), 40)
		files, _ := parse(text, 50)
		for _, f := range files {
			if !strings.Contains(text, f.path) {
				t.Errorf("invented %q", f.path)
			}
		}
		(&Store{objects: map[string][]byte{}}).build(hashFor(""), files, "")
	})
}
