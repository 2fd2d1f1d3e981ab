package release

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

//go:embed launcher.js
var launcher []byte

const description = "Know which coding agent said what, and whether it had checked"

// NPM is the npm packages of one release: a launcher, and an optional package of
// programs for each platform. None has a script.
type NPM struct {
	Name    string // the launcher's
	Version string // as `git describe` gives it
	Readme  []byte
	Notices []byte
	// Programs has the paths of both binaries for each platform that is to be packed.
	Programs map[Platform][]string
}

// manifest is a package.json.
type manifest struct {
	Name                 string            `json:"name"`
	Version              string            `json:"version"`
	Description          string            `json:"description"`
	Bin                  map[string]string `json:"bin,omitempty"`
	Engines              map[string]string `json:"engines,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	OS                   []string          `json:"os,omitempty"`
	CPU                  []string          `json:"cpu,omitempty"`
	// PreferUnplugged keeps Yarn from leaving the programs in a zip file.
	PreferUnplugged bool `json:"preferUnplugged,omitempty"`
}

// NameFor returns the name of a platform's package.
func (n NPM) NameFor(p Platform) string {
	system, cpu := p.Node()
	return n.Name + "-" + system + "-" + cpu
}

// npmVersion returns the version as npm needs it. A build with no tag comes before every release.
func (n NPM) npmVersion() string {
	if semver.IsValid(n.Version) {
		return strings.TrimPrefix(semver.Canonical(n.Version), "v")
	}
	return "0.0.0-g" + n.Version
}

// Pack writes each package's .tgz file in a folder. The same input gives the same bytes.
func (n NPM) Pack(ctx context.Context, folder string) error {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return err
	}
	stage, err := os.MkdirTemp("", "byline-npm-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)

	packages := []string{filepath.Join(stage, "launcher")}
	if err := n.writeLauncher(packages[0]); err != nil {
		return err
	}
	for platform := range n.Programs {
		dir := filepath.Join(stage, platform.OS+"-"+platform.Arch)
		if err := n.writePlatform(dir, platform); err != nil {
			return err
		}
		packages = append(packages, dir)
	}
	args := []string{"pack", "--offline", "--no-update-notifier", "--cache", filepath.Join(stage, "cache"), "--pack-destination", folder}
	if out, err := exec.CommandContext(ctx, "npm", append(args, packages...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("npm pack: %w\n%s", err, out)
	}
	return nil
}

func (n NPM) writeLauncher(dir string) error {
	m := manifest{
		Name:                 n.Name,
		Description:          description,
		Bin:                  map[string]string{"byline": "byline.js"},
		Engines:              map[string]string{"node": ">=18"},
		OptionalDependencies: map[string]string{},
	}
	for _, platform := range Platforms {
		m.OptionalDependencies[n.NameFor(platform)] = n.npmVersion()
	}
	if err := n.writePackage(dir, m); err != nil {
		return err
	}
	if err := write(filepath.Join(dir, "README.md"), n.Readme, 0o644); err != nil {
		return err
	}
	return write(filepath.Join(dir, "byline.js"), launcher, 0o755)
}

func (n NPM) writePlatform(dir string, platform Platform) error {
	system, cpu := platform.Node()
	err := n.writePackage(dir, manifest{
		Name:            n.NameFor(platform),
		Description:     fmt.Sprintf("The programs of %s for %s on %s", n.Name, system, cpu),
		OS:              []string{system},
		CPU:             []string{cpu},
		PreferUnplugged: true,
	})
	if err != nil {
		return err
	}
	for _, program := range n.Programs[platform] {
		data, err := os.ReadFile(program)
		if err != nil {
			return err
		}
		if err := write(filepath.Join(dir, "bin", filepath.Base(program)), data, 0o755); err != nil {
			return err
		}
	}
	return nil
}

// writePackage writes what every package has.
func (n NPM) writePackage(dir string, m manifest) error {
	m.Version = n.npmVersion()
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	if err := write(filepath.Join(dir, "package.json"), append(text, '\n'), 0o644); err != nil {
		return err
	}
	return write(filepath.Join(dir, NoticesFile), n.Notices, 0o644)
}

// write makes a file with exactly this mode, whatever the umask, since npm packs the mode.
func write(path string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	if err := os.WriteFile(path, data, mode); err != nil {
		return err
	}
	return os.Chmod(path, mode)
}
