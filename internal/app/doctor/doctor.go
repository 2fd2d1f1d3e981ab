// Package doctor checks what is really installed, and names the fix for each fault.
package doctor

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/byline-dev/byline/internal/app/install"
	"github.com/byline-dev/byline/internal/app/render"
	"github.com/byline-dev/byline/internal/base/plain"
	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// check is one part of the exam. Checks run in order, and a later one may use what
// an earlier one put in the exam. One that has nothing to work on reports nothing.
type check struct {
	name string
	run  func(*exam, context.Context)
}

// checks are the same for every harness, and follow its own.
var checks = []check{
	{"home", (*exam).checkHome},
	{"binaries", (*exam).checkBinaries},
	{"round-trip", (*exam).checkRoundTrip},
	{"config", (*exam).checkConfig},
	{"checkout", (*exam).checkCheckout},
	{"modes", (*exam).checkModes},
	{"disk", (*exam).checkDisk},
	{"data", (*exam).checkData},
	{"servers", (*exam).checkServers},
	{"owed", (*exam).checkOwed},
	{"team", (*exam).checkTeam},
	{"webhooks", (*exam).checkWebhooks},
	{"sources", (*exam).checkSources},
	{"diagnostics", (*exam).checkDiagnostics},
}

// Status is a check's verdict.
type Status string

// The verdicts. Only Fail makes the report fail.
const (
	Pass Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Finding is one thing that a check found.
type Finding struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Report is every finding.
type Report struct {
	OK     bool      `json:"ok"`
	Checks []Finding `json:"checks"`
}

// exam is one run of the checks.
type exam struct {
	harness  harness.Adapter
	rules    rules
	place    install.Place
	settings []source // from the lowest precedence to the highest
	hooks    []hook
	servers  []server
	runnable []command
	home     home.Dir       // empty if it cannot be found
	config   *config.Config // nil if it is bad
	unusable bool           // the home is full or damaged, so that later checks would only repeat that

	check    string
	findings []Finding
}

// Run checks a harness in the current directory, and the plugin in pluginDir if that is given.
func Run(ctx context.Context, adapter harness.Adapter, pluginDir string) Report {
	e := &exam{harness: adapter}
	for _, check := range slices.Concat(harnessChecks(e, pluginDir), checks) {
		e.check = check.name
		check.run(e, ctx)
	}
	return Report{!slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Status == Fail }), e.findings}
}

func (e *exam) add(status Status, fix, format string, args ...any) {
	if f := (Finding{Name: e.check, Status: status, Detail: fmt.Sprintf(format, args...), Fix: fix}); !slices.Contains(e.findings, f) {
		e.findings = append(e.findings, f)
	}
}

// passIfNoFinding passes the current check if it has found nothing wrong.
func (e *exam) passIfNoFinding(format string, args ...any) {
	if !slices.ContainsFunc(e.findings, func(f Finding) bool { return f.Name == e.check }) {
		e.add(Pass, "", format, args...)
	}
}

// Print writes the report for a person.
func (r Report) Print(w io.Writer) {
	style := render.StyleFor(w)
	labels := map[Status]string{Pass: style.Good("ok  "), Warn: style.Warn("warn"), Fail: style.Bad("FAIL")}
	for _, f := range r.Checks {
		fmt.Fprintf(w, "%s  %-13s  %s\n", labels[f.Status], f.Name, plain.Line(f.Detail))
		if f.Fix != "" {
			fmt.Fprintf(w, "%21s%s %s\n", "", style.Bold("fix:"), plain.Line(f.Fix))
		}
	}
}
