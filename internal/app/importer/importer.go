// Package importer adds to the journal the sessions that harnesses have left on
// the disk. Start with [Import].
//
// Each core reads one session at a time (read.go) and judges its answers (judge.go).
// One goroutine then takes the sessions in order, leaves out what the journal has
// had before (sift.go), and stores the rest.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/byline-dev/byline/internal/harness"
	"github.com/byline-dev/byline/internal/harness/adapters"
	"github.com/byline-dev/byline/internal/home/config"
	"github.com/byline-dev/byline/internal/journal"
	"github.com/byline-dev/byline/internal/note/stamp"
)

// storeAt is how many answers and requests are gathered before they are stored.
const storeAt = 10_000

// Options says what to import.
type Options struct {
	Harness harness.Name // empty for all
	Since   time.Time
	DryRun  bool
	// Progress, if set, is told how many of the sessions to be read are done.
	Progress func(done, total int)
}

// job is one import.
type job struct {
	Options
	journal *journal.Journal // nil in a dry run with no home
	config  *config.Config
	// answers is false if only tokens and costs are wanted.
	answers      bool
	prunedBefore time.Time

	scans   sync.Pool       // of *harness.Scan
	taken   map[string]bool // the answers that this import has dealt with, by id
	summary Summary
}

// source is a session on the disk.
type source struct {
	harness.PastSession
	history harness.History
	reading journal.Reading
	written time.Time // when its files last changed
}

// Import imports what is new. It only reads the harnesses' files. In a dry run j may be nil.
func Import(ctx context.Context, j *journal.Journal, cfg *config.Config, options Options) (*Summary, error) {
	im := &job{Options: options, journal: j, config: cfg, answers: cfg.Answers}
	im.summary.DryRun = options.DryRun
	im.summary.WithoutAnswers = !cfg.Answers
	var sources []source
	for _, history := range adapters.Histories() {
		if options.Harness != "" && options.Harness != history.Name() {
			continue
		}
		dir, err := history.Dir()
		if err != nil {
			return nil, err
		}
		sessions := history.Sessions(dir)
		im.summary.Looked = append(im.summary.Looked, Folder{Harness: history.Name(), Dir: dir, Sessions: len(sessions)})
		for _, session := range sessions {
			sources = append(sources, source{PastSession: session, history: history})
		}
	}
	return &im.summary, im.run(ctx, sources)
}

// HasHistory reports whether any harness has left a session on the disk.
func HasHistory() bool {
	return slices.ContainsFunc(adapters.Histories(), func(history harness.History) bool {
		dir, err := history.Dir()
		return err == nil && len(history.Sessions(dir)) > 0
	})
}

func (im *job) run(ctx context.Context, sources []source) (err error) {
	im.taken = map[string]bool{}
	im.scans.New = func() any { return new(harness.Scan) }
	if im.journal != nil {
		if im.prunedBefore, err = im.journal.PrunedBefore(ctx); err != nil {
			return err
		}
	}
	if sources, err = im.changed(ctx, sources); err != nil {
		return err
	}
	im.summary.toRead = len(sources)
	// Whatever was copied belongs to the first session that has it, so forks wait.
	slices.SortStableFunc(sources, func(a, b source) int { return a.written.Compare(b.written) })
	forks, err := im.readAll(ctx, sources, false)
	if err != nil {
		return err
	}
	_, err = im.readAll(ctx, forks, true)
	return err
}

// changed returns the sources whose files have changed since they were last read whole.
func (im *job) changed(ctx context.Context, sources []source) (changed []source, err error) {
	for _, s := range sources {
		slices.Sort(s.Files)
		s.Files = slices.Compact(s.Files)
		var states []string
		for _, file := range s.Files {
			if info, err := os.Stat(file); err == nil {
				states = append(states, fmt.Sprint(file, info.Size(), info.ModTime().UnixNano()))
				if info.ModTime().After(s.written) {
					s.written = info.ModTime()
				}
			}
		}
		if len(states) == 0 || s.written.Before(im.Since) {
			continue
		}
		s.reading.ID = stamp.NewID(s.ID, filepath.Dir(s.Files[0]), fmt.Sprint(im.answers))
		s.reading.Files = stamp.NewID(states...)
		read := false
		if im.journal != nil {
			if read, err = im.journal.HasRead(ctx, s.reading); err != nil {
				return nil, err
			}
		}
		if read {
			im.summary.Unchanged++
		} else {
			changed = append(changed, s)
		}
	}
	return changed, nil
}

// readAll reads sources on every core, and stores them in order. Unless withCopies,
// it leaves those that turn out to hold copies, and returns them.
func (im *job) readAll(ctx context.Context, sources []source, withCopies bool) (left []source, err error) {
	group, ctx := errgroup.WithContext(ctx)
	// Only this many sessions are in memory at once.
	queue := make(chan chan *session, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(queue)
		for _, s := range sources {
			result := make(chan *session, 1)
			select {
			case queue <- result:
			case <-ctx.Done():
				return ctx.Err()
			}
			group.Go(func() error {
				result <- im.read(ctx, s, withCopies)
				return nil
			})
		}
		return nil
	})
	group.Go(func() (err error) {
		left, err = im.storeAll(ctx, queue)
		return err
	})
	err = group.Wait()
	return left, err
}

func (im *job) storeAll(ctx context.Context, queue <-chan chan *session) (left []source, err error) {
	var batch []*journal.PastSession
	size := 0
	store := func() error {
		defer func() {
			batch = nil
			size = 0
		}()
		if im.DryRun {
			return nil
		}
		return im.journal.AddPast(ctx, batch)
	}
	for result := range queue {
		s := <-result
		if ctx.Err() != nil {
			return nil, ctx.Err() // s may have been cut short
		}
		if s.postponed {
			left = append(left, s.source)
			continue
		}
		past, err := im.sift(ctx, s)
		if err != nil {
			return nil, err
		}
		im.summary.add(s, past)
		if im.Progress != nil {
			im.Progress(im.summary.done, im.summary.toRead)
		}
		batch = append(batch, past)
		size += 1 + len(past.Answers) + len(past.Requests)
		if size < storeAt {
			continue
		}
		if err := store(); err != nil {
			return nil, err
		}
	}
	return left, cmp.Or(ctx.Err(), store())
}
