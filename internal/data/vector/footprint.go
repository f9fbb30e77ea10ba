package vector

import "github.com/minisql/minisql/internal/data/types"

// Width returns how many values a row of type t has, without the elements of lists and maps.
func Width(t *types.Type) int {
	width := 1
	if t.Kind == types.Struct || t.Kind == types.Union {
		for _, field := range t.Fields {
			width += Width(field.Type)
		}
	}
	return width
}

// Footprint returns about how many bytes a copy of rows from to to-1 takes, with its dictionary spelled out.
func (v *Vector) Footprint(from, to int) int {
	size := 8 * (to - from)
	switch {
	case v.Dict != nil:
		offsets := v.Dict.Offsets
		for _, code := range v.Ints[from:to] {
			size += offsets[code+1] - offsets[code]
		}
	case v.Type.Layout() == types.Bytes:
		size += v.Offsets[to] - v.Offsets[from]
	case v.usesOffsets():
		from, to = v.Offsets[from], v.Offsets[to]
	}
	for _, child := range v.Children {
		size += child.Footprint(from, to)
	}
	return size
}

// Footprint returns about how many bytes a copy of rows from to to-1 takes.
func (b *Batch) Footprint(from, to int) (size int) {
	for _, column := range b.Columns {
		size += column.Footprint(from, to)
	}
	return size
}

// EndWithin returns the end of a range of rows that starts at from, ends by to, and fits in the
// given bytes. The range has at least one row.
func (b *Batch) EndWithin(from, to, bytes int) int {
	for to-from > 1 && b.Footprint(from, to) > bytes {
		to = from + (to-from)/2
	}
	return to
}

// LeadingWithin returns a start of rows that fits in the given bytes. It has at least one row.
func (b *Batch) LeadingWithin(rows []int32, bytes int) []int32 {
	for _, column := range b.Columns {
		if layout := column.Type.Layout(); layout != types.Bytes && layout != types.Nested {
			continue
		}
		rows = column.leadingWithin(rows, bytes/len(b.Columns))
	}
	return rows
}

func (v *Vector) leadingWithin(rows []int32, bytes int) []int32 {
	isText := v.Type.Layout() == types.Bytes
	for i, row := range rows {
		if isText {
			bytes -= 8 + len(v.Bytes(int(row)))
		} else {
			bytes -= v.Footprint(int(row), int(row)+1)
		}
		if bytes < 0 {
			return rows[:max(i, 1)]
		}
	}
	return rows
}
