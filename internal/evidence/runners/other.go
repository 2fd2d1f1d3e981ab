package runners

import "github.com/byline-dev/byline/internal/note"

var (
	php    = Family{Name: "php", Files: "composer.json phpunit.xml phpunit.xml.dist"}
	elixir = Family{Name: "elixir", Files: "mix.exs", Settings: "mix.exs"}
	swift  = Family{Name: "swift", Files: "Package.swift"}
	dart   = Family{Name: "dart", Files: "pubspec.yaml"}
	zig    = Family{Name: "zig", Files: "build.zig"}
	cmake  = Family{Name: "cmake", Files: "CMakeLists.txt"}
	bazel  = Family{Name: "bazel", Files: "MODULE.bazel WORKSPACE WORKSPACE.bazel"}
)

var phpFlags = Flags{
	Plain: "--colors --testdox --no-coverage --coverage --coverage-text --stop-on-failure --no-progress --parallel --compact --memory-limit= --error-format= " +
		"--ansi --no-ansi --no-interaction -d= -v",
	Narrow: "--filter= --testsuite= --group= --exclude-group= -c= --configuration= --level= -l=", Idle: "--list-tests --list-suites --list-groups",
	Writes: "--generate-baseline", Updates: "--update-snapshots -d=--update-snapshots",
}

var pestOutput = Output{
	Passes: []Pattern{`\s*Tests: +(\d+ (skipped|todos?|incomplete), )*\d+ passed`}, Fails: `\s*Tests: .*\d+ failed|\s*FAIL +Code coverage below`, Symptoms: `\s*(FAIL|FAILED) +Tests\\`,
	Chatter: `\s*(Duration|Time|Parallel): `, Empty: `\s*INFO +No tests found`, Nothing: `\s*INFO +No tests found`,
}

var mixFlags = Flags{
	Plain:  "--trace --cover --color --no-color --seed= --max-failures= --max-cases= --force --no-deps-check --timeout=",
	Narrow: "--only= --exclude= --failed --stale", Strict: "--warnings-as-errors --strict", Wider: "--include=", Verify: "--check-formatted",
}

const elixirErrors = `== Compilation error in file|\*\* \((CompileError|SyntaxError|TokenMissingError|MismatchedDelimiterError)\)|Compilation failed due to warnings`

var swiftFlags = Flags{
	Plain:  "-v --verbose -q -c= --configuration= --parallel --no-parallel --enable-code-coverage --build-tests --disable-sandbox -j=",
	Narrow: "--filter= --skip= --target= --product= --skip-build", Idle: "-l --list-tests --show-bin-path", Chdir: "--package-path=",
}

const swiftErrors = `\S.*\.swift:\d+(:\d+)?: error: |error: (fatalError|emit-module command failed)`

var dartFlags = Flags{
	Plain:  "-r= --reporter= -j= --concurrency= --no-color --color --no-pub --coverage --timeout= --fail-fast -o= --output=",
	Skips:  "--no-fatal-infos --no-fatal-warnings",
	Narrow: "-n= --name= -N= --plain-name= -t= --tags= -x= --exclude-tags=", Strict: "--fatal-infos --fatal-warnings", Updates: "--update-goldens", Reformats: "--machine",
}

const dartProgress = `\d+:\d+ \+\d+( ~\d+)?`

var dartTestOutput = Output{
	Passes: []Pattern{dartProgress + `: All (other )?tests passed!|🎉 \d+ tests? passed`}, Decides: true, Fails: dartProgress + ` -\d+: |::error::\d+ tests? passed`,
	Empty: dartProgress + `: All tests skipped|No tests ran`, Nothing: `No tests (ran|were found|match)|No test files were passed|Test directory .* (not found|does not appear)`,
}

var dartAnalyzeOutput = Output{Passes: []Pattern{`No issues found!`}, Fails: `\s*error (-|•) `}

var bazelFlags = Flags{
	Whole: "//... ... //...:all", Plain: "--test_output= -c= --compilation_mode= -k --keep_going --jobs= --color= --curses= --verbose_failures " +
		"--nocache_test_results --cache_test_results --noshow_progress --test_summary= --runs_per_test=",
	Narrow: "--test_filter= --test_tag_filters= --test_size_filters= --test_arg=", Wider: "--config=", Idle: "--nobuild",
}

const bazelErrors = `(FAILED|ERROR): Build did NOT complete successfully`

var otherRunners = [...]Runner{
	{
		Commands: "phpunit|paratest", Kind: note.Test, Family: &php, Flags: &phpFlags,
		Output: &Output{
			Report: &phpunitReport,
			Passes: []Pattern{`OK \(\d+ tests?, `}, Decides: true, Fails: `(FAILURES|ERRORS)!$|Tests: \d+, Assertions: \d+, (Errors|Failures): |An error occurred inside PHPUnit`,
			Symptoms: `There (was|were) \d+ (failure|error)s?:|(PHP )?(Parse|Fatal) error: `, Chatter: `Generating code coverage report`,
			Empty: `No tests executed!`, Ran: `OK`, Nothing: `No tests executed!|Test file .* not found`,
		},
	},
	{Commands: "pest", Kind: note.Test, Family: &php, Flags: &phpFlags, Output: &pestOutput},
	{Commands: "artisan test", Kind: note.Test, Family: &php, Flags: &phpFlags, Output: &pestOutput},
	{
		Commands: "phpstan|phpstan analyse|phpstan analyze", Kind: note.Typecheck, Family: &php, Flags: &phpFlags,
		Output: &Output{Passes: []Pattern{`\s*\[OK\] No errors`}, Fails: `\s*\[ERROR\] Found \d+ errors?`},
	},
	{
		Commands: "mix test", Kind: note.Test, Family: &elixir, Flags: &mixFlags,
		Output: &Output{ // an umbrella prints a summary for each application
			Report: &mixReport,
			Passes: []Pattern{`(\d+ \w+, )+0 failures(, \d+ (excluded|skipped))*( \(\d+ excluded\))?$|Result: \d+ passed`},
			Fails:  `(\d+ \w+, )+([1-9]\d* failures?|0 failures.*\d+ invalid)|Failed: \d+ |Coverage test failed|ERROR! Test suite aborted|` + elixirErrors, Symptoms: `\s*\d+\) (doc)?test `,
			Whole: true, Gate: "apps_path --cover --warnings-as-errors", Chatter: `Randomized with seed`, Empty: `There are no tests to run|0 failures$`,
			Nothing: `Paths given to "mix test" did not match|The --only option was given`,
		},
	},
	{
		Commands: "mix compile", Kind: note.Build, Family: &elixir, Flags: &mixFlags,
		Output: &Output{Silent: true, Blanks: 3, Chatter: `Compiling \d+ files? |Generated \w+ app$`, Fails: elixirErrors},
	},
	{
		Commands: "mix credo", Kind: note.Lint, Family: &elixir, Flags: &mixFlags,
		Output: &Output{Passes: []Pattern{`\d+ mods/funs, found no issues`}, Symptoms: `\d+ mods/funs, found \d`},
	},
	{
		Commands: "mix format", Kind: note.Format, Family: &elixir, Flags: &mixFlags, Formatter: true,
		Output: &Output{Silent: true, Blanks: 5, Fails: `\*\* \(Mix\) mix format failed`},
	},
	{
		Commands: "ctest", Kind: note.Test, Family: &cmake, Operands: Names,
		Flags: &Flags{
			Plain:  "--output-on-failure -V -VV --verbose -j= --parallel= -C= --build-config= --timeout= --progress --stop-on-failure --no-tests= --test-dir= --preset=",
			Narrow: "-R= --tests-regex= -E= --exclude-regex= -L= -LE= -I= --rerun-failed", Idle: "-N --show-only --print-labels --list-presets",
		},
		Output: &Output{
			Report: &ctestReport,
			Passes: []Pattern{`100% tests passed(, 0 tests failed)? out of `}, Decides: true, Fails: `\d+% tests passed, [1-9]\d* tests? failed|The following tests FAILED:|Errors while running CTest`,
			Symptoms: `\s*\d+/\d+ Test +#\d+: .*\*\*\*(Failed|Exception|Timeout)`, Chatter: `Total Test time`, Empty: `No tests were found|No test configuration file found`, Nothing: `No tests were found`,
		},
	},
	{
		Name: "cmake --build", Commands: "cmake", Needs: "--build", Kind: note.Build, Family: &cmake, Operands: Names,
		Flags:  &Flags{Plain: "--build= --config= -j= --parallel -v --verbose --clean-first", Narrow: "--target= -t=", Idle: "--target=clean --target=help"},
		Output: &Output{Fails: `ninja: build stopped|FAILED: \S|g?make(\[\d+\])?: \*\*\* .*Error \d+$|\S+:\d+:\d+: (fatal )?error: `},
	},
	{
		Commands: "bazel test|bazelisk test", Kind: note.Test, Family: &bazel, Flags: &bazelFlags, Operands: Names,
		Output: &Output{
			Report: &bazelReport,
			Passes: []Pattern{`Executed \d+ out of \d+ tests?: \d+ tests? pass(es)?\.$`},
			Fails:  `Executed \d+ out of \d+ tests?: .*fails? |INFO: Build completed, \d+ tests? FAILED|//\S+ +(FAILED|TIMEOUT) |` + bazelErrors,
			Doubts: `All tests passed but there were other errors`, Nothing: `ERROR: (No test targets were found|no such (package|target))`, NothingExits: "2 4",
		},
	},
	{
		Commands: "bazel build|bazelisk build", Kind: note.Build, Family: &bazel, Flags: &bazelFlags, Operands: Names,
		Output: &Output{Passes: []Pattern{`INFO: Build completed successfully`}, Fails: bazelErrors, Empty: `INFO: Found 0 targets`, Ran: `INFO: Found [1-9]`, NothingExits: "2"},
	},
	{Commands: "swift test list", Family: &swift},
	{
		Commands: "swift test", Kind: note.Test, Family: &swift, Flags: &swiftFlags, Operands: Names,
		Output: &Output{ // XCTest's summary comes first, and then that of Swift Testing
			Passes: []Pattern{`Test Suite '(All|Selected) tests' passed|\S+ +Test run with \d+ tests? .*passed`}, Above: `Test Suite '(All|Selected) tests' passed`,
			Fails:   `Test (Suite|Case) '.*' failed|\s*Executed \d+ tests?, with (.* and )?[1-9]\d* failure|\S+ +Test run with .* failed|` + swiftErrors,
			Chatter: `\s*Executed \d+ tests?, with (.* and )?0 failures`, Empty: `\s*Executed 0 tests|\S+ +Test run with 0 tests|warning: No matching test cases`,
			Ran: `\s*Executed [1-9]|\S+ +Test run with [1-9]`, Nothing: `error: no tests found`,
		},
	},
	{
		Commands: "swift build", Kind: note.Build, Family: &swift, Flags: &swiftFlags, Operands: Names,
		Output: &Output{Passes: []Pattern{`(\[\d+/\d+\] )?(Build complete!|Build of \w+:? '.*' complete!)`}, Fails: swiftErrors, Symptoms: `error: `},
	},
	{Name: "xcodebuild test", Commands: "xcodebuild", Goals: "test", Kind: note.Test, Family: &swift, Flags: &xcodeFlags, Operands: Names, Output: &xcodeOutput},
	{Name: "xcodebuild build", Commands: "xcodebuild", Goals: "build", Kind: note.Build, Family: &swift, Flags: &xcodeFlags, Operands: Names, Output: &xcodeOutput},
	{Commands: "dart test", Kind: note.Test, Family: &dart, Flags: &dartFlags, Output: &dartTestOutput},
	{Commands: "flutter test", Kind: note.Test, Family: &dart, Flags: &dartFlags, Output: &dartTestOutput},
	{Commands: "dart analyze", Kind: note.Lint, Family: &dart, Flags: &dartFlags, Output: &dartAnalyzeOutput},
	{
		Commands: "dart format", Kind: note.Format, Family: &dart, Formatter: true, Flags: &Flags{Plain: "-o= --output= -l= --line-length=", Verify: "--set-exit-if-changed"},
		Output: &Output{Passes: []Pattern{`Formatted \d+ files? \(0 changed\)`}, Whole: true, Fails: `Formatted \d+ files? \([1-9]`, Doubts: `Could not format`},
	},
	{Commands: "flutter analyze", Kind: note.Lint, Family: &dart, Flags: &dartFlags, Output: &dartAnalyzeOutput},
	{Commands: "zig build test", Kind: note.Test, Family: &zig, Flags: &zigFlags, Operands: Names, Output: &zigOutput},
	{
		Commands: "bats", Kind: note.Test,
		Flags: &Flags{
			Plain: "-r --recursive -t --tap -T --timing -j= --jobs= --print-output-on-failure", Narrow: "-f= --filter= --filter-tags= --filter-status=",
			Idle: "-c --count -v", Reformats: "-p --pretty -F= --formatter=",
		},
		Output: &Output{ // it has no summary, so every line must show
			Report: &batsReport,
			Passes: []Pattern{`1\.\.\d+$`, `ok \d+ `}, Whole: true, Tight: true, Fails: `not ok \d+ `, Doubts: `# bats warning`,
			Empty: `1\.\.0$|ok \d+ .* # skip`,
		},
	},
	{
		Commands: "markdownlint|markdownlint-cli|markdownlint-cli2", Kind: note.Lint, Prose: true,
		Flags: &Flags{Plain: "-d --dot", Narrow: "-c= --config= -i= --ignore= --disable=", Writes: "-f --fix"},
		Output: &Output{
			Silent: true, Tight: true, Passes: []Pattern{`Summary: 0 (error|issue)`}, Chatter: `markdownlint-cli2 v|Finding: |Linting: `,
			Fails: `\S.*:\d+(:\d+)? (error )?MD\d+/`, Empty: `Linting: 0 file|Usage: markdownlint`, Ran: `Linting: [1-9]`,
		},
	},
	{
		Commands: "shellcheck", Kind: note.Lint,
		Flags: &Flags{Plain: "-x -a --external-sources -s= --shell= -f= --format= --color -P= --source-path=", Narrow: "-S= --severity= -e= --exclude= -i=", Idle: "-V", Reformats: "-f=quiet --format=quiet"},
		Output: &Output{
			Silent: true, Fails: `In \S.* line \d+:$|\s*\^-*\^? SC\d+|\s*https://www\.shellcheck\.net/wiki/SC|\S+:\d+:\d+: \w+: .*\[SC\d+\]$`,
			Nothing: `No files specified|.*openBinaryFile: does not exist`, NothingExits: "2 3 4",
		},
	},
	{Commands: "pre-commit run|prek run", Needs: "-a --all-files", Kind: note.Lint, Operands: Names, Prose: true, Flags: &preCommitFlags, Output: &preCommitOutput},
	{Commands: "pre-commit run|prek run", Default: "staged", Kind: note.Lint, Operands: Names, Prose: true, Flags: &preCommitFlags, Output: &preCommitOutput},
	{
		Commands: "mkdocs build", Kind: note.Build, Prose: true, Flags: &Flags{Plain: "-c --clean -d= -v", Strict: "-s --strict", Quiet: "-q --quiet"},
		Output: &Output{Passes: []Pattern{`INFO +- +Documentation built in `}, Fails: `Aborted with `},
	},
	{
		Commands: "sphinx-build", Kind: note.Build, Prose: true, Operands: Names, Flags: &Flags{Plain: "-b= -M= -a -E -j= -T --keep-going", Strict: "-W -n"},
		Output: &Output{Passes: []Pattern{`build succeeded`}, Fails: `build finished with problems`},
	},
	{Commands: "codespell", Kind: note.Lint, Prose: true, Flags: &Flags{Writes: "-w"}, Output: &Output{Silent: true, Tight: true, Fails: `\S+:\d+: \S+ ==> `}},
}

var preCommitFlags = Flags{Plain: "-a --all-files -v --verbose --show-diff-on-failure --color=", Narrow: "--files= --hook-stage= --from-ref= --to-ref="}

var preCommitOutput = Output{Passes: []Pattern{`\S.*\.Passed$`}, Whole: true, Fails: `\S.*\.\.Failed$`, Empty: `\S.*[.)]Skipped$`}

var xcodeFlags = Flags{
	Whole: "clean build test", Plain: "-project= -workspace= -destination= -configuration= -sdk= -derivedDataPath= -quiet", Narrow: "-scheme= -target= -testPlan= -only-testing=",
	Idle: "-list -showBuildSettings -dry-run", GoStyle: true,
}

var xcodeOutput = Output{Passes: []Pattern{`\*\* (BUILD|TEST) SUCCEEDED \*\*`}, Fails: `\*\* (BUILD|TEST) FAILED \*\*|` + swiftErrors, Ends: []string{"** BUILD FAILED **", "** TEST FAILED **"}}

var zigFlags = Flags{Plain: "--summary= --verbose -j=", Narrow: "-D="}

var zigOutput = Output{Silent: true, Fails: `error: the following build command failed|\S+\.zig:\d+:\d+: error: `}
