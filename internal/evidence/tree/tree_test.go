package tree

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

type repo = testbed.GitRepo

var project = map[string]string{
	"a.go": "one\n", "a-b": "dash\n", "a/b.go": "two\n", "a/c/d.go": "three\n", "z/e.go": "four\n", ".gitignore": "*.log\n",
}

// bed is a repository and the folder of a store. Each look opens the store anew, as a hook does.
type bed struct {
	repo
	t           *testing.T
	store       string
	sparseIndex bool // git renews the time of the objects that it expands one from
}

func newBed(t *testing.T, options ...string) *bed {
	return &bed{repo: testbed.NewGitRepo(t, project, options...), t: t, store: filepath.Join(t.TempDir(), "trees")}
}

func (b *bed) take() Tree {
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

// fingerprint returns every file beside the checkout, with its content, and for an object its time.
func (b *bed) fingerprint() map[string]string {
	files := map[string]string{}
	testbed.Check(filepath.WalkDir(filepath.Dir(b.Dir), func(path string, e fs.DirEntry, err error) error {
		files[path] = ""
		if info, _ := e.Info(); err == nil && info.Mode().IsRegular() && info.Size() < maxHashed {
			files[path] = string(testbed.Must(os.ReadFile(path)))
			if strings.Contains(path, "objects") && !b.sparseIndex {
				files[path] += info.ModTime().String()
			}
		}
		return err
	}))
	return files
}

// ageIndex dates the index a second after its files, so that git believes what it says of them.
func (b *bed) ageIndex() {
	time.Sleep(1100 * time.Millisecond)
	now := time.Now()
	testbed.Check(os.Chtimes(b.Path(".git/index"), now, now))
}

func (b *bed) addSubmodule() repo {
	origin := testbed.InitGitRepo(b.Path("../origin"), map[string]string{"s.go": "sub\n"})
	b.Git("submodule", "--quiet", "add", origin.Dir, "sub")
	b.Commit()
	return repo{Dir: b.Path("sub")}
}

func (b *bed) sparse(options ...string) {
	b.sparseIndex = slices.Contains(options, "--sparse-index")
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
		"a stray file in a submodule that is not fetched": func(b *bed) {
			b.addSubmodule()
			b.Git("submodule", "--quiet", "deinit", "sub")
			b.Write("sub/.DS_Store", "x")
		},
		"submodule that was removed":   func(b *bed) { b.addSubmodule(); b.Remove("sub") },
		"submodule that became a file": func(b *bed) { b.addSubmodule(); b.Remove("sub"); b.Write("sub", "x") },
		"partial clone": func(b *bed) {
			b.Git("config", "uploadpack.allowFilter", "true")
			b.Git("clone", "--quiet", "--filter=blob:none", "--sparse", "file://"+b.Dir, "../partial")
			b.Dir = b.Path("../partial")
			b.Write("a.go", "changed\n")
		},
		"inside a submodule": func(b *bed) { b.repo = b.addSubmodule(); b.Write("s.go", "changed\n") },
		"nested checkout":    func(b *bed) { testbed.InitGitRepo(b.Path("a/c.d"), map[string]string{"n": ""}) },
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

func TestARepositoryWithSHA256(t *testing.T) {
	t.Parallel()
	b := newBed(t, "--object-format=sha256")
	b.Write("a/c/d.go", "changed\n")
	b.Remove("z")
	got := b.take().ID
	changed := testbed.Must(b.changed(testbed.Must(Open(b.store).Committed(t.Context(), b.Dir)), got))
	if got != b.Tree() || !slices.Equal(changed, []string{"a/c/d.go", "z/e.go"}) {
		t.Errorf("got %s, which differs in %q", got, changed)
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
		"a tree that is remembered": func(b *bed) string {
			b.Write("new", "text")
			testbed.Eventually(b.t, "the tree to be kept", func() bool {
				b.take()
				return len(testbed.Must(filepath.Glob(b.store+"/*/latest/*"))) > 0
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
	b.Write("big.bin", pointer(large))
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
	stored := b.Command("cat-file", "--batch-all-objects", "--batch-check=%(objecttype)")
	stored.Env = append(stored.Env, "GIT_OBJECT_DIRECTORY="+filepath.Join(b.store, versionFolder, objectsFolder))
	if kinds := slices.Compact(strings.Fields(string(testbed.Must(stored.Output())))); !slices.Equal(kinds, []string{"tree"}) {
		t.Errorf("the store holds %q", kinds)
	}
	testbed.Check(filepath.Walk(b.store, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
	diff := func() ([]string, error) { return b.changed(before, after.ID) }
	want := []string{"a/c/d.go", "a/new/f", "z/e.go"}
	if got, err := diff(); !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	if !after.Untracked("a/new/f") || after.Untracked("a.go") {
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
	b.Git("config", "filter.a=b.clean", "cat")
	if err := take(t.Context(), b.Dir); err == nil || !strings.Contains(err.Error(), "a=b") {
		t.Errorf("a filter that cannot be turned off: %v", err)
	}
	b.Write(".git/index", "damaged")
	if err := take(t.Context(), b.Dir); err == nil || !strings.Contains(err.Error(), "index") {
		t.Errorf("a damaged index: %v", err)
	}
}

// changed returns the paths that differ between two trees.
func (b *bed) changed(from, to string) (paths []string, err error) {
	changes, err := Open(b.store).Changes(b.t.Context(), b.Dir, from, to)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}

func TestGitsRefusalIsPassedOn(t *testing.T) {
	b := newBed(t)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	// Only root could really give the folder away.
	wrapper := "#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec '" + testbed.Must(exec.LookPath("git")) + "' \"$@\"\n"
	programs := t.TempDir()
	testbed.Check(os.WriteFile(filepath.Join(programs, "git"), []byte(wrapper), 0o700))
	t.Setenv("PATH", programs)
	if _, err := Open(b.store).Take(t.Context(), b.Dir); err == nil || !strings.Contains(err.Error(), "dubious ownership") {
		t.Errorf("got %v", err)
	}
}

func TestAChangedLFSFileGetsItsPointer(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write(".gitattributes", "*.bin filter=lfs -text\n")
	b.Write("empty.bin", "")
	b.Write("unfetched.bin", pointer("elsewhere"))
	b.Write("changed.bin", pointer("second"))
	b.Write("new.bin", pointer("new"))
	want := b.Tree()

	b.Git("config", "filter.lfs.process", "false")
	b.Git("config", "filter.lfs.required", "true")
	b.Write("changed.bin", "second")
	b.Write("new.bin", "new")
	if got := b.take().ID; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func pointer(content string) string {
	return fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize %d\n", sha256.Sum256([]byte(content)), len(content))
}

func TestASandboxsPlaceholdersAreLeftOut(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	clean := b.take().ID
	for _, name := range []string{".bashrc", ".gitmodules", ".mcp.json", ".claude/agents", "a/.zshrc", "hooks"} {
		b.Write(name, "")
	}
	testbed.Check(os.Chmod(b.Path("hooks"), 0o444))
	if got := b.take().ID; got != clean {
		t.Errorf("got %s, want %s", got, clean)
	}
	b.Write(".mcp.json", "{}")
	b.Write("a/__init__.py", "")
	if got, err := b.changed(clean, b.take().ID); !slices.Equal(got, []string{".mcp.json", "a/__init__.py"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestEdit(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	store := Open(b.store)
	before := testbed.Must(store.Committed(t.Context(), b.Dir))
	b.Write("a/c/d.go", "changed")
	b.Remove("z")
	b.Write("z", "a file now")
	after := b.take().ID
	changes := testbed.Must(store.Changes(t.Context(), b.Dir, before, after))
	if got, err := store.Edit(t.Context(), b.Dir, before, changes); got != after {
		t.Errorf("got %s, %v; want %s", got, err, after)
	}
	alone := testbed.Must(store.Edit(t.Context(), b.Dir, "", changes))
	if got, err := store.Files(t.Context(), b.Dir, alone); !slices.Equal(got, []string{"a/c/d.go", "z"}) {
		t.Errorf("from no files: got %q, %v", got, err)
	}
	if _, err := store.Edit(t.Context(), b.Dir, "--index-output=x", changes); err == nil {
		t.Error("an option was taken for an id")
	}
}

func TestIgnored(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write(".gitignore", "*.log\nbuild/\nscratch/*\n!.gitkeep\n")
	b.addSubmodule()
	for _, name := range []string{"x.log", "forced.log", "build/x.go", "scratch/.gitkeep", "scratch/x.go", "new/x.go"} {
		b.Write(name, "x")
	}
	b.Git("add", "--force", "forced.log")
	testbed.InitGitRepo(b.Path("nested"), map[string]string{"n/n.go": ""})
	for path, want := range map[string]bool{
		"x.log": true, "build": true, "build/x.go": true, "scratch": true,
		"": false, "a/": false, "new": false, "forced.log": false, "missing.log": false, "sub/s.go": false, "nested/n": false,
	} {
		if got := Open(b.store).Ignored(t.Context(), b.Dir, []string{"a.go", path}); got != want {
			t.Errorf("%q: got %v", path, got)
		}
	}
}

func TestAStoreThatCannotBeWritten(t *testing.T) {
	b := newBed(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	b.store = filepath.Join(os.DevNull, "evidence", "trees")
	before := b.take().ID
	b.Write("a/b.go", "changed")
	if got, err := b.changed(before, b.take().ID); !slices.Equal(got, []string{"a/b.go"}) {
		t.Errorf("got %q, %v", got, err)
	}
	testbed.Check(os.Chmod(testbed.Must(filepath.Glob(temporary + "/*"))[0], 0o777))
	if _, err := Open(b.store).Take(t.Context(), b.Dir); err == nil {
		t.Error("a folder that anyone can write was used")
	}
}

func TestADamagedStoreIsMadeAgain(t *testing.T) {
	t.Parallel()
	b := newBed(t)
	b.Write("a/b.go", "changed")
	id := b.take().ID
	for _, path := range testbed.Must(filepath.Glob(b.store + "/*/objects/*/*")) {
		testbed.Check(os.Remove(path))
		testbed.Check(os.WriteFile(path, nil, 0o600))
	}
	if got, err := b.changed("", id); err == nil {
		t.Errorf("empty objects gave %q", got)
	}
	if got, err := b.changed("", b.take().ID); len(got) != len(project) {
		t.Errorf("after another look: got %q, %v", got, err)
	}
}

func FuzzFindSuspects(f *testing.F) {
	f.Add("? new\x00H 100644 0123 0\ta/b\x00", "a/b\x00")
	f.Fuzz(func(t *testing.T, entries, changed string) {
		suspects, _ := findSuspects(entries, changed)
		for _, f := range suspects {
			if !strings.Contains(entries, f.path) {
				t.Errorf("invented %q", f.path)
			}
		}
	})
}
