package journal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home"
	"github.com/byline-dev/byline/internal/home/config"
)

// importer stores one kind of spooled item.
type importer struct {
	kind home.SpoolKind
	// store may be given the same item twice, and the second time must change
	// nothing. The item's Agent, if it names one, is already in the journal.
	store func(context.Context, *sqlite.Tx, home.SpoolItem) error
}

// importers are in the order in which the kinds are imported.
var importers = []importer{
	{home.SpoolAnswer, importAnswer},
	{home.SpoolSignal, importSignal},
	{home.SpoolRefusal, importRefusal},
	{home.SpoolEdit, importEdit},
	{home.SpoolCheck, importCheck},
}

// SpoolKinds lists the kinds of item that Import takes, in the order to import them.
func SpoolKinds() []home.SpoolKind {
	var kinds []home.SpoolKind
	for _, im := range importers {
		kinds = append(kinds, im.kind)
	}
	return kinds
}

// Import stores items from the spool, in one transaction. An importer may reject
// an item before it writes anything, with an error that wraps spool.ErrDamaged.
// The other items are then stored, and Import's error wraps that one.
func (j *Journal) Import(ctx context.Context, items []home.SpoolItem) error {
	items = j.maskItems(items)
	var damaged []error
	err := j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for _, item := range items {
			i := slices.IndexFunc(importers, func(im importer) bool { return im.kind == item.Kind })
			if i < 0 {
				return fmt.Errorf("the journal takes no spooled %q", item.Kind)
			}
			if err := importers[i].store(ctx, tx, item); errors.Is(err, home.ErrDamagedSpool) {
				damaged = append(damaged, err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(damaged...)
}

func importRefusal(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	event := NewEvent(config.StampRefused, item.ID, Facts{DID: item.DID, By: "hook"})
	event.Timestamp = item.At.UTC()
	return emit(ctx, tx, event)
}

func importAnswer(ctx context.Context, tx *sqlite.Tx, item home.SpoolItem) error {
	if item.Agent.IsZero() {
		return fmt.Errorf("%w: the answer %s names no agent", home.ErrDamagedSpool, item.ID)
	}
	author, err := agent(ctx, tx, item.Agent, item.DID)
	if err != nil {
		return err
	}
	answer := Entry{
		ID: item.ID, Kind: Answer, Agent: item.Agent, DID: author.DID, CreatedAt: item.At,
		Text: item.Text, Model: item.Model, Effort: item.Effort, AgentType: author.Type, Parent: author.Parent,
	}
	if item.Code.Evidence != nil {
		answer.Verification = &item.Code.Evidence.Verification
	}
	if err := insert(ctx, tx, answer, item.Code); err != nil {
		return err
	}
	if gjson.GetBytes(item.Data, "share").Bool() {
		return queueVerdict(ctx, tx, answer.ID)
	}
	return nil
}
