package checks

import (
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// flags sorts a program's options by what they mean for its result. Each field
// is a list separated by spaces, where "-k=" takes a value and "-p=." is that one
// value. An option in no list might be a dry run, so it leaves a success unproved.
type flags struct {
	plain   string
	narrow  string // checks less
	strict  string // checks the same code more harshly
	wider   string // checks more code
	idle    string // checks nothing
	writes  string // rewrites source files
	verify  string // makes a formatter check instead of write
	chdir   string
	goStyle bool // -name and --name are the same, and letters do not combine
	leading bool // options end at the first operand
}

type options struct {
	operands, filter, variant, extras []string
	dir                               string
	idle, writes, verify, unknown     bool
}

func (f flags) parse(args []string) options {
	o := options{dir: "."}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		if arg == "--" {
			continue
		}
		if len(arg) < 2 || arg[0] != '-' {
			if f.leading {
				o.operands = args[i:]
				break
			}
			o.unknown = o.unknown || strings.HasPrefix(arg, shell.Unknown)
			o.operands = append(o.operands, arg)
			continue
		}
		if f.goStyle && arg[1] == '-' {
			arg = arg[1:]
		}
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		if name, value, joined := strings.Cut(arg, "="); f.take(&o, arg, "", next) ||
			joined && f.take(&o, name, value, func() string { return "" }) {
			continue
		}
		if f.goStyle || arg[1] == '-' {
			o.unknown = true
			continue
		}
		for at := 1; at < len(arg); at++ { // -xvs, -j4
			name := "-" + arg[at:at+1]
			if !f.take(&o, name, arg[at+1:], next) {
				o.unknown = true
				break
			} else if f.valued(name) {
				break
			}
		}
	}
	return o
}

func (f flags) valued(name string) bool {
	for _, list := range []string{f.plain, f.narrow, f.strict, f.wider, f.idle, f.writes, f.chdir} {
		if shell.OneOf(name+"=", list) {
			return true
		}
	}
	return false
}

// take notes one option and reports whether it is known.
func (f flags) take(o *options, name, value string, next func() string) bool {
	if f.valued(name) {
		if name += "="; value == "" {
			value = next()
		}
		if o.idle = o.idle || shell.OneOf(name+value, f.idle); shell.OneOf(name+value, f.plain) {
			return true
		}
	} else {
		value = ""
	}
	wider := shell.OneOf(name, f.wider)
	if wider {
		for item := range strings.SplitSeq(strings.ReplaceAll(value, " ", ","), ",") {
			o.extras = append(o.extras, strings.Replace(name, "-F=", "--features=", 1)+item)
		}
	}
	switch {
	case shell.OneOf(name, f.plain):
	case shell.OneOf(name, f.narrow):
		o.filter = append(o.filter, name+value)
	case shell.OneOf(name, f.strict):
		o.variant = append(o.variant, name+value)
	case shell.OneOf(name, f.writes):
		o.writes = true
	case shell.OneOf(name, f.verify):
		o.verify = true
	case shell.OneOf(name, f.chdir):
		o.dir = shell.Join(o.dir, value)
	case shell.OneOf(name, f.idle), shell.OneOf(name, "-h -help --help -version --version --dry-run"):
		o.idle = true
	default:
		return wider
	}
	return true
}

// apply narrows check by the options, and reports whether it still is one.
func (o options) apply(check *Check) bool {
	check.Filter += strings.Join(o.filter, " ")
	check.Variant += strings.Join(o.variant, " ")
	check.Extras = append(check.Extras, o.extras...)
	if o.unknown {
		check.Doubt = "it has an option or a variable that byline does not know"
		check.Filter += "?"
	}
	return !o.idle
}
