package harness

import (
	"bytes"
	"errors"
	"math"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
)

// maxOutput is how much of an output file is read.
const maxOutput = 1 << 20

// ReadOutput returns the end of a file in which a harness kept a command's
// output, from the start of a line, and whether anything before that is left out.
func ReadOutput(path string) (output string, startCut bool, err error) {
	if !filepath.IsAbs(path) {
		return "", false, errors.New("the output file has no absolute path")
	}
	f, size, err := disk.Open(path, math.MaxInt64)
	if err != nil {
		return "", false, err
	}
	defer f.Close()
	start := max(0, size-maxOutput)
	data := make([]byte, size-start)
	if _, err := f.ReadAt(data, start); err != nil {
		return "", false, err
	}
	if start > 0 {
		data = data[bytes.IndexByte(data, '\n')+1:]
	}
	return string(data), start > 0, nil
}
