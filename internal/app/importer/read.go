package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/git"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/base/secret"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/activity"
	"github.com/byline-dev/byline/internal/note/stamp"
	"github.com/byline-dev/byline/state"
)

// These are the hook's limits too.
const (
	maxAnswer      = 256 << 10
	maxPromptStart = 4096
)

// session is what one source says. It keeps no row, so that its size follows the
// number of answers and requests, and not that of the files.
type session struct {
	source
	job *job

	agents   map[state.Key]*pastAgent
	types    map[state.Key]string // of subagents, as their parents asked for them
	names    map[string]string    // each model's, branch's or folder's, once
	timeline timeline
	answers  []*journal.PastAnswer
	requests []journal.ModelRequest
	costs    []journal.Cost

	lastDir         string
	lastDirExcluded bool

	skipped   harness.Skipped
	postponed bool // it holds copies, and was not read to its end
	excluded  bool
	partial   bool // a later import may take more from the same files
	pruned    int  // how many answers were left out because they are older than a pruning
}

type pastAgent struct {
	journal.PastAgent
	last   time.Time // of its latest record
	copied bool      // that record was a copy
}

// read reads and judges one source. Unless withCopies, it stops at the first copy.
func (im *job) read(ctx context.Context, from source, withCopies bool) *session {
	s := &session{
		source: from, job: im,
		agents: map[state.Key]*pastAgent{}, types: map[state.Key]string{}, names: map[string]string{},
	}
	s.timeline.config = im.config
	scan := im.scans.Get().(*harness.Scan)
	defer im.scans.Put(scan)
	scan.Restart(func(r *harness.Record) bool {
		s.postponed = r.Copied && !withCopies
		if !s.postponed {
			s.take(r)
		}
		return !s.postponed && !s.excluded && ctx.Err() == nil
	})
	for _, file := range from.Files {
		from.history.Read(scan, from.PastSession, file)
	}
	if s.postponed || s.excluded {
		return s
	}
	s.skipped = scan.Skipped
	s.partial = s.partial || scan.Unfinished || scan.Skipped.Files > 0
	s.timeline.judge(s.agents)
	s.describeAgents()
	return s
}

func (s *session) take(r *harness.Record) {
	a := s.agentOf(r)
	if s.excluded {
		return
	}
	e := &r.Event
	if s.isExcluded(e.Dir) { // the agent has moved there
		s.partial = true
		s.timeline.add(&harness.Record{At: r.At, Gap: true})
		return
	}
	wanted := s.wants(r)
	switch {
	case r.Usage != nil && wanted:
		s.addRequest(r)
	case r.Cost != nil && wanted:
		cost := *r.Cost
		cost.Origin = strings.Clone(cost.Origin)
		s.costs = append(s.costs, journal.Cost{ID: stamp.NewID("cost", r.ID), Agent: a.Key, Model: s.name(e.Model), At: r.At, Cost: cost})
	case e.Kind == harness.AfterSubagent:
		if child, err := state.NewKey(a.Key.Session(), strings.Clone(e.Subagent)); err == nil {
			s.types[child] = s.name(cmp.Or(s.types[child], r.SubagentType))
		}
	}
	if !s.job.answers {
		return
	}
	byPerson := e.Kind == harness.Prompt && !e.Automatic
	if byPerson && wanted && a.Title == "" {
		a.Title = strings.Clone(plain.HeadTail(activity.PersonsWords(e.Prompt), maxPromptStart))
	}
	if e.Kind != harness.Stop {
		s.timeline.add(r)
	} else if wanted && strings.TrimSpace(e.Answer) != "" {
		s.addAnswer(a, r)
	}
}

func (s *session) isExcluded(dir string) bool {
	if dir != s.lastDir {
		s.lastDir = strings.Clone(dir)
		s.lastDirExcluded = s.job.config.Excludes(dir)
	}
	return s.lastDirExcluded
}

// wants reports whether a record is late enough to be kept. An earlier one is still evidence.
func (s *session) wants(r *harness.Record) bool {
	if r.At.Before(s.job.prunedBefore) {
		if r.Event.Kind == harness.Stop {
			s.pruned++
		}
		return false
	}
	if r.At.Before(s.job.Since) {
		s.partial = true
		return false
	}
	return true
}

// name returns a text that many records repeat, apart from the row that it came from.
func (s *session) name(text string) string {
	kept, ok := s.names[text]
	if !ok {
		kept = s.job.scanner().Mask(strings.Clone(text))
		s.names[strings.Clone(text)] = kept
	}
	return kept
}

func (im *job) scanner() secret.Scanner {
	if im.journal == nil {
		return secret.Scanner{}
	}
	return im.journal.Scanner()
}

// agentOf returns a record's agent, and gives the record a time that keeps that agent's in order.
func (s *session) agentOf(r *harness.Record) *pastAgent {
	e := &r.Event
	a := s.agents[e.Key]
	if a == nil {
		a = s.newAgent(r)
		s.agents[a.Key] = a
	}
	e.Key = a.Key
	if r.At.Unix() <= 0 || r.At.Year() > 9999 {
		r.At = cmp.Or(a.last, s.written)
	}
	if r.At.Before(a.last) {
		r.At = a.last
	}
	// A fork begins after the last thing that it copied.
	if a.last.IsZero() || a.copied {
		a.Started = r.At
	}
	if r.Copied {
		a.Title = ""
	}
	a.last = r.At
	a.copied = r.Copied
	if !s.isExcluded(e.Dir) {
		a.Branch = s.name(r.Branch)
	}
	return a
}

func (s *session) newAgent(r *harness.Record) *pastAgent {
	e := &r.Event
	a := new(pastAgent)
	a.Key, _ = state.ParseKey(strings.Clone(e.Key.String()))
	a.Harness = string(s.history.Name())
	a.Transcript = e.Transcript
	a.Type = s.name(e.AgentType)
	a.Origin.Dir = strings.Clone(e.ProjectDir)
	a.Origin.Project = a.Origin.Dir
	if filepath.IsAbs(a.Origin.Dir) {
		a.Origin = state.Origin(git.PlaceOf(a.Origin.Dir))
	}
	s.excluded = s.excluded || s.job.excludes(a.Origin)
	if s.timeline.dir == "" {
		s.timeline.begin(a.Origin.Dir)
	}
	if a.Key.Agent() == "" {
		return a
	}
	a.Parent, _ = state.NewKey(a.Key.Session(), strings.Clone(r.Spawn.ParentID))
	if !r.At.Before(s.job.prunedBefore) {
		a.Task = strings.Clone(plain.HeadTail(r.Spawn.Task, maxPromptStart))
	}
	return a
}

// excludes reports whether the config keeps a session out. One whose folder is unknown could be anywhere.
func (im *job) excludes(origin state.Origin) bool {
	if !filepath.IsAbs(origin.Dir) {
		return len(im.config.Exclude) > 0
	}
	return im.config.Excludes(origin.Dir)
}

func (s *session) addRequest(r *harness.Record) {
	digest := sha256.Sum256([]byte(r.ID))
	request := journal.ModelRequest{
		ID: int64(binary.BigEndian.Uint64(digest[:])), Agent: r.Event.Key, Model: s.name(r.Event.Model), At: r.At, Tokens: *r.Usage,
	}
	last := len(s.requests) - 1
	if last < 0 || s.requests[last].ID != request.ID {
		s.requests = append(s.requests, request)
	} else if request.Tokens.Output >= s.requests[last].Tokens.Output {
		s.requests[last].Tokens = request.Tokens
	}
}

func (s *session) addAnswer(a *pastAgent, r *harness.Record) {
	text := strings.Clone(plain.HeadTail(strings.ToValidUTF8(r.Event.Answer, "\uFFFD"), maxAnswer))
	answer := &journal.PastAnswer{Entry: journal.Entry{
		ID: stamp.NewID("imported", r.ID), Kind: journal.Answer, Imported: true, Agent: a.Key, CreatedAt: r.At,
		Harness: s.history.Name(), Model: s.name(r.Event.Model), Effort: s.name(r.Event.Effort),
		Text: s.job.scanner().Mask(text),
	}}
	answer.Code.Git.Branch = a.Branch
	s.answers = append(s.answers, answer)
	s.timeline.addAnswer(answer)
}

// describeAgents adds what only the whole session tells of each agent.
func (s *session) describeAgents() {
	for key, a := range s.agents {
		a.Title = s.job.scanner().Mask(a.Title)
		a.Task = s.job.scanner().Mask(a.Task)
		if key.Agent() == "" {
			continue
		}
		a.Type = cmp.Or(a.Type, s.types[key])
		if main := s.agents[key.Main()]; main != nil {
			a.Origin = main.Origin
		}
	}
	for _, answer := range s.answers {
		answer.Entry.AgentType = s.agents[answer.Entry.Agent].Type
		answer.Code.MaskNames(s.name)
	}
}

// sortedAgents returns the agents, each after its parent, with a main agent for
// any whose own transcript is gone.
func (s *session) sortedAgents() []journal.PastAgent {
	var agents []journal.PastAgent
	mainAdded := map[state.Key]bool{}
	for key, a := range s.agents {
		agents = append(agents, a.PastAgent)
		if s.agents[key.Main()] == nil && !mainAdded[key.Main()] {
			mainAdded[key.Main()] = true
			main := state.Agent{Key: key.Main(), Harness: a.Harness, Origin: a.Origin, Started: a.Started}
			agents = append(agents, journal.PastAgent{Agent: main})
		}
	}
	slices.SortFunc(agents, func(a, b journal.PastAgent) int {
		if (a.Key.Agent() == "") != (b.Key.Agent() == "") {
			return cmp.Compare(a.Key.Agent(), b.Key.Agent())
		}
		return cmp.Or(a.Started.Compare(b.Started), cmp.Compare(a.Key.String(), b.Key.String()))
	})
	return agents
}
