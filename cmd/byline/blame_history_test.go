package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/byline-dev/byline/internal/dev/testbed"
)

var historySeeds = flag.Int("history-seeds", 1, "how many seeded histories TestBlameOnASeededHistory plays")

// TestBlameOnASeededHistory has three agents and a person work on real code, in
// two worktrees, with amends, rebases, squashes, renames and re-indenting.
func TestBlameOnASeededHistory(t *testing.T) {
	t.Parallel()
	for seed := range *historySeeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := newSeededHistory(t, uint64(seed))
			for range 4 {
				h.round()
			}
			right, byAgents, byPerson := h.score()
			t.Logf("%d of the agents' %d lines are attributed rightly; the person has %d", right, byAgents, byPerson)
			if byAgents < 500 || 100*right < 95*byAgents {
				t.Error("want 95% of at least 500 lines")
			}
		})
	}
}

// ownedLine is a line and the initial of its true author, which is "-" for the person.
type ownedLine struct{ text, author string }

type seededHistory struct {
	*shop
	random    *rand.Rand
	files     map[string][]ownedLine
	functions []string // to be added, each once
	serial    int
}

func newSeededHistory(t *testing.T, seed uint64) *seededHistory {
	h := &seededHistory{shop: newShop(t), random: rand.New(rand.NewPCG(seed, 14)), files: map[string][]ownedLine{}}
	goroot := strings.TrimSpace(string(testbed.Must(exec.Command("go", "env", "GOROOT").Output())))
	source := func(path string) string { return string(testbed.Must(os.ReadFile(filepath.Join(goroot, "src", path)))) }
	for _, path := range []string{"net/rpc/client.go", "net/rpc/server.go", "net/smtp/smtp.go", "log/syslog/syslog.go"} {
		h.files[filepath.Base(path)] = owned(source(path), "-")
		h.repo.Write(filepath.Base(path), source(path))
	}
	h.repo.Commit()
	function := regexp.MustCompile(`(?m)^(//.*\n)*func .*\{\n((\t.*)?\n){3,60}\}\n`)
	for _, path := range []string{"net/textproto/reader.go", "net/mail/message.go", "archive/tar/reader.go", "text/template/parse/parse.go", "encoding/xml/xml.go"} {
		h.functions = append(h.functions, function.FindAllString(source(path), -1)...)
	}
	h.random.Shuffle(len(h.functions), func(i, j int) { h.functions[i], h.functions[j] = h.functions[j], h.functions[i] })
	return h
}

func owned(text, author string) (lines []ownedLine) {
	for line := range strings.Lines(text) {
		lines = append(lines, ownedLine{line, author})
	}
	return lines
}

func textOf(lines []ownedLine) string {
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line.text)
	}
	return text.String()
}

func (h *seededHistory) newName(prefix string) string {
	h.serial++
	return fmt.Sprint(prefix, h.serial)
}

// round works on two branches, each with half of the files. One is squashed onto
// main, and the other is rebased onto that.
func (h *seededHistory) round() {
	names := slices.Sorted(maps.Keys(h.files))
	h.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	squashed, _ := h.branch(names[:len(names)/2])
	rebased, worktree := h.branch(names[len(names)/2:])
	h.repo.Git("merge", "-q", "--squash", squashed)
	h.repo.Commit()
	worktree.Git("rebase", "-q", "main")
	h.repo.Git("merge", "-q", "--ff-only", rebased)

	reindented, renamed := names[0], names[1]
	for i, line := range h.files[reindented] {
		h.files[reindented][i].text = strings.ReplaceAll(line.text, "\t", "    ")
	}
	h.repo.Write(reindented, textOf(h.files[reindented]))
	to := h.newName("renamed") + ".go"
	h.repo.Git("mv", renamed, to)
	h.files[to] = h.files[renamed]
	delete(h.files, renamed)
	h.repo.Commit()
}

func (h *seededHistory) branch(names []string) (string, testbed.GitRepo) {
	branch := h.newName("branch")
	worktree := h.repo.Sibling(branch)
	h.repo.Git("worktree", "add", "-qb", branch, worktree.Dir)
	for commit := range 3 {
		for range 7 {
			author := []string{"m", "a", "b", "-"}[h.random.IntN(4)]
			if h.random.IntN(15) == 0 {
				h.create(worktree, author)
			} else {
				h.change(worktree, author, names[h.random.IntN(len(names))])
			}
		}
		if commit == 1 {
			worktree.Git("add", "--all")
			worktree.Git("commit", "-q", "--amend", "--no-edit")
		} else {
			worktree.Commit()
		}
	}
	return branch, worktree
}

func (h *seededHistory) nextFunction(author string) []ownedLine {
	function := h.functions[0]
	h.functions = h.functions[1:]
	return owned("\n"+function, author)
}

func (h *seededHistory) create(worktree testbed.GitRepo, author string) {
	name := h.newName("new") + ".go"
	h.files[name] = slices.Concat(owned("package rpc\n", author), h.nextFunction(author), h.nextFunction(author))
	if coder, isAgent := h.coder(author, worktree); isAgent {
		coder.WriteFile(name, textOf(h.files[name]))
	} else {
		worktree.Write(name, textOf(h.files[name]))
	}
}

func (h *seededHistory) coder(author string, worktree testbed.GitRepo) (testbed.Coder, bool) {
	coder, isAgent := map[string]testbed.Coder{"m": h.main, "a": h.ann, "b": h.bob}[author]
	if !isAgent {
		return coder, false
	}
	return coder.In(worktree.Dir), true
}

// change adds a function, alters a line, adds a common block or removes some lines.
func (h *seededHistory) change(worktree testbed.GitRepo, author, name string) {
	before := h.files[name]
	from := 1 + h.random.IntN(len(before)-1)
	to := from
	var added []ownedLine
	switch kind := h.random.IntN(10); {
	case kind < 5:
		for from < len(before) && before[from-1].text != "}\n" {
			from++
		}
		to, added = from, h.nextFunction(author)
	case kind < 8:
		to, added = from+1, owned(strings.TrimSuffix(before[from].text, "\n")+" // "+h.newName("note")+"\n", author)
	case kind < 9:
		added = owned("\terr = "+h.newName("step")+"()\n\tif err != nil {\n\t\treturn err\n\t}\n", author)
	default:
		to = min(from+3, len(before))
	}
	h.files[name] = slices.Concat(before[:from], added, before[to:])
	coder, isAgent := h.coder(author, worktree)
	switch {
	case !isAgent:
		worktree.Write(name, textOf(h.files[name]))
	case h.random.IntN(6) == 0:
		coder.WriteFile(name, textOf(h.files[name]))
	default:
		// The Edit tool needs enough of the lines before to name one place.
		start := from - 1
		for start > 0 && strings.Count(textOf(before), textOf(before[start:to])) > 1 {
			start--
		}
		coder.Replace(name, textOf(before[start:to]), textOf(before[start:from])+textOf(added))
	}
}

// score counts the lines that have a letter or a digit, and fails the test for
// any line that is given to the wrong agent.
func (h *seededHistory) score() (right, byAgents, byPerson int) {
	nonTrivial := regexp.MustCompile(`[\pL\d]`)
	for name, lines := range h.files {
		wantEqual(h.T, "the content of "+name, h.repo.Read(name), textOf(lines))
		for i, got := range h.authors(name) {
			line := lines[i]
			if got != '-' && string(got) != line.author {
				h.T.Errorf("%s:%d is given to %c, but %s wrote %q", name, i+1, got, line.author, line.text)
			}
			switch {
			case !nonTrivial.MatchString(line.text):
			case line.author == "-":
				byPerson++
			case string(got) == line.author:
				right++
				byAgents++
			default:
				byAgents++
			}
		}
	}
	return right, byAgents, byPerson
}
