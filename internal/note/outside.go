package note

import (
	"fmt"
	"strings"

	"github.com/byline-dev/byline/internal/base/plain"
)

const maxRunID = 64

// RunID names a run of an outside system, such as a CI job. A model chooses it
// and it goes into a command's arguments, so it comes only from ParseRunID.
type RunID string

// ParseRunID accepts only text that no program or shell reads as an option, a
// path or anything but one word.
func ParseRunID(text string) (RunID, error) {
	if !IsRunWord(text) {
		return "", fmt.Errorf("%.80q is not a run id: use 1 to %d letters, digits and ._-, starting with a letter or a digit", text, maxRunID)
	}
	return RunID(text), nil
}

// IsRunWord reports whether text has the form of a run's id or a source's name.
func IsRunWord(text string) bool {
	const punctuation = "._-"
	if text == "" || len(text) > maxRunID || strings.IndexByte(punctuation, text[0]) >= 0 {
		return false
	}
	return plain.IsWord(text, punctuation)
}

// RunStatus is how the wait for a run stands.
type RunStatus string

// The statuses of a run. Only its source can give RunSucceeded or RunFailed.
const (
	RunWaiting   RunStatus = "waiting"
	RunSucceeded RunStatus = "succeeded"
	RunFailed    RunStatus = "failed"
	RunExpired   RunStatus = "expired"
	RunCancelled RunStatus = "cancelled"
)

// IsResult reports whether the status is the source's word on a run that has ended.
func (s RunStatus) IsResult() bool { return s == RunSucceeded || s == RunFailed }
