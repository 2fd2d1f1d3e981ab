package gemini

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/harness"
)

// Before Gemini CLI runs a tool, it writes the call into the caller's transcript
// as "scheduled". So the caller is the one agent whose last message has that call.

var (
	errNoCaller    = errors.New("no transcript of this Gemini CLI session shows the call")
	errManyCallers = errors.New("several agents of this Gemini CLI session are making the same call")
)

// session is where a session's transcripts are.
type session struct {
	id         string
	transcript string // the main agent's
}

// caller is an agent that has calls in flight.
type caller struct {
	agentID    string // empty for the main agent
	agentType  string
	transcript string
	message    message
	callID     string // empty if several of its calls fit
}

// describe adds the facts about the caller to its event.
func (c caller) describe(e *harness.Event) {
	e.Transcript = c.transcript
	e.Model = c.message.model
	e.AgentType = c.agentType
	e.CallID = c.callID
	e.MayBeNew = c.agentID != ""
}

// callerOfTool returns the agent that is calling a tool with these arguments.
func (s session) callerOfTool(name string, arguments gjson.Result) (caller, error) {
	want := arguments.Value()
	found, err := s.callerOf(func(c call) bool { return c.name == name && reflect.DeepEqual(c.arguments.Value(), want) })
	if !errors.Is(err, errNoCaller) {
		return found, err
	}
	// Another hook, or the person, may have changed the arguments since. That leaves
	// no doubt only while no subagent is running, or for the tool that no subagent has.
	main := caller{transcript: s.transcript, message: lastMessage(s.transcript)}
	if name == spawnTool || len(main.message.callsTo(name)) > 0 && len(main.message.callsTo(spawnTool)) == 0 {
		return main, nil
	}
	return caller{}, err
}

// callerOf returns the one agent that has a call in flight which fits.
func (s session) callerOf(fits func(call) bool) (caller, error) {
	main := caller{transcript: s.transcript, message: lastMessage(s.transcript)}
	var found []caller
	for _, agent := range append(s.subagents(main.message), main) {
		calls := slices.DeleteFunc(slices.Clone(agent.message.scheduled), func(c call) bool { return !fits(c) })
		if len(calls) == 1 {
			agent.callID = calls[0].id
		}
		if len(calls) > 0 {
			found = append(found, agent)
		}
	}
	switch len(found) {
	case 0:
		return caller{}, errNoCaller
	case 1:
		return found[0], nil
	}
	return caller{}, errManyCallers
}

// subagents returns those that have written since the main agent's last message.
// An earlier one that was cut short may still have a call that reads as scheduled.
func (s session) subagents(main message) []caller {
	if !filepath.IsAbs(s.transcript) || !filepath.IsLocal(s.id) {
		return nil
	}
	const clockStep = 2 * time.Second // the coarsest that a file system has
	folder := filepath.Join(filepath.Dir(s.transcript), s.id)
	files, _ := os.ReadDir(folder)
	var subagents []caller
	for _, file := range files {
		id, isTranscript := strings.CutSuffix(file.Name(), ".jsonl")
		if info, err := file.Info(); !isTranscript || err != nil || info.ModTime().Before(main.at.Add(-clockStep)) {
			continue
		}
		sub := caller{agentID: id, agentType: spawnedType(main), transcript: filepath.Join(folder, file.Name())}
		if sub.message = lastMessage(sub.transcript); !sub.message.at.Before(main.at) {
			subagents = append(subagents, sub)
		}
	}
	return subagents
}

// spawnedType returns the type of the subagents that a message starts, if they have only one.
func spawnedType(main message) string {
	var names []string
	for _, c := range main.callsTo(spawnTool) {
		names = append(names, c.arguments.Get("agent_name").Str)
	}
	if names = slices.Compact(names); len(names) != 1 {
		return ""
	}
	return names[0]
}
