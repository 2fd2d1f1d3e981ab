package main

import (
	"os"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

// shop is a Go module under git, and a session with two subagents that work on it.
type shop struct {
	*testbed.Bed
	repo           testbed.GitRepo
	main, ann, bob testbed.Coder
	names          map[string]string // by DID
}

const (
	cartByPerson = "package shop\n\nfunc Count(items []Item) int {\n\treturn len(items) + personsBonus\n}\n"
	totalFunc    = "\nfunc Total(items []Item) (sum int) {\n\tfor _, item := range items {\n\t\tsum += item.Price\n\t}\n\treturn sum\n}\n"
	taxFile      = "package shop\n\nconst rateInPercent = 19\n\nfunc Tax(sum int) int {\n\treturn sum * rateInPercent / 100\n}\n"
)

func newShop(t *testing.T) *shop {
	b := parallelBed(t)
	s := &shop{Bed: b, repo: testbed.InitGitRepo(b.Project, map[string]string{"go.mod": "module shop\n", "cart.go": cartByPerson})}
	main := begin(b, "session-7f3a")
	s.main, s.ann, s.bob = testbed.Coder{Agent: main}, testbed.Coder{Agent: beginSub(main, "ann")}, testbed.Coder{Agent: beginSub(main, "bob")}
	s.names = map[string]string{"": "-", didOf(t, main): "m", didOf(t, s.ann.Agent): "a", didOf(t, s.bob.Agent): "b"}
	return s
}

// tryIn runs byline in a folder.
func (s *shop) tryIn(dir string, args ...string) testbed.Result {
	cmd := s.Command(testbed.Program("byline"), args...)
	cmd.Dir = dir
	return testbed.Exec(cmd)
}

// authors returns the initial of each line's agent, or "-" where it has none.
func (s *shop) authors(file string) string {
	s.T.Helper()
	var initials strings.Builder
	for i, line := range testbed.Lines[struct {
		Line int
		DID  string
	}](s.Bed, "blame", "--json", "--", file) {
		wantEqual(s.T, "the line's number", line.Line, i+1)
		initials.WriteString(s.names[line.DID])
	}
	return initials.String()
}

func TestBlameSurvivesARewrittenHistory(t *testing.T) {
	s := newShop(t)
	s.repo.Git("switch", "-qc", "feature")
	s.ann.Replace("cart.go", "personsBonus\n}\n", "personsBonus\n}\n"+totalFunc)
	wantEqual(t, "before a commit", s.authors("cart.go"), "------aaa-a-")
	s.repo.Commit()
	s.bob.Replace("cart.go", "item.Price", "item.Price * item.Quantity")
	s.repo.Git("commit", "-qa", "--amend", "-m", "amended")
	const want = "------aab-a-"
	wantEqual(t, "after an amend", s.authors("cart.go"), want)

	s.repo.Git("switch", "-q", "main")
	s.repo.Write("other.go", "package shop\n")
	s.repo.Commit()
	s.repo.Git("rebase", "-q", "main", "feature")
	testbed.Check(os.Rename(s.repo.Path("cart.go"), s.repo.Path("basket.go")))
	wantEqual(t, "after a rename that git has not been told of", s.authors("basket.go"), want)
	s.repo.Git("add", "--all")
	wantEqual(t, "after a rename that is not committed", s.authors("basket.go"), want)
	s.repo.Commit()
	s.repo.Git("switch", "-q", "main")
	s.repo.Git("merge", "-q", "--squash", "feature")
	s.repo.Commit()
	wantEqual(t, "the squash, in which git sees no rename", s.summarise("show", "HEAD"), "unverified a[basket.go] b[basket.go] -[cart.go]")
	s.repo.Write("basket.go", "\ufeff"+strings.NewReplacer("\t", "  ", "\n", "\r\n").Replace(s.repo.Read("basket.go")))
	s.repo.Commit()
	wantEqual(t, "after a rebase, a rename, a squash and a change of style", s.authors("basket.go"), want)

	line := s.Run("blame", "basket.go:9")
	wantText(t, line, "item.Quantity", "haiku", "task of bob", "claude --resume session-7f3a")
	wantEqual(t, "another line in the output", strings.Contains(line, "func Total"), false)
	wantEqual(t, "a compiler's position", s.Run("blame", "basket.go:9:14:"), line)
	wantEqual(t, "files with a line's text", len(filesWith(string(s.Home), "item.Quantity")), 0)

	clone := s.repo.Sibling("clone")
	s.repo.Git("clone", "-q", ".", clone.Dir)
	wantEqual(t, "in another clone", s.authors(clone.Path("basket.go")), want)
}

func TestBlameGivesOldLinesToNoAgent(t *testing.T) {
	s := newShop(t)
	s.ann.WriteFile("cart.go", cartByPerson+totalFunc)
	wantEqual(t, "a file that was written whole", s.authors("cart.go"), "------aaa-a-")
	s.repo.Commit()

	s.bob.WriteFile("count.go", cartByPerson+"\nvar addedWhileMoving = 1\n")
	s.bob.Replace("cart.go", strings.TrimPrefix(cartByPerson, "package shop\n"), "")
	s.repo.Commit()
	wantEqual(t, "a function that was moved to another file", s.authors("count.go"), "b-----b")

	s.repo.Write("tax.go", taxFile)
	s.repo.Commit()
	s.repo.Git("switch", "-qc", "feature")
	s.ann.WriteFile("vat.go", taxFile+"\nvar addedWhileRenaming = 1\n")
	s.repo.Remove("tax.go")
	s.repo.Commit()
	wantEqual(t, "a file that was renamed by writing it again", s.authors("vat.go"), "--------a")

	s.repo.Write("vat.go", s.repo.Read("vat.go")+"var throughTheShell = 2\n")
	testbed.Must(s.ann.Ran("echo 'var throughTheShell = 2' >> vat.go", 0, ""))
	wantEqual(t, "a line from the shell", s.authors("vat.go"), "--------a-")
}

func TestBlameFindsAFileRenamedBeforeItsFirstCommit(t *testing.T) {
	s := newShop(t)
	s.ann.WriteFile("draft.go", taxFile)
	s.repo.Write("copy.go", taxFile)
	wantEqual(t, "the person's copy", s.authors("copy.go"), "-------")
	s.repo.Remove("copy.go")
	testbed.Check(os.Rename(s.repo.Path("draft.go"), s.repo.Path("--tax é.go")))
	s.repo.Commit()
	wantEqual(t, "the renamed file", s.authors("--tax é.go"), "a-a-aa-")
}

func TestBlameSaysWhatIsWrong(t *testing.T) {
	s := newShop(t)
	s.repo.Write("logo.png", "\x89PNG\x00")
	s.repo.Write("huge.txt", strings.Repeat("x", 5<<20))
	for arg, reason := range map[string]string{
		"missing.go": "no such file", "cart.go:0": "numbered from 1", "cart.go:6": "has only 5 lines", "logo.png": "binary",
		"huge.txt": "too large", "../project": "is a directory", s.Write("outside.go", "x\n"): "not in a git repository",
	} {
		wantFailure(s.Bed, reason, "blame", arg)
	}
}
