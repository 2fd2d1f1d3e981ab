package harness

import (
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Kind is what happened.
type Kind int

// The kinds of Event. Each comment ends with the fields that go with that kind.
const (
	Other         Kind = iota // byline has no use for it
	Start                     // a session or a subagent begins or resumes: Resumed, Cleared, Compacted
	Prompt                    // a turn begins: Prompt, Automatic, Task, Subagent
	BeforeCall                // one of byline's own tools is about to be called: Tool, Arguments
	BeforeCommand             // a shell line is about to run: Command
	AfterCommand              // it has ended, or gone to the background: Command
	AfterEdit                 // an editing tool has changed files: Edits
	AfterSubagent             // a subagent's result is about to reach its parent, the acting agent: Subagent
	AfterTool                 // any other tool has returned, or an edit has failed: Task, if it stopped one
	Answer                    // the agent gave its final answer to a tool, and its Stop will have none: Answer
	Wait                      // the agent waits for the person: WaitsFor
	Idle                      // the turn is over with no Stop, or has been over for a while
	APIError                  // the turn ended because the model's API failed: Failure
	Stop                      // an agent ends its turn: Answer, Continued, Busy, Unannounced
	End                       // the session is over: Cleared
	DirChanged                // the main agent changed folder, which drops the paths that it watched
	FileChanged               // a watched path changed: Path
)

// Event is one thing that a harness reports, in byline's own terms.
type Event struct {
	Kind Kind
	Name string // the harness's word for it, for messages and for the adapter

	// Key is the acting agent, under the session id that it has now.
	Key state.Key
	// Fault is why the event cannot be trusted to name an agent or a call. Key is
	// then zero.
	Fault error
	// Unidentified is why it cannot be told which of the session's agents acted.
	// Key then names UnknownAgent, which is never started and has no account.
	Unidentified error
	// MayBeNew means that the harness reports no Start for the acting subagent.
	MayBeNew bool

	AgentType     string
	Model, Effort string // as far as the payload says; see Adapter.Model
	Transcript    string // the acting agent's own
	Dir           string // the agent's folder now
	ProjectDir    string // where the session began, or Dir if the harness does not say
	PID           int    // a process that lives as long as the session, or zero
	SharedProcess bool   // the process that sent the event outlives its sessions, so it cannot be PID
	Unattended    bool   // nobody is there to answer a question
	TurnID        string // the same for all that follows one prompt; may be empty
	CallID        string // the same before and after one tool call; may be empty

	Resumed   bool // the session had run before
	Compacted bool // it only goes on with a shorter context, maybe in the middle of a turn

	Prompt    string
	Automatic bool     // the harness wrote the prompt, and not a person
	Task      *TaskEnd // a background task that has ended
	Subagent  string   // the id of the subagent whose result comes with this event

	Tool      string // without the harness's prefix, such as "scrobble"
	Arguments string // a JSON object, or "" if the harness sent anything else

	Command *evidence.Command // its Actor, ID and End are set
	Edits   []Edit

	WaitsFor WaitReason
	Asks     string // the tool or the question that it waits on, if the harness says
	Failure  string // the harness's short name for the error, such as "rate_limit"

	Answer      string
	AnswerFault error // why Answer could not be read; the agent has stopped all the same
	Continued   bool  // a hook sent the agent back earlier in this turn, and TurnID may not show that
	Busy        bool  // background tasks are still running
	// Unannounced means that no event will name this subagent when its result reaches its parent.
	Unannounced bool

	Cleared bool // the person began a new session in the same process

	Path string
}

// UnknownAgent is the agent id of an Unidentified event.
const UnknownAgent = "unknown"

// IsSubagent reports whether the acting agent is a subagent.
func (e *Event) IsSubagent() bool { return e.Key.Agent() != "" }

// Actor returns the acting agent as the evidence ledger names it.
func (e *Event) Actor() note.Actor {
	return note.Actor{Session: e.Key.Session(), Agent: e.Key.Agent()}
}

// WaitReason is what an agent waits for.
type WaitReason string

// The reasons for a Wait.
const (
	ForPermission WaitReason = "permission"
	ForAnswer     WaitReason = "answer"
)

// Edit is a change to one file.
type Edit struct {
	Path string // absolute
	// Old and New are the text before and after. Both are empty if the harness
	// does not give the text, or if a person changed it on the way.
	Old, New string
	// Whole means that Old and New are the whole file. Otherwise they are the
	// passages that changed, whose first and last lines may be incomplete.
	Whole bool
}

// TaskEnd is the end of a background task. A person or a model can type a prompt
// that looks like one, so believe it only for a task that byline saw start.
type TaskEnd struct {
	ID     string // Command.TaskID, for a shell line
	CallID string // of the call that began the task; may be empty
	// Exit is nil unless the task is a shell line that ran to its end.
	Exit *int
	// OutputFile holds what the line printed. Read it with ReadOutput.
	OutputFile string
}
