package main

import (
	"context"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/data/vector"
)

// The first batch is small so that it comes soon, and later ones are large since each costs Python some work.
const (
	firstBatchRows = 1024
	mostBatchRows  = 1 << 17
	mostBatchBytes = 4 << 20
)

// longestWait bounds how late Python sees Ctrl-C.
const longestWait = 50 * time.Millisecond

// statement runs in a goroutine, one batch ahead of Python.
type statement struct {
	ctx     context.Context
	cancel  context.CancelFunc
	replies chan reply // closed at the end
	err     error      // set before that

	rows           *engine.Rows
	sentAny        bool
	warningsBefore int
}

func startStatement(c *connection, text string, args []any) *statement {
	s := &statement{replies: make(chan reply, 1)}
	s.ctx, s.cancel = context.WithCancel(c.ctx)
	go func() {
		defer close(s.replies)
		defer s.cancel()
		defer fault.Recover(&s.err)
		work.GrowStack()
		s.rows, s.err = c.db.Query(s.ctx, text, args...)
		if s.err == nil {
			defer func() { _ = s.rows.Close() }() // it cannot fail
			s.err = s.produce(columnar.Of(s.rows))
		}
	}()
	return s
}

func (s *statement) produce(result columnar.Result) error {
	gathered := new(vector.Batch)
	for _, field := range result.Fields() {
		gathered.Columns = append(gathered.Columns, vector.New(field.Type))
	}
	wanted := firstBatchRows
	err := result.Each(func(b *vector.Batch) error {
		gathered.AppendRange(b, 0, b.Len)
		if gathered.Len < wanted && gathered.Footprint(0, gathered.Len) < mostBatchBytes {
			return nil
		}
		wanted = min(4*wanted, mostBatchRows)
		return s.send(result, gathered, reply{})
	})
	if err != nil {
		return err
	}
	return s.send(result, gathered, reply{Stats: statsOf(s.rows.Stats())})
}

// send empties gathered.
func (s *statement) send(result columnar.Result, gathered *vector.Batch, r reply) (err error) {
	r.batch, err = recordOf(result.Fields(), gathered)
	if err != nil {
		return err
	}
	gathered.Clear()
	if !s.sentAny {
		r.Columns, s.sentAny = s.rows.ColumnTypes(), true
	}
	r.Warnings = s.rows.Warnings()[s.warningsBefore:]
	s.warningsBefore += len(r.Warnings)
	select {
	case s.replies <- r:
		return nil
	case <-s.ctx.Done():
		r.batch.Release()
		return s.ctx.Err()
	}
}

func (s *statement) next() (reply, error) {
	timeout := time.NewTimer(longestWait)
	defer timeout.Stop()
	select {
	case r, isOpen := <-s.replies:
		if !isOpen {
			return r, s.err
		}
		return r, nil
	case <-timeout.C:
		return reply{}, nil
	}
}

// stop waits, so that an index build has given up its lock when Python goes on.
func (s *statement) stop() {
	s.cancel()
	for r := range s.replies {
		r.batch.Release()
	}
}

func statsOf(s engine.Stats) map[string]any {
	return map[string]any{
		"files": s.Files, "files_opened": s.FilesOpened, "files_unindexed": s.FilesUnindexed,
		"stripes": s.Stripes, "stripes_read": s.StripesRead, "row_groups_read": s.RowGroupsRead, "bytes_read": s.BytesRead,
		"requests": s.Requests, "catalog_calls": s.CatalogCalls, "rows": s.Rows, "elapsed_ms": 1000 * s.Elapsed.Seconds(),
	}
}
