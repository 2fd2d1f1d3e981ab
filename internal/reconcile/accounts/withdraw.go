package accounts

import "context"

// withdraw deletes the account's retracted records, and then writes an archive
// that lacks them. Each part can be repeated, so a kill at any point does no harm.
func (w *worker) withdraw(ctx context.Context) error {
	records, err := w.journal.Withdrawals(ctx, w.account.DID)
	if err != nil {
		return err
	}
	var paths []string
	for _, record := range records {
		if err := w.session.Remove(ctx, record.Collection, record.RKey); err != nil {
			return err
		}
		paths = append(paths, record.Path())
	}
	// An account under another URL may be on the embedded server too, through `byline serve`.
	if w.servers.HasEmbedded() {
		embedded, err := w.servers.Embedded(ctx)
		if err != nil {
			return err
		}
		if err := embedded.Unlog(ctx, string(w.account.DID), paths...); err != nil {
			return err
		}
	}
	if err := w.archive(ctx, paths...); err != nil {
		return err
	}
	return w.journal.MarkWithdrawn(ctx, records...)
}
