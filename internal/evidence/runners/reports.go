package runners

// The parts that several reports share.
const (
	scriptFile = `(?P<place>\S+\.[cm]?[jt]sx?)`
	pythonFile = `(?P<place>\S+\.py)`
	// pytestName leaves out a test's class and its parameters.
	pytestName = `::(\w+::)*(?P<test>\w+)`
)

// Go counts tests only with -v or -json. A subtest counts beside its parent, and only the parent is named.
var goTestReport = Report{
	Counts:    `\s*--- ((?P<passed>PASS)|(?P<failed>FAIL)|(?P<skipped>SKIP)): `,
	First:     `=== RUN `,
	Scattered: true,
	Failing:   `\s*--- FAIL: (?P<test>[^\s/]+)|FAIL\s+(?P<place>\S+)\s+(\d|\[)`,
	Passing:   `ok\s.*\[no tests to run\]|ok\s+(?P<place>\S+)`,
	Replayed:  `ok\s+(?P<place>\S+)\s+\(cached\)`,
	Executed:  `(ok|FAIL)\s+(?P<place>\S+)\s+(\d|\[)`,
}

var gotestsumReport = Report{
	Counts:   `DONE (?P<total>\d+) tests?(, (?P<skipped>\d+) skipped)?(, (?P<failed>\d+) failures?)?`,
	Failing:  `=== FAIL: (?P<place>\S+) (?P<test>[^\s/]*)|✖ +(?P<place>\S+)`,
	Passing:  `✓ +(?P<place>\S+)`,
	Replayed: `✓ +(?P<place>\S+) \(cached\)`,
	Executed: `(✓|✖) +(?P<place>\S+)`,
}

// Only the files in tests/ are places, since every crate has a src/lib.rs.
var cargoTestReport = Report{
	Counts:    `test result: \w+\. (?P<passed>\d+) passed; (?P<failed>\d+) failed; (?P<skipped>\d+) ignored`,
	Scattered: true,
	Heading:   `\s*(Running (?P<place>tests[/\\]\S+)|Running |Doc-tests )`,
	Failing: `test (\w+::)*(?P<test>\w+)( - should panic)? \.\.\. FAILED$|---- (\w+::)*(?P<test>\w+) stdout ----|` +
		`test \S+ - (\w+::)*(?P<test>\w+) \(line \d+\).* FAILED$|test result: FAILED`,
	Passing: `test result: ok\. [1-9]`,
}

var nextestReport = Report{
	Counts: `\s*Summary \[.*\] [\d/]+ tests? run: (?P<passed>\d+) passed( \([^)]*\))?(, (?P<failed>\d+) failed( \([^)]*\))?)?` +
		`(, (?P<failed>\d+) exec failed)?(, (?P<failed>\d+) timed out)?, (?P<skipped>\d+) skipped`,
	Failing:          `\s*(FAIL|TIMEOUT|SIG[A-Z]+) \[.*\] (\(.*\) )?(?P<place>\S+) (\w+::)*(?P<test>\w+)$`,
	Passing:          `\s*PASS \[.*\] (\(.*\) )?(?P<place>\S+) \S+$`,
	PassingIsPartial: true,
}

var pytestReport = Report{
	Counts: `(=+ )?(((?P<failed>\d+) failed|(?P<failed>\d+) errors?|(?P<passed>\d+) passed|(?P<passed>\d+) xpassed|` +
		`(?P<skipped>\d+) skipped|(?P<skipped>\d+) xfailed|\d+ (deselected|warnings?|rerun|subtests \w+)),? )+in \d`,
	Failing:          `(\[gw\d+\] \[.*\] )?(FAILED|ERROR) ` + pythonFile + `(` + pytestName + `| - |$)|` + pythonFile + pytestName + `.* (FAILED|ERROR)\b`,
	Passing:          pythonFile + `(::.* PASSED\b| [sxX]*\.[.sxX]*( +\[.*\])?$)|\[gw\d+\] \[.*\] PASSED ` + pythonFile,
	PassingIsPartial: true,
}

var unittestReport = Report{
	Counts: `Ran (?P<total>\d+) tests? in |(OK|FAILED) \(((failures=(?P<failed>\d+)|errors=(?P<failed>\d+)|skipped=(?P<skipped>\d+)|` +
		`expected failures=(?P<skipped>\d+)|unexpected successes=(?P<failed>\d+))(, )?)+\)$`,
	First:   `Ran \d+ tests? in `,
	Failing: `ERROR: (?P<place>\S+) \(unittest\.loader\.|(FAIL|ERROR): (?P<test>\w+) \((?P<place>[\w.]+?)\.[A-Z]\w*(\.\w+)?\)`,
}

var jestReport = Report{
	Counts: `Tests: +((?P<failed>\d+) failed, )?((?P<skipped>\d+) skipped, )?((?P<skipped>\d+) todo, )?(\d+ passed, )?(?P<total>\d+) total`,
	Failing: `\s+● (Console$|Test suite failed to run|.*(Warning|Error):$|process\.exit called|Cannot log after| )|` +
		`\s+● (.* › )?(?P<test>.+)|\s*✕ (?P<test>.+?)( \(\d+ m?s\))?$|\s*FAIL +(\S+ +)??` + scriptFile + `( \(|$)`,
	Passing: `\s*PASS +(\S+ +)??` + scriptFile + `( \(|$)`,
}

var vitestReport = Report{
	Counts: `\s*Tests +((?P<failed>\d+) failed|(?P<passed>\d+) passed|(?P<skipped>\d+) expected fail|(?P<skipped>\d+) skipped|` +
		`(?P<skipped>\d+) todo| \| )+ \(\d+\)$`,
	Failing: `\s*FAIL +(\S+ +)??` + scriptFile + `( > (.* > )?(?P<test>.+)| \[)|\s*❯ +(\S+ +)??` + scriptFile + ` +\(\d+ tests? \| \d+ failed`,
	Passing: `\s*✓ +(\S+ +)??` + scriptFile + ` +\(\d+( tests?)?[ )]`,
}

var mochaReport = Report{
	Counts: `\s*((?P<passed>\d+) passing \(|(?P<skipped>\d+) pending$|(?P<failed>\d+) failing$)`,
	First:  `\s*\d+ passing \(`,
	// After the counts, a failure is listed again under the name of its suite, with two spaces before it.
	Failing: ` {4,}\d+\) (?P<test>.+)|\s*\d+\) (?P<test>.+):$`,
}

var nodeTestReport = Report{
	Counts: nodeTestMark + `(pass (?P<passed>\d+)|(fail|cancelled) (?P<failed>\d+)|(skipped|todo) (?P<skipped>\d+))$`,
	First:  nodeTestMark + `pass \d+$`,
	Failing: `\s*not ok \d+ - (?P<test>[^#]+)$|\s*✖ (?P<test>.+) \([\d.]+ms\)$|` +
		`(test at |\s*location: ')` + scriptFile + `:\d+:\d+`,
}

var bunReport = Report{
	Counts:           `\s*((?P<passed>\d+) pass|(?P<skipped>\d+) (skip|todo)|(?P<failed>\d+) fail)$`,
	First:            `\s*\d+ pass$`,
	Heading:          scriptFile + `:$|\d+ tests? (failed|skipped|todo):$`,
	Failing:          `(\(fail\)|✗) (.* > )?(?P<test>.+?)( \[[\d.]+m?s\])?$|# Unhandled error between tests`,
	Passing:          `\(pass\) |✓ `,
	PassingIsPartial: true,
}

var playwrightReport = Report{
	Counts:    `\s*((?P<passed>\d+) (passed \(|flaky$)|(?P<failed>\d+) (failed|interrupted)$|(?P<skipped>\d+) (skipped|did not run)$)`,
	Scattered: true,
	// The list under "failed" is also where a flaky test is named, so the numbered details are read.
	Failing:          `\s*\d+\) (\[.*\] › )?` + scriptFile + `:\d+:\d+ › (.* › )?(?P<test>.+?)( ─+)?$`,
	Passing:          `\s*(✓|ok) +\d+ (\[.*\] › )?` + scriptFile + `:\d+`,
	PassingIsPartial: true,
}

var denoReport = Report{
	Counts: `(ok|FAILED) \| (?P<passed>\d+) passed( \(\d+ steps?\))? \| (?P<failed>\d+) failed( \(\d+ steps?\))?` +
		`( \| (?P<skipped>\d+) ignored)?`,
	Heading:          `running \d+ tests? from (?P<place>\S+)`,
	Failing:          `(?P<test>\S.*) \.\.\. FAILED \(`,
	Passing:          `\S.* \.\.\. ok \(`,
	PassingIsPartial: true,
}

var rspecReport = Report{
	Counts:  `(?P<total>\d+) examples?, (?P<failed>\d+) failures?(, (?P<skipped>\d+) pending)?`,
	Failing: `rspec '?(?P<place>\S+\.rb)\S* # (?P<test>.+)|An error occurred while loading (?P<place>\S+\.rb)`,
}

var minitestReport = Report{
	Counts:  `(?P<total>\d+) (runs|tests), \d+ assertions, (?P<failed>\d+) failures, (?P<failed>\d+) errors, (?P<skipped>\d+) skips`,
	Failing: `[\w:]+#(?P<test>test_.*?)( \[(?P<place>\S+\.rb):\d+\])?:$`,
}

var mavenReport = Report{
	Counts:    mavenLevel + `Tests run: (?P<total>\d+), Failures: (?P<failed>\d+), Errors: (?P<failed>\d+), Skipped: (?P<skipped>\d+)(, Flakes: \d+)?$`,
	Scattered: true,
	Failing: `\[ERROR\] {3}(?P<place>\w+)\.(?P<test>\w+)\S* |` +
		mavenLevel + `Tests run: .*<<< (FAILURE|ERROR)! --? in (\w+\.)*(?P<place>\w+)$`,
	Passing: mavenLevel + `Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, .* --? in (\w+\.)*(?P<place>\w+)$`,
}

// Gradle counts the tests only of a task that failed.
var gradleReport = Report{
	Counts:    `(?P<total>\d+) tests? completed, (?P<failed>\d+) failed(, (?P<skipped>\d+) skipped)?$`,
	Scattered: true,
	Failing:   `(?P<place>[\w.$]+) > (.* > )?(?P<test>.+?)(\(.*\))? FAILED$`,
	Replayed:  `> Task (?P<place>\S*:test) (UP-TO-DATE|FROM-CACHE)$`,
	Executed:  `> Task (?P<place>\S*:test)( FAILED)?$`,
}

var dotnetReport = Report{
	Counts: `(Passed|Failed|Skipped)! +- Failed: +(?P<failed>\d+), Passed: +(?P<passed>\d+), Skipped: +(?P<skipped>\d+)|` +
		`Test summary: total: \d+, failed: (?P<failed>\d+), succeeded: (?P<passed>\d+), skipped: (?P<skipped>\d+)`,
	Scattered: true,
	Failing:   `\s*Failed (\w+\.)*(?P<test>\w+)(\(.*\))? \[`,
}

var phpunitReport = Report{
	Counts: `OK \((?P<total>\d+) tests?, |Tests: (?P<total>\d+), Assertions: \d+(, (Errors: (?P<failed>\d+)|Failures: (?P<failed>\d+)|` +
		`Skipped: (?P<skipped>\d+)|Incomplete: (?P<skipped>\d+)|[\w ]+: \d+))*\.`,
	Failing: `\d+\) (\w+\\)*(?P<place>\w+)::(?P<test>\w+)`,
}

// An umbrella project prints counts for each application.
var mixReport = Report{
	Counts: `((?P<total>\d+) doctests?, )?((?P<total>\d+) propert(y|ies), )?((?P<total>\d+) tests?, )?(?P<failed>\d+) failures?` +
		`(, (?P<skipped>\d+) excluded)?(, (?P<failed>\d+) invalid)?(, (?P<skipped>\d+) skipped)?( \(\d+ excluded\))?$`,
	Scattered: true,
	Failing:   `\s*\d+\) test (?P<test>.+) \([\w.]+\)$|\s+(?P<place>\S+_test\.exs):\d+$`,
}

var ctestReport = Report{
	Counts:  `\d+% tests passed(, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)`,
	Failing: `\s*\d+ - (?P<test>\S+) \((Failed|Timeout|SEGFAULT|ILLEGAL|Subprocess aborted)\)`,
}

// Bazel's tests are its targets.
var bazelReport = Report{
	Counts: `Executed \d+ out of \d+ tests?: (((?P<passed>\d+) tests? pass(es)?|(?P<failed>\d+) fails? to build|(?P<failed>\d+) fails? locally|` +
		`(?P<failed>\d+) fails? remotely|(?P<skipped>\d+) w\w+ skipped)(, | and )?)+\.$`,
	Failing:     `(?P<place>//\S*:(?P<test>\S+)) +(FAILED|TIMEOUT) `,
	Passing:     `(?P<place>//\S+) +(\(cached\) )?PASSED `,
	Replayed:    `(?P<place>//\S+) +\(cached\) PASSED `,
	CacheCounts: `Executed (?P<executed>\d+) out of (?P<total>\d+) test`,
}

var batsReport = Report{
	Counts:    `ok \d+ .* # (?P<skipped>skip)|(?P<passed>ok) \d+ |(?P<failed>not ok) \d+ `,
	First:     `1\.\.\d+$`,
	Scattered: true,
	Failing:   `not ok \d+ (?P<test>[^-].*?)( in \d+ms)?$|# .*in test file (?P<place>\S+), line `,
}

var turboReport = Report{
	Hides:       `\S+: cache hit.*suppressing logs`,
	Replayed:    `(?P<place>[^\s:]+):\S+: cache hit`,
	Executed:    `(?P<place>[^\s:]+):\S+: cache (miss|(?P<uncached>bypass))`,
	CacheCounts: `\s*Cached: +(?P<replayed>\d+) cached, (?P<total>\d+) total`,
}

var nxReport = Report{
	Hides:    `\s*(Output of \d+ successful|✔ +nx run )`,
	Replayed: `\s*(>|✔) +(nx run )?(?P<place>[^\s:]+):\S+ +\[(local cache|remote cache|existing outputs match)`,
	Executed: `\s*(>|✔|✖) +(nx run )?(?P<place>[^\s:]+):\S+( \(.*\))?$`,
	CacheCounts: `\s*Cache: +(?P<replayed>\d+)/(?P<total>\d+) hit|` +
		`\s*Nx read the output from the cache instead of running the command for (?P<replayed>\d+) out of (?P<total>\d+) `,
}
