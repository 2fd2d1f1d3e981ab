package detach

import (
	"syscall"

	"golang.org/x/sys/windows"
)

const program = "byline.exe"

func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS | windows.CREATE_NEW_PROCESS_GROUP}
}
