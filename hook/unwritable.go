package hook

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/byline-dev/byline/internal/harness"
)

// warnOfUnwritableHome tells the person when a start or an answer could not be
// kept. The log cannot do that, since it is in the home too.
func warnOfUnwritableHome(h *handler) {
	if h.event.Kind != harness.Start && h.event.Kind != harness.Stop {
		return
	}
	for _, err := range h.errs {
		if cause := h.whyUnwritable(err); cause != "" {
			h.reply.AddMessage("byline cannot write to its home (" + cause + "), so notes and final answers are being lost. Run `byline doctor`.")
			return
		}
	}
}

func (h *handler) whyUnwritable(err error) string {
	failed, isFileError := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return "the disk is full"
	case errors.Is(err, syscall.EROFS):
		return "the disk is read-only"
	case isFileError && errors.Is(err, fs.ErrPermission) && strings.HasPrefix(failed.Path, string(h.dir)):
		return "permission is denied"
	}
	return ""
}
