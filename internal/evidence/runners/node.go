package runners

import "github.com/byline-dev/byline/internal/note"

// Node is the family of JavaScript's tools.
var Node = Family{
	Name: "node", Files: "package.json", Required: true, Hints: "tsconfig.json bunfig.toml",
	Settings: "package.json jest.config.js jest.config.ts jest.config.cjs jest.config.mjs jest.config.json vitest.config.ts vitest.config.js vitest.config.mts",
}

var deno = Family{Name: "deno", Files: "deno.json deno.jsonc"}

const (
	jestGate    = `Jest: .*(threshold|[Cc]overage data)`
	jestRefusal = `\s*● Unrecognized CLI Parameter|\s*Option ".*" was replaced by|Error: (Could not find a config file based on|Can't find a root directory)`
)

var jestOutput = Output{
	Report:   &jestReport,
	Passes:   []Pattern{`Test Suites: +(\d+ skipped, )?\d+ passed, `, `Tests: +(\d+ (skipped|todo), )*\d+ passed, `},
	Decides:  true,
	Fails:    `(Test Suites|Tests): .*\d+ failed|\s*FAIL +\S.*\.[cm]?[jt]sx?\b|` + jestGate,
	Symptoms: `\s*(● .* › |● Test suite failed to run|✕ )`, Doubts: jestGate,
	Chatter: `\s*PASS |Snapshots: |Time: |Ran all test suites|Force exiting Jest|Jest did not exit|` + coverageRow,
	Gate:    "--coverage coverageThreshold", Above: `\s*PASS |\s+✓ |-+\|-+|=+ Coverage summary`,
	Empty: `No tests found|Tests: +(\d+ (skipped|todo), )*\d+ total`, Nothing: `No tests found, exiting with code 1|` + jestRefusal,
}

const (
	coverageRow      = `-+\|-+|[^|]*(\| +(% \w+|[\d.]+) +){2,}\|`
	istanbulGate     = `ERROR: Coverage for `
	nodeTestMark     = `(#|ℹ) `
	webpackSummary   = `\s*(\S+ \()?webpack [\d.]+\)? compiled `
	typeScriptErrors = `(\S.*(\(\d+,\d+\):|:\d+:\d+ -) )?error TS\d+: |Found [1-9]\d* errors?( in |\.$)|Errors +Files$`
)

var vitestOutput = Output{
	Report: &vitestReport,
	Passes: []Pattern{`\s*Test Files +\d+ passed`, `\s*Tests +\d+ passed`},
	Fails: `\s*(Test Files|Tests|Type Errors) +\d+ failed|\s*Errors +\d+ error|\s*FAIL +\S.*\.[cm]?[jt]sx?\b|⎯+ (Failed (Tests|Suites)|Unhandled Error|Startup Error)|` +
		istanbulGate,
	Symptoms: `\s*(❯ .*\| \d+ failed|× |AssertionError: )`, Doubts: istanbulGate,
	Ends: []string{"     Errors  1 error"}, Gate: "--coverage thresholds",
	Chatter: `\s+✓ |✓ .*\.[cm]?[jt]sx?\b|\s*(RUN +v|Start at |Duration |Type Errors +no errors|Snapshots |% Coverage report)|` + coverageRow,
	Empty:   `No test files found|\s*Tests +(no tests|\d+ (skipped|todo))`, Nothing: `No test files found, exiting with code 1|CACError: `,
}

var nodeTestFlags = Flags{
	Plain: "--test --test-reporter= --import= --loader= --require= -r= --env-file= --no-warnings --test-concurrency= --test-timeout= --test-force-exit " +
		"--experimental-strip-types --experimental-transform-types --experimental-test-coverage --experimental-test-module-mocks --experimental-vm-modules",
	Narrow: "--test-name-pattern= --test-skip-pattern= --test-only", Updates: "--test-update-snapshots", Idle: "--watch", Leading: true,
}

var denoFlags = Flags{
	Plain: "-A --allow-all --allow-read --allow-write --allow-net --allow-env --allow-run --allow-sys --allow-ffi -R -W -N -E -S " +
		"--parallel --coverage --fail-fast --trace-leaks --unstable --unstable-kv --frozen --reporter=",
	Narrow: "--filter= --ignore= --config= -c=", Skips: "--no-check", Updates: "-u --update",
	Idle: "--no-run --watch", Verify: "--check", Writes: "--fix", Quiet: "-q --quiet", Prose: "--doc",
}

var nodeRunners = [...]Runner{
	{Commands: "jest|react-scripts test|craco test", Kind: note.Test, Family: &Node, Flags: &jestFlags, Output: &jestOutput},
	{Commands: "vitest|vitest run|vitest related", Kind: note.Test, Family: &Node, Flags: &vitestFlags, Output: &vitestOutput},
	{Commands: "vitest list|vitest watch|vitest dev|vitest init|vitest bench|mocha init", Family: &Node},
	{
		Commands: "mocha|_mocha|ts-mocha", Kind: note.Test, Family: &Node, Flags: &mochaFlags,
		Output: &Output{
			Report: &mochaReport,
			Passes: []Pattern{`\s*\d+ passing \(`}, Fails: `\s*\d+ failing$|\s*Exception during run`, Chatter: `\s*(\d+ pending$|✔ )|` + coverageRow,
			Ends: []string{"  1 failing"}, Empty: `\s*0 passing`, Nothing: `Error: No test files found`,
		},
	},
	{
		Name: "node --test", Commands: "node|tsx", Needs: "--test", Kind: note.Test, Family: &Node, Flags: &nodeTestFlags,
		Output: &Output{
			Report: &nodeTestReport,
			Passes: []Pattern{nodeTestMark + `fail 0$`, nodeTestMark + `cancelled 0$`, nodeTestMark + `pass \d+$`}, Decides: true, Gate: "--test-coverage",
			Fails: nodeTestMark + `(fail|cancelled) [1-9]|✖ failing tests:`, Symptoms: `\s*(not ok \d+ [^#]*$|✖ .*ms\)$)`,
			Chatter: nodeTestMark + `(tests|suites|skipped|todo|duration_ms) |` + coverageRow,
			Empty:   nodeTestMark + `pass 0$`, Nothing: `Could not find '`,
		},
	},
	{
		Commands: "bun test", Kind: note.Test, Family: &Node, Flags: &bunTestFlags,
		Output: &Output{
			Report: &bunReport,
			Passes: []Pattern{`\s*0 fail$`, `Ran \d+ tests? across `, `\s*\d+ (pass|expect\(\) calls)$`},
			Fails:  `\s*[1-9]\d* (fail|errors?)$|\(fail\) |\d+ tests? failed:$`, Ends: []string{" 1 error"}, Gate: "--coverage", Symptoms: `✗ |# Unhandled error between tests`,
			Doubts:  `All files +\|`, // its coverage gate fails without a word
			Chatter: `bun test v|\(pass\) |\s*\d+ (expect\(\) calls|skip|todo|snapshots?)`,
			Empty:   `\s*0 pass$`, Nothing: `No tests found|error: (0 test files matching|regex .* matched 0 tests)|The following filters did not match`,
		},
	},
	{
		Commands: "playwright test", Kind: note.Test, Family: &Node, Flags: &playwrightFlags,
		Output: &Output{
			Report: &playwrightReport,
			Passes: []Pattern{`\s*\d+ passed \(`}, Fails: `\s*\d+ failed$`, Symptoms: `\s*\d+\) .*:\d+:\d+ › `,
			Doubts: `\s*\d+ (interrupted|did not run|errors? w\w+ not a part)`,
			Ends:   []string{"  1 failed"}, Above: `Running \d+ tests? using|\s*(✓|ok) |\[\d+/\d+\] |[·°]+$`, Empty: `\s*\d+ skipped$`, Nothing: `Error: No tests found`,
		},
	},
	{
		Commands: "tsc|vue-tsc|tsgo", Kind: note.Typecheck, Family: &Node,
		Flags: &Flags{
			Plain: "--noEmit -b --build --pretty --incremental --skipLibCheck --force -f --verbose --noErrorTruncation --composite --emitDeclarationOnly " +
				"--declaration --outDir= --target= --module= --moduleResolution= --lib= --jsx= --esModuleInterop --allowJs --checkJs --types= --ignoreConfig " +
				"true false -p=. -p=./ -p=tsconfig.json -p=./tsconfig.json --project=. --project=tsconfig.json --project=./tsconfig.json",
			Narrow: "-p= --project=", Strict: "--strict --noUnusedLocals --noUnusedParameters --noImplicitAny",
			Idle: "-v -w --watch --init --showConfig --listFilesOnly --noCheck --dry --clean --all",
		},
		Output: &Output{Silent: true, Fails: typeScriptErrors, Doubts: `\s+(Types?|Property|Argument|Overload|The|Object literal) `, Nothing: `error TS(18003|5057|5058|6053): |error TS502[35]: Unknown compiler option '-|\s*This is not the tsc command|tsc: The TypeScript Compiler`},
	},
	{
		Commands: "svelte-check", Kind: note.Typecheck, Family: &Node,
		Flags:  &Flags{Plain: "--tsconfig= --threshold= --output=", Idle: "--watch", Reformats: "--fail-on-warnings"},
		Output: &Output{Passes: []Pattern{`svelte-check found 0 errors|\d+ COMPLETED \d+ FILES 0 ERRORS`}, Decides: true, Fails: `svelte-check found [1-9]|\d+ COMPLETED \d+ FILES [1-9]`},
	},
	{
		Commands: "eslint", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags,
		Output: &Output{
			Silent: true, Passes: []Pattern{`✖ \d+ problems? \(0 errors, `},
			Fails:   `✖ \d+ problems? \([1-9]|\s*\d+:\d+ +error |\s*[1-9]\d* errors? and \d+ warnings? potentially|ESLint found too many warnings`,
			Doubts:  `ESLint(:| couldn't)`,
			Chatter: `\s*0 errors and \d+ warnings? potentially fixable`, Nothing: `Oops! Something went wrong|Invalid option `,
		},
	},
	{
		Commands: "next lint", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags,
		Output: &Output{Passes: []Pattern{`✔ No ESLint warnings or errors`}, Fails: `\d+:\d+ +Error: `},
	},
	{
		Commands: "oxlint", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags,
		Output: &Output{
			Passes: []Pattern{`Found 0 warnings and 0 errors`}, Decides: true, Fails: `Found \d+ warnings? and [1-9]\d* errors?|Exceeded maximum number of warnings`,
			Chatter: `Finished in `, Nothing: `No files found to lint`,
		},
	},
	{Commands: "biome check", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags, Output: &biomeOutput},
	{Commands: "biome lint", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags, Output: &biomeOutput},
	{Commands: "biome ci", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags, Output: &biomeOutput},
	{Commands: "biome format", Kind: note.Format, Family: &Node, Flags: &nodeLintFlags, Output: &biomeOutput},
	{
		Commands: "stylelint", Kind: note.Lint, Family: &Node, Flags: &nodeLintFlags,
		Output: &Output{
			Silent: true, Passes: []Pattern{`⚠ \d+ problems? \(0 errors, `},
			Fails: `(✖ )?\d+ problems? \([1-9]|\s*\d+:\d+ +✖ |Max warnings exceeded`, Nothing: `NoFilesFoundError: `,
		},
	},
	{
		Commands: "prettier", Kind: note.Format, Family: &Node, Prose: true,
		Flags: &Flags{
			Plain: "--cache --log-level= --ignore-path=.gitignore --ignore-path=.prettierignore --ignore-unknown -u", Narrow: "--config= --ignore-path=",
			Verify: "--check -c -l --list-different", Writes: "--write -w",
		},
		Output: &Output{
			Passes: []Pattern{`All matched files use Prettier code style!`}, Above: `Checking formatting\.\.\.`, Chatter: `Checking formatting\.\.\.`,
			Fails: `\[warn\] Code style issues found|Error occurred when checking code style`, Symptoms: `\[error\] |\[warn\] \S+\.\w+$`, Doubts: `\[error\] `, Nothing: `\[error\] No files matching`,
		},
	},
	{
		Commands: "vite build", Kind: note.Build, Family: &Node, Flags: &Flags{Plain: "--mode= -m= --outDir= --sourcemap --logLevel=", Narrow: "-c= --config= --ssr", Idle: "-w --watch"},
		Output: &Output{Passes: []Pattern{`\s*✓ built in `}, Repeats: true, Fails: `error during build:|(✗|x) Build failed`},
	},
	{
		Commands: "rollup", Kind: note.Build, Family: &Node, Flags: &Flags{Plain: "-c --config --bundleConfigAsCjs --environment=", Quiet: "--silent", Idle: "-w --watch -v"},
		Output: &Output{Passes: []Pattern{`created \S.* in \d`}, Repeats: true, Fails: `\[!\] `},
	},
	{
		Commands: "next build", Kind: note.Build, Family: &Node, Flags: &Flags{Plain: "--turbopack --turbo --webpack --debug", Narrow: "--no-lint"},
		Output: &Output{
			Passes: []Pattern{`(○|ƒ|●|λ|◐) +\((Static|Dynamic|SSG|Server|Partial Prerender)\)`}, Repeats: true,
			Fails: `Failed to (compile|type check)\.|Type error: |> Build (failed|error occurred)|.*Next\.js build worker exited with code: [1-9]|` +
				`Error occurred prerendering page|Export encountered (an error|errors)`,
		},
	},
	{
		Commands: "astro build", Kind: note.Build, Family: &Node, Prose: true,
		Output: &Output{Passes: []Pattern{`[\d:]+ \[build\] Complete!`}, Symptoms: `[\d:]+ \[ERROR\] `},
	},
	{
		Commands: "astro check", Kind: note.Typecheck, Family: &Node,
		Flags:  &Flags{Plain: "--noSync --minimumSeverity=", Narrow: "--tsconfig=", Chdir: "--root=", Idle: "-w --watch", Reformats: "--minimumFailingSeverity="},
		Output: &Output{Passes: []Pattern{`- 0 errors$`}, Decides: true, Fails: `- [1-9]\d* errors?$`, Chatter: `- \d+ (warning|hint)s?$`},
	},
	{Commands: "webpack serve|webpack s|webpack watch|webpack w|webpack info|webpack init|webpack configtest|webpack version|webpack help", Family: &Node},
	{
		Commands: "webpack|webpack build", Kind: note.Build, Family: &Node,
		Flags: &Flags{Plain: "--mode= --env= --progress --color --no-color --devtool=", Narrow: "-c= --config= --config-name=", Idle: "-w --watch -v", Reformats: "--fail-on-warnings"},
		Output: &Output{ // it prints a summary for each configuration
			Passes: []Pattern{webpackSummary + `(successfully|with \d+ warnings?) in `}, Whole: true,
			Fails: webpackSummary + `with \d+ errors?|ERROR(\[\w+\])? in `,
		},
	},
	{
		Commands: "tsup", Kind: note.Build, Family: &Node, Flags: &Flags{Plain: "--dts --clean --format= --minify --sourcemap", Idle: "--watch"},
		Output: &Output{Passes: []Pattern{`(ESM|CJS|IIFE|DTS) \S+ Build success in `}, Whole: true, Fails: `(ESM|CJS|IIFE|DTS) Build (failed|error)`, Chatter: `(CLI|ESM|CJS|IIFE|DTS) `},
	},
	{
		Commands: "deno test", Kind: note.Test, Family: &deno, Flags: &denoFlags,
		Output: &Output{
			Report: &denoReport,
			Passes: []Pattern{`ok \| \d+ passed`}, Decides: true, Fails: `FAILED \| \d+ passed|error: (Test failed|Type checking failed|The module's source code could not be parsed)`,
			Symptoms: `.* \.\.\. FAILED \(|TS\d+ \[ERROR\]`, Empty: `ok \| 0 passed`, Nothing: `error: No test modules found`,
		},
	},
	{
		Commands: "deno check", Kind: note.Typecheck, Family: &deno, Flags: &denoFlags,
		Output: &Output{Silent: true, Chatter: `(Check|Download) \S+$`, Fails: `(error: )?TS\d+ \[ERROR\]|error: Type checking failed`, Symptoms: `error: `},
	},
	{
		Commands: "deno lint", Kind: note.Lint, Family: &deno, Flags: &denoFlags,
		Output: &Output{Passes: []Pattern{`Checked \d+ files?$`}, Whole: true, Fails: `Found \d+ problems?|error\[[a-z-]+\]: `, Doubts: `Error linting`, Nothing: `error: No target files`},
	},
	{
		Commands: "deno fmt", Kind: note.Format, Family: &deno, Flags: &denoFlags, Formatter: true, Prose: true,
		Output: &Output{Passes: []Pattern{`Checked \d+ files?$`}, Fails: `error: Found \d+ not formatted`, Nothing: `error: No target files`},
	},
}

var biomeOutput = Output{
	Passes: []Pattern{`Checked \d+ files? in `}, Fails: `Found \d+ errors?\.$|\s*(×|✖) Some (errors|warnings) were emitted`, Chatter: `Found \d+ (warning|info)s?\.$`,
	Symptoms: `\s+(×|✖) \S`, Ends: []string{"Found 1 error.", "Found 1 warning."}, Empty: `Checked 0 files`, Nothing: `\s*(×|✖) No files were processed`,
}
