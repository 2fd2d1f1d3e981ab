package home

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const program = "byline.exe"

// detachedAttributes gives the sync a hidden console, which its children share.
// With no console at all, each of them, such as gh or git, would open a window.
func detachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
