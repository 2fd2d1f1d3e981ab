package runners

import "github.com/byline-dev/byline/internal/note"

// Go is the family of Go's tools.
var Go = Family{Name: "go", Files: "go.mod go.work", Required: true}

const (
	goBuildOptions = "-v -x -a -p= -mod= -trimpath -buildvcs -ldflags= -gcflags= -cover -covermode= -coverpkg= -pgo= "
	goSanitizers   = "-race -msan -asan"
	goPosition     = `\S+\.go:\d+:\d+: `
	goRefusal      = `flag provided but not defined: |invalid (boolean )?value ".*" for (flag )?-|(go( \w+)?: )?-(race|msan|asan) (requires cgo|is not supported)|` +
		`cgo: C compiler ".*" not found`
	goNeverStarted = goRefusal + `|no packages to |(go: )?no Go files in |pattern \S+: (lstat|directory prefix)|stat \S+: directory not found|` +
		`FAIL\s+\S*\.\.\. \[setup failed\]`
	goComplaint  = `go: |# \S|package |pattern |\S+\.go:\d`
	goVetFinding = `vet: |# \[\S+\]$|` + goPosition + `(\S+ (format|call|arg list) |self-assignment|unreachable code|struct field |the cancel function|possible misuse of |.* (copies|passes) lock)`
	goUnmatched  = `go: warning: .* matched no packages$`
)

var goTestFlags = Flags{
	Plain: goBuildOptions + "-count= -timeout= -parallel= -cpu= -failfast -shuffle= -coverprofile= -vet= -fullpath -benchmem -benchtime= " +
		"-fuzztime= -cpuprofile= -memprofile= -format= -f= -junitfile= -jsonfile= -hide-summary= -format-hide-empty-pkg -no-color -test.v -update=false",
	Narrow: "-run= -skip= -short -bench= -fuzz= -exec=", Strict: goSanitizers, Wider: "-tags=", Chdir: "-C=", GoStyle: true,
	Idle: "-n -c -list= -count=0 -run=^$ -exec=true -exec=/bin/true -exec=/usr/bin/true -exec=echo", Reformats: "-json",
	Skips: "-vet=off", Updates: "-update -update-golden -update-goldens -update-snapshots -test.update-golden -golden -rewrite",
}

var goTestOutput = Output{
	Report: &goTestReport,
	Passes: []Pattern{`ok\s+\S+(\s+(\d[\d.]*s|\(cached\)).*)?$`}, Repeats: true, Tight: true,
	Fails:      `FAIL($|\t|\s+\S+\s+(\d|\[))|\s*--- FAIL: `,
	Symptoms:   `panic: |` + goPosition,
	Chatter:    `PASS$|coverage: |=== (RUN|PAUSE|CONT|NAME) |\s*--- (PASS|SKIP): `,
	Doubts:     `go: `,
	Ends:       []string{"FAIL"},
	Complaints: []string{"FAIL", "go: updates to go.mod needed", "no packages to test"},
	Empty:      `(\?|ok)\s.*\[no (test files|tests to run)\]|\s*\S+\t\tcoverage: 0\.0% of statements$|` + goUnmatched,
	Ran:        `ok\s|\s*--- PASS`, Skip: `--- SKIP`, Nothing: goNeverStarted,
}

var goRunners = [...]Runner{
	{Commands: "go test", Sources: "_test.go", Kind: note.Test, Family: &Go, Flags: &goTestFlags, Env: "GOFLAGS", Operands: Packages, Output: &goTestOutput},
	// After "--", gotestsum leaves the packages to go test.
	{Commands: "gotestsum", Needs: "--", Kind: note.Test, Family: &Go, Flags: &goTestFlags, Env: "GOFLAGS", Operands: Packages, Output: &gotestsumOutput},
	{Commands: "gotestsum", Kind: note.Test, Family: &Go, Flags: &goTestFlags, Env: "GOFLAGS", Operands: Packages, Default: "./...", Output: &gotestsumOutput},
	{
		Commands: "go build", Kind: note.Build, Family: &Go, Env: "GOFLAGS", Operands: Packages,
		Flags: &Flags{Plain: goBuildOptions + "-o= -buildmode=", Strict: goSanitizers, Wider: "-tags=", Idle: "-n", Chdir: "-C=", Reformats: "-json", GoStyle: true},
		Output: &Output{
			Silent: true, Tight: true, Symptoms: goPosition, Doubts: goComplaint, Empty: goUnmatched, Nothing: goNeverStarted,
			Fails: goPosition + `(undefined: |syntax error|cannot use |too many |not enough |missing return|assignment mismatch|invalid operation|unknown field|` +
				`no required module|.*(and not used| undefined \(|redeclared in this block))`,
		},
	},
	{
		Commands: "go vet", Kind: note.Lint, Family: &Go, Env: "GOFLAGS", Operands: Packages,
		// -json is missing because with it vet always exits with 0.
		Flags:  &Flags{Plain: "-v -x -mod=", Strict: goSanitizers, Wider: "-tags=", Idle: "-n", Writes: "-fix", Chdir: "-C=", GoStyle: true},
		Output: &Output{Silent: true, Tight: true, Fails: goVetFinding, Symptoms: goPosition, Doubts: goComplaint, Empty: goUnmatched, Nothing: goNeverStarted},
	},
	{
		Commands: "staticcheck", Kind: note.Lint, Family: &Go, Operands: Packages,
		Flags:  &Flags{Wider: "-tags=", Narrow: "-checks=", GoStyle: true},
		Output: &Output{Silent: true, Tight: true, Fails: goPosition + `.*\((S|SA|ST|U|QF)\d+\)$`, Symptoms: goPosition + `|.*\(compile\)$`},
	},
	{
		Name: "golangci-lint", Commands: "golangci-lint run", Kind: note.Lint, Family: &Go, Operands: Packages, Default: "./...",
		Flags: &Flags{
			Plain: "-v --verbose --timeout= --color= -j= --concurrency= --allow-parallel-runners --max-same-issues= --max-issues-per-linter= " +
				"--out-format= --modules-download-mode= --show-stats",
			Narrow: "-n --new --new-from-rev= --new-from-merge-base= --fast --fast-only --enable-only= -D= --disable= --disable-all --default= -c= --config= --no-config",
			Strict: "-E= --enable=", Wider: "--build-tags=", Writes: "--fix",
		},
		Output: &Output{
			Passes: []Pattern{`0 issues\.$`}, Silent: true, Tight: true, Doubts: `level=error|\S+\.go:\d`,
			Fails: `[1-9]\d* issues:$|\* \w+: \d+$`, Symptoms: `\S+\.go:\d+(:\d+)?: .*\(\w+\)$`, Chatter: `level=warning`,
			Nothing: `Error: (can't load config|unknown flag|parallel golangci-lint)|level=error .*no go files to analyze`,
		},
	},
	{Commands: "go fmt|golangci-lint fmt", Kind: note.Format, Family: &Go, Formatter: true, Flags: &Flags{Idle: "-n -d --diff"}},
	{
		Commands: "gofmt|goimports|gofumpt", Kind: note.Format, Family: &Go, Lenient: true,
		Flags:  &Flags{Plain: "-s -e -r= -local= -extra", Verify: "-l -d", Writes: "-w", GoStyle: true},
		Output: &Output{Silent: true, Tight: true, Listing: `\S+\.go$`, Doubts: `\S+\.go($|:)|diff `},
	},
}

var gotestsumOutput = Output{
	Report: &gotestsumReport,
	Passes: []Pattern{`DONE \d+ tests?(, \d+ skipped)? in `}, Decides: true,
	Fails: `DONE \d+ tests?.*, \d+ (failures?|errors?) in `, Symptoms: `=== FAIL: |✖ |\s*--- FAIL: `,
	Nothing: goNeverStarted,
}
