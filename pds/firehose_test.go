package pds

import (
	"bytes"
	"testing"

	comatproto "github.com/bluesky-social/indigo/api/atproto"
	"github.com/bluesky-social/indigo/atproto/atdata"
	"github.com/bluesky-social/indigo/atproto/syntax"
)

func FuzzFrame(f *testing.F) {
	for _, kind := range []EventKind{Commit, Sync, Identity, Status, "#info"} {
		header, _ := atdata.MarshalCBOR(fields{"op": 1, "t": string(kind)})
		frame := bytes.NewBuffer(header)
		if err := (&comatproto.SyncSubscribeRepos_Account{Did: "did:plc:a", Seq: 7}).MarshalCBOR(frame); err != nil {
			f.Fatal(err)
		}
		f.Add(frame.Bytes())
	}
	f.Add([]byte("\xa1bop \xa1eerrorlFutureCursor"))
	f.Fuzz(func(t *testing.T, frame []byte) {
		e, err := request{endpoint: "com.atproto.sync.subscribeRepos"}.decodeFrame(frame)
		if _, bad := syntax.ParseDID(e.DID); err == nil && (e.Kind == "" || e.DID != "" && bad != nil) {
			t.Errorf("got %+v", e)
		}
	})
}
