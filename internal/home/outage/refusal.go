package outage

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/base/atomicfile"
	"github.com/byline-dev/byline/internal/home"
)

// The requests that a server may refuse for every agent. An account's DID or
// handle stands for the requests of that account.
const (
	NewAccounts = "create"
	Deletions   = "delete"
)

// Vouches stands for the requests of an operator's account.
func Vouches(operator string) string { return "operator " + operator }

const (
	// rest is how long a refusal stands that is not final.
	rest       = 10 * time.Minute
	refusalExt = ".refusal"
)

// ErrRefused marks a request that is not made again, because its answer is on file.
var ErrRefused = errors.New("not asked again")

type refusal struct {
	Version int       `json:"v"`
	At      time.Time `json:"at"`
	Reason  string    `json:"reason"`
	Config  string    `json:"config"` // the ConfigVersion under which the request was made
	Final   bool      `json:"final,omitempty"`
}

// ConfigVersion returns a text that changes whenever the config is saved. Take
// it before reading the config for a request.
func ConfigVersion(dir home.Dir) string {
	file, err := os.Stat(dir.Config())
	if err != nil {
		return ""
	}
	return fmt.Sprint(file.ModTime().UnixNano(), file.Size())
}

func refusalPath(dir home.Dir, server, request string) string {
	return path(dir, OfAccount(server, request)) + refusalExt
}

// Refuse records a server's definite refusal of a request. It stands until the
// config changes and, unless it is final, no longer than ten minutes or until [Reconsider].
func Refuse(dir home.Dir, server, request, configVersion string, why error, final bool) {
	file := refusalPath(dir, server, request)
	data, err := json.Marshal(refusal{fileVersion, time.Now(), why.Error(), configVersion, final})
	if err == nil && readRefusal(file).Version <= fileVersion && home.Mkdir(dir.Outages()) == nil {
		_ = atomicfile.Write(file, data) // losing it costs only another request
	}
}

// Refused returns the refusal that stands against a request, as an [ErrRefused], or nil.
func Refused(dir home.Dir, server, request string) error {
	r := readRefusal(refusalPath(dir, server, request))
	switch {
	case !r.stands(dir):
		return nil
	case r.Final:
		return fmt.Errorf("%s (%w until config.toml changes)", r.Reason, ErrRefused)
	}
	return fmt.Errorf("%s (%w for a while, except by `byline sync`)", r.Reason, ErrRefused)
}

// Reconsider forgets the refusals that are not final.
func Reconsider(dir home.Dir) { dropRefusals(dir, func(r refusal) bool { return !r.Final }) }

func (r refusal) stands(dir home.Dir) bool {
	return r.Version == fileVersion && r.Config == ConfigVersion(dir) && (r.Final || time.Since(r.At).Abs() < rest)
}

func readRefusal(file string) (r refusal) {
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &r) // a missing or damaged hint is no hint
	return r
}

func dropRefusals(dir home.Dir, drop func(refusal) bool) {
	names, _ := os.ReadDir(dir.Outages())
	for _, name := range names {
		file := filepath.Join(dir.Outages(), name.Name())
		if filepath.Ext(file) != refusalExt {
			continue
		}
		if r := readRefusal(file); r.Version <= fileVersion && drop(r) {
			os.Remove(file)
		}
	}
}
