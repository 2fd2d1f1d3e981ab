package home

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const program = "byline.exe"

func detachedAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
