package exec

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/fault"
)

// sparseShare is the share of rows below which skipping from match to match beats decoding all rows.
const sparseShare = 32

func isSparse(rows []int32, n int) bool { return rows != nil && len(rows) < n/sparseShare }

// fetch fills matched with the output columns of the given rows.
func (s *scanner) fetch(first int64, n int, rows []int32) error {
	if s.matched.Len = len(rows); rows == nil {
		s.matched.Len = n
	}
	s.ahead.stop.Store(true)
	if err := s.open(s.order.outputs); err != nil {
		return err
	}
	if helpers := min(s.plan.spareThreads, len(s.order.outputs)/3); helpers > 0 && isSparse(rows, n) {
		return s.fetchInParallel(helpers, first, n, rows)
	}
	for _, i := range s.order.outputs {
		if err := s.fetchColumn(i, first, n, rows); err != nil {
			return err
		}
	}
	return nil
}

// fetchInParallel shares out the columns of a lookup, whose time is mostly one chunk's decompression for each.
func (s *scanner) fetchInParallel(helpers int, first int64, n int, rows []int32) error {
	outputs := s.order.outputs
	errs := make([]error, len(outputs))
	var next atomic.Int64
	var left sync.WaitGroup
	left.Add(len(outputs))
	fetchOne := func(at int64) {
		defer left.Done()
		defer fault.Recover(&errs[at])
		errs[at] = s.fetchColumn(outputs[at], first, n, rows)
	}
	// A helper that starts late finds nothing left, and so is not waited for.
	work := func() {
		for at := next.Add(1) - 1; at < int64(len(outputs)); at = next.Add(1) - 1 {
			fetchOne(at)
		}
	}
	for range helpers {
		go work()
	}
	work()
	left.Wait()
	return cmp.Or(errs...)
}

func (s *scanner) fetchColumn(i int, first int64, n int, rows []int32) error {
	c := s.columns[i]
	c.busy.Lock()
	defer c.busy.Unlock()
	s.matched.Columns[i] = &c.matched
	if !c.inAll {
		if rows == nil || isSparse(rows, n) || c.stored == nil {
			return s.read(i, &c.matched, first, n, rows)
		}
		if err := s.read(i, &c.all, first, n, nil); err != nil {
			return err
		}
	}
	if rows == nil {
		s.matched.Columns[i] = &c.all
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

func (s *scanner) seekAhead(row int64) error {
	if err := s.open(s.order.outputs); err != nil {
		return err
	}
	s.ahead.stop.Store(false)
	s.ahead.running.Go(func() {
		defer fault.Recover(&s.ahead.err)
		for _, i := range slices.Backward(s.order.outputs) {
			if s.ahead.err != nil || s.ahead.stop.Load() {
				return
			}
			if c := s.columns[i]; c.reader != nil && !s.order.inFilter[i] {
				s.ahead.err = c.approach(row)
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

func (a *lookAhead) finish() (err error) {
	a.stop.Store(true)
	a.running.Wait()
	err, a.err = a.err, nil
	return err
}
