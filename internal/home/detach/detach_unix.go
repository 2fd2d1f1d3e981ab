//go:build unix

package detach

import "syscall"

const program = "byline"

func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
