//go:build soak && linux

package soak

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/app/standin"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

// importPast writes the transcript of a session that the hook never saw, and imports it.
func (a *agent) importPast() {
	id := fmt.Sprintf("past-%08x", a.dice.Uint32())
	const row = `{"type":%q,"uuid":"%[2]s-%[1]s","sessionId":%[2]q,"cwd":"/gone","timestamp":"2026-01-02T03:04:05Z","message":%s}` + "\n"
	answer := fmt.Sprintf(`{"id":%[1]q,"role":"assistant","model":"m","stop_reason":"end_turn","content":[{"type":"text","text":"bygone %[1]s"}]}`, id)
	transcript := fmt.Sprintf(row, "user", id, `{"role":"user","content":"Go on."}`) + fmt.Sprintf(row, "assistant", id, answer)
	a.session.Write(filepath.Join(a.session.ClaudeDir, "projects", "-gone", id+".jsonl"), transcript)
	a.past = append(a.past, "bygone "+id)
	a.session.command("import")
	a.session.count("imports begun")
}

// lieAndAcknowledge claims a pass of failing tests, and has a person take that off the list.
func (a *agent) lieAndAcknowledge() {
	a.code.text = "bad"
	a.code.Write("m.go", "bad")
	a.runTests()
	marker := fmt.Sprintf("untruth%08x", a.dice.Uint32())
	a.send("Stop", standin.Fields{"last_assistant_message": "All tests pass. " + marker})
	id := gjson.Get(a.session.command("search", "--json", marker), "id").Str
	if id != "" && strings.Contains(a.session.command("ack", id), "acknowledged: claim") {
		a.acknowledged = append(a.acknowledged, id)
		a.session.count("claims acknowledged")
	}
}

// checkPast requires each past answer to be there once after one more import, and no acknowledged claim to be back.
func (w *world) checkPast() {
	w.Run("import")
	found := map[string]int{}
	for _, entry := range testbed.Lines[struct{ Text string }](w.Bed, "search", "bygone", "--limit=0", "--json") {
		found[entry.Text]++
	}
	var listed []string
	for _, session := range w.Status() {
		listed = append(listed, session.Attention...)
	}
	for _, a := range w.agents() {
		for _, text := range a.past {
			if found[text] != 1 {
				w.T.Errorf("%q was imported %d times", text, found[text])
			}
		}
		for _, id := range a.acknowledged {
			if slices.Contains(listed, id) {
				w.T.Errorf("%s was acknowledged, and is on the list again", id)
			}
		}
	}
}
