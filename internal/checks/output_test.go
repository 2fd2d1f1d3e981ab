package checks

import "testing"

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
		"running 0 tests\nrunning 2 tests":                   false,
		"":                                                   false,
	} {
		if got := Vacuous(Check{Kind: Test}, output); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
}
