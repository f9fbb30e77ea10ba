package projection

import (
	"cmp"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
)

// Tail returns a file's tail that also serves views and constants. partition may be nil if no constant needs it.
func Tail(stored *format.Tail, partition Partition) *format.Tail {
	projected := *stored
	projected.Contents = projectedFile{stored.Contents, partition}
	return &projected
}

func isMadeUp(c *format.Column) bool { return c.Origin != nil || isConstant(c) }

// measured returns the stored column whose statistics bound c, or nil.
func measured(c *format.Column) *format.Column {
	switch {
	case !isMadeUp(c):
		return c
	case !isConstant(c) && keepsOrder(c):
		return c.Origin
	default:
		return nil
	}
}

// boundsOf returns the bounds of any column, given those of the stored ones.
func (p Partition) boundsOf(c *format.Column, ofStored func(*format.Column) prune.Bounds) prune.Bounds {
	switch stored := measured(c); {
	case isConstant(c):
		return p.boundsOfConstant(c)
	case stored == nil:
		return prune.Bounds{}
	case stored == c:
		return ofStored(c)
	default:
		return boundsOfView(c, ofStored(stored))
	}
}

type projectedFile struct {
	format.Contents
	partition Partition
}

func (f projectedFile) FileBounds(c *format.Column) prune.Bounds {
	return f.partition.boundsOf(c, f.Contents.FileBounds)
}

func (f projectedFile) StripeBounds(stripe int, c *format.Column) prune.Bounds {
	return f.partition.boundsOf(c, func(stored *format.Column) prune.Bounds { return f.Contents.StripeBounds(stripe, stored) })
}

func (f projectedFile) Distrust(stripe int, c *format.Column) format.Distrust {
	const otherForm = "the table has the column in another form than the file"
	switch stored := measured(c); {
	case isConstant(c):
		return format.Distrust{}
	case stored == nil:
		return format.Distrust{Range: otherForm, Nulls: otherForm}
	default:
		return f.Contents.Distrust(stripe, stored)
	}
}

func (f projectedFile) OpenStripe(source format.File, number int, done format.Stripe) (format.Stripe, error) {
	wrapped, isWrapped := done.(projectedStripe)
	if isWrapped {
		done = wrapped.Stripe
	}
	stripe, err := f.Contents.OpenStripe(source, number, done)
	if err != nil {
		return nil, err
	}
	return projectedStripe{stripe, f.partition}, nil
}

type projectedStripe struct {
	format.Stripe
	partition Partition
}

func (s projectedStripe) GroupBounds(group int, c *format.Column) (bounds prune.Bounds, err error) {
	bounds = s.partition.boundsOf(c, func(stored *format.Column) (ofStored prune.Bounds) {
		ofStored, err = s.Stripe.GroupBounds(group, stored)
		return ofStored
	})
	return bounds, err
}

func (s projectedStripe) HasFilters(c *format.Column) bool {
	return !isMadeUp(c) && s.Stripe.HasFilters(c)
}

func (s projectedStripe) Reader(c *format.Column, room *format.Room) (format.ColumnReader, error) {
	switch {
	case !isMadeUp(c):
		return s.Stripe.Reader(c, room)
	case c.Unreadable != nil:
		return nil, fault.New(fault.ErrUnsupported, "a column cannot be read: %v", c.Unreadable)
	case isConstant(c) && c.Parent == nil:
		return constantReader{s.partition.valueOf(c)}, nil
	}
	reader, err := s.Stripe.Reader(cmp.Or(c.Origin, c.Parent), room)
	if err != nil {
		return nil, err
	}
	return &viewReader{ColumnReader: reader, view: c, partition: s.partition}, nil
}

func (s projectedStripe) Announce(readers []format.ColumnReader, groups []int) error {
	var stored []format.ColumnReader
	for _, reader := range readers {
		switch r := reader.(type) {
		case constantReader:
		case *viewReader:
			stored = append(stored, r.ColumnReader)
		default:
			stored = append(stored, r)
		}
	}
	return s.Stripe.Announce(stored, groups)
}
