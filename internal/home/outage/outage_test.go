package outage

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/byline-dev/byline/internal/home"
)

func TestAStoredLimitIsCappedWhenRead(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, c := range map[string]struct{ age, limit, want time.Duration }{
		"an ordinary limit":       {time.Minute, 5 * time.Minute, 4 * time.Minute},
		"a limit of a year":       {time.Minute, year, 59 * time.Minute},
		"the clock has gone back": {-year, 5 * time.Minute, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			dir, at := home.Dir(t.TempDir()), time.Now().Add(-c.age)
			data, _ := json.Marshal(Outage{Version: fileVersion, At: at, NotBefore: at.Add(c.limit)})
			if err := errors.Join(home.Mkdir(dir.Outages()), os.WriteFile(path(dir, "s"), data, 0o600)); err != nil {
				t.Fatal(err)
			}
			o, holds := Recent(dir, "s")
			if got := max(time.Until(o.NotBefore), 0); got != c.want || holds != (c.want > 0) {
				t.Errorf("%s: it holds (%v) for %v, want %v", name, holds, got, c.want)
			}
		})
	}
}

func TestOnlyAFinalRefusalOutlastsTimeAndAPerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := home.Dir(t.TempDir())
		want := func(when string, final, other bool) {
			if (Refused(dir, "s", NewAccounts) != nil) != final || (Refused(dir, "s", Deletions) != nil) != other {
				t.Errorf("%s: %v and %v", when, Refused(dir, "s", NewAccounts), Refused(dir, "s", Deletions))
			}
		}
		Refuse(dir, "s", NewAccounts, ConfigVersion(dir), errors.New("no"), true)
		Refuse(dir, "s", Deletions, ConfigVersion(dir), errors.New("no"), false)
		Sweep(dir)
		want("at first", true, true)
		Reconsider(dir)
		want("after a person's sync", true, false)
		Refuse(dir, "s", Deletions, ConfigVersion(dir), errors.New("no"), false)
		time.Sleep(rest)
		want("later", true, false)
		if err := os.WriteFile(dir.Config(), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		want("under a new config", false, false)
	})
}
