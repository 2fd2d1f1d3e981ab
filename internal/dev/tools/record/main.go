// Command record runs real runners in the projects of dev/recordings, and saves
// what they print. Run it at the top of the repository, with the runners on PATH:
//
//	go run ./internal/dev/tools/record [-tools DIR] PROJECT...
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/dev/recordings"
)

// colourVariables make most runners write colour into a pipe.
var colourVariables = []string{"FORCE_COLOR=1", "CLICOLOR_FORCE=1", "CARGO_TERM_COLOR=always", "PY_COLORS=1", "MYPY_FORCE_COLOR=1", "TERM=xterm-256color"}

// inherited are the only variables that a runner gets from the caller.
var inherited = []string{"PATH", "GOCACHE", "RUSTUP_HOME", "JAVA_HOME", "DOTNET_ROOT", "NODE_MODULES"}

// quietVariables turn off telemetry, update checks and daemons.
var quietVariables = []string{
	"DO_NOT_TRACK=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_NOLOGO=1", "TURBO_TELEMETRY_DISABLED=1", "TURBO_NO_UPDATE_NOTIFIER=1",
	"NX_DAEMON=false", "NX_NO_CLOUD=true", "DENO_NO_UPDATE_CHECK=1", "npm_config_update_notifier=false", "npm_config_offline=true",
	"NEXT_TELEMETRY_DISABLED=1", "ASTRO_TELEMETRY_DISABLED=1", "ASTRO_DISABLE_UPDATE_CHECK=true",
	"MISE_OFFLINE=1", "MISE_YES=1", "CARGO_NET_OFFLINE=true", "GOPROXY=off", "CGO_ENABLED=0", "LANG=C.UTF-8",
}

func main() {
	tools := flag.String("tools", "", "the folder in which the runners are installed, to hide in their output")
	flag.Parse()
	projects, err := recordings.Projects()
	if err != nil {
		log.Fatal(err)
	}
	for _, project := range projects {
		if !slices.Contains(flag.Args(), project.Name) {
			continue
		}
		if err := recordProject(project, *tools); err != nil {
			log.Fatalf("%s: %v", project.Name, err)
		}
	}
}

// recorder runs one project's commands in a scratch folder.
type recorder struct {
	project recordings.Project
	scratch string
	hide    *strings.Replacer // replaces this machine's paths
}

func recordProject(project recordings.Project, tools string) error {
	scratch, err := os.MkdirTemp("", "record-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	home, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	paths := []string{scratch, "/home/dev"}
	if tools != "" {
		paths = append(paths, tools, "/opt")
	}
	paths = append(paths, home+"/", "/home/dev/")
	r := recorder{project, scratch, strings.NewReplacer(paths...)}

	var file recordings.File
	for _, command := range project.Directives("version") {
		version, err := r.shell(command, scratch, false).CombinedOutput()
		if err != nil {
			return fmt.Errorf("%s: %w: %s", command, err, version)
		}
		file.Versions = append(file.Versions, strings.TrimSpace(string(version)))
	}
	for _, line := range project.Directives("run") {
		cases, command, _ := strings.Cut(line, " ")
		for caseName := range strings.SplitSeq(cases, ",") {
			recorded, err := r.recordCase(caseName, command)
			if err != nil {
				return fmt.Errorf("%s, in case %s: %w", command, caseName, err)
			}
			file.Recordings = append(file.Recordings, recorded...)
		}
	}
	return save(project.Name, file)
}

// recordCase records a command without colour, and with it if that differs.
func (r recorder) recordCase(caseName, command string) ([]recordings.Recording, error) {
	var recorded []recordings.Recording
	for _, colour := range []bool{false, true} {
		var merged, stdout, stderr bytes.Buffer
		exit, err := r.run(caseName, command, colour, &merged, &merged)
		if err != nil {
			return nil, err
		}
		if colour && (!bytes.Contains(merged.Bytes(), []byte("\x1b[")) || strings.Contains(recorded[0].Merged, "\x1b[")) {
			break
		}
		secondExit, err := r.run(caseName, command, colour, &stdout, &stderr)
		if err != nil {
			return nil, err
		}
		if secondExit != exit {
			return nil, fmt.Errorf("it exited %d, and then %d", exit, secondExit)
		}
		log.Printf("%s, in case %s: exit %d, %d bytes", command, caseName, exit, merged.Len())
		recorded = append(recorded, recordings.Recording{
			Case: caseName, Command: command, Colour: colour, Exit: exit,
			Merged: r.hide.Replace(merged.String()), Stdout: r.hide.Replace(stdout.String()), Stderr: r.hide.Replace(stderr.String()),
		})
	}
	return recorded, nil
}

// run runs a command in a new copy of a case, and returns its exit status.
func (r recorder) run(caseName, command string, colour bool, stdout, stderr io.Writer) (int, error) {
	dir := filepath.Join(r.scratch, "shop")
	if err := os.RemoveAll(dir); err != nil {
		return 0, err
	}
	if err := r.project.Write(dir, caseName); err != nil {
		return 0, err
	}
	for _, setup := range r.project.Directives("setup") {
		if output, err := r.shell(setup, dir, false).CombinedOutput(); err != nil {
			return 0, fmt.Errorf("%s: %w: %s", setup, err, output)
		}
	}
	cmd := r.shell(command, dir, colour)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	err := cmd.Run()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		return failure.ExitCode(), nil
	}
	return 0, err
}

func (r recorder) shell(command, dir string, colour bool) *exec.Cmd {
	cmd := exec.Command("bash", "-c", command)
	cmd.Dir = dir
	cmd.Env = append([]string{"HOME=" + r.scratch}, quietVariables...)
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if colour {
		cmd.Env = append(cmd.Env, colourVariables...)
	}
	return cmd
}

func save(project string, file recordings.File) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(file); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join("internal", "dev", "recordings", "data", project+".json"), text.Bytes(), 0o644)
}
