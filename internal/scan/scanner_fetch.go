package scan

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
)

// sparseShare is the share of rows below which skipping from match to match beats decoding all rows.
const sparseShare = 32

func isSparse(rows []int32, n int) bool { return rows != nil && len(rows) < n/sparseShare }

// fetch fills result with the output columns of the given rows.
func (r *scanner) fetch(first int64, n int, rows []int32) error {
	order := r.scan.order
	r.ahead.stop.Store(true)
	if err := r.openReaders(order.fetched); err != nil {
		return err
	}
	if err := r.fetchColumns(first, n, rows); err != nil {
		return err
	}
	r.result.Len = countOf(rows, n)
	for at, column := range order.outputs {
		r.result.Columns[at] = r.columns[column].fetched
	}
	return nil
}

// fetchColumns shares out the columns of a lookup, whose time is mostly one chunk's decompression for each.
func (r *scanner) fetchColumns(first int64, n int, rows []int32) error {
	const columnsPerThread = 3
	columns := r.scan.order.fetched
	extraThreads := min(r.spareThreads, len(columns)/columnsPerThread)
	if extraThreads > 0 && isSparse(rows, n) {
		return work.Each(r.ctx, len(columns), 1+extraThreads, func(at int) error {
			return r.fetchColumn(columns[at], first, n, rows)
		})
	}
	for _, column := range columns {
		if err := r.fetchColumn(column, first, n, rows); err != nil {
			return err
		}
	}
	return nil
}

func (r *scanner) fetchColumn(i int, first int64, n int, rows []int32) error {
	c := r.columns[i]
	c.busy.Lock()
	defer c.busy.Unlock()
	c.fetched = &c.matched
	if !c.inAll {
		// A value that does not fit must not fail a query that drops its row. In text, any may not.
		if rows == nil || isSparse(rows, n) || c.stored == nil || c.stored.Text != nil || r.scan.node.Columns[i].FitOf(c.stored) != types.Widened {
			return r.readColumn(i, &c.matched, first, n, rows)
		}
		if err := r.readColumn(i, &c.all, first, n, nil); err != nil {
			return err
		}
	}
	if rows == nil {
		c.fetched = &c.all
	} else {
		c.matched.Take(&c.all, rows)
	}
	return nil
}

// lookAhead is a goroutine that seeks the output columns to a row group while its filter runs.
// An index has picked the group, so it probably has a match.
type lookAhead struct {
	running sync.WaitGroup
	stop    atomic.Bool
	err     error
}

func (r *scanner) seekAhead(row int64) error {
	order := r.scan.order
	if err := r.openReaders(order.fetched); err != nil {
		return err
	}
	r.ahead.stop.Store(false)
	r.ahead.running.Go(func() {
		defer fault.Recover(&r.ahead.err)
		for _, i := range slices.Backward(order.fetched) {
			if r.ahead.err != nil || r.ahead.stop.Load() {
				return
			}
			c := r.columns[i]
			if c.reader != nil && !order.inFilter[i] {
				r.ahead.err = c.approach(row)
			}
		}
	})
	return nil
}

func (c *scanColumn) approach(row int64) error {
	c.busy.Lock()
	defer c.busy.Unlock()
	return c.reader.Approach(row)
}

func (a *lookAhead) finish() error {
	a.stop.Store(true)
	a.running.Wait()
	err := a.err
	a.err = nil
	return err
}
