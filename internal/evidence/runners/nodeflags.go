package runners

// The long options that mean the same to each of Node's test runners and linters that has them.
const (
	scriptPlain = "--ci --run --test --silent --verbose --quiet --coverage --no-coverage --runInBand --bail --forceExit --detectOpenHandles --exit " +
		"--no-cache --cache --cache-location= --color --no-color --colors --watch=false --watchAll=false --no-watch --reporter= --reporters= " +
		"--test-reporter= --maxWorkers= --workers= --timeout= --testTimeout= --test-timeout= --recursive --noEmit --pretty --max-warnings= --ext= " +
		"--format= --experimental-strip-types --pool= --no-file-parallelism --no-isolate --retry= --retries= --headed --trace= --require= --env= " +
		"--environment= --coverageReporters= --collectCoverageFrom= --logHeapUsage --noStackTrace --hideSkippedTests --no-watchman --mode= " +
		"--max-diagnostics= --colors=off --no-warn-ignored --report-unused-disable-directives --error-on-warnings --deny-warnings --type-aware " +
		"--forbid-only --update=none --update-snapshots=none "
	scriptNarrow = "--testNamePattern= --testPathPattern= --testPathPatterns= --test-name-pattern= --test-only --grep= --fgrep= --grep-invert= " +
		"--project= --projects= --shard= --selectProjects= --ignoreProjects= --config= --runTestsByPath --skipLibCheck --testPathIgnorePatterns= " +
		"--testMatch= --testRegex= --roots= --onlyChanged --only-changed --changed --changedSince= --lastCommit --findRelatedTests --exclude= " +
		"--ignore= --dir= --root= --rootDir= --filter= --only= --skip= --staged --ignore-pattern= --rule= --last-failed --lastFailed --onlyFailures "
	scriptSkips   = "--coverageThreshold= --diagnostic-level= --ignore-snapshots "
	scriptLenient = "--passWithNoTests --pass-with-no-tests "
	scriptIdle    = "--listTests --list --showConfig --clearCache --init --watch --watchAll --print-config= --collectTests "
	scriptWrites  = "--fix --write --unsafe --apply "
	scriptUpdates = "--update --updateSnapshot --update-snapshot --update-snapshots "
)

// ScriptFlags are the options that a package's script passes on to some runner.
// A letter that narrows any of the usual runners is taken to narrow the script.
var ScriptFlags = Flags{
	Plain:     scriptPlain + "-i",
	Narrow:    scriptNarrow + "-t= -g= -c= -r= -f -o",
	Skips:     scriptSkips,
	Lenient:   scriptLenient,
	Idle:      scriptIdle + "-v",
	Writes:    scriptWrites,
	Updates:   scriptUpdates + "-u",
	Reformats: "--json",
}

var jestFlags = Flags{
	Plain:     scriptPlain + "-i -b -e -w= --randomize --seed= --coverageDirectory= --coverageProvider=",
	Narrow:    scriptNarrow + "-t= -c= -f -o",
	Skips:     scriptSkips,
	Lenient:   scriptLenient,
	Idle:      scriptIdle + "-v",
	Updates:   scriptUpdates + "-u",
	Reformats: "--json",
}

var vitestFlags = Flags{
	Plain:   scriptPlain + "--globals",
	Narrow:  scriptNarrow + "-t= -c= -r= -p= --sinceLastRun --tagsFilter=",
	Lenient: scriptLenient,
	Idle:    scriptIdle + "-v -w",
	Updates: scriptUpdates + "-u",
}

var mochaFlags = Flags{
	Plain:   scriptPlain + "-b -c -C -p --parallel -j= --jobs= -r= -R= -s= --slow= -t= -u= --ui= --full-trace --check-leaks",
	Narrow:  scriptNarrow + "-f= -g= -i --invert --extension=",
	Lenient: "--pass-on-failing-test-suite",
	Idle:    scriptIdle + "-V -w",
	Updates: scriptUpdates,
}

var playwrightFlags = Flags{
	Plain:   scriptPlain + "-j= -x --max-failures= --fully-parallel --repeat-each= --fail-on-flaky-tests",
	Narrow:  scriptNarrow + "-c= -g= -G= --no-deps",
	Skips:   scriptSkips,
	Lenient: scriptLenient,
	Idle:    scriptIdle + "--ui",
	Updates: scriptUpdates + "-u",
}

var bunTestFlags = Flags{
	Plain:   scriptPlain + "-r= --preload=",
	Narrow:  scriptNarrow + "-t= -c=",
	Lenient: scriptLenient,
	Idle:    scriptIdle + "-v",
	Updates: scriptUpdates + "-u",
}

var nodeLintFlags = Flags{
	Plain:  scriptPlain + "-f=",
	Narrow: scriptNarrow + "-c=",
	Skips:  scriptSkips,
	Idle:   scriptIdle + "-v -V",
	Writes: scriptWrites,
}
