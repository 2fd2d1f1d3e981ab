package disk

import (
	"errors"
	"strings"
	"testing"
)

func TestUpgradesRunFromTheVersionFound(t *testing.T) {
	add := func(suffix string) func([]byte) ([]byte, error) {
		return func(data []byte) ([]byte, error) {
			if len(data) == 0 {
				return nil, errors.New("empty")
			}
			return append(data, suffix...), nil
		}
	}
	upgrades := Upgrades{add("2"), add("3")}
	for found, want := range map[int]string{-1: "x", 0: "x", 1: "x23", 2: "x3", 3: "x"} {
		if got, err := upgrades.Apply("file", found, []byte("x")); string(got) != want || err != nil {
			t.Errorf("version %d gave %q, %v; want %q", found, got, err, want)
		}
	}
	if _, err := upgrades.Apply("file", 4, []byte("x")); !errors.Is(err, ErrNewer) {
		t.Errorf("a newer file gave %v", err)
	}
	if _, err := upgrades.Apply("file", 2, nil); err == nil || !strings.Contains(err.Error(), "file from format 2: empty") {
		t.Errorf("a failed step gave %v", err)
	}
}
