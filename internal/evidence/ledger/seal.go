package ledger

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
)

// Every line of the ledger is sealed: a checksum, a space, and JSON.

const (
	checksumLength = 16
	maxFile        = 16 << 20
)

var errDamaged = errors.New("damaged")

func checksum(body []byte) []byte {
	h := fnv.New64a()
	h.Write(body)
	return fmt.Appendf(nil, "%0*x", checksumLength, h.Sum64())
}

// seal returns a line with its break first, as a killed writer may have left half a line before it.
func seal(value any) ([]byte, error) {
	body, err := json.Marshal(value)
	return fmt.Appendf(nil, "\n%s %s", checksum(body), body), err
}

func bodyOf(line []byte) (body []byte, whole bool) {
	sum, body, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\n")), []byte(" "))
	return body, bytes.Equal(sum, checksum(body))
}

func unseal(line []byte, value any) error {
	body, whole := bodyOf(line)
	if !whole || json.Unmarshal(body, value) != nil {
		return errDamaged
	}
	return nil
}

// Mask changes one of the ledger's files in place, by a function that keeps the
// length of what it is given. A line that was whole is sealed again.
func Mask(path string, mask func([]byte) []byte) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	if err != nil {
		return err
	}
	lines := bytes.Split(data, []byte("\n"))
	for i, line := range lines {
		body, whole := bodyOf(line)
		lines[i] = mask(line)
		if whole {
			body = mask(body)
			lines[i] = fmt.Appendf(nil, "%s %s", checksum(body), body)
		}
	}
	if _, err := f.WriteAt(bytes.Join(lines, []byte("\n")), 0); err != nil {
		return err
	}
	return f.Sync()
}
