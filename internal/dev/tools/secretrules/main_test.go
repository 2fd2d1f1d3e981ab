package main

import (
	"bytes"
	"os"
	"testing"
)

func TestTheCopyIsOfTheRequiredRelease(t *testing.T) {
	files, err := released()
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range files {
		if got, _ := os.ReadFile("../../../base/secret/gitleaks/" + name); !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run `go generate ./internal/base/secret`", name)
		}
	}
}
