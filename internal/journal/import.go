package journal

import (
	"context"
	"errors"
	"fmt"

	"github.com/byline-dev/byline/internal/base/sqlite"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/home/spool"
)

// Importer stores one kind of spooled item.
type Importer struct {
	Kind spool.Kind
	// store may be given the same item twice, and the second time must change
	// nothing. The item's Agent, if it names one, is already in the journal. An
	// error that wraps spool.ErrDamaged drops the item, and must come before any write.
	store func(context.Context, *sqlite.Tx, spool.Item) error
}

// Importers lists the kinds of item that the journal takes from the spool, in
// the order in which they are imported.
func Importers() []Importer {
	return []Importer{
		{spool.Answer, importAnswer},
		{spool.Refusal, importRefusal},
	}
}

// Import stores items of one kind in one transaction. It returns the faults of
// those that were damaged, and so left out.
func (j *Journal) Import(ctx context.Context, importer Importer, items []spool.Item) (damaged []error, err error) {
	err = j.db.Write(ctx, func(tx *sqlite.Tx) error {
		for _, item := range items {
			if err := importer.store(ctx, tx, item); errors.Is(err, spool.ErrDamaged) {
				damaged = append(damaged, err)
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	return damaged, err
}

func importRefusal(ctx context.Context, tx *sqlite.Tx, item spool.Item) error {
	event := NewEvent(config.StampRefused, item.ID, Facts{DID: item.DID, By: "hook"})
	event.Timestamp = item.At.UTC()
	return emit(ctx, tx, event)
}

func importAnswer(ctx context.Context, tx *sqlite.Tx, item spool.Item) error {
	if item.Agent.IsZero() {
		return fmt.Errorf("%w: the answer %s names no agent", spool.ErrDamaged, item.ID)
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
	return insert(ctx, tx, answer, item.Code)
}
