package main

var mutations = []mutation{{
	guard: "forgery denial", file: "hook/stamp.go",
	from: "call.AgreesWith(truth); err != nil", to: "call.AgreesWith(truth); err != nil && false",
	pkg: "./cmd/byline", tests: "^TestHookDeniesForgery$",
}, {
	guard: "proof check", file: "internal/app/mcpserver/scrobble.go",
	from: "!call.Holds(key.Proofs())", to: "!call.Holds(key.Proofs()) && false",
	pkg: "./cmd/byline", tests: "^TestServerChecksTheProof$",
}, {
	guard: "call binding", file: "internal/app/mcpserver/scrobble.go",
	from: "bound && turn != any(call.Turn)", to: "false",
	pkg: "./cmd/byline", tests: "^TestServerBindsTheStampToItsCall$",
}, {
	guard: "token scope", file: "internal/atproto/localpds/write.go",
	from: "w.Repo != a.did &&", to: "false &&",
	pkg: "./internal/atproto/localpds", tests: "^TestThePortChangesNothingWithoutACredential$",
}, {
	guard: "Host check", file: "internal/app/serve/serve.go",
	from: "if !known {", to: "if !known && false {",
	pkg: "./cmd/byline", tests: "^TestServeChecksTheHost$",
}, {
	guard: "page token", file: "internal/app/page/page.go",
	from: "[]byte(token)) != 1", to: "[]byte(token)) != 1 && false",
	pkg: "./cmd/byline", tests: "^TestPageNeedsItsToken$",
}, {
	// Name only tests with a fake dialer: without the guard, others would connect.
	guard: "address guard", file: "internal/reconcile/webhook/guard.go",
	from: "!public(addr)", to: "false",
	pkg: "./internal/reconcile/webhook", tests: "^TestGuardDialsNoPrivateAddress$",
}, {
	guard: "review's compare-and-set", file: "internal/journal/notes.go",
	from: "WHERE id = ? AND status = 'held'", to: "WHERE id = ?",
	pkg: "./cmd/byline", tests: "^TestSixApprovalsPublishOnce$",
}, {
	guard: "a pass is bound to its tree", file: "internal/evidence/code.go",
	from: "f = c.compareTree(e.Tree)", to: "f = note.Fresh",
	pkg: "./internal/evidence", tests: "^TestNoFalsePassInARandomHistory$",
}, {
	guard: "a change during a check", file: "internal/evidence/window.go",
	from: "case w.foreign, changed && c.HarmlessBefore && c.HarmlessAfter:", to: "case false:",
	pkg: "./internal/evidence", tests: "^TestChangesDuringALine$",
}, {
	guard: "a pass needs the output's end", file: "internal/evidence/cmdline/view.go",
	from: "v.keepsEnd = v.keepsEnd && cutNothing", to: "",
	pkg: "./internal/evidence/cmdline", tests: "^TestRecordingsThroughFilters$",
}, {
	guard: "only a known task can end", file: "internal/evidence/task.go",
	from: " || !t.isEndedBy(end)", to: "",
	pkg: "./cmd/byline", tests: "^TestABackgroundRunIsFollowedToItsEnd$",
}, {
	guard: "a hint's body is not believed", file: "internal/app/bridge/hint.go",
	from: "due, err := s.home.Journal.AddHint(",
	to: `_, _ = s.home.Journal.FinishAsking(ctx, run, journal.RunReport{Status: note.RunStatus(gjson.GetBytes(body, "status").Str)})
	due, err := s.home.Journal.AddHint(`,
	pkg: "./internal/app/bridge", tests: "^TestAHintIsNotBelieved$",
}, {
	guard: "no signature over only the body", file: "internal/app/bridge/hint.go",
	from: "verifier.Verify(body, header) == nil", to: `(verifier.Verify(body, header) == nil || header.Get("X-Hub-Signature-256") != "")`,
	pkg: "./internal/app/bridge", tests: "^TestASignatureOverOnlyTheBodyIsRefused$",
}, {
	guard: "a hint's time", file: "internal/app/bridge/hint.go",
	from: "verifier.Verify(", to: "verifier.VerifyIgnoringTimestamp(",
	pkg: "./internal/app/bridge", tests: "^TestASignatureBindsTheIDTheTimeAndTheBody$",
}, {
	guard: "only a listed state succeeds", file: "internal/reconcile/runs/source/source.go",
	from: "case slices.Contains(s.Succeeded, answer.State):", to: "case !slices.Contains(s.Failed, answer.State):",
	pkg: "./internal/reconcile/runs/source", tests: "^TestOnlyAListedStateEndsARun$",
}, {
	guard: "run id validation", file: "internal/note/run.go",
	from: "if !IsRunWord(text) {", to: "if false {",
	pkg: "./internal/app/bridge", tests: "^TestAModelChoosesOnlyASourceAndAPlainID$",
}, {
	guard: "a wake's once-only claim", file: "internal/app/bridge/wake.go",
	from: "err = h.Journal.ClaimMessages(ctx, due, self)", to: "err = nil",
	pkg: "./internal/app/bridge", tests: "^TestRacingHooksWakeOnce$",
}}
