package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

func load(t *testing.T, text string) (*Config, error) {
	path := filepath.Join(t.TempDir(), "config.toml")
	testbed.Check(os.WriteFile(path, []byte(text), 0o600))
	return Load(path)
}

func TestAsPeopleSaveIt(t *testing.T) {
	const clean = "answers = false\n[[server]]\nurl = \"https://pds.example.com\"\nretention = \"1h\"\n"
	want := testbed.Must(load(t, clean))
	if want.Answers || !want.Evidence || len(want.Servers) != 1 || want.ServerFor("/any").URL != "https://pds.example.com" {
		t.Fatalf("got %+v", want)
	}
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":       testbed.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"letter case":  "feedback = ' Tell'\n" + clean,
		"URL spelling": strings.Replace(clean, "https://pds.example.com", " HTTPS://PDS.example.com:443/", 1),
	} {
		if got, err := load(t, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestFaultsAreNamed(t *testing.T) {
	const server, hook = "[[server]]\nurl = \"embedded\"\n", "[[webhook]]\nurl = \"https://example.com\"\n"
	for _, c := range [][2]string{
		{"evidense = true", `line 1: unknown key "evidense"; the keys here are evidence, answers`},
		{`feedback = "block"`, `feedback is "block": want "tell", "send-back" or "off"`},
		{server + "admin_pasword = \"hunter2\"", `unknown key "server.admin_pasword"; the keys here are url,`},
		{server + "evidence = false", `unknown key "server.evidence"`},
		{server + "admin_password = hunter2", "line 3"},
		{server + "review = \"yes\"", "review: toml: cannot decode TOML string: want true or false"},
		{server + "dirs = \"~/acme\"", "want a list"},
		{server + "teardown = \"remove\"", `teardown is "remove"`},
		{server + "retention = \"30d\"", `"720h" for 30 days`},
		{server + "provision = \"lazy\"", `provision is "lazy"`},
		{server + "dirs = [\"acme\"]", "absolute or starts with ~/"},
		{server + server, "both have no dirs"},
		{"[[server]]\n", "url must be"},
		{"[[server]]\nurl = \"http://pds.example.com\"", "must use https"},
		{"[[server]]\nurl = \"https://admin:hunter2@pds.example.com\"", "only a scheme"},
		{hook + "secret = \"hunter2!\"", "secret must be"},
		{hook + "secret = \"whsec_c2VjcmV0\"\nevents = [\"note\"]", `events has "note"`},
		{"[[webhook]]\nurl = \"http://example.com\"", "unless allow_private"},
		{"#" + strings.Repeat("x", maxSize), "too large: over 1048576 bytes"},
	} {
		if _, err := load(t, c[0]); err == nil || !strings.Contains(err.Error(), c[1]) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%.60q: got %v, want %q and no secret", c[0], err, c[1])
		}
	}
}

func TestServerOutlastsTheSessionsDirectory(t *testing.T) {
	root := t.TempDir()
	testbed.Check(os.MkdirAll(root+"/real/acme", 0o700))
	testbed.Check(os.Symlink("real", root+"/link"))
	c := testbed.Must(load(t, "[[server]]\nurl = \"https://pds.example.com\"\ndirs = ['"+root+"/real/acme']"))
	if got := c.ServerFor(root + "/link/acme/removed").URL; got == Embedded {
		t.Fatal("it fell to the default server")
	}
}

func TestTeamKeys(t *testing.T) {
	for lines, want := range map[string]string{
		"operator = ' @Alice '\nproject = 'acme/shop'": "alice acme/shop deactivate",
		"team = true":                      "  keep",
		"team = true\nteardown = 'delete'": "  delete",
		"operator = 'alice.example.com'":   "the first part of a handle",
		"operator = 'al'":                  "3 to 18",
		"operator = 'zoë'":                 "letters a-z",
		"project = '/home/me/shop'":        "not a path",
		"project = '~/shop'":               "not a path",
		`project = 'C:\shop'`:              "not a path",
		`project = "a\nb"`:                 "one line",
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte("[[server]]\nurl = 'embedded'\n"+lines), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := Load(path)
		got := fmt.Sprint(err)
		if err == nil {
			got = c.Servers[0].Operator + " " + c.Servers[0].Project + " " + string(c.Servers[0].Teardown)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", lines, got, want)
		}
	}
}
