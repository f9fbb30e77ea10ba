package parquet

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// readValues adds the page's next n values to the current read.
func (r *leafReader) readValues(n int) error {
	l := r.leaf
	if l.width > 0 && l.typ.Layout() == types.Bytes && !r.room.Take(n*l.width) {
		return format.ErrNoRoom
	}
	switch {
	case r.page.isCoded:
		return r.readCoded(n)
	case l.width > 0:
		data, err := r.page.takeFixed(n)
		if err != nil {
			return err
		}
		return l.appendFixed(r.values, data)
	case l.typ.Layout() == types.Bytes:
		return r.readTexts(n)
	}
	for range n {
		value, rest, err := cutPrefixed(r.page.plain)
		if err != nil {
			return err
		}
		r.page.plain = rest
		if err := l.appendBytes(r.values, value); err != nil {
			return err
		}
	}
	return nil
}

// readTexts measures the texts before it copies them.
func (r *leafReader) readTexts(n int) error {
	v, data := r.values, r.page.plain
	spellOut(v)
	start := v.Extend(n)
	v.Offsets = vector.Resize(v.Offsets, v.Len+1)
	ends := v.Offsets[start+1:]
	at, end := 0, len(v.Data)
	for i := range ends {
		if at > len(data)-4 {
			return errShortPage
		}
		length := int(littleEndian.Uint32(data[at:]))
		at += 4 + length
		end += length
		ends[i] = end
	}
	if at > len(data) {
		return errShortPage
	}
	if !r.room.Take(end - len(v.Data)) {
		return format.ErrNoRoom
	}
	from := len(v.Data)
	v.Data = vector.Resize(v.Data, end)
	for _, to := range ends {
		copy(v.Data[from:to], data[4:])
		data = data[4+to-from:]
		from = to
	}
	r.page.plain = data
	return nil
}

// spellOut replaces codes by their texts, for when a writer's dictionary grew full in the middle of a batch.
func spellOut(v *vector.Vector) {
	if v.Dict == nil {
		return
	}
	for i := range v.Len {
		v.Data = append(v.Data, v.Bytes(i)...)
		v.Offsets = append(v.Offsets, len(v.Data))
	}
	v.Dict, v.Ints = nil, v.Ints[:0]
}

func (r *leafReader) readCoded(n int) error {
	d, l := &r.dictionary, r.leaf
	if err := d.load(&r.pageSource, l); err != nil {
		return err
	}
	r.codes = vector.Resize(r.codes, n)
	if err := r.page.codes.read(r.codes); err != nil {
		return err
	}
	largest, err := d.check(r.codes)
	if err != nil {
		return err
	}
	if l.width > 0 {
		r.scratch = vector.Resize(r.scratch, n*l.width)
		d.gather(r.scratch, r.codes, l.width)
		return l.appendFixed(r.values, r.scratch)
	}
	if err := d.findUpTo(largest); err != nil {
		return err
	}
	// The codes are small, but whatever uses them may spell them out.
	const short = 256
	if d.longest > short && !r.room.Take(d.sizeOf(r.codes)) {
		return format.ErrNoRoom
	}
	if r.sharesDictionary() {
		return r.appendCodes()
	}
	for _, code := range r.codes {
		if err := l.appendBytes(r.values, d.entry(code)); err != nil {
			return err
		}
	}
	return nil
}

// sharesDictionary reports whether the current read gives codes. A few rows are not worth a copy of the dictionary.
func (r *leafReader) sharesDictionary() bool {
	if r.values.Len > 0 {
		return r.values.Dict != nil
	}
	const roomsPerDictionary = 4
	isHuge := r.room != nil && len(r.dictionary.data) > roomsPerDictionary*r.room.Bytes
	return r.leaf.typ.Layout() == types.Bytes && !r.sparse && !isHuge
}

func (r *leafReader) appendCodes() error {
	if err := r.dictionary.loadTexts(r.leaf); err != nil {
		return err
	}
	v := r.values
	v.Dict = r.dictionary.texts
	start := v.Extend(len(r.codes))
	for i, code := range r.codes {
		v.Ints[start+i] = int64(code)
	}
	return nil
}
