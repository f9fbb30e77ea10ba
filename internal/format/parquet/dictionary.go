package parquet

import (
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/vector"
)

// dictionary is the first page of a chunk. It is read when a value is first needed from it.
type dictionary struct {
	buffer buffer
	loaded bool
	data   []byte // in plain form
	size   int
	// starts has the offsets in data of the byte arrays, as far as they have been needed.
	starts []int32
	// texts is the whole dictionary for a scan. Vectors share it, so it is never reused.
	texts   *vector.Vector
	longest int
}

func (d *dictionary) reset() {
	d.buffer.release()
	*d = dictionary{buffer: d.buffer, starts: d.starts[:0]}
}

func (d *dictionary) load(source *pageSource, l *leaf) error {
	if d.loaded {
		return nil
	}
	h, err := source.header(source.chunk.Offset)
	switch {
	case err != nil:
		return err
	case h.kind != spec.DictionaryPage:
		return corrupt("a column has codes but no dictionary")
	case h.encoding != spec.Plain && h.encoding != plainDictionary || l.physical == spec.Boolean:
		return unsupported("a Parquet dictionary of %s in the encoding %d", l.physical, h.encoding)
	}
	if d.data, err = source.body(&h, &d.buffer); err != nil {
		return err
	}
	if h.entries*int64(l.width) > int64(len(d.data)) {
		return errShortPage
	}
	d.size, d.loaded = int(h.entries), true
	d.starts = append(d.starts, 0)
	return nil
}

// check returns the largest of some codes.
func (d *dictionary) check(codes []int32) (int, error) {
	var largest uint32
	for _, code := range codes {
		largest = max(largest, uint32(code))
	}
	if int64(largest) >= int64(d.size) {
		return 0, corrupt("a code lies outside its dictionary")
	}
	return int(largest), nil
}

// gather fills dst with the entries of a fixed width that codes name.
func (d *dictionary) gather(dst []byte, codes []int32, width int) {
	data := d.data
	switch width {
	case 4:
		for i, code := range codes {
			*(*[4]byte)(dst[4*i:]) = [4]byte(data[4*int(code):])
		}
	case 8:
		for i, code := range codes {
			*(*[8]byte)(dst[8*i:]) = [8]byte(data[8*int(code):])
		}
	default:
		for i, code := range codes {
			copy(dst[width*i:], data[width*int(code):][:width])
		}
	}
}

// findUpTo makes entry work for all codes up to the given one.
func (d *dictionary) findUpTo(code int) error {
	rest := d.data[d.starts[len(d.starts)-1]:]
	for len(d.starts) <= code+1 {
		value, after, err := cutPrefixed(rest)
		if err != nil {
			return err
		}
		rest = after
		d.longest = max(d.longest, len(value))
		d.starts = append(d.starts, int32(len(d.data)-len(rest)))
	}
	return nil
}

func (d *dictionary) entry(code int32) []byte { return d.data[d.starts[code]+4 : d.starts[code+1]] }

func (d *dictionary) sizeOf(codes []int32) (size int) {
	for _, code := range codes {
		size += len(d.entry(code))
	}
	return size
}

func (d *dictionary) loadTexts(l *leaf) error {
	if d.texts != nil {
		return nil
	}
	if err := d.findUpTo(d.size - 1); err != nil {
		return err
	}
	texts := vector.New(l.typ)
	texts.Reserve(d.size)
	texts.Data = make([]byte, 0, len(d.data)-4*d.size)
	for code := range int32(d.size) {
		texts.Data = append(texts.Data, d.entry(code)...)
		texts.Offsets = append(texts.Offsets, len(texts.Data))
	}
	texts.Len = d.size
	d.texts = texts
	return nil
}
