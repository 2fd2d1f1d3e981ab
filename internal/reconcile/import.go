package reconcile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"reflect"
	"slices"
	"time"

	"github.com/byline-dev/byline/internal/home/spool"
	"github.com/byline-dev/byline/lineage"
	"github.com/byline-dev/byline/state"
)

const importBatch = 200

// Import brings the journal up to date with what hooks have written, and
// contacts no server. A file that it cannot read is left for Sync to report.
func (r *Reconciler) Import(ctx context.Context) error {
	_, _ = r.Config(ctx) // under a bad config, the last known webhooks stand
	_, _, err := r.look(ctx)
	return err
}

// look is Import. It returns the live agents, and the faults of single files.
func (r *Reconciler) look(ctx context.Context) (live []state.Agent, skipped, err error) {
	if err := r.Journal.Current(ctx); err != nil {
		return nil, nil, err
	}
	running, err := r.Journal.Running(ctx)
	if err != nil {
		return nil, nil, err
	}
	live, skipped, err = r.loadAll(ctx, append(r.Store.Live(), running...), true)
	for _, kind := range []spool.Kind{spool.Answer, spool.Refusal} {
		for ids := range slices.Chunk(spool.List(r.Dir, kind), importBatch) {
			if err == nil {
				var fault error
				fault, err = r.importSpool(ctx, kind, ids)
				skipped = errors.Join(skipped, fault)
			}
		}
	}
	return live, skipped, err
}

func (r *Reconciler) importSpool(ctx context.Context, kind spool.Kind, ids []string) (skipped, err error) {
	var items []spool.Item
	for _, id := range ids {
		item, err := spool.Get(r.Dir, kind, id)
		if err == nil && kind == spool.Answer {
			var author state.Agent
			if author, err = r.load(ctx, item.Agent); err == nil && author.Revision == 0 {
				err = errors.Join(spool.ErrDamaged, errors.New("its agent is not on file"))
			}
		}
		switch {
		case err == nil:
			items = append(items, item)
		case errors.Is(err, spool.ErrDamaged):
			r.log.Warn().Err(err).Msg("dropped a spooled " + string(kind))
			spool.Remove(r.Dir, kind, id)
		case !errors.Is(err, fs.ErrNotExist): // or else another process has imported it
			skipped = errors.Join(skipped, err)
		}
	}
	if err := r.Journal.Import(ctx, items); err != nil {
		return skipped, err
	}
	for _, item := range items {
		spool.Remove(r.Dir, kind, item.ID)
	}
	return skipped, nil
}

// load is loadAll for one agent. Its Revision is zero if nothing is known of it.
func (r *Reconciler) load(ctx context.Context, key state.Key) (state.Agent, error) {
	agents, skipped, err := r.loadAll(ctx, []state.Key{key}, false)
	if err = cmp.Or(err, skipped); err != nil {
		return state.Agent{}, err
	}
	return agents[0], nil
}

// loadAll refreshes agents' state and copies it to the journal. With reap, it
// also looks for harnesses that have died.
func (r *Reconciler) loadAll(ctx context.Context, keys []state.Key, reap bool) (agents []state.Agent, skipped, err error) {
	var changed []state.Agent
	seen := map[state.Key]bool{}
	for _, key := range keys {
		if seen[key] {
			continue
		}
		seen[key] = true
		kept, wasRunning, err := r.Journal.Remembered(ctx, key)
		if err != nil {
			return nil, nil, err
		}
		a, err := r.refresh(key, kept, wasRunning, reap)
		if err != nil {
			skipped = errors.Join(skipped, err)
			continue
		}
		if agents = append(agents, a); a.Revision > kept.Revision {
			changed = append(changed, a)
		}
	}
	return agents, skipped, r.Journal.Remember(ctx, changed...)
}

// refresh reads an agent's file, and adds what no hook can: what the file has
// lost, a parent that became known later, and the death of its harness.
func (r *Reconciler) refresh(key state.Key, kept state.Agent, wasRunning, reap bool) (state.Agent, error) {
	onFile, err := r.Store.Get(key)
	if errors.Is(err, state.ErrDamaged) {
		r.log.Warn().Err(err).Msg("rebuilding an agent from the journal")
	} else if err != nil {
		return onFile, err
	}
	mend := func(a *state.Agent) {
		if a.Revision == 0 && kept.Revision != 0 {
			a.Session = kept.Session
			if wasRunning { // under a process that is now unknown
				a.Life = a.Life.Next(state.Event{Kind: state.Ran, Time: time.Now()})
			}
		}
		if kept.Revision != 0 && a.Started.UnixMicro() != kept.Started.UnixMicro() {
			a.Started, a.Origin, a.Parent = kept.Started, kept.Origin, cmp.Or(kept.Parent, a.Parent)
			a.Type, a.Task, a.Transcript = cmp.Or(a.Type, kept.Type), cmp.Or(a.Task, kept.Task), cmp.Or(a.Transcript, kept.Transcript)
		}
		_ = lineage.Learn(r.Store, a) // the hook reports a missing parent
		if reap {
			a.Life = a.Life.Reap(time.Now())
		}
	}
	mended := onFile
	if mend(&mended); reflect.DeepEqual(mended, onFile) {
		return onFile, nil
	}
	return r.Store.Update(key, mend)
}

// EndAll marks every running agent as stopped. Sync then closes their accounts.
func (r *Reconciler) EndAll() error {
	var errs []error
	for _, key := range r.Store.Live() {
		_, err := r.Store.Update(key, func(a *state.Agent) { a.Life = a.Life.Next(state.Event{Kind: state.Stopped}) })
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
