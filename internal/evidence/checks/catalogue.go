package checks

import "github.com/byline-dev/byline/internal/note"

const (
	goFiles     = "go.mod go.work"
	nodeFiles   = "package.json"
	rustFiles   = "Cargo.toml"
	pythonFiles = "pyproject.toml setup.py setup.cfg pytest.ini tox.ini requirements.txt"
	makeFiles   = "GNUmakefile makefile Makefile"
)

func familyFiles(family string) string {
	switch family {
	case "go":
		return goFiles
	case "node":
		return nodeFiles
	case "rust":
		return rustFiles
	}
	return pythonFiles
}

// catalogue returns the tool that words name, or one with no name.
func catalogue(words string) tool {
	if t := goTool(words); t.name != "" {
		t.family = "go"
		return t
	}
	if t := nodeTool(words); t.name != "" {
		t.family = "node"
		return t
	}
	if t := pythonTool(words); t.name != "" {
		t.family = "python"
		return t
	}
	t := rustTool(words)
	t.family, t.names = "rust", true
	return t
}

func goTool(words string) tool {
	const build = "-v -x -a -p= -mod= -trimpath -buildvcs -ldflags= -gcflags= -json -cover -covermode= -coverpkg= "
	f := flags{plain: build, strict: "-race -msan -asan", wider: "-tags=", idle: "-n", chdir: "-C=", goStyle: true}
	switch words {
	case "go test", "gotestsum":
		f.plain += "-count= -timeout= -parallel= -cpu= -failfast -shuffle= -coverprofile= -vet= -fullpath -benchmem -benchtime= -fuzztime= -cpuprofile= -memprofile= -format= -junitfile="
		f.narrow, f.idle, f.writes = "-run= -skip= -short -bench= -fuzz=", "-n -c -list= -count=0 -run=^$", "-update"
		return tool{name: words, kind: note.Test, flags: f, env: "GOFLAGS"}
	case "go build":
		f.plain += "-o="
		return tool{name: words, kind: note.Build, flags: f, env: "GOFLAGS"}
	case "go vet":
		f.plain, f.writes = "-v -x -mod=", "-fix" // with -json it always exits with 0
		return tool{name: words, kind: note.Lint, flags: f, env: "GOFLAGS"}
	case "staticcheck":
		return tool{name: words, kind: note.Lint, flags: flags{wider: "-tags=", narrow: "-checks=", goStyle: true}}
	case "golangci-lint run":
		return tool{name: "golangci-lint", kind: note.Lint, flags: flags{
			plain:  "-v --verbose --timeout= --color= -j= --concurrency= --allow-parallel-runners --max-same-issues= --max-issues-per-linter=",
			narrow: "-n --new --new-from-rev= --fast --fast-only --enable-only= -D= --disable= -c= --config=",
			strict: "-E= --enable=", wider: "--build-tags=", writes: "--fix"}}
	case "go fmt", "golangci-lint fmt":
		return tool{name: words, kind: note.Format, formatter: true, names: true, flags: flags{idle: "-n -d --diff"}}
	case "gofmt", "goimports", "gofumpt":
		return tool{name: words, kind: note.Format, lenient: true, flags: flags{plain: "-s -e -r= -local= -extra", verify: "-l -d", writes: "-w", goStyle: true}}
	}
	return tool{}
}

// scriptFlags are the options of the usual test runners and linters of Node,
// which a package's script passes on.
func scriptFlags() flags {
	return flags{
		plain: "--ci --run --test --silent --verbose --quiet --coverage --no-coverage --runInBand -i --bail --forceExit --detectOpenHandles --exit " +
			"--no-cache --cache --color --no-color --colors --watch=false --watchAll=false --no-watch --reporter= --reporters= --test-reporter= " +
			"--maxWorkers= --workers= --timeout= --testTimeout= --recursive --noEmit --pretty --max-warnings= --ext= --format= --experimental-strip-types",
		narrow: "-t= --testNamePattern= --testPathPattern= --testPathPatterns= --test-name-pattern= --test-only -g= --grep= --project= --shard= " +
			"--selectProjects= --config= -c= --runTestsByPath --skipLibCheck --testPathIgnorePatterns= --onlyChanged --changed --findRelatedTests",
		idle:   "--listTests --list --showConfig --clearCache --init --watch --watchAll --print-config= --collectTests -v",
		writes: "--fix --write -u --update --updateSnapshot --update-snapshots",
	}
}

func nodeTool(words string) tool {
	switch words {
	case "jest", "mocha", "vitest", "bun test", "playwright test":
		return tool{name: words, kind: note.Test, flags: scriptFlags()}
	case "vitest run":
		return tool{name: "vitest", kind: note.Test, flags: scriptFlags()}
	case "vitest list", "vitest watch", "vitest dev", "vitest init", "vitest bench", "vitest related", "mocha init":
		return tool{name: words, kind: note.Format} // neither verifies nor writes
	case "node":
		return tool{name: "node --test", kind: note.Test, flags: flags{
			plain: "--test --test-reporter= --import= --experimental-strip-types --experimental-test-coverage", narrow: "--test-name-pattern= --test-only"}}
	case "eslint", "biome check", "biome lint", "biome ci":
		return tool{name: words, kind: note.Lint, flags: scriptFlags()}
	case "tsc", "vue-tsc":
		return tool{name: words, kind: note.Typecheck, flags: flags{
			plain:  "--noEmit -b --build --pretty --incremental --skipLibCheck --force -p=. -p=tsconfig.json --project=. --project=tsconfig.json",
			narrow: "-p= --project=", strict: "--strict", idle: "-v -w --watch --init --showConfig --listFilesOnly --noCheck --dry --clean --all"}}
	case "prettier":
		return tool{name: words, kind: note.Format, flags: flags{
			plain: "--cache --log-level= --config= --ignore-path= --ignore-unknown -u", verify: "--check -c -l --list-different", writes: "--write -w"}}
	case "biome format":
		return tool{name: words, kind: note.Format, flags: flags{writes: "--write --fix"}}
	}
	return tool{}
}

func pythonTool(words string) tool {
	switch words {
	case "pytest", "py.test":
		return tool{name: "pytest", kind: note.Test, env: "PYTEST_ADDOPTS", flags: flags{
			plain: "-q -v -x -s -l -r= -n= -p= --quiet --verbose --exitfirst --maxfail= --tb= --color= --no-header --no-summary --disable-warnings " +
				"--durations= --timeout= --capture= --showlocals --cov --no-cov --cov-report= --cov-branch --cov-fail-under= --junitxml= --junit-xml= " +
				"--ff --failed-first --dist= --log-cli-level= --strict-markers --import-mode= --asyncio-mode= --cache-clear",
			narrow: "-k= -m= -c= --lf --last-failed --sw --stepwise --deselect= --ignore= --ignore-glob=",
			strict: "-W=", wider: "--doctest-modules", writes: "--snapshot-update",
			idle: "--co --collect-only --collectonly --fixtures --fixtures-per-test --markers --setup-only --setup-plan --cache-show -V"}}
	case "unittest", "unittest discover":
		return tool{name: "python -m unittest", kind: note.Test, flags: flags{plain: "-v -q -b -f --verbose --failfast --buffer -t=", narrow: "-k= -s= -p="}}
	case "manage.py test":
		return tool{name: words, kind: note.Test, names: true, flags: flags{
			plain: "-v= --verbosity= --noinput --no-input --keepdb --failfast --parallel --settings=", narrow: "-k= -p= --pattern= --tag= --exclude-tag="}}
	case "tox", "nox":
		return tool{name: words, kind: note.Test, names: true, flags: flags{
			plain: "-q -v -r -p", narrow: "-e= -s= --session=", idle: "-l -a --list --listenvs --notest --showconfig --install-only"}}
	case "tox list", "tox config", "tox devenv", "tox quickstart", "tox l", "tox c", "tox d", "tox q", "tox depends", "tox exec":
		return tool{name: words, kind: note.Format}
	case "mypy", "pyright":
		return tool{name: words, kind: note.Typecheck, flags: flags{
			plain:  "--pretty --show-error-codes --no-error-summary --no-incremental --ignore-missing-imports --python-version=",
			narrow: "-p= -m= --exclude= --config-file=", strict: "--strict --check-untyped-defs", idle: "-V"}}
	case "ruff check", "flake8", "pylint":
		return tool{name: words, kind: note.Lint, flags: flags{
			plain:  "-q --quiet --no-cache --no-fix --output-format= --statistics --count --show-source --max-line-length= --unsafe-fixes -j=",
			narrow: "--select= --ignore= --exclude= --disable= -E --errors-only", strict: "--extend-select= --preview",
			idle: "--show-files --show-settings --list-msgs", writes: "--fix --fix-only --add-noqa"}}
	case "ruff format", "black", "isort":
		return tool{name: words, kind: note.Format, formatter: true, flags: flags{
			plain: "-q --quiet -l= --line-length= --profile= --no-cache --diff", verify: "--check --check-only"}}
	}
	return tool{}
}

func rustTool(words string) tool {
	f := flags{
		plain: "-q -v -r --quiet --verbose --release --locked --frozen --offline --workspace --all --color= -j= --jobs= --profile= --target= " +
			"--message-format= --no-fail-fast --nocapture --no-capture --show-output --test-threads= --no-deps --allow-dirty --allow-staged",
		narrow: "-p= --package= --exclude= --lib --bins --bin= --test= --tests --doc --example= --examples --no-default-features --skip= --exact --ignored -E= -A=",
		strict: "-D= -W=", wider: "--all-features --all-targets --features= -F= --ignored --include-ignored",
		idle: "--no-run --list --unit-graph -V", writes: "--fix", chdir: "--manifest-path=",
	}
	switch words {
	case "cargo test", "cargo t":
		return tool{name: "cargo test", kind: note.Test, flags: f}
	case "cargo nextest run":
		return tool{name: "cargo nextest", kind: note.Test, flags: f}
	case "cargo build":
		return tool{name: words, kind: note.Build, flags: f}
	case "cargo check":
		return tool{name: words, kind: note.Typecheck, flags: f}
	case "cargo clippy":
		return tool{name: words, kind: note.Lint, flags: f}
	case "cargo fmt", "rustfmt":
		f.verify = "--check"
		return tool{name: words, kind: note.Format, formatter: true, flags: f}
	}
	return tool{}
}
