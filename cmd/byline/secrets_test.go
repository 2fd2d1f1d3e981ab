package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// madeUpToken is in two parts so that no scanner takes this file for a leak.
const madeUpToken = "ghp_" + "R4nd0mT0k3nV4lu3Zq8Xw2Lm9Pk7Jh5Gf3Ds"

func TestANoteWithASecretIsRefusedByItsKind(t *testing.T) {
	b := parallelBed(t)
	b.Config(serverTable("embedded", withAdmin))
	a := begin(b, "s")
	for secret, kind := range map[string]string{madeUpToken: "github-pat", "admin-9c1d": "byline-admin-password"} {
		_, err := a.Post(t.Context(), b.MCP(), standin.Fields{"text": "using " + secret})
		wantText(t, fmt.Sprint(err), "Not posted", kind)
		wantEqual(t, "the secret in the refusal", strings.Contains(err.Error(), secret), false)
	}
	wantNotes(b, "")
	wantNowhere(b, madeUpToken)
}

func TestASecretAsModelsWriteItIsRefusedAndMasked(t *testing.T) {
	b := parallelBed(t)
	a := begin(b, "s")
	const value = "k7Qz" + "9vXw2m"
	for _, text := range []string{"**Password:** `" + value + "`", "The password is " + value + ".", "Ran `redis-cli -a " + value + " ping`"} {
		_, err := a.Post(t.Context(), b.MCP(), standin.Fields{"text": text})
		wantText(t, fmt.Sprint(err), "Not posted", "password")
		testbed.Must(a.Prompt("Go on."))
		testbed.Must(a.Stop(text))
	}
	wantEqual(t, "the masked answers", strings.Count(b.Run("search", "masked"), "[masked password"), 3)
	wantNowhere(b, value)
}

// Each text is padded so that the token lies across the place where it is cut.
func TestNoPartOfASecretOutlastsACut(t *testing.T) {
	b := parallelBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n"})
	across := func(cut int) string {
		return strings.Repeat("x ", (cut-20)/2) + madeUpToken + strings.Repeat(" y", 2*cut)
	}
	for i, cut := range []int{20, 60, 80, 120, 500, 1000, 2048, 4096, 32 << 10} {
		main := begin(b, fmt.Sprint("s", i))
		testbed.Must(main.Send("UserPromptSubmit", standin.Fields{"prompt": across(cut)}))
		sub := testbed.Must(main.Spawn(fmt.Sprint("a", i), "Explore", "haiku", across(min(cut, 500))))
		testbed.Must(sub.Start())
		testbed.Must(sub.Ran("go test ./... -args "+across(min(cut, 500)), 1, across(cut)))
		testbed.Must(sub.Stop(across(cut)))
	}
	for _, line := range []string{"status --json", "agents --all --json", "search --json x", "evidence --json", "evidence --output"} {
		shown := b.Run(strings.Fields(line)...)
		wantText(t, shown, "[masked github-pat]")
		wantEqual(t, "the token's start in "+line, strings.Contains(shown, madeUpToken[:8]), false)
	}
	wantNowhere(b, madeUpToken[:8])
}

func TestASourcesCredentialIsNotRepeated(t *testing.T) {
	b := parallelBed(t)
	b.Config(`[[source]]
name = "ci"
command = ["sh", "-c", "echo $CI_HOST refused $CI_TOKEN >&2; exit 1"]
succeeded = ["success"]
env = { CI_HOST = "ci.example.com", CI_TOKEN = "tulip-garden" }`)
	wantText(t, b.Run("runs", "add", "ci", "1"), "ci.example.com refused [masked source-credential]")
}
