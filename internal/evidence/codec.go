package evidence

import (
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/evidence/checks"
	"github.com/byline-dev/byline/internal/note"
)

// What a stamp reads and writes is coded here without reflection, whose first
// use of each type is a tenth of a hook's whole time.

// decoder is the head of a sealed file.
type decoder interface{ decode(gjson.Result) }

func (e *edits) decode(v gjson.Result) { e.Root, e.Seq = v.Get("root").Str, v.Get("seq").Int() }

func (t *trail) decode(v gjson.Result) {
	t.Root, t.Sessions = v.Get("root").Str, texts(v.Get("sessions"))
}

func (s *session) decode(v gjson.Result) {
	*s = session{Root: v.Get("root").Str, ID: v.Get("session_id").Str, Calls: texts(v.Get("calls")), Events: int(v.Get("events").Int())}
	for _, standing := range v.Get("standing").Array() {
		s.Standing = append(s.Standing, decodeEntry(standing))
	}
}

func decodeEntry(v gjson.Result) entry {
	e := entry{
		ID: v.Get("id").Str, Seq: v.Get("seq").Int(),
		Check: note.Check{
			Actor: note.Actor{Session: v.Get("session_id").Str, Agent: v.Get("agent_id").Str},
			Kind:  note.Kind(v.Get("kind").Str), Scope: note.Scope(v.Get("scope").Str), Command: v.Get("command").Str,
			Result: note.Status(v.Get("result").Str), Reason: v.Get("reason").Str, Began: v.Get("began").Time(), Ended: v.Get("ended").Time(),
		},
		Reach: checks.Reach{
			Family: v.Get("family").Str, Module: v.Get("module").Str, Paths: texts(v.Get("paths")),
			Filter: v.Get("filter").Str, Variant: v.Get("variant").Str, Extras: texts(v.Get("extras")), Implied: texts(v.Get("implied")),
		},
	}
	if exit := v.Get("exit"); exit.Exists() {
		e.Exit = new(int(exit.Int()))
	}
	return e
}

func texts(list gjson.Result) (all []string) {
	for _, v := range list.Array() {
		all = append(all, v.Str)
	}
	return all
}
