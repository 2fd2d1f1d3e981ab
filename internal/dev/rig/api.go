package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// Request is one request for a reply.
type Request struct {
	Script string // empty for the CLI's own errands
	Turn   int
	Model  string
	Body   string
}

// ToolResult is what the model was told about one of its calls.
type ToolResult struct {
	Script, Tool string
	ID           string // the tool_use_id
	Text         string
	IsError      bool
}

// api is the scripted model.
type api struct {
	cli     cli
	scripts Scripts

	mu       sync.Mutex
	requests []Request
	results  []ToolResult
	pending  map[string]ToolResult // calls whose result has not come back
}

// ServeHTTP also stands in as the CLI's proxy, so that it can reach no other host.
func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	w.Header().Set("Content-Type", "application/json")
	if err != nil || r.Method != http.MethodPost || r.URL.IsAbs() || !a.cli.answer(a, w, r.URL.Path, gjson.ParseBytes(body)) {
		w.WriteHeader(http.StatusNotFound)
	}
}

var promptPattern = regexp.MustCompile(Prompt(`([\w-]+)`))

// next notes a request, and returns the reply to it. The latest Prompt among the user's
// texts names the script, and the requests made for that script count its turns.
func (a *api) next(body gjson.Result, userTexts string, translate func(Script) Script) Turn {
	a.mu.Lock()
	request := Request{Model: body.Get("model").Str, Body: body.Raw}
	for _, found := range promptPattern.FindAllStringSubmatch(userTexts, -1) {
		request.Script = found[1]
	}
	for _, earlier := range a.requests {
		if earlier.Script == request.Script {
			request.Turn++
		}
	}
	a.requests = append(a.requests, request)
	a.mu.Unlock()
	return translate(a.scripts[request.Script]).begin(request.Turn)
}

// take returns what was recorded since the last call.
func (a *api) take() ([]Request, []ToolResult) {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests, results := slices.Clip(a.requests), slices.Clip(a.results)
	a.requests, a.results = nil, nil
	return requests, results
}

// textOf reads content, which is a string or a list of blocks.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err) // a script holds a value that is not JSON
	}
	return string(data)
}
