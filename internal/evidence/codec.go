package evidence

import (
	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/note"
)

// What a stamp reads is decoded here without reflection, whose first use of each
// type is a tenth of a hook's whole time.

// decoder is the head of a sealed file.
type decoder interface{ decode(gjson.Result) }

// members indexes an object, so that it is scanned once.
type members map[string]gjson.Result

func (e *edits) decode(v gjson.Result) {
	m := members(v.Map())
	e.Root, e.Byproducts = m["root"].Str, m["byproducts"].Str
	e.Seq, e.CodeSeq, e.Marks = m["seq"].Int(), m["code_seq"].Int(), m["marks"].Int()
	if !m["code_seq"].Exists() { // version 1 did not tell prose from code
		e.CodeSeq = e.Seq
	}
}

func decodeEdit(v gjson.Result) edit {
	m := members(v.Map())
	return edit{Seq: m["seq"].Int(), At: m["at"].Int(), Path: m["path"].Str, Actor: m.actor(), Guess: m["guess"].Bool()}
}

func (t *trail) decode(v gjson.Result) {
	t.Root, t.Sessions = v.Get("root").Str, texts(v.Get("sessions"))
}

func (s *start) decode(v gjson.Result) {
	s.At = v.Get("at").Time()
	for _, w := range v.Get("workspaces").Array() {
		s.Workspaces = append(s.Workspaces, workspaceStart{w.Get("root").Str, w.Get("tree").Str, w.Get("seq").Int()})
	}
}

func (t *task) decode(v gjson.Result) {
	m := members(v.Map())
	*t = task{
		Actor: m.actor(), CallID: m["call_id"].Str, Line: m["line"].Str, Dialect: Dialect(m["dialect"].Int()),
		Dir: m["dir"].Str, Began: m["began"].Time(), Record: m["record"].Str,
	}
	t.Start.decode(m["start"])
}

func (s *session) decode(v gjson.Result) {
	m := members(v.Map())
	*s = session{Root: m["root"].Str, ID: m["session_id"].Str, Calls: texts(m["calls"]), Events: int(m["events"].Int())}
	for _, e := range m["standing"].Array() {
		s.Checks = append(s.Checks, members(e.Map()).entry())
	}
}

func (m members) entry() entry {
	return entry{
		Finished: Finished{m.check()},
		Seq:      m["seq"].Int(), ReadsProse: m["reads_prose"].Bool(),
		Unseen: m["unseen"].Str, Void: m["void"].Bool(), Before: m["before"].Str,
	}
}

func (m members) check() note.Run {
	c := note.Run{
		Actor: m.actor(), Kind: note.Kind(m["kind"].Str), Scope: note.Scope(m["scope"].Str), Command: m["command"].Str,
		Result: note.Status(m["result"].Str), Basis: note.Basis(m["basis"].Str), Reason: m["reason"].Str,
		Began: m["began"].Time(), Ended: m["ended"].Time(), Tree: m["tree"].Str, Tests: note.Testing(m["tests"].Str),
	}
	c.Reach, c.ID = m.reach(), m["id"].Str
	if m["exit"].Exists() {
		c.Exit = new(int(m["exit"].Int()))
	}
	if c.Basis == "" && c.Result != note.Inconclusive { // version 1 knew no other
		c.Basis = note.FromExit
	}
	return c
}

func (m members) reach() note.Reach {
	return note.Reach{
		Family: m["family"].Str, Module: m["module"].Str, Paths: texts(m["paths"]), Filter: m["filter"].Str, Variant: m["variant"].Str,
		Extras: texts(m["extras"]), Implied: texts(m["implied"]), Skips: texts(m["skips"]),
	}
}

func (m members) actor() note.Actor {
	return note.Actor{Session: m["session_id"].Str, Agent: m["agent_id"].Str}
}

func texts(list gjson.Result) (all []string) {
	for _, v := range list.Array() {
		all = append(all, v.Str)
	}
	return all
}
