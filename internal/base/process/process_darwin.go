package process

import (
	"strconv"

	"golang.org/x/sys/unix"
)

func namespace() string { return "" }

// started returns the time at which a process began.
func started(pid int) (string, error) {
	const zombie = 5 // SZOMB in sys/proc.h
	procs, err := unix.SysctlKinfoProcSlice("kern.proc.pid", pid)
	if err != nil {
		return "", err
	}
	if len(procs) == 0 || procs[0].Proc.P_stat == zombie {
		return "", errGone
	}
	return strconv.FormatInt(procs[0].Proc.P_starttime.Nano(), 10), nil
}
