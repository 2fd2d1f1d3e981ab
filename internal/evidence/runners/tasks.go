package runners

// The package managers and make have their own syntax, which package checks
// reads. These entries hold only what they print.
var (
	// Make is make's own output.
	Make = Output{
		Fails: `g?make(\[\d+\])?: (\*\*\* (\[.*\] Error \d+$|Waiting for unfinished jobs)|Target .* not remade because of errors)`, Announces: true, Tight: true,
		// A build that is up to date has passed. A test or a lint that is has not run.
		UpToDate: "g?make: (Nothing to be done for [`'](?P<task>.*)'|[`'](?P<task>.*)' is up to date)",
	}

	// PackageManager is what npm, pnpm, Yarn and Bun print around a script.
	PackageManager = Output{
		Fails: `\s*\[?(ELIFECYCLE|ERR_PNPM_RECURSIVE_(RUN_FIRST_FAIL|EXEC_FIRST_FAIL|FAIL))\b|npm (error|ERR!) (Lifecycle script|code ELIFECYCLE|command failed|Test failed)|` +
			`Error: ERR_PNPM_RECURSIVE_|\s*× "pnpm recursive \w+" failed|error Command failed with exit code|error: script ".*" exited with code`,
		Empty: `No projects matched|None of the selected packages has`, Ran: `\S+ \S+: Done$`, Prefix: `\S+ [\w:-]+: `,
	}

	// PnpmRecursive is what pnpm prints when it runs a script in several packages.
	PnpmRecursive = Output{Passes: []Pattern{`\S+ \S+: Done$`}, Repeats: true, Fails: `\S+ \S+: Failed$`}
)

var turboFlags = Flags{
	Plain:  "--force --continue --parallel --no-cache --no-daemon --concurrency= --output-logs= --log-order= --ui= --env-mode= --cache= --summarize --color --no-color",
	Narrow: "-F= --filter= --affected --only", Idle: "--dry --graph",
}

var nxFlags = Flags{
	Plain: "--all --skip-nx-cache --skipNxCache --disableNxCache --verbose --nxBail --output-style= --outputStyle= --no-tui --tui --nx-bail --no-cloud --ci --run --coverage " +
		"--watch=false --runInBand --silent --quiet",
	Narrow:   "-p= --projects= --exclude= --base= --head= -c= --configuration= --testFile= --testPathPattern= --testPathPatterns= --testNamePattern=",
	Optional: "--parallel",
	Tasks:    "-t= --target= --targets=", Idle: "--graph --watch", Writes: "--fix", Updates: "-u --update --updateSnapshot",
}

var nxOutput = Output{
	Report: &nxReport,
	Passes: []Pattern{`[\s>]*(NX|Lerna \(powered by Nx\)) +Successfully ran target`},
	Fails:  `[\s>]*(NX|Lerna \(powered by Nx\)) +(Running targets? .* failed|Ran targets? )|\s*Failed tasks:$`, Decides: true,
	Chatter: `\s*(Nx read the output from the cache|Output of \d+ successful|(Run duration|Cache|Critical path|Recoverable time): )`,
	Empty:   `[\s>]*NX +(No tasks were run|Successfully ran targets? .* for 0 projects)|lerna success run No packages found`,
	Nothing: `[\s>]*NX +Cannot find (project|configuration for task)`,
}

var taskRunners = [...]Runner{
	{
		Commands: "just", Operands: ManyTasks, Tasks: Justfile,
		Flags: &Flags{
			Plain: "-v --verbose --color= --yes --no-dotenv", Quiet: "-q --quiet", Chdir: "-d= --working-directory=", Narrow: "--no-deps",
			Idle: "-n -l --list -s --show --summary --dump --evaluate --fmt --choose -V", Leading: true,
		},
		Output: &Output{Announces: true, Tight: true, Fails: "error: [Rr]ecipe `.*` failed", Nothing: "error: ([Jj]ustfile does not contain recipe|[Nn]o justfile found|[Rr]ecipe .* exit code 127$)"},
	},
	{
		Commands: "mise run|mise r|mise tasks run|mise", Operands: OneTask, Tasks: MiseConfig,
		Flags: &Flags{Plain: "-q --quiet -f --force -j= --jobs= -o= --output= --raw -y --yes -E= --env=", Chdir: "-C= --cd=", Idle: "-n", Leading: true},
		Output: &Output{
			Fails: `(\[\S+\]|mise) ERROR (task failed|.*exited with non-zero status)`, Announces: true, Tight: true, Prefix: `\[\S+\] `,
			Nothing: `mise ERROR (no tasks? |.*not trusted|error parsing config)|mise::config::parse_error`,
		},
	},
	{
		Commands: "task|go-task", Operands: ManyTasks, Tasks: Taskfile,
		Flags: &Flags{Plain: "-s --silent -v --verbose -f --force -y --yes -x --exit-code --color", Chdir: "-d= --dir=", Idle: "-n --dry -l --list -a --list-all --summary --status -w --watch"},
		Output: &Output{
			Fails: `task: Failed to run task`, Announces: true, Tight: true, Prefix: `\[\S+\] `, Empty: `task: Task ".*" is up to date`, Ran: `task: \[`,
			Nothing: `task: (Task ".*" does not exist|No Taskfile found|.*exit status 127$)`,
		},
	},
	{
		Commands: "turbo|turbo run", Family: &Node, Operands: ManyTasks, Tasks: PackageScripts, Flags: &turboFlags,
		Output: &Output{
			Report: &turboReport,
			Passes: []Pattern{`\s*Tasks: +\d+ successful, `}, Ends: []string{"Failed:    api#test"}, Fails: `\s*ERROR +run failed|\s*Failed: +\S+#`, Prefix: `\S+:\S+: `,
			Chatter: `\s*(Cached|Time): `, Empty: `No tasks were executed|\s*Tasks: +0 successful`, Nothing: `.*(Could not find task|No package found with name|Missing tasks in project)`,
		},
	},
	{Name: "nx", Commands: "nx run", Family: &Node, Operands: ProjectTask, Flags: &nxFlags, Output: &nxOutput},
	{Commands: "nx|nx run-many", Family: &Node, Operands: OneTask, Flags: &nxFlags, Output: &nxOutput},
	{Commands: "nx affected", Family: &Node, Operands: OneTask, Default: "affected", Flags: &nxFlags, Output: &nxOutput},
	{Commands: "lerna run", Family: &Node, Operands: OneTask, Tasks: PackageScripts, Flags: &Flags{Plain: "--stream --parallel", Narrow: "--scope= --since"}, Output: &nxOutput},
	{Commands: "deno task", Family: &deno, Operands: OneTask, Tasks: DenoConfig, Flags: &Flags{Plain: "-q --quiet", Leading: true}, Output: &Output{Chatter: `Task \S+ `, Nothing: `Task not found`}},
	{
		Commands: "composer|composer run|composer run-script", Family: &php, Operands: OneTask, Tasks: ComposerConfig, Flags: &Flags{Plain: "-n --no-interaction", Leading: true},
		Output: &Output{Fails: `Script .* returned with error code`},
	},
	{Commands: "rake", Family: &ruby, Operands: ManyTasks, Default: "test", Flags: &Flags{Plain: "--trace -v", Idle: "-T --tasks -n -D -P"}, Output: &Output{Fails: `rake aborted!`, Nothing: `Don't know how to build task`}},
	{Commands: "rails", Family: &ruby, Operands: OneTask, Flags: &minitestFlags, Output: &Output{Fails: `(bin/)?rails aborted!`}},
	{Commands: "poe", Family: &Python, Operands: OneTask},
	{Commands: "hatch", Family: &Python, Operands: OneTask},
	{Commands: "invoke|inv", Family: &Python, Operands: OneTask},
	{Commands: "mage", Family: &Go, Operands: ManyTasks},
	{Commands: "cargo make", Family: &Rust, Operands: OneTask},
	{Commands: "cargo xtask", Family: &Rust, Operands: OneTask},
}
