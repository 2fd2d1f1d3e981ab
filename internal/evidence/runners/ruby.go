package runners

import "github.com/byline-dev/byline/internal/note"

var ruby = Family{Name: "ruby", Files: "Gemfile Rakefile .rspec", Settings: ".simplecov spec/spec_helper.rb spec/rails_helper.rb test/test_helper.rb"}

const simpleCovGate = `SimpleCov failed with exit|(Line|Branch) coverage .* is below`

var rspecOutput = Output{
	Report: &rspecReport,
	Passes: []Pattern{`\d+ examples?, 0 failures(, \d+ pending)?$`}, Decides: true, Gate: "minimum_coverage",
	Fails:    `\d+ examples?, ([1-9]\d* failures?|.*errors? occurred)|Failed examples:$|rspec '?\./\S+.* # |An error occurred while loading |` + simpleCovGate,
	Symptoms: `Failures:$|.*\(FAILED - \d+\)$`, Doubts: simpleCovGate, Chatter: `Randomized with seed|Coverage report generated|(Line|Branch) Coverage: `,
}

var minitestOutput = Output{
	Report: &minitestReport,
	Passes: []Pattern{`\d+ (runs|tests), \d+ assertions, 0 failures, 0 errors`}, Decides: true, Gate: "minimum_coverage",
	Fails:    `\d+ (runs|tests), \d+ assertions, ([1-9]|0 failures, [1-9])|(rake|rails) aborted!|` + simpleCovGate,
	Symptoms: `\s*(\d+\) )?(Failure|Error):$`, Doubts: simpleCovGate, Chatter: `Coverage report generated|(Line|Branch) Coverage: `,
	Nothing: `Don't know how to build task`,
}

var minitestFlags = Flags{Plain: "-v --verbose -b --backtrace -f --fail-fast -d -s= --seed= --trace", Narrow: "-n= --name= -i= -e= --exclude="}

var rubocopFlags = Flags{
	Plain: "-P --parallel -f= --format= -D -E -S --color --no-color --force-exclusion --cache=", Narrow: "--only= --except= -c= --config= -l --lint",
	Idle: "-V -L --show-cops --auto-gen-config", Writes: "-a -A -x --autocorrect --autocorrect-all --auto-correct --fix", Reformats: "--fail-level=",
}

var rubocopOutput = Output{
	Passes: []Pattern{`\d+ files? inspected, no offenses detected`}, Decides: true,
	Fails: `\d+ files? inspected, \d+ offenses? detected(, \d+ offenses? auto-?correctable)?$`, Symptoms: `\S+:\d+:\d+: [CWEF]: (\[Correctable\] )?[A-Z]`,
	Empty: `0 files inspected`,
}

var rubyRunners = [...]Runner{
	{
		Commands: "rspec", Kind: note.Test, Family: &ruby, Output: &rspecOutput,
		Flags: &Flags{
			Plain:  "-f= --format= --color --no-color --force-color --tty --fail-fast --order= --seed= -b --backtrace --no-profile -r= --require= -I=",
			Narrow: "-e= --example= -t= --tag= --only-failures -n --next-failure -P= --pattern= --exclude-pattern=", Idle: "-v --init",
		},
	},
	{Commands: "rake spec|rails spec", Kind: note.Test, Family: &ruby, Flags: &minitestFlags, Operands: Names, Output: &rspecOutput},
	{Commands: "rails test|rails t|rails test:all", Kind: note.Test, Family: &ruby, Flags: &minitestFlags, Output: &minitestOutput},
	{Commands: "rake test", Kind: note.Test, Family: &ruby, Flags: &minitestFlags, Operands: Names, Hosts: true, Output: &minitestOutput},
	{Commands: "rubocop|rake rubocop", Kind: note.Lint, Family: &ruby, Flags: &rubocopFlags, Output: &rubocopOutput},
	{Commands: "standardrb", Kind: note.Lint, Family: &ruby, Flags: &rubocopFlags, Output: &Output{Silent: true, Fails: `standard: Use Ruby Standard Style`}},
}
