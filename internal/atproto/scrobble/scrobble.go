// Package scrobble builds the records that byline publishes. Nothing reaches a
// PDS except through the fields named here.
package scrobble

import (
	"embed"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/bluesky-social/indigo/atproto/lexicon"
	"github.com/bluesky-social/indigo/atproto/syntax"
	"github.com/rivo/uniseg"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// The collections in an agent's repository.
const (
	Notes    = "com.vibescrobble.scrobble"
	Agents   = "local.byline.agent"
	Profiles = "app.bsky.actor.profile"
)

const (
	recordVersion = int64(1)

	maxTextGraphemes, maxTextBytes   = 256, 2560
	maxEmojiGraphemes, maxEmojiBytes = 4, 160
)

// Record is a record in the atproto data model.
type Record = map[string]any

// CheckWords says how to fix a note whose text or emoji is out of bounds.
func CheckWords(text, emoji string) error {
	switch {
	case strings.TrimSpace(text) == "":
		return errors.New("text is empty: say in a sentence what you are doing")
	case len(text) > maxTextBytes:
		return fmt.Errorf("text has %d bytes: shorten it to %d characters and %d bytes", len(text), maxTextGraphemes, maxTextBytes)
	case uniseg.GraphemeClusterCount(text) > maxTextGraphemes:
		return fmt.Errorf("text has %d characters (graphemes): shorten it to %d", uniseg.GraphemeClusterCount(text), maxTextGraphemes)
	case len(emoji) > maxEmojiBytes || uniseg.GraphemeClusterCount(emoji) > maxEmojiGraphemes:
		return errors.New("emoji is too long: give one emoji, or leave it out")
	}
	return nil
}

// Note returns the record for a stamped note.
func Note(s *stamp.Stamp, created time.Time) Record {
	ours := Record{"version": recordVersion, "turn": s.Turn, "effort": s.Effort}
	if v := s.Verification; v != nil {
		checked := Record{"status": string(v.Status), "kind": string(v.Kind), "scope": string(v.Scope), "command": v.Command, "was": string(v.Was)}
		if v.ProseOnly {
			checked["proseOnly"] = true
		}
		if v.Tests {
			checked["tests"] = true
		}
		if v.Weakened {
			checked["weakened"] = true
		}
		if v.Own != nil {
			checked["own"] = *v.Own
		}
		ours["verification"] = withoutUnknown(checked)
	}
	return withoutUnknown(Record{
		"$type": Notes, "text": s.Text, "emoji": s.Emoji, "createdAt": datetime(created),
		"model": s.Model, "agentType": s.AgentType, "parent": string(s.Parent), "byline": withoutUnknown(ours),
	})
}

// SetTree adds to a Note the git tree id of the code that its verification is
// about, if that is known.
func SetTree(note Record, tree string) {
	if ours, ok := note["byline"].(Record); ok && tree != "" {
		ours["tree"] = tree
	}
}

// SetClaim adds the verdict on its claim to a Note. The verification has only
// the deciding check, from which a reader could judge otherwise.
func SetClaim(note Record, verdict string) {
	if ours, ok := note["byline"].(Record); ok && verdict != "" {
		ours["claim"] = verdict
	}
}

// Agent returns an account's local.byline.agent/self record.
func Agent(ranBy harness.Name, agentType, parent string, started time.Time) Record {
	return withoutUnknown(Record{
		"$type": Agents, "version": recordVersion, "harness": string(adapters.Of(ranBy).Name()),
		"type": agentType, "parent": parent, "createdAt": datetime(started),
	})
}

// Profile returns an account's profile, which labels it a bot.
func Profile(ranBy harness.Name, subagent bool) Record {
	role := "session"
	if subagent {
		role = "subagent"
	}
	return Record{
		"$type": Profiles, "displayName": adapters.Of(ranBy).Profile().Title + " " + role, "description": "An AI agent. byline stamps its notes.",
		"labels": Record{"$type": "com.atproto.label.defs#selfLabels", "values": []any{Record{"val": "bot"}}},
	}
}

func datetime(t time.Time) string { return t.UTC().Format(syntax.AtprotoDatetimeLayout) }

// withoutUnknown leaves out the values that are unknown.
func withoutUnknown(r Record) Record {
	maps.DeleteFunc(r, func(_ string, v any) bool { return v == "" })
	return r
}

//go:embed lexicons/*.json
var lexicons embed.FS

var catalog = sync.OnceValues(func() (*lexicon.BaseCatalog, error) {
	c := lexicon.NewBaseCatalog()
	return c, c.LoadEmbedFS(lexicons)
})

// Validate checks a Note, an Answer, a Verdict, an Agent or a Vouch against the lexicon that byline ships.
func Validate(collection string, r Record) error {
	c, err := catalog()
	if err == nil {
		err = lexicon.ValidateRecord(c, r, collection, 0)
	}
	if err != nil {
		return fmt.Errorf("not a valid %s record: %w", collection, err)
	}
	return nil
}
