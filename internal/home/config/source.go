package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/note"
)

// RunPlaceholder stands for the run's id in a source's arguments.
const RunPlaceholder = "{run}"

// Source is an outside system that can be asked how a run ended.
type Source struct {
	Name     string
	Command  []string
	Fallback []string          // asked instead when Command gives a state in Defer
	Env      map[string]string // added to the commands' fixed environment

	State  string // a gjson path into the output; empty for the whole output
	Commit string // a gjson path, or empty

	Succeeded, Failed, Defer []string // states

	Secret string // signs POSTs; with none the source has no route

	Every   time.Duration // how often a waiting run is asked about
	Timeout time.Duration // for one command
	Expire  time.Duration // how long a wait lasts
}

// Source returns the source with this name. Its error lists those that exist.
func (c *Config) Source(name string) (Source, error) {
	var names []string
	for _, s := range c.Sources {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	if len(names) == 0 {
		return Source{}, fmt.Errorf("there is no source %.80q, since config.toml has no [[source]]", name)
	}
	return Source{}, fmt.Errorf("there is no source %.80q: the sources are %s", name, strings.Join(names, ", "))
}

type sourceTable struct {
	Name      string            `toml:"name"`
	Command   []string          `toml:"command"`
	State     string            `toml:"state"`
	Succeeded []string          `toml:"succeeded"`
	Failed    []string          `toml:"failed"`
	Defer     []string          `toml:"defer"`
	Fallback  []string          `toml:"fallback"`
	Commit    string            `toml:"commit"`
	Secret    string            `toml:"secret"`
	Every     *string           `toml:"every"`
	Timeout   *string           `toml:"timeout"`
	Expire    *string           `toml:"expire"`
	Env       map[string]string `toml:"env"`
}

func validateSources(tables []sourceTable) ([]Source, error) {
	var sources []Source
	for i, table := range tables {
		source, err := table.validate()
		if err != nil {
			return nil, fmt.Errorf("source %d: %w", i+1, err)
		}
		if first := slices.IndexFunc(sources, func(s Source) bool { return s.Name == source.Name }); first >= 0 {
			return nil, fmt.Errorf("sources %d and %d are both named %q: rename one", first+1, i+1, source.Name)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

func (t sourceTable) validate() (s Source, err error) {
	s = Source{
		Name: t.Name, Env: t.Env, State: t.State, Commit: t.Commit, Secret: t.Secret,
		Succeeded: t.Succeeded, Failed: t.Failed, Defer: t.Defer,
	}
	if !note.IsRunWord(t.Name) {
		return s, fmt.Errorf(`name is %q: use a short word of letters, digits and ._-, such as "ci"`, t.Name)
	}
	if s.Command, err = validateCommand("command", t.Command); err != nil {
		return s, err
	}
	if len(t.Defer) > 0 || len(t.Fallback) > 0 {
		if s.Fallback, err = validateCommand("fallback", t.Fallback); err != nil {
			return s, err
		}
	}
	if err := t.validateStates(); err != nil {
		return s, err
	}
	if t.Secret != "" {
		if err := validateSecret(t.Secret); err != nil {
			return s, err
		}
	}
	for name := range t.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return s, errors.New(`env has a key that is not a variable's name: write it as env = { NAME = "value" }`)
		}
	}
	if s.Every, err = parsePeriod("every", t.Every, time.Minute); err != nil {
		return s, err
	}
	if s.Timeout, err = parsePeriod("timeout", t.Timeout, 15*time.Second); err != nil {
		return s, err
	}
	s.Expire, err = parsePeriod("expire", t.Expire, 24*time.Hour)
	return s, err
}

// validateCommand returns argv with a leading ~ in its program expanded.
func validateCommand(key string, argv []string) ([]string, error) {
	if len(argv) == 0 || argv[0] == "" {
		return nil, fmt.Errorf(`%s is missing: give a program and its arguments, such as ["gh", "run", "view", "{run}"]`, key)
	}
	program, err := home.ExpandTilde(argv[0])
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", key, err)
	case strings.Contains(program, RunPlaceholder):
		return nil, fmt.Errorf("%s has {run} in its program's name: no shell splits it, so give each argument as an item of the list", key)
	case !filepath.IsAbs(program) && filepath.Base(program) != program:
		return nil, fmt.Errorf("%s starts with a relative path: give a program's name, or a path that is absolute or starts with ~/", key)
	}
	return append([]string{program}, argv[1:]...), nil
}

func (t sourceTable) validateStates() error {
	if len(t.Succeeded) == 0 {
		return errors.New(`succeeded is missing: list the states that mean success, such as ["success"]`)
	}
	// A command that prints nothing must never pass for a success.
	if slices.Contains(t.Succeeded, "") {
		return errors.New("succeeded has an empty state: remove it")
	}
	states := slices.Concat(t.Succeeded, t.Failed, t.Defer)
	for i, state := range states {
		if slices.Index(states, state) < i {
			return fmt.Errorf("the state %q is in succeeded, failed and defer more than once: keep one", state)
		}
	}
	return nil
}

func parsePeriod(key string, text *string, usual time.Duration) (time.Duration, error) {
	const shortest = 50 * time.Millisecond
	if text == nil {
		return usual, nil
	}
	period, err := time.ParseDuration(strings.TrimSpace(*text))
	if err != nil || period < shortest {
		return 0, fmt.Errorf(`%s is %q: use hours, minutes or seconds, such as "60s", and at least %v`, key, *text, shortest)
	}
	return period, nil
}
