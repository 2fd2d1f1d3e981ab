package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"github.com/byline-dev/byline/internal/app"
	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
)

const (
	recent      = 24 * time.Hour // how far back diagnostics are read
	recentShown = 5
	settle      = time.Second // for work that a running session is in the middle of
)

// checkHome makes sure that this shell, the hooks and the servers use one home.
func (e *exam) checkHome(context.Context) {
	var err error
	if e.home, err = home.Find(); err != nil {
		e.add(Fail, "correct BYLINE_HOME", "%v", err)
		return
	}
	homeIn := func(env []string) home.Dir {
		path, _ := home.ExpandTilde(cmp.Or(lookup(env, "BYLINE_HOME"), "~/.byline"))
		return home.Dir(filepath.Clean(path))
	}
	sessions := homeIn(e.environment(source{}))
	if _, s := e.setting("env", "BYLINE_HOME"); sessions != e.home && s.File != nil {
		e.add(Fail, "set BYLINE_HOME to the same absolute path in your shell and in that file", "%s gives sessions the home %s, but this shell uses %s", s.Path, sessions, e.home)
	}
	for _, c := range e.commands() {
		if boundCheck := homeIn(c.env); boundCheck != sessions {
			e.add(Fail, "remove BYLINE_HOME from that entry", "%s gives the server the home %s, but the hook uses %s, so stamps are refused", c.source.Path, boundCheck, sessions)
		}
	}
	if !e.home.Exists() {
		e.passIfNoFinding("%s will be made at the first session", e.home)
		return
	}
	if _, err := os.ReadDir(string(e.home)); err != nil {
		e.add(Fail, "make it a folder that you own, or set BYLINE_HOME", "%v", err)
		e.home = ""
	} else if _, err := os.Stat(e.home.State()); err == nil {
		if _, err := home.LoadKey(e.home); err != nil {
			e.add(Fail, "restore "+e.home.Key()+" from a backup, or move the home aside", "%v", err)
		}
	}
	e.passIfNoFinding("%s", e.home)
}

func (e *exam) checkConfig(context.Context) {
	if e.home == "" {
		return
	}
	var err error
	if e.config, err = config.Load(e.home.Config()); err != nil {
		e.add(Fail, "correct "+e.home.Config(), "%v", err)
		return
	}
	if e.config.Excludes(e.place.Cwd) {
		e.add(Pass, "", "`exclude` leaves this folder out: its sessions are not recorded, and their notes are refused")
	}
	e.passIfNoFinding("sessions here use the server %s", e.config.ServerFor(e.place.Cwd, e.place.Root).URL)
}

func (e *exam) checkModes(context.Context) {
	if runtime.GOOS == "windows" || e.home == "" || !e.home.Exists() { // Windows has no such bits
		return
	}
	for _, path := range []string{string(e.home), e.home.Key(), e.home.State(), e.home.Journal(), e.home.PDS(), e.home.Config()} {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		want := fs.FileMode(0o600)
		if info.IsDir() {
			want = 0o700
		}
		fix := fmt.Sprintf("run `chmod %o %s`", want, install.Quote(path))
		switch mode := info.Mode().Perm(); {
		case path == e.home.Config(): // an editor's usual mode is no fault while the home is closed
			if mode&0o077 != 0 && e.config != nil && hasSecret(e.config) {
				e.add(Warn, fix, "%s holds secrets and has mode %04o", path, mode)
			}
		case mode&0o077 != 0:
			e.add(Fail, fix, "%s has mode %04o, which lets other users in", path, mode)
		case mode != want && path != e.home.Key():
			e.add(Fail, fix, "%s has mode %04o, which keeps byline out", path, mode)
		}
	}
	e.passIfNoFinding("the home is private")
}

func hasSecret(c *config.Config) bool {
	return len(c.Webhooks) > 0 || slices.ContainsFunc(c.Servers, func(s config.Server) bool { return s.InviteCode+s.AdminPassword != "" })
}

func (e *exam) checkServers(ctx context.Context) {
	if e.config == nil {
		return
	}
	for _, s := range e.config.Servers {
		var needsInvite bool
		err := trial(ctx, func(ctx context.Context, dir home.Dir) error {
			if _, err := os.Stat(e.home.PDS()); err == nil && s.URL == config.Embedded && !e.unusable {
				dir = e.home
			}
			h, err := app.Open(ctx, dir, zerolog.Nop())
			if err != nil {
				return err
			}
			defer h.Close()
			if err := h.Servers.Probe(ctx, s.URL); err != nil {
				return err
			}
			client, err := h.Servers.Client(ctx, s.URL)
			if err == nil {
				needsInvite, err = client.NeedsInvite(ctx)
			}
			return err
		})
		refusal := home.StandingRefusal(e.home, s.URL, home.RequestNewAccounts)
		switch {
		case needsInvite && s.InviteCode == "":
			e.add(Fail, "set its invite_code in "+e.home.Config(), "%s needs an invite code, and the config has none", s.URL)
		case err == nil && refusal != nil:
			e.add(Fail, "correct its table in "+e.home.Config()+", then run `byline sync`", "%v", refusal)
		case err == nil && s.Teardown == config.Delete && !s.CanDelete():
			e.add(Warn, "set its admin_password in "+e.home.Config(), "%s answers, but its accounts can only be deactivated, not deleted", s.URL)
		case err == nil:
			e.add(Pass, "", "%s answers", s.URL)
		case s.URL == config.Embedded:
			e.add(Fail, "check the disk, or restore the home from a backup", "the embedded server does not answer: %s", brief(err))
		default:
			e.add(Fail, "start the server, or correct its url in "+e.home.Config(), "%s does not answer: %s", s.URL, strings.TrimPrefix(brief(err), s.URL+": "))
		}
	}
}

func (e *exam) checkOwed(ctx context.Context) {
	if e.config == nil || e.unusable || !install.Used(e.home) {
		return
	}
	if err := e.findOwed(ctx); err != nil {
		e.add(Fail, "run `byline sync` for more", "the home cannot be read: %s", brief(err))
	}
	e.passIfNoFinding("no server is owed any work")
}

func (e *exam) findOwed(ctx context.Context) error {
	h, err := app.Open(ctx, e.home, zerolog.Nop())
	if err != nil {
		return err
	}
	defer h.Close()
	cfg, err := h.Config(ctx)
	if err != nil {
		return err
	}
	owed, err := h.Accounts.Owed(ctx, cfg)
	if err == nil && len(owed) > 0 {
		time.Sleep(settle)
		owed, err = h.Accounts.Owed(ctx, cfg)
	}
	if err != nil {
		return err
	}
	exposed, err := h.Eraser.Owed(ctx)
	if err != nil {
		return err
	}
	for _, line := range append(owed, exposed...) {
		e.add(Fail, "run `byline sync`", "%s", line)
	}
	for _, kind := range []struct {
		status    journal.Status
		fix, what string
	}{
		{journal.Failed, "find them with `byline log`", "notes that a server rejected for good"},
		{journal.Held, "run `byline review`", "notes that wait for your review"},
	} {
		if n, err := h.Journal.Count(ctx, kind.status); err != nil {
			return err
		} else if n > 0 {
			e.add(Warn, kind.fix, "%s: %d", kind.what, n)
		}
	}
	return nil
}

// checkDiagnostics only warns: what went wrong earlier may be right by now.
func (e *exam) checkDiagnostics(context.Context) {
	if e.home == "" {
		return
	}
	var shown []string
	for _, entry := range slices.Backward(home.LogSince(e.home, time.Now().Add(-recent))) {
		isTrouble := entry.Level == "warn" || entry.Level == "error"
		if isTrouble && len(shown) < recentShown && !slices.Contains(shown, entry.Message) {
			shown = append(shown, entry.Message)
			e.add(Warn, "see "+e.home.Log(), "%s %s: %s", entry.Time.Local().Format(time.DateTime), entry.Part, entry.Message)
		}
	}
	e.passIfNoFinding("nothing went wrong in the last day")
}
