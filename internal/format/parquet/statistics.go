package parquet

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/format"
)

// statisticsReader turns the statistics of one leaf into bounds.
type statisticsReader struct {
	*leaf
	number      int
	countsNulls bool
	isOrdered   bool // whether a range is believed
	// hasOrderedPages is whether that of a page is.
	hasOrderedPages bool
	calendar        *calendar
}

// statisticsOf returns nil if nothing is believed of a column in a stripe.
func (t *tail) statisticsOf(stripe int, c *format.Column) *statisticsReader {
	s, err := t.schema()
	if err != nil {
		return nil
	}
	n := s.nodes[c.ID]
	if !n.isReadableLeaf() {
		return nil
	}
	distrust := t.distrustOf(s, n, stripe)
	r := &statisticsReader{leaf: s.leaves[n.firstLeaf], number: n.firstLeaf, countsNulls: distrust.Nulls == "", isOrdered: distrust.Range == ""}
	r.hasOrderedPages = r.isOrdered || distrust.Range == polarsStripe
	if !r.countsNulls && !r.hasOrderedPages {
		return nil
	}
	if t.calendar.changes(r.leaf) {
		r.calendar = &t.calendar
	}
	return r
}

func (r *statisticsReader) bounds(s statistics, rows int64) prune.Bounds {
	least, most := s.min, s.max
	if least == nil && most == nil && r.isSigned() {
		least, most = s.signedMin, s.signedMax
	}
	b := prune.Bounds{NoNulls: r.maxDefinition == 0}
	if r.countsNulls {
		if s.nulls > rows || s.nulls > 0 && b.NoNulls {
			return prune.Bounds{}
		}
		b.NoNulls = b.NoNulls || s.nulls == 0
		b.OnlyNulls = s.nulls == rows && len(most) == 0
	}
	if !r.isOrdered || least == nil || most == nil || b.OnlyNulls {
		return b
	}
	ends := r.decodeEnds(least, most)
	if ends == nil || types.Compare(r.typ, ends.Value(0), ends.Value(1)) > 0 {
		return prune.Bounds{}
	}
	b.Type, b.Min, b.Max = r.typ, ends.Value(0), ends.Value(1)
	return b
}

// decodeEnds returns nil unless both are values of the type.
func (r *statisticsReader) decodeEnds(least, most []byte) *vector.Vector {
	ends := vector.New(r.typ)
	for _, end := range [][]byte{least, most} {
		var err error
		switch {
		case r.width == 0:
			err = r.appendBytes(ends, end)
		case len(end) == r.width:
			err = r.appendFixed(ends, end)
		default:
			return nil
		}
		if err != nil || !r.keeps(ends, end) {
			return nil
		}
	}
	// Rebasing keeps the order of days, but not of old instants.
	if r.calendar != nil && (len(ends.Wides) > 0 && ends.Wides[0].Hi < zone.Year1900 || r.calendar.rebase(ends) != nil) {
		return nil
	}
	return ends
}

// keeps reports whether the last of some ends lost no bits in becoming a narrow integer.
func (r *statisticsReader) keeps(ends *vector.Vector, stored []byte) bool {
	if r.logical != logicalInteger || r.bits == int64(8*r.width) {
		return true
	}
	return r.width == 4 && ends.Ints[ends.Len-1] == int64(int32(littleEndian.Uint32(stored)))
}

// StripeBounds implements format.Contents.
func (t *tail) StripeBounds(stripe int, c *format.Column) prune.Bounds {
	r := t.statisticsOf(stripe, c)
	if r == nil {
		return prune.Bounds{}
	}
	return r.bounds(t.stripes[stripe].chunks[r.number].statistics, t.stripes[stripe].rows)
}

// FileBounds implements format.Contents. Parquet has no statistics of a whole file.
func (t *tail) FileBounds(c *format.Column) prune.Bounds {
	if len(t.stripes) != 1 {
		return prune.Bounds{}
	}
	return t.StripeBounds(0, c)
}

// union returns the bounds of the rows of all parts.
func union(parts []prune.Bounds) prune.Bounds {
	all := prune.Bounds{NoNulls: true, OnlyNulls: true}
	for _, part := range parts {
		all.NoNulls = all.NoNulls && part.NoNulls
		switch {
		case part.OnlyNulls:
		case all.OnlyNulls:
			all.OnlyNulls = false
			all.Type, all.Min, all.Max = part.Type, part.Min, part.Max
		case part.Type == nil || all.Type == nil:
			all.Type = nil
		default:
			if types.Compare(all.Type, part.Min, all.Min) < 0 {
				all.Min = part.Min
			}
			if types.Compare(all.Type, part.Max, all.Max) > 0 {
				all.Max = part.Max
			}
		}
	}
	return all
}
