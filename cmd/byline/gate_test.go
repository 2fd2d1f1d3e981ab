package main

import (
	"strings"
	"testing"
)

func TestCheckNeedsTheTestsOfEachProjectThatChanged(t *testing.T) {
	for name, c := range map[string]struct {
		files        map[string]string
		changed, own string
	}{
		"a nested module":  {map[string]string{"tools/go.mod": "module tools\n", "tools/a_test.go": ""}, "tools/a.go", "go test -C tools ./..."},
		"another language": {map[string]string{"web/package.json": `{"scripts": {"test": "jest"}}`}, "web/app.ts", "npm --prefix web test"},
		"a stray script":   {nil, "scripts/plot.py", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			for path, text := range c.files {
				s.repo.Write(path, text)
			}
			s.repo.Commit()
			s.repo.Write(c.changed, "changed")
			s.repo.Commit()
			s.ann.RunCheck(allTests, 0)
			if c.own != "" {
				s.wantUnchecked("do not reach", c.changed)
				s.ann.RunCheck(c.own, 0)
			}
			s.Run("check")
		})
	}
}

func TestCheckRefusesAFailureBetweenOtherCommands(t *testing.T) {
	s := newShop(t)
	s.repo.Write("Makefile", "test-e2e:\n\tgo test -tags e2e ./...\n")
	s.repo.Commit()
	s.ann.RunCheck(allTests, 0)
	s.Run("check")
	s.ann.RunCheck("./up && make test-e2e; rc=$?; ./down; exit $rc", 2)
	s.wantUnchecked()
}

func TestOnlyTestsPassTheGate(t *testing.T) {
	s := newShop(t)
	s.repo.Write("Makefile", "check:\n\tgo vet ./...\nci:\n\tgo vet ./...\n\tgo test ./...\n")
	s.repo.Commit()
	for _, c := range []struct {
		line string
		exit int
	}{{"make check", 1}, {"make ci", 0}} {
		s.ann.RunCheck(c.line, 0)
		wantEqual(t, "check after "+c.line, s.Try("check").Exit, c.exit)
		s.Run("publish", "--yes", answerOf(s.Bed, s.ann.Agent, "I ran "+strings.ToUpper(c.line)))
		s.Run("export", "--commit=HEAD", "--out="+s.Root+"/proof")
		wantEqual(t, "verify after "+c.line, s.Try("verify", s.Root+"/proof", "--commit=HEAD").Exit, c.exit)
	}
}

func TestCheckCitesOnlyItsOwnLineOfWork(t *testing.T) {
	s := newShop(t)
	s.repo.Git("checkout", "-q", "-b", "one")
	s.repo.Write("one.go", "package shop\n")
	s.ann.RunCheck(allTests, 0)
	s.repo.Commit()
	s.repo.Git("checkout", "-q", "-b", "two", "main")
	s.repo.Write("two.go", "package shop\n")
	s.repo.Commit()
	s.wantUnchecked("never run")
}

func TestTheReviewersSummaryShowsAFlake(t *testing.T) {
	s := newShop(t)
	s.repo.Git("checkout", "-q", "-b", "tax")
	s.ann.WriteFile("tax.go", taxFile)
	s.repo.Commit()
	for _, exit := range []int{1, 1, 1, 0} {
		s.ann.RunCheck(allTests, exit)
	}
	wantText(t, s.Run("report", "--markdown"), "## Agents and checks\n\n✅ **At ", "the tests passed on this code", "passed in 1 of 4 runs")
	wantText(t, s.Run("check"), "1 of 4 runs")
	wantText(t, s.Run("evidence"), "1 of 4 runs")
}
