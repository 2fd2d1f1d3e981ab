package home

import (
	"encoding/json"
	"errors"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/byline-dev/byline/internal/base/disk"
)

func TestAStoredLimitIsCappedWhenRead(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, c := range map[string]struct{ age, limit, want time.Duration }{
		"an ordinary limit":       {time.Minute, 5 * time.Minute, 4 * time.Minute},
		"a limit of a year":       {time.Minute, year, 59 * time.Minute},
		"the clock has gone back": {-year, 5 * time.Minute, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			dir, at := Dir(t.TempDir()), time.Now().Add(-c.age)
			data, _ := json.Marshal(Outage{Version: outageVersion, At: at, NotBefore: at.Add(c.limit)})
			if err := errors.Join(disk.Mkdir(dir.Outages()), os.WriteFile(outagePath(dir, "s"), data, 0o600)); err != nil {
				t.Fatal(err)
			}
			o, holds := RecentOutage(dir, "s")
			if got := max(time.Until(o.NotBefore), 0); got != c.want || holds != (c.want > 0) {
				t.Errorf("%s: it holds (%v) for %v, want %v", name, holds, got, c.want)
			}
		})
	}
}

func TestOnlyAFinalRefusalOutlastsTimeAndAPerson(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := Dir(t.TempDir())
		want := func(when string, final, other bool) {
			if (StandingRefusal(dir, "s", RequestNewAccounts) != nil) != final || (StandingRefusal(dir, "s", RequestDeletions) != nil) != other {
				t.Errorf("%s: %v and %v", when, StandingRefusal(dir, "s", RequestNewAccounts), StandingRefusal(dir, "s", RequestDeletions))
			}
		}
		MarkRefusal(dir, "s", RequestNewAccounts, ConfigVersion(dir), errors.New("no"), true)
		MarkRefusal(dir, "s", RequestDeletions, ConfigVersion(dir), errors.New("no"), false)
		SweepOutages(dir)
		want("at first", true, true)
		ReconsiderRefusals(dir)
		want("after a person's sync", true, false)
		MarkRefusal(dir, "s", RequestDeletions, ConfigVersion(dir), errors.New("no"), false)
		time.Sleep(refusalLifetime)
		want("later", true, false)
		if err := os.WriteFile(dir.Config(), nil, 0o600); err != nil {
			t.Fatal(err)
		}
		want("under a new config", false, false)
	})
}
