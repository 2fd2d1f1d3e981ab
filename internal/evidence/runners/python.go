package runners

import "github.com/byline-dev/byline/internal/note"

// Python is the family of Python's tools.
var Python = Family{
	Name: "python", Files: "pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt", Required: true,
	Hints:    "tests test conftest.py manage.py noxfile.py Pipfile requirements-dev.txt .venv venv ruff.toml mypy.ini",
	Settings: "pyproject.toml setup.cfg pytest.ini tox.ini .coveragerc",
}

const (
	pytestGate  = `FAIL Required test coverage|ERROR: Coverage failure`
	pytestCount = `\d+ (skipped|deselected|xfailed|xpassed|warnings?|rerun|subtests passed)`
)

var pytestOutput = Output{
	Report: &pytestReport,
	Passes: []Pattern{`(=+ )?\d+ passed(, ` + pytestCount + `)* in \d`}, Decides: true,
	Fails: `(=+ )?(\d+ [a-z ]+, )*\d+ (failed|errors?)(, \d+ [a-z ]+)* in \d|=+ (FAILURES|ERRORS) =+$|(FAILED|ERROR) \S+\.py(::| - |$)|` +
		`!+ Interrupted: \d+ errors? during|ImportError while loading conftest|` + pytestGate,
	Symptoms: `\S+\.py::.* (FAILED|ERROR)\b|\[gw\d+\] .*(FAILED|ERROR) |(\S+\.py )?[.sxX]*[FE][.sxXFE]* +\[ *\d+%\]$|E   +\S`,
	Doubts:   pytestGate + `|!+ |INTERNALERROR`,
	Chatter:  `.*\[ *\d+%\]$`,
	Gate:     "--cov fail_under fail-under", Above: `.*\[ *\d+%\]$|TOTAL |Required test coverage|-- Docs: |Coverage \w+ written`,
	Empty:   `(=+ )?(no tests ran|\d+ (skipped|deselected)(, \d+ (skipped|deselected|warnings?))*) in \d`,
	Nothing: `(=+ )?(no tests ran|\d+ (deselected|warnings?)(, \d+ warnings?)?) in \d|ERROR: (file or directory not found|not found|usage):`, NothingExits: "4 5",
}

var unittestOutput = Output{
	Report: &unittestReport,
	Passes: []Pattern{`Ran \d+ tests? in `, `OK( \(.*\))?$`}, Decides: true,
	Fails: `FAILED \((failures|errors|unexpected successes)=`, Symptoms: `(FAIL|ERROR): \S+ \(|.* \.\.\. (FAIL|ERROR)$`,
	Chatter: `Destroying test database|Preserving test database|-{70}$`,
	Nothing: `NO TESTS RAN`, NothingExits: "5",
}

var pythonLintFlags = Flags{
	Plain: "--no-cache --no-fix --output-format= --statistics --count --show-source --show-fixes --max-line-length= --line-length= --unsafe-fixes -j= " +
		"--force-exclude --target-version=",
	Narrow: "--select= --ignore= --extend-ignore= --exclude= --disable= -E --errors-only --config= --rcfile=", Strict: "--extend-select= --preview",
	Idle: "--show-files --show-settings --list-msgs --watch", Writes: "--fix --fix-only --add-noqa", Lenient: "--fix-only --add-noqa", Quiet: "-q --quiet",
}

var pythonTypeFlags = Flags{
	Plain: "--pretty --show-error-codes --no-incremental --ignore-missing-imports --python-version= --pythonversion= --no-color-output " +
		"--cache-dir= --explicit-package-bases --output-format=",
	Narrow: "-p= -m= --exclude= --config-file= --project= --follow-imports= --level=", Strict: "--strict --check-untyped-defs",
	Idle: "-V --watch", Quiet: "--no-error-summary", Reformats: "--warnings --outputjson",
}

var pythonFormatFlags = Flags{Plain: "-l= --line-length= --profile= --no-cache --diff", Verify: "--check --check-only", Quiet: "-q --quiet"}

var pythonRunners = [...]Runner{
	{
		Commands: "pytest|py.test", Kind: note.Test, Family: &Python, Env: "PYTEST_ADDOPTS", Output: &pytestOutput,
		Flags: &Flags{
			Plain: "-q -v -x -s -l -r= -n= --quiet --verbose --exitfirst --maxfail= --tb= --color= --no-header --no-summary --disable-warnings " +
				"--durations= --timeout= --capture= --showlocals --no-cov --cov-append --no-cov-on-fail --cov-report= --cov-branch --cov-fail-under= --cov-config= --junitxml= --junit-xml= " +
				"--ff --failed-first --dist= --log-cli-level= --log-level= --strict-markers --import-mode= --asyncio-mode= --cache-clear " +
				"--numprocesses= --reuse-db --create-db --ds= --rootdir= --basetemp= --show-capture= --reruns= --strict-config --full-trace " +
				"-o=addopts= -o=log_* -o=junit_* -o=cache_dir=* -o=console_output_style=* --override-ini=addopts= " +
				"--inline-snapshot=disable --inline-snapshot=report -p=no:cacheprovider -p=no:warnings -p=no:logging -p=no:randomly -p=no:sugar -p=no:xdist -p=no:cov",
			Optional: "--cov",
			Narrow:   "-k= -m= -c= --config-file= -o= --override-ini= -p= --lf --last-failed --sw --stepwise --deselect= --ignore= --ignore-glob=",
			Strict:   "-W=", Wider: "--doctest-modules --doctest-glob=", Prose: "--doctest-glob=",
			Updates: "--snapshot-update --force-regen --regen-all --update-goldens --inline-snapshot=",
			Idle:    "--co --collect-only --collectonly --fixtures --fixtures-per-test --markers --setup-only --setup-plan --cache-show -V",
		},
	},
	{
		Name: "python -m unittest", Commands: "unittest|unittest discover", Kind: note.Test, Family: &Python, Output: &unittestOutput,
		Flags: &Flags{Plain: "-v -q -b -f --verbose --failfast --buffer -t=", Narrow: "-k= -s= -p="},
	},
	{
		Commands: "manage.py test|django test|django-admin test", Kind: note.Test, Family: &Python, Operands: Names, Output: &unittestOutput,
		Flags: &Flags{Plain: "-v= --verbosity= --noinput --no-input --keepdb --failfast --parallel --settings=", Narrow: "-k= -p= --pattern= --tag= --exclude-tag="},
	},
	{
		Commands: "tox|tox run|tox r|tox p|tox run-parallel", Kind: note.Test, Family: &Python, Operands: Names, Hosts: true,
		Flags: &Flags{Plain: "-q -v -r -p --recreate --parallel", Narrow: "-e= -m= -f=", Tasks: "-e=", Idle: "-l -a --list --listenvs --notest --showconfig"},
		Output: &Output{
			Passes: []Pattern{`\s*congratulations :\)`}, Fails: `\s*(evaluation failed :\(|\S+: FAIL code )|ERROR: +\S+: commands failed`,
			Empty: `\s*congratulations :\)`, Ran: `.*(commands\[\d+\]|\+cmd\[)`,
		},
	},
	{Commands: "tox list|tox config|tox devenv|tox quickstart|tox l|tox c|tox d|tox q|tox depends", Family: &Python},
	{
		Commands: "nox", Kind: note.Test, Family: &Python, Operands: Names, Hosts: true,
		Flags: &Flags{Plain: "-v -r -R", Narrow: "-s= -e= --session= --sessions= -p= -k=", Tasks: "-s= -e= --session= --sessions=", Idle: "-l --list --install-only"},
		Output: &Output{
			Passes: []Pattern{`nox > (Session \S+ was successful|\* \S+: success)`}, Whole: true, Fails: `nox > (Session \S+ failed|\* \S+: failed)`,
		},
	},
	{
		Commands: "mypy", Kind: note.Typecheck, Family: &Python, Flags: &pythonTypeFlags,
		Output: &Output{
			Passes: []Pattern{`Success: no issues found`}, Decides: true, Tight: true, Fails: `Found \d+ errors? in \d+ files? \(|\S+\.pyi?:\d+(:\d+)?: error: `,
			Nothing: `There are no \.py\[i\] files|mypy: (can't read file|error: )`,
		},
	},
	{
		Commands: "pyright|basedpyright", Sources: ".py .pyi .ipynb", Kind: note.Typecheck, Family: &Python, Flags: &pythonTypeFlags,
		Output: &Output{
			Passes: []Pattern{`0 errors, \d+ warnings?, \d+ informations?|0 errors, 0 warnings, \d+ notes?`}, Decides: true, Fails: `[1-9]\d* errors?, \d+ warnings?, |\s*\S+\.pyi?:\d+:\d+ - error: `,
			Empty: `No source files found`, Ran: `Found \d+ source file`, Nothing: `No source files found`,
		},
	},
	{
		Commands: "ty check", Kind: note.Typecheck, Family: &Python, Flags: &pythonTypeFlags,
		Output: &Output{
			Passes: []Pattern{`All checks passed!`}, Decides: true, Tight: true, Symptoms: `error\[[a-z-]+\]|\S+:\d+:\d+: error\[`,
			Empty: `WARN No python files found`, Ran: `Found \d+ diagnostic`,
		},
	},
	{
		Commands: "ruff check", Kind: note.Lint, Family: &Python, Flags: &pythonLintFlags,
		Output: &Output{
			Passes: []Pattern{`All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)`}, Decides: true, Tight: true,
			Fails: `Found \d+ errors?(\.$| \(\d+ fixed, [1-9])|\[\*\] \d+ fixable with|No fixes available`, Symptoms: `(\S+\.pyi?:\d+:\d+: )?([A-Z]{1,5}\d{3,4} |invalid-syntax: )`,
			Empty: `warning: No Python files found`, Ran: `Found \d+ error`, Nothing: `ruff failed|error: unexpected argument`,
		},
	},
	{Name: "python -m py_compile", Commands: "py_compile", Kind: note.Build, Family: &Python, Output: &Output{Silent: true, Tight: true, Symptoms: `(Sorry: )?(Syntax|Indentation|Tab)Error: `}},
	{Commands: "flake8", Kind: note.Lint, Family: &Python, Flags: &pythonLintFlags, Output: &Output{Silent: true, Tight: true, Fails: `\S+\.py:\d+:\d+: [A-Z]+\d+ `}},
	{
		Commands: "pylint", Kind: note.Lint, Family: &Python, Flags: &pythonLintFlags,
		Output: &Output{
			Passes: []Pattern{`Your code has been rated at 10\.00/10`}, Whole: true,
			Fails: `\S+\.py:\d+:\d+: [EF]\d{4}: `, Symptoms: `\S+\.py:\d+:\d+: [CRW]\d{4}: `, Doubts: `\*+ Module `,
		},
	},
	{
		Commands: "ruff format", Kind: note.Format, Family: &Python, Flags: &pythonFormatFlags, Formatter: true,
		Output: &Output{Passes: []Pattern{`\d+ files? already formatted$`}, Whole: true, Tight: true, Fails: `Would reformat: |\d+ files? would be reformatted`, Doubts: `error: `},
	},
	{
		Commands: "black", Kind: note.Format, Family: &Python, Flags: &pythonFormatFlags, Formatter: true,
		Output: &Output{
			Passes: []Pattern{`\d+ files? would be left unchanged\.$`}, Chatter: `All done!`,
			Fails: `would reformat |(.*, )?\d+ files? would (be reformatted|fail to reformat)|error: cannot format `, Empty: `No Python files are present`,
		},
	},
	{
		Commands: "isort", Kind: note.Format, Family: &Python, Flags: &pythonFormatFlags, Formatter: true,
		Output: &Output{Silent: true, Tight: true, Chatter: `Skipped \d+ files`, Fails: `ERROR: .* Imports are incorrectly sorted`},
	},
}
