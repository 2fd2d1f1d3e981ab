package process

import (
	"errors"
	"strconv"

	"golang.org/x/sys/windows"
)

func namespace() string { return "" }

// started returns the time at which a process began.
func started(pid int) (string, error) {
	const stillActive = 259
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if errors.Is(err, windows.ERROR_INVALID_PARAMETER) {
		return "", errGone
	} else if err != nil {
		return "", err
	}
	defer windows.Close(handle)
	var code uint32
	var created, unused windows.Filetime
	if err := errors.Join(windows.GetExitCodeProcess(handle, &code), windows.GetProcessTimes(handle, &created, &unused, &unused, &unused)); err != nil {
		return "", err
	}
	if code != stillActive {
		return "", errGone
	}
	return strconv.FormatInt(created.Nanoseconds(), 10), nil
}
