package scan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
)

// readRows gives out the matches among the rows from to to-1 of the stripe.
func (r *scanner) readRows(from, to int64) error {
	limits := tuning.From(r.ctx)
	// The room counts only texts and elements, so a batch of very many columns needs fewer rows.
	const bytesPerValue = 16
	most := min(limits.BatchRows, 1+limits.BatchBytes/(1+bytesPerValue*r.width))
	return r.room.Batches(from, to, most, r.readBatch)
}

func (r *scanner) readBatch(first int64, n int) error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if r.split.file.IsUncounted() {
		if err := r.checkRowsExist(first, n); err != nil {
			return err
		}
	}
	rows, anyPass, err := r.filter(first, n)
	if err != nil || !anyPass {
		return err
	}
	if err := r.fetch(first, n, rows); err != nil {
		return err
	}
	advance(&r.done.rows, &r.split.furthest.rows, int64(r.result.Len), &r.scan.matches)
	return r.out(&r.result)
}

// checkRowsExist fails with a format.EndOfRows past the end of an uncounted stripe, even if no column is read.
func (r *scanner) checkRowsExist(first int64, n int) error {
	lines, err := r.stripe.Reader(r.split.file.Schema.Line, &r.room)
	if err != nil {
		return err
	}
	return lines.Read(new(vector.Vector), first, n, []int32{})
}

// filter returns which of n rows pass, or nil if all do.
func (r *scanner) filter(first int64, n int) (rows []int32, anyPass bool, err error) {
	r.evaluator.Reset()
	r.all.Len = n
	// Deleted rows go first, so that none of them can fail the filter with its value in the error.
	rows = r.deletes.liveRows(first, n)
	if countOf(rows, n) == 0 {
		return nil, false, nil
	}
	for at, term := range r.scan.order.terms {
		// Each term leaves buffers in use, so a very long AND frees them now and then.
		const termsAtOnce = 32
		if at%termsAtOnce == termsAtOnce-1 {
			rows = slices.Clone(rows)
			r.evaluator.Reset()
		}
		if err := r.openReaders(term.columns); err != nil {
			return nil, false, err
		}
		for _, i := range term.columns {
			if err := r.readColumn(i, &r.columns[i].all, first, n, nil); err != nil {
				return nil, false, err
			}
			r.columns[i].inAll = true
		}
		if term.hint != nil {
			rows = r.applyHint(term.hint, &r.hints[at], rows)
		} else {
			rows, err = r.evaluator.Select(term.condition, &r.all, rows)
		}
		if err != nil || countOf(rows, n) == 0 {
			return nil, false, err
		}
	}
	if len(rows) == n {
		return nil, true, nil
	}
	return rows, true, nil
}

// hintYield counts the rows that a hint has been given in this run of a split, and those that it kept.
type hintYield struct{ tested, kept int }

// applyHint returns those of some rows that pass a test of keys. If the test fails, or has
// kept too many rows to be worth its time, it returns them all.
func (r *scanner) applyHint(hint *keyTest, yield *hintYield, rows []int32) []int32 {
	if yield.tested >= tuning.From(r.ctx).BatchRows && 2*yield.kept > yield.tested {
		return rows
	}
	kept, err := r.evaluator.Select(hint.conditionFor(&r.all), &r.all, rows)
	if err != nil {
		return rows
	}
	yield.tested += countOf(rows, r.all.Len)
	yield.kept += len(kept)
	return kept
}

// openReaders makes the readers that are missing, and announces what they will read.
func (r *scanner) openReaders(columns []int) (err error) {
	var opened []format.ColumnReader
	for _, i := range columns {
		c := r.columns[i]
		if c.stored == nil || c.reader != nil {
			continue
		}
		c.reader, err = r.stripe.Reader(c.stored, &r.room)
		if err != nil {
			return err
		}
		opened = append(opened, c.reader)
	}
	if opened == nil {
		return nil
	}
	return r.stripe.Announce(opened, r.groups)
}

// readColumn fills v with a column in the table's type: n rows from first on, or the given ones of them.
func (r *scanner) readColumn(i int, v *vector.Vector, first int64, n int, rows []int32) error {
	c, t := r.columns[i], r.scan.node.Columns[i].Type
	if c.stored == nil {
		v.Fill(t, constantIn(r.scan.node, r.split.file, i), countOf(rows, n))
		return nil
	}
	if c.stored.Type.Equal(t) {
		if r.deletes.naming[c.stored].has(first, n) {
			r.deletes.naming[c.stored].copyTo(v, first, n, rows, &c.picked)
			return nil
		}
		return c.reader.Read(v, first, n, rows)
	}
	if err := c.reader.Read(&c.unwidened, first, n, rows); err != nil {
		return err
	}
	v.Reset(t)
	column := &r.scan.node.Columns[i]
	if !column.Declared {
		return expr.Widen(v, &c.unwidened)
	}
	if err := expr.Conform(v, &c.unwidened); err != nil {
		return fault.New(fault.ErrValue, "in the column %q, %v", column.Name, err)
	}
	return nil
}

// countOf returns the number of some of n rows; nil is all of them.
func countOf(rows []int32, n int) int {
	if rows == nil {
		return n
	}
	return len(rows)
}
