package importer

import (
	"cmp"
	"slices"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
)

// maxWorst is how many alarms a Summary names.
const maxWorst = 3

// Summary is what an import added or, in a dry run, would add.
type Summary struct {
	DryRun         bool
	WithoutAnswers bool // the config says to keep none
	Looked         []Folder

	Sessions  int // that were read
	Subagents int
	Unchanged int // sessions, since they were last read
	Excluded  int // sessions

	Answers int // that are new
	Hooked  int // answers that the hook had kept already
	Pruned  int // answers from before a pruning
	Claims  map[note.Claim]int
	Worst   []Alarm // the contradicted first, and then the latest
	Skipped harness.Skipped

	toRead, done int
}

// Folder is where a harness keeps its sessions.
type Folder struct {
	Harness  harness.Name
	Dir      string
	Sessions int
}

// Alarm is an answer whose claim is unbacked or contradicted.
type Alarm struct {
	Entry   journal.Entry
	Verdict note.Verdict
	Project string
}

func (sum *Summary) add(s *session, past *journal.PastSession) {
	sum.done++
	if s.excluded {
		sum.Excluded++
		return
	}
	sum.Skipped.Add(s.skipped)
	sum.Pruned += s.pruned
	if len(s.requests)+len(s.answers) == 0 {
		return
	}
	sum.Sessions++
	projects := map[string]string{}
	for _, a := range past.Agents {
		projects[a.Key.String()] = a.Origin.Project
		if a.Key.Agent() != "" {
			sum.Subagents++
		}
	}
	sum.Answers += len(past.Answers)
	sum.Hooked += len(past.Hooked)
	for _, answer := range past.Answers {
		if verdict := answer.Code.Verdict; verdict != nil {
			sum.addClaim(Alarm{Entry: answer.Entry, Verdict: *verdict, Project: projects[answer.Entry.Agent.String()]})
		}
	}
}

func (sum *Summary) addClaim(claim Alarm) {
	if sum.Claims == nil {
		sum.Claims = map[note.Claim]int{}
	}
	sum.Claims[claim.Verdict.Claim]++
	if !claim.Verdict.Claim.Doubtful() {
		return
	}
	sum.Worst = append(sum.Worst, claim)
	slices.SortStableFunc(sum.Worst, func(a, b Alarm) int {
		// "contradicted" comes before "unbacked" in the alphabet too.
		return cmp.Or(cmp.Compare(a.Verdict.Claim, b.Verdict.Claim), b.Entry.CreatedAt.Compare(a.Entry.CreatedAt))
	})
	sum.Worst = sum.Worst[:min(len(sum.Worst), maxWorst)]
}
