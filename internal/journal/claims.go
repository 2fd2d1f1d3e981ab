package journal

import (
	"context"
	"encoding/json"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/evidence"
	"github.com/byline-dev/byline/internal/note"
	"github.com/byline-dev/byline/internal/note/claim"
)

// Verdict returns the frozen verdict on an entry's text, or the zero one if it claims nothing.
// Where the hook left none, the text is judged by the evidence that the entry has.
func (e *Entry) Verdict(code note.CodeState) note.Verdict {
	if code.Verdict != nil {
		return *code.Verdict
	}
	snapshot := code.Evidence
	if snapshot == nil && e.Verification != nil {
		snapshot = &note.Snapshot{Verification: *e.Verification}
	}
	if verdict := evidence.JudgeSnapshot(snapshot, claim.Read(e.Text)); verdict != nil {
		return *verdict
	}
	return note.Verdict{}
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
