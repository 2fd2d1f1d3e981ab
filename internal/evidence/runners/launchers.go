package runners

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// Launcher is a program that starts a command on this machine, in some
// environment, and passes its exit status on.
type Launcher struct {
	Commands string // its leading words; "|" separates alternatives
	Flags    *Flags // nil if it takes no option
	Operands int    // how many come before the command
	After    string // if set, the command is what follows one of these words
	Script   string // if set, the command's first word must end with one of these
	Tasks    bool   // it also runs tasks, which it is given by name
	Rewrites bool   // it shortens the command's output, so that closing lines prove nothing
}

var packageLaunchFlags = Flags{
	Plain: "-y --yes --no-install --no -q --quiet -s --silent --bun --offline --prefer-offline -p= --package=", Chdir: "--prefix=", Leading: true,
}

var pythonLaunchFlags = Flags{
	Plain: "-m --module -q --quiet --frozen --locked --offline --no-sync --all-extras --dev --all-groups --all-packages --no-project --active --isolated --no-dev " +
		"--no-cache --env-file= --with-requirements= --with= --with-editable= --extra= --group= --only-group= --python= -p= --from= --project= --package= " +
		"--branch --source= --rcfile= -a --append -e= --environment= -n= --name= --prefix= --no-capture-output --live-stream",
	Chdir: "--directory= -C= --cwd=", Leading: true,
}

var nodeOptions = Flags{Plain: "--experimental-vm-modules --no-warnings --expose-gc --max-old-space-size= --import= -r= --require= --env-file=", Leading: true}

// The first entry that fits is taken.
var launchers = [...]Launcher{
	{Commands: "npx|bunx|pnpx|bun x|npm exec|npm x|pnpm dlx|yarn dlx|corepack", Flags: &packageLaunchFlags},
	{Commands: "node", Flags: &nodeOptions, Script: "/.bin/jest /.bin/vitest /.bin/mocha /.bin/eslint /.bin/tsc /bin/jest.js /bin/jest /vitest.mjs /bin/tsc /bin/eslint.js"},
	{Commands: "c8|nyc", Flags: &Flags{Plain: "--all --check-coverage --100 -r= --reporter= --lines= --branches= --functions= --statements= --include= --exclude=", Leading: true}},
	{Commands: "dotenv|dotenvx run|op run|doppler run|infisical run|mise exec|mise x|devbox run|fnm exec|flox activate|devenv shell", After: "--"},
	{Commands: "nix develop|nix shell", After: "-c --command"},
	{Commands: "direnv exec|rustup run", Operands: 1},
	{Commands: "bundle exec|asdf exec|rbenv exec|pyenv exec|volta run|composer exec|xcrun|fvm|go tool|devbox run"},
	{Commands: "go run", Script: "@"},
	{Commands: "uv run|uv tool run|uvx|pipx run|poetry run|rye run|coverage run|conda run|mamba run|micromamba run", Flags: &pythonLaunchFlags},
	{Commands: "pdm run|hatch run|pixi run|pipenv run", Flags: &pythonLaunchFlags, Tasks: true},
	{Commands: "python", Flags: &Flags{Plain: "-u -B -I -E -s -W= -X=", Idle: "-V", Leading: true}, After: "-m"},
	{Commands: "python", Script: "manage.py"},
	{Commands: "php", Flags: &Flags{Plain: "-d=", Leading: true}, Script: "phpunit pest phpstan artisan paratest"},
	{Commands: "ruby", Script: "bin/rails bin/rake bin/rspec bin/rubocop"},
	{Commands: "sh|bash", Script: "gradlew mvnw"},
	{Commands: "rtk proxy"},
	{Commands: "rtk test|rtk err|rtk summary|rtk", Flags: &Flags{Plain: "-u -v --ultra-compact --verbose", Leading: true}, Rewrites: true},
}

// Launch is a command without the launcher that started it.
type Launch struct {
	*Launcher
	Name    string   // the launcher's leading words
	Args    []string // the command
	Dir     string   // where the launcher runs it
	Unknown bool     // the launcher had an option that byline does not know
}

// Unwrap removes the launcher at the start of args, if there is one.
func Unwrap(args []string) (Launch, bool) {
	program := shell.Program(args[0])
	if IsPython(program) {
		program = "python"
	}
	for i := range launchers {
		l := &launchers[i]
		if !strings.Contains(l.Commands, program) {
			continue
		}
		for command := range strings.SplitSeq(l.Commands, "|") {
			words := strings.Fields(command)
			if words[0] != program {
				continue
			}
			if rest, ok := l.Flags.cutWords(args[1:], words[1:]); ok {
				if launch, ok := l.launch(rest); ok {
					launch.Name = command
					return launch, true
				}
			}
		}
	}
	return Launch{}, false
}

func (l *Launcher) launch(args []string) (Launch, bool) {
	o := Options{Operands: args, Dir: "."}
	if l.After != "" {
		at := slices.IndexFunc(args, func(arg string) bool { return shell.OneOf(arg, l.After) })
		if at < 0 {
			return Launch{}, false
		}
		if l.Flags != nil {
			if o = l.Flags.Parse(args[:at]); o.Operands != nil {
				return Launch{}, false
			}
		}
		o.Operands = args[at+1:]
	} else if l.Flags != nil {
		o = l.Flags.Parse(args)
	}
	if o.Idle || len(o.Operands) <= l.Operands || !l.starts(o.Operands[l.Operands]) {
		return Launch{}, false
	}
	return Launch{Launcher: l, Args: o.Operands[l.Operands:], Dir: o.Dir, Unknown: o.Unknown}, true
}

// starts reports whether word can be the first of the launcher's command.
func (l *Launcher) starts(word string) bool {
	if l.Script == "" {
		return !isOption(word)
	}
	if at := strings.LastIndexByte(word, '@'); at > 0 { // whatever the version
		word = word[:at+1]
	}
	return slices.ContainsFunc(strings.Fields(l.Script), func(end string) bool { return strings.HasSuffix(word, end) })
}

// IsPython reports whether a program is Python, of whatever version.
func IsPython(program string) bool {
	return shell.OneOf(strings.TrimRight(program, "0123456789."), "python py pypy")
}
