package text

import (
	"bytes"
	"io"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// jsonRows reads a block of JSON. The columns of a row share one walk over its members.
type jsonRows struct {
	window
	decoder
	// slots numbers the top-level keys that have been asked for.
	slots map[string]int
	// walked has, for each row of the batch, where its walk has stopped. starts has where each slot's value is in it, or 0.
	walked, starts []int32
}

func (r *jsonRows) open(source io.Reader, d *description, size int) error {
	r.slots, r.positions = map[string]int{}, map[*types.Type]map[string]int{}
	r.serDe = d.Dialect.SerDe.Name
	switch {
	case r.serDe != "":
		r.reset(source, size, splitJSONLines(d))
	case d.OneALine:
		r.reset(source, size, splitObjectLines)
	default:
		r.reset(source, size, splitObjects)
	}
	return nil
}

func splitObjectLines(data []byte, at int, isLast bool) (row span, next int, isWhole bool) {
	start := startOfObject(data, at)
	if start == len(data) {
		return span{}, start, false
	}
	return splitLine(data, start, isLast)
}

func splitObjects(data []byte, at int, _ bool) (row span, next int, isWhole bool) {
	start := startOfObject(data, at)
	end, isWhole := endOfBrackets(data, start)
	if !isWhole {
		return span{}, start, false
	}
	return span{start, end}, end, true
}

func startOfObject(data []byte, at int) int {
	if byteAt(data, at) == '{' {
		return at
	}
	if skipped := bytes.IndexByte(data[at:], '{'); skipped >= 0 {
		return at + skipped
	}
	return len(data)
}

func (r *jsonRows) load(first int64, n int, room *format.Room) error {
	r.walked, r.room = r.walked[:0], room
	return r.window.load(first, n, room)
}

// slotOf starts the walks of a batch of n rows anew if they have not looked for the key.
func (r *jsonRows) slotOf(folded string, n int) int {
	slot, isKnown := r.slots[folded]
	if !isKnown {
		slot = len(r.slots)
		r.slots[folded] = slot
	}
	if !isKnown || len(r.walked) != n {
		r.walked, r.starts = vector.Resize(r.walked, n), vector.Resize(r.starts, n*len(r.slots))
		clear(r.walked)
		clear(r.starts)
	}
	return slot
}

func (r *jsonRows) read(v *vector.Vector, f *field, n int, rows []int32) (failedRow int32, err error) {
	slot := r.slotOf(f.path[0], n)
	for _, row := range rows {
		r.values = 0
		value := r.topLevel(row, slot, f.path[0])
		for _, key := range f.path[1:] {
			if isNull(value) {
				break
			}
			if value[0] != '{' {
				length, _ := endOfValue(value, 0)
				return row, errNoObject(value[:length])
			}
			value = r.memberOf(value, key)
		}
		if _, err := r.appendValue(v, value); err != nil {
			return row, err
		}
	}
	return 0, nil
}

func errNoObject(value []byte) error {
	return errMisfit(string(value), &types.Type{Kind: types.Struct})
}

// topLevel returns the start of a row's value in a slot, or nil.
func (r *jsonRows) topLevel(row int32, slot int, folded string) []byte {
	data := r.row(row)
	if len(r.slots) == 1 {
		return r.memberOf(data, folded)
	}
	starts := r.starts[int(row)*len(r.slots):]
	// A walk stops at the start of a value, which may never need to be passed.
	for at := int(r.walked[row]); starts[slot] == 0; {
		if at == 0 {
			at = 1
		} else {
			at, _ = endOfValue(data, at)
		}
		var key []byte
		key, at = nextMember(data, at)
		if key == nil {
			r.walked[row] = int32(len(data))
			return nil
		}
		r.walked[row] = int32(at)
		r.fold(key)
		if other, isWanted := r.slots[string(r.folded)]; isWanted {
			starts[other] = int32(at)
		}
	}
	return data[starts[slot]:]
}
