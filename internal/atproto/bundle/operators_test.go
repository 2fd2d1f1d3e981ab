package bundle

import (
	"testing"
	"time"

	"github.com/bluesky-social/indigo/atproto/atdata"

	"github.com/byline-dev/byline/internal/atproto/scrobble"
	"github.com/byline-dev/byline/internal/dev/testbed"
)

func (a *agent) didKey() string { return testbed.Must(a.key.PublicKey()).DIDKey() }

func TestOnlyBothSidesTogetherConfirmAnOperator(t *testing.T) {
	other := newAgent()
	for name, c := range map[string]struct {
		names, vouched, sameKey bool
		operator                string
	}{
		"both":                     {true, true, true, "agent.test"},
		"only the agent":           {true, false, true, ""},
		"only the operator":        {false, true, true, ""},
		"its DID with another key": {true, true, false, ""},
	} {
		person, bot := newAgent(), newAgent()
		self, vouch := fields{"operator": other.DID}, scrobble.Vouch(other.DID, bot.didKey())
		if c.names {
			self["operator"] = person.DID
		}
		if c.vouched {
			vouch["agent"] = bot.DID
		}
		if !c.sameKey {
			vouch["key"] = other.didKey()
		}
		bot.holding(fields{AgentPath: self, notePrefix + "a": fields{"text": "hi"}})
		person.holding(fields{vouchPrefix + bot.DID: vouch})
		report := testbed.Must(verifyBytes(export(bot, person)))
		_, strangers := report.Strangers(person.DID)
		s := report.Statements()[0]
		if confirmed := c.operator != ""; !report.OK() || s.Operator != c.operator || s.Unconfirmed == confirmed || (len(strangers) == 0) != confirmed {
			t.Errorf("%s: got %+v, and the strangers %v", name, s, strangers)
		}
	}
}

// The record is signed properly, as a teammate's would be.
func FuzzSignedRecord(f *testing.F) {
	author := newAgent()
	for _, record := range []fields{
		{"$type": scrobble.Notes, "text": "hi", "createdAt": "2026-01-01T00:00:00Z", "byline": fields{"version": 1, "verification": fields{"status": "passed"}}},
		scrobble.Agent("", "Explore", stranger, time.Now()),
		scrobble.Vouch(stranger, "key"),
	} {
		f.Add(testbed.Must(atdata.MarshalCBOR(record)))
	}
	f.Fuzz(func(t *testing.T, block []byte) {
		author.blocks = nil
		author.holding(fields{AgentPath: block, notePrefix + "a": block, answerPrefix + "a": block, vouchPrefix + stranger: block})
		signed := testbed.Must(OpenSigned(author.CAR, author.DID, author.didKey()))
		for path, hash := range testbed.Must(signed.Hashes()) {
			if record, err := signed.Read(path, hash); (err == nil) == (record == Record{}) {
				t.Errorf("%s gave %+v and %v", path, record, err)
			}
		}
	})
}
