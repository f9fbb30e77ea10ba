package parquet

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/format"
)

// judge turns the statistics of one leaf into bounds.
type judge struct {
	*leaf
	number      int
	countsNulls bool
	isOrdered   bool // whether a range is believed
	// hasOrderedPages is whether that of a page is.
	hasOrderedPages bool
	calendar        *calendar
}

// judgeOf returns nil if nothing is believed of a column in a stripe.
func (t *tail) judgeOf(stripe int, c *format.Column) *judge {
	s, err := t.schema()
	if err != nil {
		return nil
	}
	n := s.nodes[c.ID]
	if !n.isReadableLeaf() {
		return nil
	}
	distrust := t.distrustOf(s, n, stripe)
	j := &judge{leaf: s.leaves[n.firstLeaf], number: n.firstLeaf, countsNulls: distrust.Nulls == "", isOrdered: distrust.Range == ""}
	j.hasOrderedPages = j.isOrdered || distrust.Range == polarsStripe
	if !j.countsNulls && !j.hasOrderedPages {
		return nil
	}
	if t.calendar.changes(j.leaf) {
		j.calendar = &t.calendar
	}
	return j
}

func (j *judge) bounds(s statistics, rows int64) prune.Bounds {
	least, most := s.min, s.max
	if least == nil && most == nil && j.isSigned() {
		least, most = s.signedMin, s.signedMax
	}
	b := prune.Bounds{NoNulls: j.maxDefinition == 0}
	if j.countsNulls {
		if s.nulls > rows || s.nulls > 0 && b.NoNulls {
			return prune.Bounds{}
		}
		b.NoNulls = b.NoNulls || s.nulls == 0
		b.OnlyNulls = s.nulls == rows && len(most) == 0
	}
	if !j.isOrdered || least == nil || most == nil || b.OnlyNulls {
		return b
	}
	ends := j.decodeEnds(least, most)
	if ends == nil || types.Compare(j.typ, ends.Value(0), ends.Value(1)) > 0 {
		return prune.Bounds{}
	}
	b.Type, b.Min, b.Max = j.typ, ends.Value(0), ends.Value(1)
	return b
}

// decodeEnds returns nil unless both are values of the type.
func (j *judge) decodeEnds(least, most []byte) *vector.Vector {
	ends := vector.New(j.typ)
	for _, end := range [][]byte{least, most} {
		var err error
		switch {
		case j.width == 0:
			err = j.appendBytes(ends, end)
		case len(end) == j.width:
			err = j.appendFixed(ends, end)
		default:
			return nil
		}
		if err != nil || !j.keeps(ends, end) {
			return nil
		}
	}
	// Rebasing keeps the order of days, but not of old instants.
	if j.calendar != nil && (len(ends.Wides) > 0 && ends.Wides[0].Hi < zone.Year1900 || j.calendar.rebase(ends) != nil) {
		return nil
	}
	return ends
}

// keeps reports whether the last of some ends lost no bits in becoming a narrow integer.
func (j *judge) keeps(ends *vector.Vector, stored []byte) bool {
	if j.logical != logicalInteger || j.bits == int64(8*j.width) {
		return true
	}
	return j.width == 4 && ends.Ints[ends.Len-1] == int64(int32(littleEndian.Uint32(stored)))
}

// StripeBounds implements format.Contents.
func (t *tail) StripeBounds(stripe int, c *format.Column) prune.Bounds {
	j := t.judgeOf(stripe, c)
	if j == nil {
		return prune.Bounds{}
	}
	return j.bounds(t.stripes[stripe].chunks[j.number].statistics, t.stripes[stripe].rows)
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
