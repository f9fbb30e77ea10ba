package orc

import (
	"bytes"
	"math"

	"github.com/minisql/minisql/internal/types"
	"github.com/minisql/minisql/internal/vector"
)

// lengthDecoder reads the lengths of texts, lists or maps.
type lengthDecoder struct {
	ints    *intDecoder
	scratch []int64
}

// next returns n lengths, which are all zero if any is out of range.
func (d *lengthDecoder) next(n int) []int64 {
	d.scratch = vector.Resize(d.scratch, n)
	d.ints.read(d.scratch)
	var all int64
	for _, length := range d.scratch {
		all |= length
	}
	if uint64(all) > math.MaxInt32 {
		d.ints.in.fail(corrupt("a length is negative or too large"))
		clear(d.scratch)
	}
	return d.scratch
}

// appendEnds adds n rows to v and its Offsets, and returns their total length.
func (d *lengthDecoder) appendEnds(v *vector.Vector, n int) int {
	start := v.Extend(n)
	v.Offsets = vector.Resize(v.Offsets, v.Len+1)
	end, ends := v.Offsets[start], v.Offsets[start+1:]
	for i, length := range d.next(n) {
		end += int(length)
		ends[i] = end
	}
	return end - v.Offsets[start]
}

// skip passes n lengths and returns their total.
func (d *lengthDecoder) skip(n int) (total int) {
	for ; n > 0 && d.ints.in.err == nil; n -= len(d.scratch) {
		for _, length := range d.next(min(n, 2*maxRun)) {
			total += int(length)
		}
	}
	return total
}

// emptyRows makes v's last n rows empty, which keeps v consistent after a failure.
func emptyRows(v *vector.Vector, n int) {
	for i := v.Len - n; i < v.Len; i++ {
		v.Offsets[i+1] = v.Offsets[i]
	}
}

func (b builder) texts(t *types.Type) decoder {
	if !b.dictionary {
		return &textDecoder{data: b.raw(streamData), lengths: lengthDecoder{ints: b.ints(streamLength, false)}}
	}
	b.part.whole = append(b.part.whole, b.streams[streamDictionary], b.streams[streamLength])
	return &dictionaryDecoder{
		codes: b.ints(streamData, false),
		size:  b.dictionarySize,
		typ:   t,
		entries: textDecoder{
			data:    &lazyStream{in: b.open(streamDictionary)},
			lengths: lengthDecoder{ints: b.untrackedInts(streamLength, false)},
		},
	}
}

type textDecoder struct {
	data    *lazyStream
	lengths lengthDecoder
}

func (d *textDecoder) read(v *vector.Vector, n int) {
	size := d.lengths.appendEnds(v, n)
	if size == 0 {
		return
	}
	if v.Data = d.data.ready().appendTo(v.Data, size); d.data.in.err != nil {
		emptyRows(v, n)
	} else if v.Type.Kind == types.Char {
		trimPadding(v, v.Len-n)
	}
}

func (d *textDecoder) skip(n int) { d.data.skip(d.lengths.skip(n)) }

func trimPadding(v *vector.Vector, start int) {
	from := v.Offsets[start]
	for i := start; i < v.Len; i++ {
		text := bytes.TrimRight(v.Data[from:v.Offsets[i+1]], " ")
		from = v.Offsets[i+1]
		v.Offsets[i+1] = v.Offsets[i] + copy(v.Data[v.Offsets[i]:], text)
	}
	v.Data = v.Data[:v.Offsets[v.Len]]
}

// dictionaryDecoder reads codes. It loads the dictionary when the first one is asked for.
type dictionaryDecoder struct {
	codes      *intDecoder
	entries    textDecoder
	size       int64
	typ        *types.Type
	dictionary *vector.Vector
}

func (d *dictionaryDecoder) load() {
	d.dictionary = vector.New(d.typ)
	for left := d.size; left > 0 && d.codes.in.err == nil; left -= vector.BatchRows {
		d.entries.read(d.dictionary, int(min(left, vector.BatchRows)))
		for _, in := range []*stream{d.entries.lengths.ints.in, d.entries.data.in} {
			if in.err != nil {
				d.codes.in.fail(in.err)
			}
		}
		// Entries are distinct, so few are empty. That ties a forged count to the bytes that back it.
		if d.dictionary.Len > len(d.dictionary.Data)+1<<16 {
			d.codes.in.fail(corrupt("a dictionary has more entries than bytes"))
		}
	}
	if d.dictionary.Len == 0 {
		d.dictionary.EndRow()
	}
}

func (d *dictionaryDecoder) read(v *vector.Vector, n int) {
	if d.dictionary == nil {
		d.load()
	}
	v.Dict = d.dictionary
	codes := extendInts(v, n)
	d.codes.read(codes)
	var largest uint64
	for _, code := range codes {
		largest = max(largest, uint64(code))
	}
	if n > 0 && largest >= uint64(d.size) {
		d.codes.in.fail(corrupt("a code lies outside its dictionary"))
	}
}

func (d *dictionaryDecoder) skip(n int) { d.codes.skip(n) }
