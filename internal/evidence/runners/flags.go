package runners

import (
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// Flags sorts a program's options by what they mean for its result. In each
// list, "-k=" takes a value and "-p=." is that one value. In Plain, "-o=log_*"
// is every value that starts so. An option in no list might make a dry run,
// so it leaves a bare exit status of 0 unproved.
type Flags struct {
	Plain  string // changes nothing that matters; may also list values that stand alone, as in --pretty false
	Narrow string // checks less
	Strict string // checks the same code more harshly
	Wider  string // checks more code
	Skips  string // leaves out a sort of failure, though the run is still a full one
	Idle   string // checks nothing
	Writes string // rewrites source files
	Verify string // makes a formatter check instead of write
	Chdir  string // names the folder to work in, or its project file
	Tasks  string // names the tasks to run

	Updates  string // rewrites snapshots or golden files
	Lenient  string // lets it exit with 0 although it failed, or checked nothing
	Optional string // is plain, and takes the next argument as its value unless that is an option

	Whole string // operands that narrow nothing, such as Maven's clean

	Quiet     string // makes it silent on success
	Reformats string // changes its output, so that its closing lines prove nothing
	Prose     string // makes it read documents

	GoStyle bool // -name and --name are the same, and letters do not combine
	Leading bool // options end at the first operand
}

// idleEverywhere are the options that check nothing, unless a program's lists say otherwise.
const idleEverywhere = "-h -help --help -version --version --dry-run"

// Options is a command's arguments, sorted by Flags.
type Options struct {
	Operands []string
	Filter   []string // the Narrow options, with their values
	Variant  []string // the Strict ones
	Extras   []string // the Wider ones, one for each value in a list
	Skips    []string
	Tasks    []string
	Dir      string

	Idle, Writes, Verify      bool
	Quiet, Reformatted, Prose bool
	Updates, Lenient          bool
	Unknown                   bool // an option is in no list, or is a variable

	names []string // of the known options
}

// Has reports whether one of the options in list was given.
func (o Options) Has(list string) bool {
	return slices.ContainsFunc(o.names, func(name string) bool { return shell.OneOf(name, list) })
}

// Then returns the options of a command that was read in two parts, with the operands of the second.
func (o Options) Then(next Options) Options {
	next.Filter = slices.Concat(o.Filter, next.Filter)
	next.names = slices.Concat(o.names, next.names)
	next.Dir = shell.Join(o.Dir, next.Dir)
	next.Idle = o.Idle || next.Idle
	next.Unknown = o.Unknown || next.Unknown
	next.Reformatted = o.Reformatted || next.Reformatted
	return next
}

// Parse sorts args. A nil Flags knows no option.
func (f *Flags) Parse(args []string) Options {
	if f == nil {
		f = new(Flags)
	}
	o := Options{Dir: "."}
	for len(args) > 0 {
		switch arg := args[0]; {
		case isOption(arg):
			args = f.option(&o, args)
		case f.Leading:
			o.Operands = args
			return o
		default:
			o.Unknown = o.Unknown || strings.HasPrefix(arg, shell.Unknown)
			if !shell.OneOf(arg, f.Plain) {
				o.Operands = append(o.Operands, arg)
			}
			args = args[1:]
		}
	}
	return o
}

// Narrowing returns the operands that select a part of the project.
func (f *Flags) Narrowing(operands []string) []string {
	return slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return f != nil && shell.OneOf(operand, f.Whole) })
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// cutWords removes a subcommand's words from args, among which options may stand.
func (f *Flags) cutWords(args, words []string) (rest []string, ok bool) {
	if f == nil {
		f = new(Flags)
	}
	for len(words) > 0 && len(args) > 0 {
		switch {
		case args[0] == words[0]:
			args = args[1:]
			words = words[1:]
		case strings.HasPrefix(args[0], "+"): // a Rust toolchain
			args = args[1:]
		case isOption(args[0]):
			after := f.option(new(Options), args)
			rest = append(rest, args[:len(args)-len(after)]...)
			args = after
		default:
			return nil, false
		}
	}
	return append(rest, args...), len(words) == 0
}

// option notes the option at the start of args, and returns what follows it and its value.
func (f *Flags) option(o *Options, args []string) (rest []string) {
	arg := args[0]
	rest = args[1:]
	if arg == "--" {
		o.names = append(o.names, arg)
		return rest
	}
	if f.GoStyle && arg[1] == '-' {
		arg = arg[1:]
	}
	next := func() (value string) {
		if len(rest) > 0 {
			value = rest[0]
			rest = rest[1:]
		}
		return value
	}
	name, value, joined := strings.Cut(arg, "=")
	switch {
	case shell.OneOf(name, f.Optional):
		if !joined && len(rest) > 0 && !isOption(rest[0]) {
			next()
		}
	case !joined && f.takesValue(name):
		f.note(o, name+"=", next())
	case !joined && f.note(o, name, ""):
	case joined && (f.note(o, name+"=", value) || f.note(o, name, "")):
	case f.GoStyle || arg[1] == '-':
		o.Unknown = true
	default:
		f.letters(o, arg[1:], next)
	}
	return rest
}

// letters notes a group of short options, such as -xvs or -j4.
func (f *Flags) letters(o *Options, group string, next func() string) {
	for ; group != ""; group = group[1:] {
		name := "-" + group[:1]
		value := group[1:]
		if f.takesValue(name) {
			if value == "" {
				value = next()
			}
			f.note(o, name+"=", value)
			return
		}
		if !f.note(o, name, "") {
			o.Unknown = true
			return
		}
	}
}

func (f *Flags) takesValue(name string) bool {
	lists := [...]string{f.Plain, f.Narrow, f.Strict, f.Wider, f.Skips, f.Idle, f.Writes, f.Chdir, f.Tasks, f.Reformats, f.Prose, f.Updates}
	return slices.ContainsFunc(lists[:], func(list string) bool { return shell.OneOf(name+"=", list) })
}

// note records one option in every list that has it, and reports whether any did.
func (f *Flags) note(o *Options, name, value string) (known bool) {
	if f.isPlainValue(name, value) {
		return true
	}
	in := func(list string) bool {
		found := shell.OneOf(name, list) || value != "" && shell.OneOf(name+value, list)
		known = known || found
		return found
	}
	in(f.Plain)
	if in(f.Narrow) {
		o.Filter = append(o.Filter, name+value)
	}
	if in(f.Strict) {
		o.Variant = append(o.Variant, name+value)
	}
	if in(f.Skips) {
		o.Skips = append(o.Skips, name+value)
	}
	if in(f.Wider) {
		for _, item := range items(value) {
			o.Extras = append(o.Extras, strings.Replace(name, "-F=", "--features=", 1)+item)
		}
	}
	if in(f.Tasks) {
		o.Tasks = append(o.Tasks, items(value)...)
	}
	if in(f.Chdir) {
		o.Dir = shell.Join(o.Dir, value)
	}
	o.Updates = in(f.Updates) || o.Updates
	o.Writes = in(f.Writes) || o.Updates || o.Writes
	o.Lenient = in(f.Lenient) || o.Lenient
	o.Verify = in(f.Verify) || o.Verify
	o.Quiet = in(f.Quiet) || o.Quiet
	o.Reformatted = in(f.Reformats) || o.Reformatted
	o.Prose = in(f.Prose) || o.Prose
	if in(f.Idle) || !known && in(idleEverywhere) {
		o.Idle = true
	}
	if known {
		o.names = append(o.names, strings.TrimSuffix(name, "="))
	}
	return known
}

// isPlainValue reports whether Plain lists this very value of an option, which outranks the option's other lists.
func (f *Flags) isPlainValue(name, value string) bool {
	if value == "" {
		return false
	}
	for entry := range strings.FieldsSeq(f.Plain) {
		start, open := strings.CutSuffix(entry, "*")
		if entry == name+value || open && strings.HasPrefix(name+value, start) {
			return true
		}
	}
	return false
}

// items splits a value such as "a,b" or "a b".
func items(value string) []string { return strings.Split(strings.ReplaceAll(value, " ", ","), ",") }
