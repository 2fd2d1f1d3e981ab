package install

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/internal/home"
)

const (
	receiptVersion = 1
	receiptFolder  = "installs"
)

// receipt holds what an edited file cannot show: how it was before. It lives in
// the home, with the backup, so that a project gains nothing to commit.
type receipt struct {
	Version int    `json:"v"`
	File    string `json:"file"`

	MadeFile   bool              `json:"made_file,omitempty"`
	MadeFolder bool              `json:"made_folder,omitempty"`
	Blank      *[]byte           `json:"blank,omitempty"` // the file, if it was only white space
	Vacant     map[string]string `json:"vacant,omitempty"`
	OwnRule    bool              `json:"own_rule,omitempty"`   // the permission is the user's
	AwaitRule  bool              `json:"await_rule,omitempty"` // byline added the permission to register a run
	Pinned     bool              `json:"pinned,omitempty"`     // byline set env.BYLINE_HOME

	MadeStatusLine bool `json:"made_status_line,omitempty"` // the file had none of its own
}

// keptAs returns where the home keeps a file's receipt or backup.
func keptAs(dir home.Dir, file, suffix string) string {
	sum := sha256.Sum256([]byte(file))
	return filepath.Join(string(dir), receiptFolder, fmt.Sprintf("%x-%s%s", sum[:8], filepath.Base(file), suffix))
}

// readReceipt returns the zero receipt for one that is missing or damaged:
// byline's entries can be told without it.
func readReceipt(path string) (receipt, error) {
	var r receipt
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	} else if err != nil {
		return r, err
	}
	damage := json.Unmarshal(data, &r)
	if err := disk.CheckFormat(path, r.Version, receiptVersion); err != nil || damage != nil {
		return receipt{}, err
	}
	return r, nil
}

// keep stores the receipt, and the file as it is before the edit.
func (e *Edit) keep(dir home.Dir) error {
	if err := os.MkdirAll(filepath.Join(string(dir), receiptFolder), 0o700); err != nil {
		return err
	}
	if !e.missing {
		e.backup = keptAs(dir, e.Path, ".backup")
		if err := disk.WriteSync(e.backup, e.original, 0o600); err != nil {
			return err
		}
	}
	if e.JSON != nil {
		e.receipt.Vacant = e.Vacant
	}
	return e.receipt.save(dir, e.Path)
}

func (r receipt) save(dir home.Dir, file string) error {
	r.Version = receiptVersion
	r.File = file
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return disk.WriteSync(keptAs(dir, file, ".receipt"), data, 0o600)
}

// undo puts back the file and its receipt as they were before the edit.
func (e *Edit) undo(dir home.Dir) error {
	if e.prior.Version == 0 {
		return errors.Join(e.write(e.original), os.Remove(keptAs(dir, e.Path, ".receipt")))
	}
	return errors.Join(e.write(e.original), e.prior.save(dir, e.Path))
}
