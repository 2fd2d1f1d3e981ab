package install

import (
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/byline-dev/byline/internal/home"
)

func TestCheckHomeKnowsEveryPathThatAHomeNames(t *testing.T) {
	dir := home.Dir(t.TempDir())
	for _, method := range reflect.ValueOf(dir).Methods() {
		if path, ok := method.Interface().(func() string); ok && filepath.Dir(path()) == string(dir) {
			if err := os.WriteFile(path(), nil, 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := CheckHome(dir); err != nil || !Used(dir) {
		t.Errorf("used = %v, %v", Used(dir), err)
	}
}
