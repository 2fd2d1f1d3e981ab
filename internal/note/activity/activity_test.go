package activity

import (
	"testing"
	"time"
)

func TestOf(t *testing.T) {
	now := time.Now()
	ago := func(minutes time.Duration) time.Time { return now.Add(-minutes * time.Minute) }
	signal := func(a Activity, minutes time.Duration) Signal { return Signal{Activity: a, At: ago(minutes)} }
	seen := func(a Activity) Signal { return Signal{Activity: a} }
	for name, c := range map[string]struct {
		session Session
		want    Activity
	}{
		"open, and silent so far":       {Session{Running: true}, Idle},
		"prompted":                      {Session{Running: true, Turn: signal(Working, 5), HeardAt: ago(5)}, Working},
		"asking since last night":       {Session{Running: true, Turn: signal(Waiting, 600), HeardAt: ago(600)}, Waiting},
		"answered":                      {Session{Running: true, Turn: signal(Idle, 5)}, Idle},
		"a subagent asks":               {Session{Running: true, Turn: signal(Working, 5), Subagent: signal(Waiting, 4)}, Waiting},
		"a background subagent asks":    {Session{Running: true, Turn: signal(Idle, 3), Subagent: signal(Waiting, 4)}, Waiting},
		"it asked before a resume":      {Session{Running: true, Turn: signal(Idle, 2), EndedAt: ago(3), Subagent: signal(Waiting, 4)}, Idle},
		"approved":                      {Session{Running: true, Turn: signal(Waiting, 5), Seen: seen(Working)}, Working},
		"refused":                       {Session{Running: true, Turn: signal(Waiting, 5), Seen: seen(Idle)}, Idle},
		"asked before the file says so": {Session{Running: true, Turn: signal(Waiting, 0), Seen: Signal{Activity: Working, At: ago(1)}}, Waiting},
		"a subagent was refused":        {Session{Running: true, Turn: signal(Working, 5), Subagent: signal(Waiting, 4), Seen: seen(Idle)}, Idle},
		"interrupted":                   {Session{Running: true, Turn: signal(Working, 5), Seen: seen(Idle)}, Idle},
		"interrupted, with no trace":    {Session{Running: true, Turn: signal(Working, 200), HeardAt: ago(200)}, Idle},
		"a long turn":                   {Session{Running: true, Turn: signal(Working, 200), HeardAt: ago(200), Seen: seen(Working)}, Working},
		"an API error":                  {Session{Running: true, Turn: signal(Errored, 5), Seen: seen(Idle)}, Errored},
		"an API error, and a question":  {Session{Running: true, Turn: signal(Errored, 5), Seen: seen(Waiting)}, Waiting},
		"an API error, and an exit":     {Session{Turn: signal(Errored, 5), EndedAt: ago(4)}, Errored},
		"finished":                      {Session{Turn: signal(Idle, 5), EndedAt: ago(4)}, Ended},
		"closed at a question":          {Session{Turn: signal(Waiting, 5), EndedAt: ago(4)}, Ended},
		"killed":                        {Session{Turn: signal(Working, 5)}, Died},
		"killed after a resume":         {Session{Turn: signal(Idle, 3), EndedAt: ago(4)}, Died},
		"one of two terminals closed":   {Session{Running: true, Turn: signal(Idle, 5), EndedAt: ago(4)}, Idle},
		"from before signals":           {Session{}, Ended},
	} {
		if got := Of(c.session, now).Activity; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
