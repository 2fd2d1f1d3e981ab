package cmdline

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/dev/recordings"
)

// shape is a way to write a command on a line, with what a shell then makes of a recording.
type shape struct {
	column string // of the table in the docs; shapes with none are only searched for a false result
	line   string // %s is the command
	replay func(recordings.Recording) (output string, exit int)
}

// pipe is a filter in a pipeline.
type pipe struct {
	command string
	apply   func(lines []string) []string
}

func tail(n int) pipe {
	return pipe{fmt.Sprintf("tail -%d", n), func(lines []string) []string { return lines[max(0, len(lines)-n):] }}
}

func head(n int) pipe {
	return pipe{fmt.Sprintf("head -%d", n), func(lines []string) []string { return lines[:min(n, len(lines))] }}
}

func grepFor(options, pattern string) pipe {
	expression := regexp.MustCompile("(?i)" + pattern)
	return pipe{"grep " + options + " '" + pattern + "'", func(lines []string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return expression.MatchString(line) == strings.Contains(options, "v") })
	}}
}

var tee = pipe{"tee /tmp/run.log", func(lines []string) []string { return lines }}

// through returns what comes out of a pipeline, and its exit status.
func through(text string, pipes ...pipe) (output string, exit int) {
	lines := slices.Collect(strings.Lines(text))
	for _, p := range pipes {
		lines = p.apply(lines)
	}
	if len(lines) == 0 && strings.HasPrefix(pipes[len(pipes)-1].command, "grep") {
		exit = 1
	}
	return strings.Join(lines, ""), exit
}

func pipeline(pipes []pipe) (text string) {
	for _, p := range pipes {
		text += " | " + p.command
	}
	return text
}

func merged(column string, pipes ...pipe) shape {
	return shape{column, "%s 2>&1" + pipeline(pipes), func(r recordings.Recording) (string, int) { return through(r.Merged, pipes...) }}
}

// split returns the shapes in which standard error goes around a pipeline, or is thrown away.
func split(pipes ...pipe) []shape {
	with := func(line string, join func(stdout, stderr string) string) shape {
		return shape{"", line + pipeline(pipes), func(r recordings.Recording) (string, int) {
			stdout, exit := through(r.Stdout, pipes...)
			return join(stdout, r.Stderr), exit
		}}
	}
	return []shape{
		with("%s", func(stdout, stderr string) string { return stderr + stdout }),
		with("%s", func(stdout, stderr string) string { return stdout + stderr }),
		with("%s 2>/dev/null", func(stdout, _ string) string { return stdout }),
	}
}

func shapes() []shape {
	all := []shape{
		{"alone", "%s", func(r recordings.Recording) (string, int) { return r.Merged, r.Exit }},
		merged("tee", tee),
		merged("tail", tee, tail(10)),
		merged("grep", grepFor("-iE", "pass|fail|ok|error|success")),
		merged("grep", grepFor("-iv", "warning"), tail(8)),
		merged("", grepFor("-iE", "pass|ok|success")),
		merged("", grepFor("-ivE", "fail|error")),
		merged("", grepFor("-iE", "fail|error")),
		merged("", tail(20), head(5)),
		{";", `%s; echo "exit $?"`, func(r recordings.Recording) (string, int) { return fmt.Sprintf("%sexit %d\n", r.Merged, r.Exit), 0 }},
		{";", "%s; echo done", func(r recordings.Recording) (string, int) { return r.Merged + "done\n", 0 }},
		{";", "%s > /tmp/run.log 2>&1; tail -20 /tmp/run.log", func(r recordings.Recording) (string, int) { return through(r.Merged, tail(20)) }},
		{"", "%s || true", func(r recordings.Recording) (string, int) { return r.Merged, 0 }},
		{"&&", "%s 2>&1 | tail -10 && echo done", func(r recordings.Recording) (string, int) {
			output, _ := through(r.Merged, tail(10))
			return output + "done\n", 0
		}},
		{"&&", "%s && echo done", func(r recordings.Recording) (string, int) {
			if r.Exit != 0 {
				return r.Merged, r.Exit
			}
			return r.Merged + "done\n", 0
		}},
	}
	for _, n := range []int{3, 5, 20, 50} {
		all = append(all, merged("tail", tail(n)))
	}
	for _, n := range []int{20, 50, 100} {
		all = append(all, merged("head", head(n)))
	}
	for _, p := range []pipe{tail(1), tail(2), head(1), head(3), head(5), head(10)} {
		all = append(all, merged("", p))
	}
	for _, p := range []pipe{tail(1), tail(5), tail(30), head(30), tee} {
		all = append(all, split(p)...)
	}
	return all
}
