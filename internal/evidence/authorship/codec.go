package authorship

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// A Change is stored as a series of items. Each is a byte of these flags, and
// a hash of eight bytes. The spool and the journal that hold it have versions.
const (
	flagAdded = 1 << iota
	flagUnique
	flagStartsHunk
	flagGone
	flagWhole // an item of its own, whose hash is unused

	itemSize = 9
)

var errDamaged = errors.New("the record of an edit is damaged")

// Encode returns c in its stored form.
func (c Change) Encode() []byte {
	data := []byte{}
	put := func(flags byte, h Hash) {
		data = binary.BigEndian.AppendUint64(append(data, flags), uint64(h))
	}
	if c.Whole {
		put(flagWhole, 0)
	}
	for _, hunk := range c.Hunks {
		for i, line := range hunk {
			put(flagIf(i == 0, flagStartsHunk)|flagIf(line.Added, flagAdded)|flagIf(line.Unique, flagUnique), line.Hash)
		}
	}
	for _, h := range c.Gone {
		put(flagGone, h)
	}
	return data
}

func flagIf(set bool, flag byte) byte {
	if set {
		return flag
	}
	return 0
}

// Decode reads what Encode wrote.
func Decode(data []byte) (Change, error) {
	if len(data)%itemSize != 0 {
		return Change{}, errDamaged
	}
	var c Change
	for ; len(data) > 0; data = data[itemSize:] {
		flags, h := data[0], Hash(binary.BigEndian.Uint64(data[1:]))
		line := HunkLine{h, flags&flagAdded != 0, flags&flagUnique != 0}
		switch last := len(c.Hunks) - 1; {
		case flags == flagWhole:
			c.Whole = true
		case flags == flagGone:
			c.Gone = append(c.Gone, h)
		case flags&flagStartsHunk != 0:
			c.Hunks = append(c.Hunks, []HunkLine{line})
		case last >= 0:
			c.Hunks[last] = append(c.Hunks[last], line)
		default:
			return Change{}, errDamaged
		}
	}
	return c, nil
}

// MarshalText gives the stored form in hexadecimal, which no rule takes for a secret.
func (c Change) MarshalText() ([]byte, error) {
	return hex.AppendEncode(nil, c.Encode()), nil
}

// UnmarshalText reads what MarshalText wrote.
func (c *Change) UnmarshalText(text []byte) error {
	data, err := hex.AppendDecode(nil, text)
	if err != nil {
		return errDamaged
	}
	*c, err = Decode(data)
	return err
}
