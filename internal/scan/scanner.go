package scan

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/storage"
)

// scanner holds the buffers with which one goroutine reads splits. They outlive the statement.
type scanner struct {
	stripe     format.Stripe
	room       format.Room
	namingRoom format.Room // for the columns that deletes read
	evaluator  expr.Evaluator
	columns    []*scanColumn
	all        vector.Batch // every row of the current batch, in the filter's columns
	result     vector.Batch // the rows that passed, in the output columns
	ahead      lookAhead
	hints      []hintYield // for each term

	splitRun
}

// splitRun is the state of one run of a split.
type splitRun struct {
	ctx      context.Context
	scan     *Scan
	split    *split
	out      func(*vector.Batch) error
	endGroup func()
	counters *stats.Counters

	done         progress
	width        int   // the values in a row of the columns that are read
	stripeRows   int64 // in the current stripe
	groups       []int // the row groups of the current stripe that are still to be read
	spareThreads int
	deletes      stripeDeletes
}

type scanColumn struct {
	stored *format.Column // nil if it is constant in the file
	reader format.ColumnReader
	// busy is held while reader is used outside the filter, since a lookAhead may be moving it.
	busy sync.Mutex

	all, matched, unwidened vector.Vector
	picked                  []int32        // for namingColumn.copyTo
	inAll                   bool           // whether all holds the current batch
	fetched                 *vector.Vector // all or matched: the one with the rows that passed
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// Run gives out the rows of a split that pass the filter, in batches of the output columns. None is
// empty, and each is valid only during the call. Splits may run at once, and a split may run again.
func (s *Scan) Run(ctx context.Context, split int, out func(*vector.Batch) error) error {
	return s.runSplit(ctx, split, func() {}, out)
}

func (s *Scan) runSplit(ctx context.Context, split int, endGroup func(), out func(*vector.Batch) error) error {
	r := scanners.Get().(*scanner)
	defer r.release()
	r.splitRun = splitRun{
		ctx: ctx, scan: s, split: &s.splits[split], out: out, endGroup: endGroup,
		counters: stats.From(ctx), spareThreads: s.spareThreads(),
	}
	r.room.Bytes = tuning.From(ctx).BatchBytes
	r.namingRoom.Bytes = r.room.Bytes
	r.hints = vector.Resize(r.hints, len(s.order.terms))
	clear(r.hints)
	needsFile := r.findColumns()
	if needsFile || s.deletesOf(r.split.file) != nil || r.split.file.IsUncounted() {
		return r.readFile()
	}
	// Nothing stored is needed, so the row counts are enough.
	for _, stripe := range r.split.stripes {
		rows := r.split.file.Stripes[stripe.number].Rows
		stride := cmp.Or(r.split.file.Stride, rows)
		for from := int64(0); from < rows; from += stride {
			if err := r.readRows(from, min(from+stride, rows)); err != nil {
				return err
			}
			endGroup()
		}
	}
	return nil
}

func (r *scanner) release() {
	_ = r.ahead.finish() // after a panic
	r.evaluator.Forget()
	r.splitRun = splitRun{}
	scanners.Put(r)
}

// findColumns reports whether any column has to be read from the file.
func (r *scanner) findColumns() (needsFile bool) {
	node := r.scan.node
	for len(r.columns) < len(node.Columns) {
		r.columns = append(r.columns, new(scanColumn))
	}
	r.all.Columns = vector.Resize(r.all.Columns, len(node.Columns))
	r.result.Columns = vector.Resize(r.result.Columns, len(r.scan.order.outputs))
	for _, i := range r.scan.order.needed {
		c := r.columns[i]
		c.stored = node.Columns[i].StoredIn(node.Schema, r.split.file)
		c.inAll = false
		r.all.Columns[i] = &c.all
		r.width += vector.Width(node.Columns[i].Type)
		needsFile = needsFile || c.stored != nil
	}
	return needsFile
}

func (r *scanner) readFile() error {
	node, f, out := r.scan.node, r.split.file, r.out
	// What goes wrong further on is not the file's fault, so it goes around Read, which would name the file.
	var later error
	err := r.scan.provider.lake.Tables.Read(r.ctx, node.Table, f, func(file storage.File, tail *format.Tail) error {
		if err := checkLayout(f, tail); err != nil {
			return err
		}
		var checked int64
		r.out = func(b *vector.Batch) error {
			// A row must not leave before it is known to be of one version of the file.
			read := file.BytesRead()
			if read > checked {
				checked = read
				if err := file.Check(); err != nil {
					return err
				}
			}
			later = out(b)
			return later
		}
		for _, stripe := range keptByStatistics(node, f, r.split.stripes, tail) {
			if err := r.readStripe(file, tail, stripe); err != nil {
				return err
			}
		}
		return nil
	})
	if later != nil && !errors.Is(err, fault.ErrChanged) {
		return later
	}
	return err
}

// advance adds n to what this run has done, and to total whatever of that no run before it did.
func advance(done, furthest *int64, n int64, total *atomic.Int64) {
	*done += n
	if *done > *furthest {
		total.Add(*done - *furthest)
		*furthest = *done
	}
}
