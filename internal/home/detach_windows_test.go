package home

import (
	"testing"

	"golang.org/x/sys/windows"
)

func TestASyncHasAHiddenConsoleForItsChildren(t *testing.T) {
	flags := detachedAttributes().CreationFlags
	if flags&windows.CREATE_NO_WINDOW == 0 || flags&windows.DETACHED_PROCESS != 0 {
		t.Errorf("the creation flags are %#x", flags)
	}
}
