package checks

import (
	"testing"

	"github.com/byline-dev/byline/internal/note"
)

func TestVacuous(t *testing.T) {
	for output, want := range map[string]bool{
		"sss\n===== 3 skipped in 0.01s =====":                true,
		"3 skipped, 2 deselected in 0.01s":                   true,
		"===== 1 passed, 3 skipped in 0.01s =====":           false,
		"Test Suites: 1 skipped\nTests:  5 skipped, 5 total": true,
		"Tests:       4 skipped, 1 passed, 5 total":          false,
		"      Tests  5 skipped (5)":                         true,
		"      Tests  1 passed | 4 skipped (5)":              false,
		"  2 skipped\n  9 passed (3s)":                       false,
		"== no tests ran in 0.01s ==":                        true,
		"  0 passing (1ms)":                                  true,
		"  10 passing (1ms)":                                 false,
		"ℹ tests 0\nℹ pass 0":                                true,
		"":                                                   false,

		"test result: ok. 0 passed\ntest result: ok. 2 passed":                                 false,
		"running 1 test\ntest result: ok. 0 passed; 1 ignored":                                 true,
		"--- SKIP: TestA (0.00s)\nPASS\nok  \tm\t0.1s":                                         true,
		"--- PASS: TestA\n--- SKIP: TestB\nok  \tm\t0.1s":                                      false,
		`{"Time":"","Output":"--- SKIP: TestA\n"}` + "\n" + `{"Time":"","Output":"ok  \tm\n"}`: true,
		"\tm\t\tcoverage: 0.0% of statements":                                                  true,
		"\tm\t\tcoverage: 0.0% of statements\nok  \tn\t0.1s":                                   false,
		"ok  \tm\t0.1s\tcoverage: 0.0% of statements":                                          false,
		"Ran 1 test in 0.000s\n\nOK (skipped=1)":                                               true,
		"Ran 11 tests in 0.000s\n\nOK (skipped=1)":                                             false,
		"ℹ pass 0\nℹ pass 3":                                                                   false,
		"\x1b[2m      Tests \x1b[22m \x1b[33m1 skipped\x1b[39m\x1b[90m (1)\x1b[39m":            true,
	} {
		if got := Vacuous(Check{Kind: note.Test}, output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}

func TestNeverStarted(t *testing.T) {
	for output, want := range map[string]bool{
		"/usr/bin/python3: No module named pytest":                      true,
		"npm error code ENOTCACHED\nnpm error request to …":             true,
		"npm ERR! could not determine executable to run":                true,
		"error: Failed to spawn: `pytest`":                              true,
		"error: no such command: `nextest`":                             true,
		"make: *** [Makefile:2: test] Error 127":                        true,
		` ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "jest" not found`: true,
		"E   ModuleNotFoundError: No module named 'app'":                false,
		"npm ERR! code ELIFECYCLE":                                      false,
		"npm error code 1":                                              false,
		"make: *** [Makefile:2: test] Error 1":                          false,
		"python3: No module named app\nFAILED test_a.py::test_cli":      false,
	} {
		if got := NeverStarted(output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
