package checks

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/runners"
	"github.com/byline-dev/byline/internal/evidence/shell"
	"github.com/byline-dev/byline/internal/evidence/workspace"
)

// containerCommands are the ways to run a command in a container. The word after them names the
// container, its image or its service, except for devcontainer.
const containerCommands = "docker run|docker exec|docker container run|docker container exec|docker compose run|docker compose exec|" +
	"docker-compose run|docker-compose exec|devcontainer exec"

// containerSwitches are the options that take no value, beside groups of letters such as -it.
const containerSwitches = "--rm --interactive --tty --no-TTY --no-tty --init --privileged --read-only --no-deps --build --service-ports " +
	"--use-aliases --remove-orphans --quiet --quiet-pull --publish-all --replace --compatibility --mount-workspace-git-root"

// engineOutput is what a container's engine prints if it cannot start the command.
var engineOutput = runners.Output{
	Nothing: `(docker: )?(Cannot connect to the Docker daemon|Error response from daemon|permission denied while trying to connect|failed to connect to the docker)|` +
		`service ".*" is not running|no such service|no configuration file provided|the input device is not a TTY|OCI runtime exec failed|` +
		`Error: (no container with name|can only create exec sessions|Dev container not found)`,
	Chatter: `\s*(Container|Network|Volume) \S+ +[A-Z]\w+$|\[\+\] `,
}

// container is a command that runs another in a container.
type container struct {
	args    []string // the other command
	mounts  []mount
	workdir string
	env     []string
}

// mount is a folder of this machine that a container sees.
type mount struct{ source, target string }

// containerOf reads a command of docker, podman or devcontainer that waits for the command that it runs.
func containerOf(args []string) (found container, ok bool) {
	words := strings.Replace(shell.Program(args[0]), "podman", "docker", 1)
	var entrypoint []string
	for rest := args[1:]; len(rest) > 0; {
		word := rest[0]
		complete := slices.Contains(strings.Split(containerCommands, "|"), words)
		switch {
		case word == "--detach", word == "--help", isLetters(word, "itTqPd") && strings.Contains(word, "d"):
			return found, false
		case shell.OneOf(word, containerSwitches), isLetters(word, "itTqP"):
			rest = rest[1:]
		case strings.HasPrefix(word, "-"):
			var name, value string
			name, value, rest = cutOption(rest)
			if name == "--entrypoint" {
				entrypoint = strings.Fields(value)
			}
			found.note(name, value)
		case complete:
			if words != "devcontainer exec" {
				rest = rest[1:]
			}
			found.args = slices.Concat(entrypoint, rest)
			return found, len(found.args) > 0
		default:
			words += " " + word
			rest = rest[1:]
		}
	}
	return found, false
}

func isLetters(word, letters string) bool {
	return len(word) > 1 && word[0] == '-' && strings.Trim(word[1:], letters) == ""
}

// cutOption removes an option and its value, in any of the forms -w /src, -w/src and --workdir=/src.
func cutOption(args []string) (name, value string, rest []string) {
	word := args[0]
	if len(word) > 2 && word[1] != '-' {
		return word[:2], strings.TrimPrefix(word[2:], "="), args[1:]
	}
	if name, value, joined := strings.Cut(word, "="); joined || len(args) == 1 {
		return name, value, args[1:]
	}
	return word, args[1], args[2:]
}

// note records an option that decides where the command runs, or with which variables.
func (k *container) note(name, value string) {
	const sameAsHere = "/$PWD" // stands for a folder of the container that is named like the line's own
	switch name {
	case "-w", "--workdir":
		k.workdir = strings.Replace(value, shell.WorkingDir, sameAsHere, 1)
	case "-e", "--env", "--remote-env":
		k.env = append(k.env, value)
	case "-v", "--volume":
		value = strings.Replace(value, ":"+shell.WorkingDir, ":"+sameAsHere, 1)
		if at := strings.LastIndex(value, ":/"); at > 0 {
			target, _, _ := strings.Cut(value[at+1:], ":")
			k.mount(value[:at], target)
		}
	case "--mount":
		fields := map[string]string{}
		for field := range strings.SplitSeq(value, ",") {
			key, text, _ := strings.Cut(field, "=")
			fields[key] = text
		}
		k.mount(cmp.Or(fields["source"], fields["src"]), cmp.Or(fields["target"], fields["dst"], fields["destination"]))
	}
}

func (k *container) mount(source, target string) {
	source = strings.Replace(source, shell.WorkingDir, ".", 1)
	isVolumeName := !strings.HasPrefix(source, ".") && !strings.Contains(source, "/")
	if !isVolumeName && !strings.Contains(source, shell.Unknown) {
		k.mounts = append(k.mounts, mount{source: source, target: path.Clean(target)})
	}
}

// onHost returns the path on this machine that a path in the container stands for, if the mount holds it.
func (m mount) onHost(inContainer string) (string, bool) {
	rest, ok := strings.CutPrefix(filepath.ToSlash(inContainer)+"/", m.target+"/")
	return filepath.Join(m.source, rest), ok
}

// checkout returns the mount through which the command sees the workspace of s, and the folder in which it begins.
func (k container) checkout(s site, projects workspace.Projects) (found mount, dir string, ok bool) {
	for _, m := range k.mounts {
		project, source := projects.Resolve(shell.Join(s.dir, m.source))
		if project.Root != s.project.Root {
			continue
		}
		m.source = source
		if dir, holds := m.onHost(k.workdir); holds && k.workdir != "" {
			return m, dir, true
		}
		if k.workdir == "" && (source == s.dir || source == s.project.Root) {
			return m, source, true
		}
	}
	return mount{}, s.dir, false
}

// container classifies a command that runs another in a container. It stays an unknown program unless that is a check.
func (c *command) container() {
	k, ok := containerOf(c.args)
	if !ok || c.depth >= maxTaskDepth {
		return
	}
	s, ok := c.site()
	if !ok {
		return
	}
	projects := c.context.Projects
	m, dir, mounted := k.checkout(s, projects)
	inner := c.inner(dir, &shell.Step{Dir: ".", Args: k.args})
	inner.env = k.env // the line's own variables stay outside
	inner.search = c.search
	inner.context.Declared = c.context.Declared
	inner.context.Projects = func(path string) workspace.Project {
		if _, inside := workspace.Rel(s.project.Root, path); !inside && !mounted {
			path = dir // the container's own folders may hold anything
		} else if onHost, ok := m.onHost(path); !inside && ok {
			path = onHost
		}
		project, resolved := projects.Resolve(path)
		project.Real = resolved
		return project
	}
	inner.runEach(quoted(k.args), new(maxSequence))
	if inner.Checks == nil {
		return
	}

	c.Checks = inner.Checks
	c.Plan = inner.Plan
	c.Plan.Hosts = union(c.Plan.Hosts, &engineOutput)
	c.Known = true
	c.Rewrites = inner.Rewrites
	c.RewritesFirst = inner.RewritesFirst
	c.Updates = inner.Updates
	for i := range c.Checks {
		check := &c.Checks[i]
		check.Plan.Hosts = union(check.Plan.Hosts, &engineOutput)
		for _, entry := range k.env[max(0, len(k.env)-maxSettings):] {
			name, value, _ := strings.Cut(entry, "=")
			check.given(name, value)
		}
		if !mounted {
			check.Elsewhere = howToDeclare(c.args, k.args, *check)
		}
	}
}

// quoted returns words as a command of the shell.
func quoted(args []string) string {
	var line strings.Builder
	for _, arg := range args {
		arg = strings.NewReplacer("'", `'\''`, shell.Unknown, `'"${_}"'`).Replace(arg)
		line.WriteString("'" + arg + "' ")
	}
	return line.String()
}

// howToDeclare says why a pass in a container proves nothing, and what would make it count.
// all is the whole command, which ends with inner.
func howToDeclare(all, inner []string, check Planned) string {
	words := all
	if check.Filter != "" || !slices.Equal(check.Paths, []string{below(check.Module)}) {
		// What is declared counts as a full run, so the words that narrow this one are left out.
		names := strings.Fields(check.Command)
		if last := slices.Index(inner, names[len(names)-1]); last >= 0 {
			words = all[:len(all)-len(inner)+last+1]
		}
	}
	command := strings.Join(words, " ")
	const plain = "abcdefghijklmnopqrstuvwxyz0123456789 ./:_-"
	const maxCommand = 120
	if strings.Trim(strings.ToLower(command), plain) != "" || len(command) > maxCommand || len(strings.Fields(command)) != len(words) {
		command = "…" // a variable's value may be a secret
	}
	return fmt.Sprintf("it ran in a container, which may hold other code; if that mounts this checkout, declare it in .byline.toml "+
		"with the lines `[[check]]`, `command = %q` and `kind = %q`", command, check.Kind)
}
