package state

import (
	"errors"

	"github.com/tidwall/gjson"
)

// decode reads what encoding/json wrote. That package's first use of a type
// costs a process more than the rest of a stamp's reading does.
func decode(v gjson.Result) (a Agent, err error) {
	a = Agent{
		Process: decodeProcess(v.Get("process")), Harness: v.Get("harness").Str, Carried: v.Get("carried").Bool(),
		Type: v.Get("type").Str, Task: v.Get("task").Str, Transcript: v.Get("transcript").Str,
		Origin:  Origin{Dir: v.Get("origin.dir").Str, Checkout: v.Get("origin.checkout").Str, Project: v.Get("origin.project").Str},
		Started: v.Get("started").Time(), Revision: v.Get("revision").Int(),
		Life: Life{NeedsAccount: v.Get("life.needs_account").Bool()},
	}
	account := v.Get("account")
	a.Account = Account{DID: account.Get("did").Str, Server: account.Get("server").Str, Parent: account.Get("parent").Str, Gone: account.Get("gone").Bool()}
	for _, owner := range v.Get("life.owners").Array() {
		a.Life.Owners = append(a.Life.Owners, Owner{decodeProcess(owner.Get("process")), owner.Get("seen").Time()})
	}
	err = errors.Join(a.Key.UnmarshalText([]byte(v.Get("key").Str)), a.Session.UnmarshalText([]byte(v.Get("session").Str)))
	if parent := v.Get("parent"); parent.Exists() {
		err = errors.Join(err, a.Parent.UnmarshalText([]byte(parent.Str)))
	}
	return a, err
}

func decodeProcess(v gjson.Result) Process {
	return Process{Realm: v.Get("realm").Str, PID: int(v.Get("pid").Int()), Start: v.Get("start").Str}
}
