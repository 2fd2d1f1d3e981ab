package home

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

	"github.com/byline-dev/byline/internal/base/disk"
	"github.com/byline-dev/byline/state"
)

const (
	keyMagic   = "byline-key"
	keyVersion = 1
	keySize    = 32
	keyWait    = 5 * time.Second
)

var errDamagedKey = errors.New("it is damaged")

// Key is the install key.
type Key struct{ secret []byte }

// LoadKey reads the key.
func LoadKey(dir Dir) (Key, error) {
	data, err := disk.Read(dir.Key(), 1<<10)
	var key Key
	if err == nil {
		key, err = parseKey(string(data))
	}
	if err != nil {
		return Key{}, fmt.Errorf("cannot read the install key %s: %w", dir.Key(), err)
	}
	return key, nil
}

func parseKey(text string) (Key, error) {
	fields := strings.Fields(text)
	if len(fields) < 2 || fields[0] != keyMagic {
		return Key{}, errDamagedKey
	}
	version, _ := strconv.Atoi(fields[1])
	if err := disk.CheckFormat("it", version, keyVersion); err != nil {
		return Key{}, err
	}
	secret, err := hex.DecodeString(fields[len(fields)-1])
	if err != nil || version != keyVersion || len(secret) != keySize {
		return Key{}, errDamagedKey
	}
	return Key{secret}, nil
}

// EnsureKey is Load, but first creates the home and the key if no agent depends
// on an earlier key.
func EnsureKey(dir Dir) (Key, error) {
	// Only the creator needs the lock: the others wait for the key, not for the lock.
	for began := time.Now(); ; time.Sleep(5 * time.Millisecond) {
		if key, err := LoadKey(dir); err == nil {
			return key, nil
		}
		if err := dir.Create(); err != nil {
			return Key{}, err
		}
		lock, err := disk.TryLock(dir.Key() + ".lock")
		switch {
		case err == nil:
			defer lock.Unlock()
			return createKey(dir)
		case !errors.Is(err, disk.ErrBusy):
			return Key{}, fmt.Errorf("cannot write in the byline home: %w", err)
		case time.Since(began) > keyWait:
			return Key{}, fmt.Errorf("another process has held %s.lock for %v", dir.Key(), keyWait)
		}
	}
}

// createKey makes the key, unless another process just has. The caller holds the key's lock.
func createKey(dir Dir) (Key, error) {
	key, err := LoadKey(dir)
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, errDamagedKey) {
		return key, err
	}
	if _, absent := os.Stat(dir.State()); absent == nil {
		return Key{}, fmt.Errorf("%w; agents on file depend on it, so restore it from a backup or move %s aside", err, dir)
	}
	key.secret = make([]byte, keySize)
	rand.Read(key.secret)
	if err := disk.WriteSync(dir.Key(), fmt.Appendf(nil, "%s %d %x\n", keyMagic, keyVersion, key.secret), 0o600); err != nil {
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
