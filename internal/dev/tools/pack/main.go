// Command pack does the steps of `make dist` before and after GoReleaser. It runs in the module's root.
//
//	pack notices FILE            writes the third-party notices
//	pack npm NAME NOTICES DIST   packs the binaries that GoReleaser left in DIST as npm packages
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/dev/release"
)

func main() {
	var err error
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "notices":
		err = writeNotices(args[1])
	case len(args) == 4 && args[0] == "npm":
		err = packNPM(args[1], args[2], args[3])
	default:
		err = errors.New("usage: pack notices FILE, or pack npm NAME NOTICES DIST")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "pack:", err)
		os.Exit(1)
	}
}

func writeNotices(path string) error {
	notices, err := release.Notices(context.Background(), ".", release.Platforms...)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, notices, 0o644)
}

func packNPM(name, notices, dist string) (err error) {
	packages := release.NPM{Name: name}
	if packages.Notices, err = os.ReadFile(notices); err != nil {
		return err
	}
	if packages.Readme, err = os.ReadFile("README.md"); err != nil {
		return err
	}
	var metadata struct{ Version string }
	if err := readJSON(filepath.Join(dist, "metadata.json"), &metadata); err != nil {
		return err
	}
	packages.Version = metadata.Version
	if packages.Programs, err = binaries(dist); err != nil {
		return err
	}
	return packages.Pack(context.Background(), dist)
}

// binaries returns the paths of both programs for every platform.
func binaries(dist string) (map[release.Platform][]string, error) {
	var artifacts []struct{ Type, Path, Goos, Goarch string }
	if err := readJSON(filepath.Join(dist, "artifacts.json"), &artifacts); err != nil {
		return nil, err
	}
	programs := map[release.Platform][]string{}
	for _, artifact := range artifacts {
		if artifact.Type == "Binary" {
			platform := release.Platform{OS: artifact.Goos, Arch: artifact.Goarch}
			programs[platform] = append(programs[platform], artifact.Path)
		}
	}
	for _, platform := range release.Platforms {
		if len(programs[platform]) != 2 {
			return nil, fmt.Errorf("GoReleaser did not build both programs for %s on %s", platform.OS, platform.Arch)
		}
	}
	return programs, nil
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
