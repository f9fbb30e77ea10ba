package scan

import (
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// deleteMemory is what the deletes of all of a statement's scans hold.
type deleteMemory struct {
	mutex       sync.Mutex
	reservation *memory.Reservation
	size        int
}

func (m *deleteMemory) hold(bytes int) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.reservation == nil {
		return nil
	}
	m.size += bytes
	return m.reservation.Resize(m.size)
}

// stripeDeletes is what a scanner knows of the deleted rows of its stripe.
type stripeDeletes struct {
	before int64   // the file's rows in earlier stripes
	rows   []int64 // among those that are being read
	live   []int32
	// naming are the columns by whose values the deletes name rows.
	naming map[*format.Column]*namingColumn
}

type namingColumn struct {
	reader format.ColumnReader
	values vector.Vector
	// from and to are the rows of the stripe that values has.
	from, to int64
}

// has reports whether the column, which may be nil, holds n rows from first on.
func (c *namingColumn) has(first int64, n int) bool {
	return c != nil && c.from <= first && first+int64(n) <= c.to
}

// copyTo does what a reader would, so that a column which the query needs too is decoded once.
func (c *namingColumn) copyTo(v *vector.Vector, first int64, n int, rows []int32, buffer *[]int32) {
	start := int32(first - c.from)
	picked := vector.Resize(*buffer, countOf(rows, n))
	for i := range picked {
		picked[i] = start + int32(i)
	}
	for i, row := range rows {
		picked[i] = start + row
	}
	v.Take(&c.values, picked)
	*buffer = picked
}

// deletesOf returns nil for a build, whose filters are of whole files.
func (s *Scan) deletesOf(f *table.File) table.Deletes {
	if s.keepsDeleted {
		return nil
	}
	return f.Deletes
}

func (s *Scan) hasDeletes() bool {
	t := s.node.Table
	return !t.IsCached() && slices.ContainsFunc(t.Files, func(f *table.File) bool { return s.deletesOf(f) != nil })
}

// RefuseDeletes fails if the table has deleted rows, which the named statement would hand to another reader.
func (s *Scan) RefuseDeletes(statement string) error {
	if err := s.stopWaiting(nil); err != nil || !s.hasDeletes() {
		return err
	}
	return RefuseSnapshot(s.node.Table, statement, "has deleted rows that are still in its files")
}

// RefuseSnapshot returns the error of a statement that cannot serve a table with a snapshot, for the given reason.
func RefuseSnapshot(t *table.Table, statement, reason string) error {
	return fault.New(fault.ErrUnsupported, "%s does not support the %s table %s, which %s", statement, t.Kind, t.Name, reason)
}

func (r *scanner) beginDeletes(stripe int) {
	r.deletes = stripeDeletes{live: r.deletes.live}
	if r.scan.deletesOf(r.split.file) != nil {
		r.deletes.before = table.Layout{Stripes: r.split.file.Stripes[:stripe]}.Rows()
	}
}

// readLiveRows is readRows for a row group that may have deleted rows. It takes a long or wide one in parts.
func (r *scanner) readLiveRows(from, to int64) error {
	const mostRows = 1 << 14
	deletes := r.scan.deletesOf(r.split.file)
	if deletes == nil {
		return r.readRows(from, to)
	}
	return r.namingRoom.Batches(from, to, mostRows, func(first int64, n int) (err error) {
		end := first + int64(n)
		r.deletes.rows, err = deletes.Among(r.ctx, table.StripeRows{
			From: first, To: end, Before: r.deletes.before, Schema: r.split.file.Schema,
			Read: func(c *format.Column) (*vector.Vector, error) { return r.readNaming(c, first, end) },
			Hold: r.scan.provider.deleteMemory.hold,
		})
		if err != nil {
			return err
		}
		return r.readRows(first, end)
	})
}

func (r *scanner) readNaming(c *format.Column, from, to int64) (*vector.Vector, error) {
	column := r.deletes.naming[c]
	if column == nil {
		reader, err := r.stripe.Reader(c, &r.namingRoom)
		if err != nil {
			return nil, err
		}
		if err := r.stripe.Announce([]format.ColumnReader{reader}, r.groups); err != nil {
			return nil, err
		}
		if r.deletes.naming == nil {
			r.deletes.naming = map[*format.Column]*namingColumn{}
		}
		column = &namingColumn{reader: reader}
		r.deletes.naming[c] = column
	}
	if column.from == from && column.to == to {
		return &column.values, nil
	}
	column.from, column.to = 0, 0
	if err := column.reader.Read(&column.values, from, int(to-from), nil); err != nil {
		return nil, err
	}
	column.from, column.to = from, to
	return &column.values, nil
}

// liveRows returns those of n rows from first on that are not deleted, or nil if that is all of them.
func (d *stripeDeletes) liveRows(first int64, n int) []int32 {
	at, _ := slices.BinarySearch(d.rows, first)
	deleted := d.rows[at:]
	if len(deleted) == 0 || deleted[0] >= first+int64(n) {
		return nil
	}
	d.live = slices.Grow(d.live[:0], n)
	for row := range int64(n) {
		if len(deleted) > 0 && deleted[0] == first+row {
			deleted = deleted[1:]
		} else {
			d.live = append(d.live, int32(row))
		}
	}
	return d.live
}
