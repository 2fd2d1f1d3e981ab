// Command secretrules copies the rules and the licence of the gitleaks release
// that go.mod requires, and some of betterleaks', into folders of those names.
// `go generate ./internal/base/secret` runs it.
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	_ "github.com/zricethezav/gitleaks/v8/version" // keeps the module in go.mod
)

func main() {
	files, err := released()
	if err != nil {
		log.Fatal(err)
	}
	write("gitleaks", files)
	if files, err = betterleaksFiles(files["gitleaks.toml"]); err != nil {
		log.Fatal(err)
	}
	write("betterleaks", files)
}

func write(folder string, files map[string][]byte) {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(folder, name), content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// released returns gitleaks' files to copy, by name.
func released() (map[string][]byte, error) {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/zricethezav/gitleaks/v8").Output()
	if err != nil {
		return nil, fmt.Errorf("cannot find the gitleaks module: %w", err)
	}
	files := map[string][]byte{}
	for _, path := range []string{"config/gitleaks.toml", "LICENSE"} {
		if files[filepath.Base(path)], err = os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), path)); err != nil {
			return nil, err
		}
	}
	return files, nil
}
