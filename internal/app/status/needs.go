package status

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/app/history"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/state"
)

// Item is one thing that a session needs of the person.
type Item struct {
	journal.Item
	Agent state.Key // whose entry or runs it is about; zero for the session as a whole

	began time.Time // of a run of failures, whose latest is Since
	why   string    // of an item that is about no entry
}

// IsAlarm reports whether the item's Subject is an entry.
func (i Item) IsAlarm() bool { return i.Need == note.NeedClaim || i.Need == note.NeedFailing }

// Explain gives the reason for an item of one's own that is about checks.
func (i Item) Explain(ctx context.Context, j *journal.Journal) (string, error) {
	if i.IsAlarm() {
		return history.Explain(ctx, j, i.Subject, i.Need)
	}
	return i.why, nil
}

// Findings returns the items that are about checks, with one for each entry.
func (s *Session) Findings() []Item {
	var findings []Item
	for _, item := range s.Items {
		repeats := item.Need == note.NeedFailing && slices.Contains(s.Attention, item.Subject)
		if item.Need == note.NeedStuck || item.IsAlarm() && !repeats {
			findings = append(findings, item)
		}
	}
	return findings
}

// Episode names the event that the item comes of. Two needs that one entry raises have the same.
func (i Item) Episode() string {
	return fmt.Sprint(i.Subject, " ", cmp.Or(i.began, i.Since).UnixMicro())
}

// NeedsPerson reports whether a person should look at the session.
func (s *Session) NeedsPerson() bool { return len(s.Items) > 0 }

// Has reports whether the session has a need.
func (s *Session) Has(need note.Need) bool { return slices.Contains(s.Needs, need) }

func (s *Session) add(item Item) {
	s.Items = append(s.Items, item)
	if !s.Has(item.Need) {
		s.Needs = append(s.Needs, item.Need)
	}
}

// addAlarm adds an item that is about an entry. The worst must come first.
func (s *Session) addAlarm(item Item, verdict note.Claim) {
	s.add(item)
	if item.Need == note.NeedClaim {
		s.Attention = append(s.Attention, item.Subject)
		s.Claim = cmp.Or(s.Claim, verdict)
	}
}

// addUnlessAcknowledged adds an item that the journal does not keep as an alarm.
func (s *Session) addUnlessAcknowledged(ctx context.Context, j *journal.Journal, item Item) error {
	at, err := j.AcknowledgedAt(ctx, item.Item)
	if err == nil && at.IsZero() {
		s.add(item)
	}
	return err
}

// AllItems returns what some sessions need.
func AllItems(sessions []Session) []journal.Item {
	var items []journal.Item
	for _, s := range sessions {
		for _, item := range s.Items {
			items = append(items, item.Item)
		}
	}
	return items
}

// ItemsNamed returns the items of sessions that an id names: those of an entry,
// of a subagent, or of a whole session.
func ItemsNamed(ctx context.Context, j *journal.Journal, sessions []Session, id string) ([]journal.Item, error) {
	found, err := history.FindAnyone(ctx, j, id)
	if err != nil {
		return nil, err
	}
	var items []journal.Item
	for _, s := range sessions {
		for _, item := range s.Items {
			if names(found, &s, item) {
				items = append(items, item.Item)
			}
		}
	}
	return items, nil
}

func names(found history.Found, s *Session, item Item) bool {
	switch {
	case found.Entry != nil:
		return item.Subject == found.Entry.ID
	case found.Agent.Team:
		return s.DID == found.Agent.DID
	case found.Agent.IsSubagent():
		return item.Agent == found.Agent.Key
	}
	return s.ID == found.Agent.SessionID
}
