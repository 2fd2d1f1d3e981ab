package home

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

// The requests that a server may refuse for every agent. An account's DID or
// handle stands for the requests of that account.
const (
	RequestNewAccounts = "create"
	RequestDeletions   = "delete"
)

// RequestVouches stands for the requests of an operator's account.
func RequestVouches(operator string) string { return "operator " + operator }

const (
	// refusalLifetime is how long a refusal stands that is not final.
	refusalLifetime = 10 * time.Minute
	refusalExt      = ".refusal"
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
func ConfigVersion(dir Dir) string {
	file, err := os.Stat(dir.Config())
	if err != nil {
		return ""
	}
	return fmt.Sprint(file.ModTime().UnixNano(), file.Size())
}

func refusalPath(dir Dir, server, request string) string {
	return outagePath(dir, AccountOnServer(server, request)) + refusalExt
}

// MarkRefusal records a server's definite refusal of a request. It stands until the
// config changes and, unless it is final, no longer than ten minutes or until [Reconsider].
func MarkRefusal(dir Dir, server, request, configVersion string, why error, final bool) {
	file := refusalPath(dir, server, request)
	data, err := json.Marshal(refusal{Version: outageVersion, At: time.Now(), Reason: why.Error(), Config: configVersion, Final: final})
	if err == nil && readRefusal(file).Version <= outageVersion && disk.Mkdir(dir.Outages()) == nil {
		_ = disk.Write(file, data) // losing it costs only another request
	}
}

// StandingRefusal returns the refusal that stands against a request, as an [ErrRefused], or nil.
func StandingRefusal(dir Dir, server, request string) error {
	r := readRefusal(refusalPath(dir, server, request))
	switch {
	case !r.stands(dir):
		return nil
	case r.Final:
		return fmt.Errorf("%s (%w until config.toml changes)", r.Reason, ErrRefused)
	}
	return fmt.Errorf("%s (%w for a while, except by `byline sync`)", r.Reason, ErrRefused)
}

// ReconsiderRefusals forgets the refusals that are not final.
func ReconsiderRefusals(dir Dir) { dropRefusals(dir, func(r refusal) bool { return !r.Final }) }

func (r refusal) stands(dir Dir) bool {
	if r.Version != outageVersion || r.Config != ConfigVersion(dir) {
		return false
	}
	return r.Final || time.Since(r.At).Abs() < refusalLifetime
}

func readRefusal(file string) (r refusal) {
	data, _ := os.ReadFile(file)
	_ = json.Unmarshal(data, &r) // a missing or damaged hint is no hint
	return r
}

func dropRefusals(dir Dir, drop func(refusal) bool) {
	names, _ := os.ReadDir(dir.Outages())
	for _, name := range names {
		file := filepath.Join(dir.Outages(), name.Name())
		if filepath.Ext(file) != refusalExt {
			continue
		}
		if r := readRefusal(file); r.Version <= outageVersion && drop(r) {
			os.Remove(file)
		}
	}
}
