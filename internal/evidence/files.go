package evidence

import (
	"path"
	"slices"
	"strings"

	"github.com/byline-dev/byline/internal/evidence/shell"
)

// This file judges a file by its path, which is relative to the workspace and has slashes.

func inFolderNamed(file, names string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool { return shell.OneOf(folder, names) })
}

// isTestInput reports whether a file lies where tests keep what they read.
func isTestInput(file string) bool {
	return inFolderNamed(file, "testdata test-data test_data fixtures __fixtures__ golden snapshots __snapshots__")
}

func isProse(file string) bool {
	return shell.OneOf(strings.ToLower(path.Ext(file)), ".md .rst .adoc") && !isTestInput(file)
}

func isSource(file string) bool {
	return shell.OneOf(path.Ext(file), ".go .py .rs .js .jsx .mjs .cjs .ts .tsx .vue .svelte .rb .php .java .kt .scala .cs .fs "+
		".c .h .cc .cpp .hpp .swift .dart .ex .exs .sh")
}

// isOutput reports whether an untracked file is named like something that a check writes.
func isOutput(file string) bool {
	name, ext := strings.ToLower(path.Base(file)), path.Ext(file)
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	isReport := slices.ContainsFunc(words, func(word string) bool {
		return shell.OneOf(word, "coverage cover cov lcov junit out output log results")
	})
	switch {
	case isTestInput(file):
		return false
	case inFolderNamed(file, "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .nyc_output .turbo .nx .gradle "+
		"node_modules htmlcov lcov-report test-results playwright-report"):
		return true
	case inFolderNamed(file, "coverage"):
		return !isSource(file) || strings.HasPrefix(file, "coverage/") && ext == ".js"
	}
	return shell.OneOf(ext, ".log .out .prof .pprof .profraw .gcda .lcov .coverage .coverprofile .pyc .tsbuildinfo .eslintcache") ||
		isReport && shell.OneOf(ext, ".txt .xml .html .json .info")
}

// within reports whether a file is at or below a path.
func within(file, above string) bool {
	return above == "." || file == above || strings.HasPrefix(file, above+"/")
}
