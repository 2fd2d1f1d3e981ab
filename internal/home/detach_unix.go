//go:build unix

package home

import "syscall"

const program = "byline"

func detachedAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
