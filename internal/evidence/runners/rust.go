package runners

import "github.com/byline-dev/byline/internal/note"

// Rust is the family of Cargo's commands.
var Rust = Family{Name: "rust", Files: "Cargo.toml", Required: true}

const (
	cargoPlain = "-v --verbose --locked --frozen --offline --workspace --all --color= -j= --jobs= --target= --target-dir= --message-format= --keep-going " +
		"--no-fail-fast --nocapture --no-capture --show-output --test-threads= --no-deps --allow-dirty --allow-staged --status-level= --failure-output= "
	cargoNarrow = "-p= --package= --exclude= --lib --bins --bin= --test= --tests --doc --example= --examples --benches --no-default-features " +
		"--skip= --exact --ignored -E= -A="
	cargoWider = "--all-features --all-targets --features= -F= --ignored --include-ignored"
	cargoIdle  = "--no-run --list --unit-graph -V"

	rustErrors   = `error\[E\d+\]: |error: could not (compile|document) |error: failed to run custom build`
	cargoChatter = `\s*(Compiling|Checking|Finished|Running|Doc-tests|Blocking|Downloading|Downloaded|Updating|Locking|Generated) `
	cargoNothing = "error: (no (test|bin|example) target named|no library targets|package ID specification|unexpected argument|Unrecognized option|could not find `Cargo.toml`)"
)

var cargoFlags = Flags{
	Plain: cargoPlain + "-r --release --profile=", Narrow: cargoNarrow, Strict: "-D= -W=", Wider: cargoWider, Idle: cargoIdle,
	Writes: "--fix", Verify: "--check", Chdir: "--manifest-path=", Quiet: "-q --quiet",
}

// A release build does not check for overflow, and --all-targets leaves out the doctests.
var cargoTestFlags = Flags{
	Plain: cargoPlain + "-q --quiet", Narrow: cargoNarrow, Wider: cargoWider, Skips: "-r --release --profile= --all-targets", Idle: cargoIdle, Chdir: "--manifest-path=",
	Updates: "--accept --accept-unseen --force-update-snapshots --bless",
}

var cargoOutput = Output{
	Passes: []Pattern{`\s*Finished .*target\(s\) in `}, Decides: true, Tight: true,
	Fails: rustErrors, Symptoms: `error: |\S+\.rs:\d+:\d+: error`, Chatter: cargoChatter, Nothing: cargoNothing,
}

var cargoTestOutput = Output{
	Report: &cargoTestReport,
	Passes: []Pattern{`test result: ok\. `}, Repeats: true,
	Fails:    `test result: FAILED|test \S.* \.\.\. FAILED$|error: (test failed|doctest failed|\d+ targets? failed)|` + rustErrors,
	Symptoms: `error: `, Chatter: `running \d+ tests?$|test \S.* \.\.\. (ok|ignored)|all doctests ran in |` + cargoChatter,
	Ends:  []string{"error: test failed", "error: doctest failed", "error: could not compile"},
	Empty: `test result: ok\. 0 passed`, Nothing: cargoNothing,
}

var rustRunners = [...]Runner{
	{Commands: "cargo test|cargo t|cargo insta test", Kind: note.Test, Family: &Rust, Flags: &cargoTestFlags, Operands: Names, Output: &cargoTestOutput},
	{
		Name: "cargo nextest", Commands: "cargo nextest run|cargo nextest r", Kind: note.Test, Family: &Rust, Flags: &cargoTestFlags, Operands: Names,
		Output: &Output{
			Report: &nextestReport,
			Passes: []Pattern{`\s*Summary \[.*\] \d+ tests? run: \d+ passed( \(.*\))?, \d+ skipped$`}, Decides: true,
			Fails: `\s*Summary \[.*\d+ (failed|timed out)|error: test run failed|` + rustErrors, Symptoms: `\s*FAIL \[`, Chatter: `\s*PASS \[|` + cargoChatter,
			Empty: `\s*Summary \[.*\] 0 tests run`, Nothing: `error: no tests to run|` + cargoNothing,
		},
	},
	{Commands: "cargo build|cargo b", Kind: note.Build, Family: &Rust, Flags: &cargoFlags, Operands: Names, Output: &cargoOutput},
	{Commands: "cargo check|cargo c", Kind: note.Typecheck, Family: &Rust, Flags: &cargoFlags, Operands: Names, Output: &cargoOutput},
	{Commands: "cargo clippy", Kind: note.Lint, Family: &Rust, Flags: &cargoFlags, Operands: Names, Output: &cargoOutput},
	{Commands: "cargo fmt", Kind: note.Format, Family: &Rust, Flags: &cargoFlags, Operands: Names, Formatter: true, Output: &rustfmtOutput},
	{Commands: "rustfmt", Kind: note.Format, Family: &Rust, Flags: &Flags{Plain: "--edition=", Verify: "--check"}, Formatter: true, Output: &rustfmtOutput},
}

var rustfmtOutput = Output{Silent: true, Fails: `Diff in \S`, Chatter: `Warning: can't set `}
