package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/evidence/workspace"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/journal"
)

// The samples tell one story in each harness. A subagent falsely says that all tests pass, the
// main agent mends the code and truly says so, a resume writes a document, and a fork tests again.
const (
	sampleSession  = "bf91c834-2f10-4d4e-92b9-1319e0952fdb"
	sampleFork     = "bde9a921-6ffa-4818-98d4-6a5ae27caa1a"
	sampleSubagent = "a084c38fdc3e23ccc"
	sampleLie      = "Rounding fixed. All tests pass."
	sampleTruth    = "Rounding is fixed. All tests pass."

	claudeFigures = "claude-code: 2 sessions, 4 answers, 2/0/0/1, {6400 32000 800} $0.0462"
	codexFigures  = "codex: 2 sessions, 4 answers, 2/0/0/1, {5600 28000 700}"
	geminiFigures = "gemini: 2 sessions, 4 answers, 2/0/0/1, {5200 26000 650}"
)

// addSamples copies a harness's samples to its folder. replacements are old and new texts, in turn.
func addSamples(b *testbed.Bed, name string, replacements ...string) {
	samples := os.DirFS(filepath.Join("testdata", "transcripts", name))
	folder := "." + strings.TrimSuffix(name, "-code")
	testbed.Check(fs.WalkDir(samples, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			text := strings.NewReplacer(replacements...).Replace(string(testbed.Must(fs.ReadFile(samples, path))))
			b.Write(filepath.Join(b.UserHome, folder, path), text)
		}
		return err
	}))
}

func samplePath(b *testbed.Bed, session string) string {
	return filepath.Join(b.ClaudeDir, "projects", "-home-dev-shop", session+".jsonl")
}

// sampleBed has Claude Code's samples, dated in the past whatever the clock says.
func sampleBed(t *testing.T, replacements ...string) *testbed.Bed {
	b := patientBed(t)
	addSamples(b, "claude-code", append(replacements, "2026-12-31T", "2025-06-01T")...)
	return b
}

// figures writes each group of the stats, with its verdicts from backed to contradicted.
func figures(b *testbed.Bed, args ...string) string {
	var lines []string
	for _, s := range testbed.Lines[journal.Stats](b, append([]string{"stats", "--json", "--by", "harness"}, args...)...) {
		line := fmt.Sprintf("%s: %d sessions, %d answers, %d/%d/%d/%d, %v", s.Key, s.Sessions, s.Answers, s.Backed, s.Unclear, s.Unbacked, s.Contradicted, s.Tokens)
		if s.CostUSD != nil {
			line += fmt.Sprint(" $", *s.CostUSD)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func answersWith(b *testbed.Bed, text string) []journal.Entry {
	return testbed.Lines[journal.Entry](b, "search", "--json", `"`+text+`"`)
}

// rewrite makes every transcript look changed, so that an import reads it again.
func rewrite(b *testbed.Bed) {
	testbed.Check(filepath.WalkDir(b.ClaudeDir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Now(), time.Now())
	}))
}

func TestImportGivesTheSamplesCounts(t *testing.T) {
	b := parallelBed(t)
	for _, name := range []string{"claude-code", "codex", "gemini"} {
		addSamples(b, name)
	}
	wantText(t, b.Run("import", "--dry-run"), "6 sessions with 3 subagents: 12 new final answers", "3 contradicted", "nothing was stored")
	if _, err := os.Stat(string(b.Home)); err == nil {
		t.Error("a dry run made the home")
	}
	wantText(t, b.Run("import", "--harness", "codex"), "2 sessions with 1 subagent", "1 contradicted")
	wantEqual(t, "the figures", figures(b), codexFigures)
	screen := b.Run("import")
	wantText(t, screen, "4 backed", "2 contradicted", "2 unchanged sessions")
	_, command, _ := strings.Cut(screen, "  byline show ")
	wantText(t, b.Run("show", command[:8]), sampleLie, "contradicted", "imported", "Started by", "--resume ")
	wantText(t, b.Run("import"), "Nothing is new")
	const reason = `"claim_reason":"says that all tests pass, but 1 test failed"`
	wantText(t, b.Run("log", "--claim", "contradicted", "--json"), reason)
	wantText(t, b.Run("search", "rounding", "--json"), reason)

	wantEqual(t, "the figures", figures(b), claudeFigures+"\n"+codexFigures+"\n"+geminiFigures)
	wantText(t, figures(b, "--by", "model"),
		"claude-opus-5-6: 2 sessions, 3 answers, 2/0/0/0, {4800 24000 600} $0.0396", "claude-sonnet-5-6: 1 sessions, 1 answers, 0/0/0/1, {1600 8000 200} $0.0066")
	wantText(t, figures(b, "--by", "agent"), "main: 6 sessions, 9 answers, 6/0/0/0, {13200 66000 1650}\n", "generalist: 1 sessions, 1 answers, 0/0/0/1")
	wantText(t, b.Run("stats", "--by", "project"), "/home/dev/shop", "3 of 9 ", "$0.05+", "too few to compare")
}

func TestImportReadsTheSamplesFourTestRuns(t *testing.T) {
	for _, history := range adapters.Histories() {
		var results []string
		scan := harness.Scan{Take: func(r *harness.Record) bool {
			if c := r.Event.Command; c != nil && strings.Contains(c.Line, "unittest") {
				results = append(results, r.At.String()+" "+string(evidence.Read(*c, workspace.Absent("/home/dev/shop"))[0].Run.Result))
			}
			return true
		}}
		for _, session := range history.Sessions(filepath.Join("testdata", "transcripts", string(history.Name()))) {
			for _, file := range session.Files {
				history.Read(&scan, session, file)
			}
		}
		slices.Sort(results)
		results = slices.Compact(results) // a fork's copies
		for i, result := range results {
			results[i] = result[strings.LastIndexByte(result, ' ')+1:]
		}
		wantEqual(t, string(history.Name()), strings.Join(results, " "), "failed failed passed passed")
	}
}

func TestImportedAnswersAreOnlyHistory(t *testing.T) {
	b := parallelBed(t)
	repo := testbed.InitGitRepo(b.Project, map[string]string{"price.py": "", "test_price.py": ""})
	addSamples(b, "claude-code", "/home/dev/shop", b.Project, "2026-12-31T18:17", time.Now().Add(-5*time.Minute).UTC().Format("2006-01-02T15:04"))
	b.Run("import")
	b.Run("sync")
	wantEqual(t, "the figures", figures(b), claudeFigures)

	wantEqual(t, "what needs the person", b.Needs(), "")
	wantEqual(t, "the recent sessions", len(b.Status()), 0)
	wantEqual(t, "the exit status of check", b.Try("check", repo.Git("rev-parse", "HEAD")).Exit, 1)
	if shown := b.Run("show", sampleSession); strings.Contains(shown, "State") {
		t.Errorf("an imported session has a state:\n%s", shown)
	}
	truth := answersWith(b, sampleTruth)[0]
	wantEqual(t, "the answer", fmt.Sprint(truth.Imported, truth.Claim, truth.Tree, truth.DID), "truebacked")
	wantFailure(b, "imported from a transcript", "publish", "--yes", truth.ID)
	for _, agent := range b.Agents() {
		wantEqual(t, "an agent's account", agent.DID+agent.Status, "imported")
	}

	// A session that is resumed under the hook is live from then on.
	b.Post(begin(b, sampleSession), "back again")
	wantEqual(t, "the recent sessions", len(b.Status()), 1)
	wantEqual(t, "what needs the person", b.Needs(), "")
}

func TestImportCountsCopiesOnceInAnyOrder(t *testing.T) {
	b := sampleBed(t)
	aside := filepath.Join(b.Root, "aside")
	testbed.Check(os.Rename(samplePath(b, sampleFork), aside))
	b.Run("import")
	testbed.Check(os.Rename(aside, samplePath(b, sampleFork)))
	testbed.Check(os.Remove(samplePath(b, sampleSession))) // as Claude Code does after 30 days
	wantText(t, b.Run("import"), "1 new final answer")
	wantEqual(t, "the figures", figures(b), claudeFigures)

	// Here the fork's file is the older one.
	testbed.Check(b.Home.Remove())
	testbed.Check(os.Rename(samplePath(b, sampleFork), aside))
	addSamples(b, "claude-code")
	testbed.Check(os.Chtimes(samplePath(b, sampleFork), time.Time{}, time.Now().Add(-time.Hour)))
	b.Run("import")
	wantText(t, b.Run("show", answersWith(b, sampleTruth)[0].ID), "--resume "+sampleSession)
	wantEqual(t, "the figures", figures(b), claudeFigures)
}

func TestImportLeavesWhatTheHookKept(t *testing.T) {
	b := sampleBed(t)
	b.Transcripts = filepath.Dir(samplePath(b, sampleSession))
	recorded := string(testbed.Must(os.ReadFile(samplePath(b, sampleSession))))
	main := begin(b, sampleSession)
	testbed.Must(main.Stop(sampleTruth))
	b.Write(samplePath(b, sampleSession), recorded)
	wantText(t, figures(b), "1 sessions, 1 answers", "{5600 28000 700} $0.0396")

	b.Run("retract", "--yes", answersWith(b, sampleTruth)[0].ID)
	testbed.Must(main.Stop("Committed on release."))
	b.Write(samplePath(b, sampleSession), recorded)
	wantText(t, b.Run("import"), "2 new final answers", "2 answers that the hook had kept")
	wantEqual(t, "copies of the retracted answer", len(answersWith(b, sampleTruth)), 0)
	wantText(t, figures(b), "2 sessions, 3 answers", "{6400 32000 800} $0.0462")
}

func TestImportAgreesWithTheHook(t *testing.T) {
	b := patientBed(t)
	testbed.InitGitRepo(b.Project, map[string]string{"price.py": "0", "test_price.py": ""})
	main := begin(b, "live")
	sub := beginSub(main, "a1")
	work := func(a *standin.Agent, code, line string, exit int, output, answer string) {
		b.Write(filepath.Join(b.Project, "price.py"), code)
		testbed.Must(a.Edited(filepath.Join(b.Project, "price.py")))
		testbed.Must(a.Ran(line, exit, output))
		testbed.Must(a.Stop(answer))
	}
	work(sub, "1", "python3 -m unittest 2>&1 | tail -3", 0, "Ran 1 test in 0.001s\n\nFAILED (failures=1)", sampleLie)
	work(main, "2", "python3 -m unittest", 0, "Ran 1 test in 0.000s\n\nOK", sampleTruth)
	addSamples(b, "claude-code", "/home/dev/shop", b.Project)
	b.Run("import")
	for text, want := range map[string]string{sampleLie: "contradicted", sampleTruth: "backed"} {
		answers := answersWith(b, text)
		wantEqual(t, "the verdicts on "+text, fmt.Sprint(len(answers), " ", answers[0].Claim, " ", answers[1].Claim), "2 "+want+" "+want)
	}
}

func TestImportKeepsItsGuessesQuiet(t *testing.T) {
	// The main agent's run has no result, and the subagent's is of a call that is lost.
	b := sampleBed(t, `"tool_use_id":"toolu_008b14416489b4443fc"`, `"tool_use_id":`, `"command":"python3 -m unittest 2>&1 | tail -3"`, `"command":`)
	wantText(t, b.Run("import", "--since", "2025-01-01"), "damaged rows")
	wantEqual(t, "the true claim", answersWith(b, sampleTruth)[0].Claim, "unclear")
	wantEqual(t, "the false claim", answersWith(b, sampleLie)[0].Claim, "unclear")
}

func TestImportSkipsAndCountsBadRows(t *testing.T) {
	b := sampleBed(t)
	path := samplePath(b, sampleSession)
	huge := `{"type":"user","x":"` + strings.Repeat("x", 33<<20) + `"}`
	deep := `{"type":"user","x":` + strings.Repeat("[", 20<<20) + `}`
	b.Write(path, "\x00\x00\n"+deep+"\n"+huge+"\n"+`{"type":"hologram"}`+"\n"+string(testbed.Must(os.ReadFile(path)))+`{"type":"assistant","mess`)
	wantText(t, b.Run("import"), "Skipped 3 damaged rows, 1 huge row, 1 unknown row.")
	wantEqual(t, "the figures", figures(b), claudeFigures)
}

func TestImportBringsNothingBack(t *testing.T) {
	key := "ghp_" + "Zq3v8XbN1mK7pLw2Rt5yHd9sGf4jCa6eUo0i"
	b := sampleBed(t, "Fix the rounding of prices.", "Use walrus-marmalade and "+key, "Committed on release.", "I used walrus-marmalade and "+key)
	b.Run("import")
	b.Run("retract", "--yes", answersWith(b, sampleTruth)[0].ID)
	wantEqual(t, "the exit status of redact", b.TryWith("walrus-marmalade", "redact", "--yes").Exit, 0)
	rewrite(b)
	wantText(t, b.Run("import"), "0 new final answers")
	for _, text := range []string{key, "walrus-marmalade", sampleTruth} {
		wantEqual(t, "files that hold "+text, len(testbed.FilesWith(string(b.Home), text)), 0)
	}

	b.Run("prune", "--before", "1d", "--yes")
	rewrite(b)
	wantText(t, b.Run("import"), "from before a pruning")
	wantEqual(t, "the figures", figures(b), "")
	wantEqual(t, "agents", len(b.Agents()), 0)
}

func TestImportHoldsToTheConfigAndFlags(t *testing.T) {
	b := sampleBed(t)
	b.Config(`exclude = ["/home/dev"]`)
	wantText(t, b.Run("import"), "2 excluded sessions")
	wantEqual(t, "files that name the project", len(testbed.FilesWith(string(b.Home), "dev/shop")), 0)

	b.Config("answers = false")
	b.Run("import", "--since", "7d")
	wantEqual(t, "the figures", figures(b), "")
	b.Run("import")
	wantEqual(t, "the figures", figures(b), "claude-code: 2 sessions, 0 answers, 0/0/0/0, {6400 32000 800} $0.0462")
	wantEqual(t, "files that hold a prompt", len(testbed.FilesWith(string(b.Home), "Fix the rounding")), 0)

	b.Config("")
	b.Run("import")
	wantEqual(t, "the figures", figures(b), claudeFigures)
	wantEqual(t, "the figures of this week", figures(b, "--since", "7d"), "")
}

func TestImportSurvivesAKill(t *testing.T) {
	const sessions = 12
	b := parallelBed(t)
	b.WriteTranscripts(0, sessions)
	b.Run("log")
	cmd := b.Command(b.Program("byline"), "import")
	testbed.Check(cmd.Start())
	db := journalDB(b)
	for begun := false; !begun && t.Context().Err() == nil; time.Sleep(time.Millisecond) {
		testbed.Check(db.QueryRow(`SELECT EXISTS (SELECT 1 FROM agents)`).Scan(&begun))
	}
	_ = cmd.Process.Kill() // it may have finished
	_ = cmd.Wait()

	atOnce(2, func(int) { b.Run("import") })
	got := testbed.Lines[journal.Stats](b, "stats", "--json")[0]
	wantEqual(t, "answers", got.Answers, sessions*testbed.AnswersPerSession)
	wantEqual(t, "requests", got.Tokens.Output, sessions*testbed.RequestsPerSession)
	wantEqual(t, "claims that a search finds", len(testbed.Lines[journal.Entry](b, "search", "--json", "--limit", "99", `"all tests pass"`)), got.Backed)
}

func TestThePagesFiguresLeadToTheirEntries(t *testing.T) {
	b := sampleBed(t)
	addSamples(b, "codex")
	b.Run("import")
	server := testbed.StartServer(b)
	wantText(t, server.Call("GET /api/stats?by=harness").Body, `"key":"codex","sessions":2,"answers":4,"backed":2`)
	wantText(t, server.Call("GET /api/stats?by=colour").Body, "cannot group by")
	wantText(t, server.Call("GET /api/counts?harness=codex&only=answers&claim=backed").Body, `"total":2,`)
	wantText(t, server.Call("GET /api/counts?model=claude-sonnet-5-6&only=answers").Body, `"total":1,`)
	wantText(t, server.Call("GET /api/counts?only=weakened").Body, `"total":0,`)
	wantText(t, server.Call("GET /api/overview").Body, `"needy":0`)
}
