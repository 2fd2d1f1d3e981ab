package journal

import (
	"context"
	"encoding/json"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// Verdict judges an entry's text against the code and the evidence as they stood then.
func (e *Entry) Verdict(code note.CodeState) claim.Verdict {
	evidence := code.Evidence
	if evidence == nil && e.Verification != nil {
		evidence = &note.Snapshot{Verification: *e.Verification}
	}
	return claim.Judge(claim.Read(e.Text).Topics(), evidence)
}

// judgeOldEntries gives a verdict to the entries of a journal that kept none.
func judgeOldEntries(ctx context.Context, tx *sqlite.Tx) error {
	type old struct {
		seq                 int64
		text                string
		verification, scene []byte
	}
	scan := func(row sqlite.Row) (o old, err error) {
		err = row.Scan(&o.seq, &o.text, &o.verification, &o.scene)
		return o, err
	}
	for o, err := range sqlite.Each(ctx, tx, scan, `SELECT seq, text, verification, scene FROM old_entries`) {
		if err != nil {
			return err
		}
		if len(claim.Read(o.text).Claims) == 0 {
			continue
		}
		// Evidence that cannot be decoded backs nothing.
		e, code := Entry{Text: o.text}, note.CodeState{}
		_ = json.Unmarshal(o.verification, &e.Verification)
		_ = json.Unmarshal(o.scene, &code)
		if _, err := tx.Exec(ctx, `UPDATE entries SET claim = ? WHERE seq = ?`, e.Verdict(code).Claim, o.seq); err != nil {
			return err
		}
	}
	return nil
}
