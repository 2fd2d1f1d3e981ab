package config

import (
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

const oneSource = "[[source]]\nname = 'ci'\ncommand = ['gh', '{run}']\nsucceeded = ['success']\n"

func TestASourceHasDefaults(t *testing.T) {
	c := testbed.Must(load(t, oneSource))
	if s := testbed.Must(c.Source("ci")); s.Every != time.Minute || s.Expire != 24*time.Hour || s.Timeout != 15*time.Second {
		t.Errorf("got %+v", s)
	}
	if _, err := c.Source("cd"); err == nil || !strings.Contains(err.Error(), "the sources are ci") {
		t.Errorf("got %v", err)
	}
}

func TestASourcesFaultsAreNamed(t *testing.T) {
	with := func(old, text string) string { return strings.Replace(oneSource, old, text, 1) }
	for _, c := range [][2]string{
		{with("'ci'", "'c/i'"), `name is "c/i"`},
		{with("['gh', '{run}']", "[]"), "command is missing"},
		{with("['gh', '{run}']", "'gh {run}'"), "want a list"},
		{with("'gh', '{run}'", "'gh {run}'"), "no shell splits it"},
		{with("'gh'", "'./ask'"), "relative path"},
		{with("['success']", "[]"), "succeeded is missing"},
		{with("'success'", "''"), "empty state"},
		{oneSource + "failed = ['success']", "more than once"},
		{oneSource + "defer = ['unknown']", "fallback is missing"},
		{oneSource + "secret = 'hunter2!'", "secret must be"},
		{oneSource + "every = '0s'", `every is "0s"`},
		{oneSource + "expire = '2d'", `expire is "2d"`},
		{oneSource + "env = ['A=hunter2']", "want a table such as"},
		{oneSource + "evry = '1s'", "the keys here are name, command"},
		{oneSource + oneSource, `both named "ci"`},
	} {
		if _, err := load(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q and no secret", c[0], err, c[1])
		}
	}
}
