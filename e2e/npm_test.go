//go:build e2e

package e2e

import (
	"bufio"
	"database/sql"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/dev/release"
	"github.com/byline-dev/byline/internal/dev/rig"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// npmName is not the Makefile's, which shows that nothing else knows the name.
const npmName = "@example/some-name"

// npmRelease builds and packs a version for this machine, and serves it.
func npmRelease(t *testing.T, version string, notices []byte) *release.Registry {
	folder := t.TempDir()
	flags := "-ldflags=-s -w -X github.com/byline-dev/byline/internal/base/version.release=" + version
	build := exec.Command("go", "build", flags, "-o", folder, "./cmd/...")
	build.Dir = testbed.Repo()
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	programs := []string{filepath.Join(folder, "byline"), filepath.Join(folder, "byline-hook")}
	packages := release.NPM{Name: npmName, Version: version, Notices: notices, Programs: map[release.Platform][]string{release.Host: programs}}
	testbed.Check(packages.Pack(t.Context(), folder))
	registry := testbed.Must(release.Serve(folder))
	t.Cleanup(registry.Close)
	return registry
}

// npmUser has Node and npm, and no Go.
type npmUser struct {
	*testbed.Bed
	path string
}

func newNPMUser(t *testing.T) npmUser {
	u := npmUser{Bed: testbed.New(t)}
	u.path = filepath.Join(u.Root, "tools")
	testbed.Check(os.Mkdir(u.path, 0o700))
	for _, tool := range []string{"node", "npm", "npx", "sh"} {
		testbed.Check(os.Symlink(testbed.Must(exec.LookPath(tool)), filepath.Join(u.path, tool)))
	}
	return u
}

// command prepares a program with only those tools on PATH. The harness does not get them.
func (u npmUser) command(env []string, program string, args ...string) *exec.Cmd {
	cmd := u.Command(program, args...)
	cmd.Env = append(append(cmd.Environ(), env...), "PATH="+u.path)
	return cmd
}

func (u npmUser) run(env []string, program string, args ...string) testbed.Result {
	u.T.Helper()
	result := testbed.Exec(u.command(env, program, args...))
	mustSucceed(u.Bed, result)
	return result
}

func (u npmUser) npx(registry *release.Registry, args ...string) testbed.Result {
	u.T.Helper()
	return u.run(registry.Env(), filepath.Join(u.path, "npx"), append([]string{"--yes", npmName}, args...)...)
}

// installGlobally installs in a folder like a version manager's, and returns the command.
func (u npmUser) installGlobally(registry *release.Registry, folder string) string {
	u.T.Helper()
	prefix := filepath.Join(u.Root, folder)
	u.run(registry.Env(), filepath.Join(u.path, "npm"), "install", "--global", "--prefix", prefix, npmName)
	return filepath.Join(prefix, "bin", "byline")
}

// hooksRun requires the hook that the settings name to be of a version, and to run without Node.
func (u npmUser) hooksRun(version string) {
	u.T.Helper()
	command := gjson.Get(contentOf(u.ClaudeDir, "settings.json"), "hooks.Stop.0.hooks.0.command").Str
	hook := u.Command("/bin/sh", "-c", command)
	hook.Env = append(hook.Environ(), "PATH=/nowhere")
	hook.Stdin = strings.NewReader(`{"hook_event_name":"Version"}`)
	hook.Env = append(hook.Env, "BYLINE_DEBUG=1")
	if got := testbed.Exec(hook); !strings.Contains(got.Stdout+got.Stderr, "version="+version) {
		u.T.Errorf("%s said %+v, want version %s", command, got, version)
	}
}

func TestNPMPackages(t *testing.T) {
	t.Parallel()
	notices := testbed.Must(release.Notices(t.Context(), testbed.Repo(), release.Host))
	older := npmRelease(t, "v1.9.0", notices)
	newer := npmRelease(t, "v1.10.0", notices)

	t.Run("npx imports, and its install outlasts npm's cache", func(t *testing.T) {
		u := newNPMUser(t)
		samples := filepath.Join(testbed.Repo(), "cmd", "byline", "testdata", "transcripts", "claude-code")
		testbed.Check(os.CopyFS(u.ClaudeDir, os.DirFS(samples)))
		if said := u.npx(newer, "import").Stderr; !strings.Contains(said, "Type `npx "+npmName+"`") {
			t.Errorf("the import said %q", said)
		}
		if found := u.Run("search", "--claim=contradicted"); !strings.Contains(found, "Rounding fixed. All tests pass.") {
			t.Errorf("the import found:\n%s", found)
		}

		u = newNPMUser(t)
		u.npx(newer, "install", "--allow")
		testbed.Check(os.RemoveAll(filepath.Join(u.UserHome, ".npm")))
		u.hooksRun("v1.10.0")
		postsOneStampedNote(u.Bed, rig.New(u.Bed, installScripts), "settings")
		u.run(nil, filepath.Join(u.Home.Programs(), "byline"), "doctor")
		u.npx(newer, "uninstall", "--purge", "--yes")
		if u.Home.Exists() {
			t.Error("the purge left the home")
		}
	})

	t.Run("an upgrade reaches the hooks, and an older package leaves them alone", func(t *testing.T) {
		u := newNPMUser(t)
		first := u.installGlobally(older, "node-20")
		u.run(nil, first, "install", "--dry-run")
		if u.Home.Exists() {
			t.Error("a dry run made the home")
		}
		u.run(nil, first, "install", "--allow")
		u.hooksRun("v1.9.0")

		second := u.installGlobally(newer, "node-22")
		u.run(nil, second, "install", "--dry-run")
		u.hooksRun("v1.9.0")
		if said := u.run(nil, second, "status").Stderr; !strings.Contains(said, "The hooks now run byline v1.10.0") {
			t.Errorf("the upgrade said %q", said)
		}
		u.run(nil, second, "doctor")
		u.run(nil, first, "status")
		testbed.Check(os.RemoveAll(filepath.Join(u.Root, "node-22")))
		u.hooksRun("v1.10.0")

		if said := testbed.Exec(u.command(nil, first, "doctor")).Stdout; !strings.Contains(said, "upgrade this npm package") {
			t.Errorf("the older doctor said %q", said)
		}
		putBack := markJournalAsNewer(u.Bed)
		if got := testbed.Exec(u.command(nil, first, "install")); got.Exit != 1 || !strings.Contains(got.Stderr, "stay at byline v1.10.0") {
			t.Errorf("going back from a newer journal gave %+v", got)
		}
		u.hooksRun("v1.10.0")
		putBack()

		if said := u.run(nil, first, "install").Stderr; !strings.Contains(said, "run byline v1.9.0, in place of v1.10.0") {
			t.Errorf("going back said %q", said)
		}
		u.hooksRun("v1.9.0")
	})

	t.Run("the launcher", func(t *testing.T) {
		u := newNPMUser(t)
		byline := u.installGlobally(newer, "node-22")
		launcher := filepath.Join(u.Root, "node-22", "lib", "node_modules", npmName)
		name := release.NPM{Name: npmName}.NameFor(release.Host)
		platform := filepath.Join(launcher, "node_modules", name)
		for _, folder := range []string{launcher, platform} {
			if contentOf(folder, release.NoticesFile) != string(notices) {
				t.Errorf("%s has other notices", folder)
			}
			if gjson.Get(contentOf(folder, "package.json"), "scripts").Exists() {
				t.Errorf("%s has a script", folder)
			}
		}
		if got := testbed.Exec(u.command(nil, byline, "no such command")); got.Exit != 1 || !strings.Contains(got.Stderr, `"no such command"`) {
			t.Errorf("a bad command gave %+v", got)
		}
		passesOnSignals(t, u.command(nil, byline, "mcp"))

		testbed.Check(os.WriteFile(filepath.Join(platform, "package.json"), []byte(`{"version":"1.9.0"}`), 0o600))
		if got := testbed.Exec(u.command(nil, byline, "version")); got.Exit != 1 || !strings.Contains(got.Stderr, "at version 1.10.0") {
			t.Errorf("with another version of the platform's package it gave %+v", got)
		}

		testbed.Check(os.RemoveAll(platform))
		got := testbed.Exec(u.command(nil, byline, "version"))
		if got.Exit != 1 || !strings.Contains(got.Stderr, "the package "+name+",") || !strings.Contains(got.Stderr, "--include=optional") {
			t.Errorf("without the platform's package it gave %+v", got)
		}
	})
}

// markJournalAsNewer raises the journal's version, as a later release's migration would.
func markJournalAsNewer(b *testbed.Bed) (putBack func()) {
	db := testbed.Must(sql.Open("sqlite", b.Home.Journal()))
	b.T.Cleanup(func() { db.Close() })
	var current int
	testbed.Check(db.QueryRow("PRAGMA user_version").Scan(&current))
	set := func(version int) { testbed.Must(db.Exec("PRAGMA user_version = " + strconv.Itoa(version))) }
	set(current + 1)
	return func() { set(current) }
}

// passesOnSignals requires an MCP server to answer through the launcher, and to end when that is told to.
func passesOnSignals(t *testing.T, server *exec.Cmd) {
	stdin := testbed.Must(server.StdinPipe())
	stdout := bufio.NewScanner(testbed.Must(server.StdoutPipe()))
	testbed.Check(server.Start())
	testbed.Must(stdin.Write([]byte(`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n")))
	if !stdout.Scan() || !strings.Contains(stdout.Text(), `"id":1`) {
		t.Errorf("the server answered %q", stdout.Text())
	}
	testbed.Check(server.Process.Signal(syscall.SIGTERM))
	for stdout.Scan() { // the pipe ends only once both processes have
		t.Log(stdout.Text())
	}
	if err := server.Wait(); server.ProcessState.ExitCode() < 0 {
		t.Errorf("the launcher did not wait for the server: %v", err)
	}
}
