package main

var mutations = []mutation{{
	guard: "forgery denial", file: "hook/stamp.go",
	from: "call.AgreesWith(truth); err != nil", to: "call.AgreesWith(truth); err != nil && false",
	pkg: "./cmd/byline", tests: "^TestHookDeniesForgery$",
}, {
	guard: "a note with a secret is refused", file: "internal/app/mcpserver/scrobble.go",
	from: `&call.Stamp); err != nil {`, to: `&call.Stamp); err != nil && false {`,
	pkg: "./cmd/byline", tests: "^TestANoteWithASecretIsRefusedByItsKind$",
}, {
	guard: "a labelled value is a secret", file: "internal/base/secret/secret.go",
	from: `found = append(found, findLabelled(text)...)`, to: ``,
	pkg: "./cmd/byline", tests: "^TestASecretAsModelsWriteItIsRefusedAndMasked$",
}, {
	guard: "a table's column of secrets is found", file: "internal/base/secret/secret.go",
	from: `found = append(found, findInColumns(text)...)`, to: ``,
	pkg: "./internal/base/secret", tests: "^TestSecretsAreMaskedWhereverTheyStand$",
}, {
	guard: "Markdown hides no label from the rules", file: "internal/base/secret/secret.go",
	from: `text = blankMarks(text)`, to: ``,
	pkg: "./internal/base/secret", tests: "^TestSecretsAreMaskedWhereverTheyStand$",
}, {
	guard: "a password in an argument is a secret", file: "internal/base/secret/rules.go",
	from: `argumentKind && !couldBePassword(value)`, to: `argumentKind`,
	pkg: "./cmd/byline", tests: "^TestASecretAsModelsWriteItIsRefusedAndMasked$",
}, {
	guard: "newer providers' keys are known", file: "internal/base/secret/rules.go",
	from: `parseRules(gitleaksRules), newer)`, to: `parseRules(gitleaksRules))`,
	pkg: "./internal/base/secret", tests: "^TestSecretsAreMaskedWhereverTheyStand$",
}, {
	guard: "an excluded project is not recorded", file: "hook/jobs.go",
	from: `&& h.isExcluded()`, to: `&& false`,
	pkg: "./cmd/byline", tests: "^TestAnExcludedProjectLeavesNoTrace$",
}, {
	guard: "a bad config lets no excluded project in", file: "hook/config.go",
	from: `config.LoadExclusions(h.dir.Config())`, to: `&config.Config{}`,
	pkg: "./cmd/byline", tests: "^TestExclusionOutlastsABadConfig$",
}, {
	guard: "tasks are masked", file: "internal/journal/intake/agents.go",
	from: `if a.Task != remembered.Task {`, to: `if false {`,
	pkg: "./cmd/byline", tests: "^TestNoPartOfASecretOutlastsACut$",
}, {
	guard: "a sync masks the ledger", file: "internal/reconcile/erasure/secrets.go",
	from: `unfit == nil {`, to: `unfit != nil {`,
	pkg: "./cmd/byline", tests: "^TestABackgroundCheckLosesItsSecretAndStillEnds$",
}, {
	guard: "an answer's code state is masked", file: "internal/journal/mask.go",
	from: `item.Code.MaskNames(j.mask)`, to: ``,
	pkg: "./cmd/byline", tests: "^TestNoSecretOfACheckOutlastsASync$",
}, {
	guard: "a check in an excluded project is not recorded from outside it", file: "internal/evidence/ledger/ledger.go",
	from: `l.excludes != nil && l.excludes(path)`, to: `false`,
	pkg: "./cmd/byline", tests: "^TestACheckInAnExcludedProjectIsNotKeptFromOutside$",
}, {
	guard: "a retracted record leaves the firehose's log", file: "internal/atproto/localpds/erase.go",
	from: `op.Action != "delete" &&`, to: `false &&`,
	pkg: "./cmd/byline", tests: "^TestRetractRemovesOneNoteAndLeavesTheRestWhole$",
}, {
	guard: "a deletion is checked against the repository", file: "internal/reconcile/accounts/teardown.go",
	from: `return has[path] }`, to: `return has[path] && false }`,
	pkg: "./cmd/byline", tests: "^TestARetractionOutlastsAnOutage$",
}, {
	guard: "an export holds no retracted record", file: "internal/app/history/export.go",
	from: `if account.Withdrawing {`, to: `if false {`,
	pkg: "./cmd/byline", tests: "^TestARetractionOutlastsAnOutage$",
}, {
	guard: "a reader's copy of the journal takes nothing out of the spool", file: "internal/journal/intake/intake.go",
	from: "if !im.ReadOnly {", to: "if true {",
	pkg: "./cmd/byline", tests: "^TestReadingNeedsNoWriteAccess$",
}, {
	guard: "no change is made to a mere copy of the journal", file: "cmd/byline/home.go",
	from: "openHome(refuseReadOnly, run)", to: "openHome(app.OpenReadOnly, run)",
	pkg: "./cmd/byline", tests: "^TestReadingNeedsNoWriteAccess$",
}, {
	guard: "a read without locks is checked", file: "internal/base/sqlite/readonly.go",
	from: "!before.locks() && after != before", to: "!before.locks() && after != before && false",
	pkg: "./internal/base/sqlite", tests: "^TestPeekReadsAgainAfterAWriter$",
}, {
	guard: "a scrub rewrites the file", file: "internal/base/sqlite/upkeep.go",
	from: `Rewrite(ctx, "VACUUM")`, to: `Rewrite(ctx, "SELECT 1")`,
	pkg: "./internal/base/sqlite", tests: "^TestScrubLeavesNoTraceAndHarmsNoRow$",
}, {
	guard: "repair leaves a newer file alone, whatever its header", file: "internal/base/sqlite/lostschema.go",
	from: "found.version, schema.version()); err != nil {", to: "found.version, schema.version()); err != nil && false {",
	pkg: "./internal/app/repair", tests: "^TestANewerJournalWithADamagedHeaderIsLeftAlone$",
}, {
	guard: "redact looks inside compressed trees", file: "internal/reconcile/erasure/files.go",
	from: "text.isIn(inflated(data))", to: "text.isIn(inflated(nil))",
	pkg: "./cmd/byline", tests: "^TestRedactReachesAFileNameInATestedTree$",
}, {
	guard: "removed text is scrubbed", file: "internal/journal/erasures.go",
	from: `err := j.db.Scrub(ctx); err != nil`, to: `err := ctx.Err(); err != nil`,
	pkg: "./cmd/byline", tests: "^TestRedactShowsWhereATextIsAndAsks$",
}, {
	guard: "proof check", file: "internal/app/mcpserver/scrobble.go",
	from: "!call.Holds(key.Proofs())", to: "!call.Holds(key.Proofs()) && false",
	pkg: "./cmd/byline", tests: "^TestServerChecksTheProof$",
}, {
	guard: "the proof covers the agent", file: "internal/note/stamp/stamp.go",
	from: "agentProofVersion, s.Agent, s.Text", to: "agentProofVersion, s.Text",
	pkg: "./internal/app/mcpserver", tests: "^TestAnUnprovedCallIsRefusedWithItsReason$",
}, {
	guard: "a teammate's signature", file: "internal/atproto/bundle/signed.go",
	from: "CAR: car}.openCommit(key)", to: "CAR: car}.openCommit(map[bool]atcrypto.PublicKey{false: key}[true])",
	pkg: "./internal/reconcile/team", tests: "^TestACommitSignedWithAnotherKeyIsNotBelieved$",
}, {
	guard: "only the named operator's vouch counts", file: "internal/journal/team.go",
	from: " AND v.did = r.operator", to: "",
	pkg: "./cmd/byline", tests: "^TestAnImpostorIsNotBelieved$",
}, {
	guard: "a vouch binds the agent's key", file: "internal/atproto/bundle/operators.go",
	from: "operator.vouches[agent.DID] == agent.Key", to: `operator.vouches[agent.DID] != ""`,
	pkg: "./internal/atproto/bundle", tests: "^TestOnlyBothSidesTogetherConfirmAnOperator$",
}, {
	guard: "a missed commit is noticed", file: "internal/reconcile/team/changes.go",
	from: " || e.Since != repo.Rev", to: "",
	pkg: "./internal/reconcile/team", tests: "^TestAnEventThatWasAlteredOrLostIsMadeUpFromTheRepository$",
}, {
	guard: "a bad invite is not tried again", file: "internal/reconcile/accounts/backoff.go",
	from: "wrongSecret && p.step == create)", to: "false)",
	pkg: "./cmd/byline", tests: "^TestABadInviteIsNotTriedAgainUntilTheConfigChanges$",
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
	from: "&& !isNamed {", to: "&& !isNamed && false {",
	pkg: "./cmd/byline", tests: "^TestServeChecksTheHost$",
}, {
	guard: "page token", file: "internal/app/page/guard.go",
	from: "[]byte(g.Token)) == 1", to: "[]byte(g.Token)) == 1 || true",
	pkg: "./cmd/byline", tests: "^TestPageNeedsItsToken$",
}, {
	guard: "the browser's address works once", file: "internal/app/page/guard.go",
	from: "!known || used.Swap(true)", to: "!known || used.Load()",
	pkg: "./cmd/byline", tests: "^TestServeOpensABrowserWithoutShowingItTheToken$",
}, {
	guard: "an agent cannot acknowledge", file: "cmd/byline/ack.go",
	from: "if adapters.InShell() {", to: "if adapters.InShell() && false {",
	pkg: "./cmd/byline", tests: "^TestAckLastsUntilALaterEvent$",
}, {
	guard: "a link's scheme in Markdown", file: "internal/app/page/richtext.go",
	from: `err == nil && u.Host != "" &&`, to: "err == nil ||",
	pkg: "./internal/app/page", tests: "^TestParseMarkdown$",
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
	from: "return v.code.since(run.Tree)", to: "return nil, true",
	pkg: "./internal/evidence/ledger", tests: "^TestNoFalsePassInARandomHistory$",
}, {
	guard: "a change during a check", file: "internal/evidence/ledger/window.go",
	from: "case w.changedByOthers(*run), len(w.changes) > 0 && !disturbedBefore && !disturbedAfter:", to: "case false:",
	pkg: "./internal/evidence/ledger", tests: "^TestChangesDuringALine$",
}, {
	guard: "a pass needs a recorded start", file: "internal/evidence/ledger/window.go",
	from: "unprove(run, startUnseen)", to: "",
	pkg: "./internal/evidence/ledger", tests: "^TestARunWithNoRecordedStartProvesNoPass$",
}, {
	guard: "damage is never a pass", file: "internal/evidence/ledger/log.go",
	from: "state.Lose()", to: "",
	pkg: "./internal/evidence/ledger", tests: "^TestDamageIsNeverAPass$",
}, {
	guard: "no output rests in the ledger", file: "internal/evidence/ledger/ledger.go",
	from: "seal(event.Stored())", to: "seal(event)",
	pkg: "./internal/evidence/ledger", tests: "^TestNoArgumentOrOutputRestsInTheLedger$",
}, {
	guard: "only plain names reach an agent", file: "internal/evidence/explain.go",
	from: "len(name) > maxNameLength ||", to: "",
	pkg: "./internal/evidence/ledger", tests: "^TestAnAlarmPointsAtItsFact$",
}, {
	guard: "a project's settings come from its main branch", file: "internal/evidence/ledger/project.go",
	from: "l.projectFileAt(dir, main.Commit)", to: "l.projectFileAt(dir, git.ReadInfo(dir).Head)",
	pkg: "./cmd/byline", tests: "^TestScripts$/^gate$",
}, {
	guard: "a weakened pass proves no commit", file: "internal/note/proves.go",
	from: " && !v.Weakened", to: "",
	pkg: "./cmd/byline", tests: "^TestEveryViewSaysThatATestWasSkipped$",
}, {
	guard: "a later pass keeps a weakening", file: "internal/evidence/ledger/weakening.go",
	from: "w.carryWeakening(*run, earlier)", to: "w.carryWeakening(*run, nil)",
	pkg: "./internal/evidence/ledger", tests: "^TestWeakeningHoldsWhileItIsTrueOfTheCode$",
}, {
	guard: "no filter is started", file: "internal/evidence/tree/checkout.go",
	from: "range c.filters {", to: "range c.filters[:0] {",
	pkg: "./internal/evidence/tree", tests: "^TestNothingThatARepositoryConfiguresIsStarted$",
}, {
	guard: "the store keeps no content", file: "internal/evidence/tree/build.go",
	from: `"--info-only", `, to: "",
	pkg: "./internal/evidence/tree", tests: "^TestTheStoreKeepsNamesAndNoContent$",
}, {
	guard: "git writes no object into the repository", file: "internal/evidence/tree/checkout.go",
	from: `"GIT_OBJECT_DIRECTORY="`, to: `"UNUSED="`,
	pkg: "./internal/evidence/tree", tests: "^TestTheStoreKeepsNamesAndNoContent$",
}, {
	guard: "the copied index keeps its time", file: "internal/evidence/tree/checkout.go",
	from: "info.ModTime(), info.ModTime())", to: "info.ModTime(), info.ModTime().AddDate(0, 0, 1))",
	pkg: "./internal/evidence/tree", tests: "^TestNoChangeHides$",
}, {
	guard: "a mark in the index hides no change", file: "internal/evidence/tree/listing.go",
	from: `masked := tag != "H"`, to: `masked := tag == "M"`,
	pkg: "./internal/evidence/tree", tests: "^TestNoChangeHides$",
}, {
	guard: "a config hides no change", file: "internal/evidence/tree/checkout.go",
	from: `"core.trustctime=true",`, to: "",
	pkg: "./internal/evidence/tree", tests: "^TestNoChangeHides$",
}, {
	guard: "a remembered tree hides no change", file: "internal/evidence/tree/stat.go",
	from: "s.modified, s.changed)", to: "s.modified, 0)",
	pkg: "./internal/evidence/tree", tests: "^TestNoChangeHides$",
}, {
	guard: "a dirty submodule matches no commit", file: "internal/evidence/tree/nested.go",
	from: "committed == tree.ID &&", to: `committed != "" &&`,
	pkg: "./internal/evidence/tree", tests: "^TestNoChangeHides$",
}, {
	guard: "the temporary store is private", file: "internal/evidence/tree/store.go",
	from: " || !isPrivate(temporary)", to: "",
	pkg: "./internal/evidence/tree", tests: "^TestAStoreThatCannotBeWritten$",
}, {
	guard: "a pass needs the output's end", file: "internal/evidence/cmdline/view.go",
	from: "v.keepsEnd = v.keepsEnd && cutNothing", to: "",
	pkg: "./internal/evidence/cmdline", tests: "^TestRecordingsThroughFilters$",
}, {
	guard: "only a known task can end", file: "internal/evidence/ledger/call.go",
	from: " || !task.isEndedBy(end)", to: "",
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
	guard: "only a listed state succeeds", file: "internal/reconcile/runs/source.go",
	from: "case slices.Contains(s.Succeeded, answer.State):", to: "case !slices.Contains(s.Failed, answer.State):",
	pkg: "./internal/reconcile/runs", tests: "^TestOnlyAListedStateEndsARun$",
}, {
	guard: "run id validation", file: "internal/note/outside.go",
	from: "if !IsRunWord(text) {", to: "if false {",
	pkg: "./internal/app/bridge", tests: "^TestAModelChoosesOnlyASourceAndAPlainID$",
}, {
	guard: "a wake's once-only claim", file: "internal/app/bridge/wake.go",
	from: "err = h.Journal.ClaimMessages(ctx, due, self)", to: "err = nil",
	pkg: "./internal/app/bridge", tests: "^TestRacingHooksWakeOnce$",
}, {
	guard: "one send-back a turn", file: "hook/sendback.go",
	from: `slices.Contains(turns, h.event.TurnID)`, to: `slices.Contains(turns, h.event.TurnID) && false`,
	pkg: "./cmd/byline", tests: "^TestSendBackIsOnceATurnAndCannotLoop$",
}, {
	guard: "no loop of send-backs through wakes", file: "hook/sendback.go",
	from: `len(earlier) >= maxAlone`, to: `len(earlier) < 0`,
	pkg: "./cmd/byline", tests: "^TestSendBackIsOnceATurnAndCannotLoop$",
}, {
	guard: "no model's words in a warning", file: "hook/feedback.go",
	from: `id[strings.LastIndexByte(id, '-')+1:]`, to: `id`,
	pkg: "./cmd/byline", tests: "^TestAParentHearsOfResultsThatNoEventAnnounces$",
}, {
	guard: "no title with answers off", file: "hook/activity.go",
	from: `if h.config().Answers {`, to: `if true {`,
	pkg: "./cmd/byline", tests: "^TestATitleIsLocalMaskedAndInert$",
}, {
	guard: "a targeted test backs no claim about all", file: "internal/evidence/subject.go",
	from: `case p.isFull() && reachesChanges,`, to: `case reachesChanges,`,
	pkg: "./internal/evidence", tests: "^Example$",
}, {
	guard: "check needs a full test", file: "internal/note/proves.go",
	from: `if scope != Full {`, to: `if false {`,
	pkg: "./cmd/byline", tests: "^TestCheckNeedsAFullPassAndNoFailure$",
}, {
	guard: "a general check needs tests", file: "internal/note/proves.go",
	from: `kind == General && ranTests`, to: `kind == General`,
	pkg: "./cmd/byline", tests: "^TestOnlyTestsPassTheGate$",
}, {
	guard: "a failure is pruned only with the pass that it overruled", file: "internal/journal/prunecode.go",
	from: `w.tree = candidate.tree`, to: `w.id = candidate.id`,
	pkg: "./cmd/byline", tests: "^TestPruneCoversChecksAndEdits$",
}, {
	guard: "nothing private in a pull request", file: "internal/app/render/markdown.go",
	from: `if private {`, to: `if true {`,
	pkg: "./cmd/byline", tests: "^TestMarkdownKeepsPrivateThingsOutAndTextInert$",
}, {
	guard: "a model's text stays text in a pull request", file: "internal/app/render/markdown.go",
	from: `plain.MarkdownCode(a.Task)`, to: `a.Task`,
	pkg: "./cmd/byline", tests: "^TestMarkdownKeepsPrivateThingsOutAndTextInert$",
}, {
	guard: "a disputed line has no author", file: "internal/evidence/authorship/attribute.go",
	from: `disputed[at] = true`, to: `disputed[at] = false`,
	pkg: "./internal/evidence/authorship", tests: "^TestAttribution$",
}, {
	guard: "a later signed failure", file: "internal/atproto/bundle/statement.go",
	from: `p.Pass != nil && p.Failure == nil`, to: `p.Pass != nil`,
	pkg: "./cmd/byline", tests: "^TestVerifyRequiresASignedPassOnTheCommit$",
}, {
	guard: "Codex's exit status is the transcript's", file: "internal/harness/codex/command.go",
	from: "if !succeeded && !failed {", to: "if !succeeded && !failed && false {",
	pkg: "./internal/harness/codex", tests: "^TestTheExitStatusIsTheTranscripts$",
}, {
	guard: "Gemini's caller is proved", file: "internal/harness/gemini/caller.go",
	from: "return caller{}, errManyCallers", to: "return found[0], nil",
	pkg: "./internal/harness/gemini", tests: "^TestOnlyATranscriptProvesWhoCalled$",
}, {
	guard: "a stamp with no call id is good once", file: "internal/app/mcpserver/scrobble.go",
	from: "err == nil && !bound {", to: "false {",
	pkg: "./cmd/byline", tests: "^TestAStampIsGoodOnceInEachHarness$",
}, {
	guard: "a missing hook blocks no tool", file: "internal/app/install/hooks.go",
	from: `" --pid=$PPID" + guard`, to: `" --pid=$PPID"`,
	pkg: "./cmd/byline", tests: "^TestAMissingOrCrashedHookBlocksNoTool$",
}}
