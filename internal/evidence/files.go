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

// IsProse reports whether a file is a document, which most checks do not read.
func IsProse(file string) bool {
	return shell.OneOf(strings.ToLower(path.Ext(file)), ".md .rst .adoc") && !isTestInput(file)
}

// familyOf returns the language of a source file, as a run's Family names it, or "" for any other file.
func familyOf(file string) string {
	switch path.Ext(file) {
	case ".go":
		return "go"
	case ".py":
		return "python"
	case ".rs":
		return "rust"
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".vue", ".svelte", ".astro":
		return "node"
	case ".rb":
		return "ruby"
	case ".php":
		return "php"
	case ".java", ".kt", ".scala":
		return "jvm"
	case ".cs", ".fs":
		return "dotnet"
	case ".c", ".h", ".cc", ".cpp", ".hpp":
		return "cmake"
	case ".swift":
		return "swift"
	case ".dart":
		return "dart"
	case ".ex", ".exs":
		return "elixir"
	case ".zig":
		return "zig"
	}
	return ""
}

// IsSource reports whether a file is source code in a language that byline knows.
func IsSource(file string) bool { return familyOf(file) != "" }

// isTestFile reports whether a source file is named like one that holds tests.
func isTestFile(file string) bool {
	if !IsSource(file) {
		return false
	}
	named := slices.ContainsFunc(splitWords(path.Base(file)), func(word string) bool { return shell.OneOf(word, "test tests spec") })
	return named || inFolderNamed(file, "test tests __tests__ spec e2e")
}

// holdsTests is isTestFile, but for Rust, whose tests lie in any source file.
func holdsTests(file string) bool { return isTestFile(file) || familyOf(file) == "rust" }

// IsOutput reports whether an untracked file is named like something that a check writes.
func IsOutput(file string) bool {
	const caches = "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .nyc_output .turbo .nx .gradle " +
		"node_modules htmlcov lcov-report test-results playwright-report"
	ext := path.Ext(file)
	switch {
	case isTestInput(file):
		return false
	case inFolderNamed(file, caches):
		return true
	case strings.HasPrefix(file, "coverage/") && ext == ".js":
		return true
	case inFolderNamed(file, "coverage"):
		return !IsSource(file)
	case shell.OneOf(ext, ".log .out .prof .pprof .profraw .gcda .lcov .coverage .coverprofile .pyc .tsbuildinfo .eslintcache"):
		return true
	case shell.OneOf(ext, ".txt .xml .html .json .info"):
		return slices.ContainsFunc(splitWords(path.Base(file)), func(word string) bool {
			return shell.OneOf(strings.TrimRight(word, "0123456789"), "coverage cover cov lcov junit out output log results")
		})
	}
	return false
}

// within reports whether a file is at or below a path.
func within(file, above string) bool {
	return above == "." || above == "" || file == above || strings.HasPrefix(file, above+"/")
}
