// Package installkey holds the one secret of a byline home, from which proofs,
// handles and passwords each take their own derivation.
package installkey

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/base/filelock"
	"github.com/byline-dev/byline/internal/base/format"
	"github.com/byline-dev/byline/internal/base/regular"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/state"
)

const (
	magic       = "byline-key"
	fileVersion = 1
	size        = 32
	createWait  = 5 * time.Second
)

var errDamaged = errors.New("it is damaged")

// Key is the install key.
type Key struct{ secret []byte }

// Load reads the key.
func Load(dir home.Dir) (Key, error) {
	data, err := regular.Read(dir.Key(), 1<<10)
	var key Key
	if err == nil {
		key, err = parse(string(data))
	}
	if err != nil {
		return Key{}, fmt.Errorf("cannot read the install key %s: %w", dir.Key(), err)
	}
	return key, nil
}

func parse(text string) (Key, error) {
	fields := strings.Fields(text)
	if len(fields) < 2 || fields[0] != magic {
		return Key{}, errDamaged
	}
	version, _ := strconv.Atoi(fields[1])
	if err := format.Check("it", version, fileVersion); err != nil {
		return Key{}, err
	}
	secret, err := hex.DecodeString(fields[len(fields)-1])
	if err != nil || version != fileVersion || len(secret) != size {
		return Key{}, errDamaged
	}
	return Key{secret}, nil
}

// Ensure is Load, but first creates the home and the key if no agent depends
// on an earlier key.
func Ensure(dir home.Dir) (Key, error) {
	// Only the creator needs the lock: the others wait for the key, not for the lock.
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if key, err := Load(dir); err == nil {
			return key, nil
		}
		if err := dir.Create(); err != nil {
			return Key{}, err
		}
		lock, err := filelock.Try(dir.Key() + ".lock")
		switch {
		case err == nil:
			defer lock.Unlock()
			return create(dir)
		case !errors.Is(err, filelock.ErrBusy):
			return Key{}, fmt.Errorf("cannot write in the byline home: %w", err)
		case time.Since(began) > createWait:
			return Key{}, fmt.Errorf("another process has held %s.lock for %v", dir.Key(), createWait)
		}
	}
}

// create makes the key, unless another process just has. The caller holds the key's lock.
func create(dir home.Dir) (Key, error) {
	key, err := Load(dir)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errDamaged) {
		return key, err
	}
	if _, absent := os.Stat(dir.State()); absent == nil {
		return Key{}, fmt.Errorf("%w; agents on file depend on it, so restore it from a backup or move %s aside", err, dir)
	}
	key.secret = make([]byte, size)
	rand.Read(key.secret)
	if err := atomicfile.WriteSync(dir.Key(), fmt.Appendf(nil, "%s %d %x\n", magic, fileVersion, key.secret), 0o600); err != nil {
		return Key{}, fmt.Errorf("cannot create the install key: %w", err)
	}
	return key, nil
}

// derive takes parts that hold no NUL.
func (k Key) derive(parts ...string) []byte {
	mac := hmac.New(sha256.New, k.secret)
	mac.Write([]byte("byline v1\x00" + strings.Join(parts, "\x00")))
	return mac.Sum(nil)
}

// Proofs returns the key under which stamps are proved.
func (k Key) Proofs() []byte { return k.derive("proof") }

// Page returns the key by which the page's server at an address proves itself to an open tab.
func (k Key) Page(address string) []byte { return k.derive("page", address) }

// Label returns the first label of an agent's handle on a server: a word and
// at least 50 bits, in the 18 characters that a stock PDS allows.
func (k Key) Label(agent state.Key, server string) string {
	word := "agent-"
	if agent.Agent() == "" {
		word = "session-"
	}
	return (word + strings.ToLower(base32.StdEncoding.EncodeToString(k.derive("handle", agent.String(), server))))[:18]
}

// Password returns an agent's password on a server.
func (k Key) Password(agent state.Key, server string) string {
	return hex.EncodeToString(k.derive("password", agent.String(), server))
}

// OperatorPassword returns the password of a person's own account on a server.
func (k Key) OperatorPassword(name, server string) string {
	return hex.EncodeToString(k.derive("operator", name, server))
}

// Hex returns the key as its file spells it, so that text can be searched for it.
func (k Key) Hex() string { return hex.EncodeToString(k.secret) }

// IsZero reports whether k was never loaded.
func (k Key) IsZero() bool { return k.secret == nil }
