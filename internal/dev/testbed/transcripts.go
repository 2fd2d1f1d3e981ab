package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"time"
)

// A made-up session has about a megabyte, in the proportions of public ones.
const (
	// AnswersPerSession is how many final answers WriteTranscripts gives a session.
	AnswersPerSession = 5
	// RequestsPerSession is how many requests it gives one. Each has one token of output.
	RequestsPerSession = AnswersPerSession * (callsPerTurn + 1)

	callsPerTurn = 18
)

// WriteTranscripts gives Claude Code some past sessions, numbered from first, and returns their size.
func (b *Bed) WriteTranscripts(first, sessions int) (size int) {
	for n := first; n < first+sessions; n++ {
		s := madeUpSession{
			id: fmt.Sprintf("%08d-0000-4000-8000-000000000000", n), dir: fmt.Sprint("/gone/project", n%10),
			at: time.Date(2026, 1, 1, n, 0, 0, 0, time.UTC), random: rand.New(rand.NewPCG(uint64(n), 0)),
		}
		for turn := range AnswersPerSession {
			s.turn(turn)
		}
		b.Write(filepath.Join(b.ClaudeDir, "projects", strings.ReplaceAll(s.dir, "/", "-"), s.id+".jsonl"), s.file.String())
		size += s.file.Len()
	}
	return size
}

type madeUpSession struct {
	id, dir string
	at      time.Time
	random  *rand.Rand
	rows    int
	file    bytes.Buffer
}

type object = map[string]any

func (s *madeUpSession) turn(n int) {
	s.row("user", "message", object{"role": "user", "content": s.prose(30)}, nil)
	for i := range callsPerTurn {
		path := fmt.Sprintf("%s/cart/file%d.go", s.dir, s.random.IntN(20))
		switch {
		case i == callsPerTurn-1 || i == 8:
			s.shell("go test ./... 2>&1 | tail -20", "ok  \tshop/cart\t0.012s\nok  \tshop/ship\t0.020s")
		case i%6 == 1:
			s.shell("git diff --stat && grep -n Total "+path, s.code(30))
		case i%6 == 3:
			input := object{"file_path": path, "old_string": s.code(10), "new_string": s.code(14)}
			s.call("Edit", input, "The file has been updated.", object{"filePath": path, "originalFile": s.code(250)})
		default:
			text := s.code(80)
			s.call("Read", object{"file_path": path}, text, object{"type": "text", "file": object{"filePath": path, "content": text}})
		}
	}
	answer := s.prose(170)
	if n%3 == 0 {
		answer += "\n\nAll tests pass."
	}
	s.reply("end_turn", object{"type": "text", "text": answer})
}

func (s *madeUpSession) shell(line, output string) {
	s.call("Bash", object{"command": line}, output, object{"stdout": output, "stderr": "", "interrupted": false})
}

func (s *madeUpSession) call(tool string, input object, shown string, result object) {
	id := fmt.Sprintf("toolu_%016x", s.random.Uint64())
	s.reply("tool_use", object{"type": "text", "text": s.prose(15)}, object{"type": "tool_use", "id": id, "name": tool, "input": input})
	s.row("progress", "data", object{"type": "hook_progress", "output": s.code(35)}, nil)
	block := object{"tool_use_id": id, "type": "tool_result", "content": shown}
	s.row("user", "message", object{"role": "user", "content": []object{block}}, result)
}

func (s *madeUpSession) reply(stop string, blocks ...object) {
	id := fmt.Sprintf("msg_%016x", s.random.Uint64())
	usage := object{"input_tokens": 3, "cache_creation_input_tokens": 900, "cache_read_input_tokens": 60_000, "output_tokens": 1}
	for _, block := range blocks {
		message := object{"id": id, "type": "message", "role": "assistant", "model": "claude-opus-4-6", "content": []object{block}, "stop_reason": stop, "usage": usage}
		s.row("assistant", "message", message, nil)
	}
}

// row writes a row's members in the order in which Claude Code does.
func (s *madeUpSession) row(kind, member string, body, result object) {
	s.rows++
	s.at = s.at.Add(time.Second)
	fmt.Fprintf(&s.file, `{"parentUuid":"%.24s%012d","isSidechain":false,`, s.id, s.rows-1)
	if kind == "assistant" {
		fmt.Fprintf(&s.file, `%q:%s,"requestId":"req_%s","type":%q`, member, Must(json.Marshal(body)), body["id"], kind)
	} else {
		fmt.Fprintf(&s.file, `"type":%q,%q:%s`, kind, member, Must(json.Marshal(body)))
	}
	fmt.Fprintf(&s.file, `,"uuid":"%.24s%012d","timestamp":%q`, s.id, s.rows, s.at.Format("2006-01-02T15:04:05.000Z"))
	if result != nil {
		fmt.Fprintf(&s.file, `,"toolUseResult":%s`, Must(json.Marshal(result)))
	}
	fmt.Fprintf(&s.file, `,"userType":"external","cwd":%q,"sessionId":%q,"version":"2.1.200","gitBranch":"main"}`+"\n", s.dir, s.id)
}

func (s *madeUpSession) prose(length int) string {
	words := strings.Fields(`the a of to in and now this that with for it is was I have changed moved added renamed kept total price cart order
		handler request value error function module config key token cache index query result file line branch. field. before after when each`)
	var text strings.Builder
	for range length {
		text.WriteString(words[s.random.IntN(len(words))] + " ")
	}
	return text.String()
}

func (s *madeUpSession) code(lines int) string {
	return strings.Repeat(fmt.Sprintf("\ttotal%03d := price(items, \"EUR\") * count // net\n", s.random.IntN(1000)), lines)
}
