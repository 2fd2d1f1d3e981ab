package team

import (
	"context"
	"errors"
	"time"

	"github.com/byline-dev/byline/internal/base/process"
	"github.com/byline-dev/byline/pds"
)

const (
	// batchSize and batchBytes bound the events that are in memory, and that share a write.
	batchSize  = 200
	batchBytes = 1 << 20
	// lull is the silence after which the server is asked whether more is to come.
	lull = 50 * time.Millisecond
	// silence ends a wait for events that the server says it has, and never sends.
	silence = 3 * time.Second
)

// stream is a connection to the firehose, whose events can be awaited with a timeout.
type stream struct {
	client *pds.Client
	cursor int64 // the last event that it gave

	events chan pds.Event // closed when the connection is over
	err    error          // why; read it only after that
	close  func()
}

func subscribe(ctx context.Context, client *pds.Client, cursor int64) (*stream, error) {
	firehose, err := client.Subscribe(ctx, cursor)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	s := &stream{client: client, cursor: cursor, events: make(chan pds.Event), close: cancel}
	go func() {
		defer close(s.events)
		defer firehose.Close()
		for s.err == nil {
			var e pds.Event
			if e, s.err = firehose.Next(ctx); s.err != nil {
				return
			}
			select {
			case s.events <- e:
			case <-ctx.Done():
				s.err = ctx.Err()
			}
		}
	}()
	return s, nil
}

// next returns an event, or reports that none came before giveUp.
func (s *stream) next(giveUp <-chan time.Time) (e pds.Event, came bool, err error) {
	select {
	case e, open := <-s.events:
		if !open {
			return e, false, s.err
		}
		s.cursor = max(s.cursor, e.Seq)
		return e, true, nil
	case <-giveUp:
		return e, false, nil
	}
}

// nextOrEnd returns an event, or reports that the server has no more.
//
// A firehose does not say where it ends. But it refuses a cursor that lies beyond
// its last event, so in a lull a second connection asks for the one after this.
func (s *stream) nextOrEnd(ctx context.Context) (e pds.Event, came bool, err error) {
	if e, came, err = s.next(time.After(lull)); came || err != nil {
		return e, came, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ended := make(chan time.Time)
	beyond := s.cursor + 1
	go func() {
		defer close(ended)
		if !isFuture(ctx, s.client, beyond) {
			_ = process.Sleep(ctx, silence) // the wait is over either way
		}
	}()
	return s.next(ended)
}

// isFuture reports whether the server soon says that it has not reached a cursor.
func isFuture(ctx context.Context, client *pds.Client, cursor int64) bool {
	s, err := subscribe(ctx, client, cursor)
	if err != nil {
		return false
	}
	defer s.close()
	_, _, err = s.next(time.After(silence))
	return errors.Is(err, pds.ErrFutureCursor)
}

// batchFrom returns first, and the events that come right behind it. If the
// connection ends meanwhile, the next call for an event says so.
func (s *stream) batchFrom(first pds.Event) []pds.Event {
	batch := []pds.Event{first}
	size := len(first.Blocks)
	for len(batch) < batchSize && size < batchBytes {
		e, came, _ := s.next(time.After(5 * time.Millisecond))
		if !came {
			break
		}
		batch = append(batch, e)
		size = size + len(e.Blocks)
	}
	return batch
}

// maxSeq is the protocol's bound on a sequence number.
const maxSeq = 1 << 53

// findHead returns the number of the firehose's last event, or of an earlier one.
// It lengthens its step until it is past the end, and then halves it, and so costs
// a few dozen connections in place of a replay of all that the server keeps.
func findHead(ctx context.Context, client *pds.Client) (int64, error) {
	// The event numbered reached exists, and none was seen after beyond.
	reached := int64(0)
	beyond := int64(maxSeq)
	for step := int64(1); reached < beyond; step = min(step*4, maxSeq) {
		cursor := reached + min(step-1, (beyond-reached)/2)
		following, err := eventAfter(ctx, client, cursor)
		if err != nil {
			return 0, err
		}
		if following > cursor {
			reached = following
		} else {
			beyond = cursor
		}
	}
	return reached, nil
}

// eventAfter returns a number after cursor that the firehose has reached, or zero.
func eventAfter(ctx context.Context, client *pds.Client, cursor int64) (int64, error) {
	s, err := subscribe(ctx, client, cursor)
	if err != nil {
		return 0, err
	}
	defer s.close()
	e, _, err := s.nextOrEnd(ctx)
	switch {
	case errors.Is(err, pds.ErrFutureCursor):
		return 0, nil
	case e.Kind == pds.Outdated:
		return cursor + 1, nil
	}
	return e.Seq, err
}
