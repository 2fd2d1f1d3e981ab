package process

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"syscall"
)

func namespace() string {
	ns, _ := os.Readlink("/proc/self/ns/pid")
	return " " + ns
}

// started returns the boot and the tick at which a process began.
func started(pid int) (string, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", err
	}
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) {
		return "", errGone
	} else if err != nil {
		return "", err
	}
	// The command name may hold anything; the fields after it begin with the third.
	const state, startTime = 0, 22 - 3
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= startTime || bytes.ContainsAny(fields[state], "ZX") {
		return "", errGone
	}
	return string(bytes.TrimSpace(boot)) + " " + string(fields[startTime]), nil
}
