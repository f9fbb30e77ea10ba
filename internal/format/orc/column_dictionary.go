package orc

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// A dictionary of more than roomsPerDictionary batches leaves its long entries in the file.
// Those of which a batch has room for fewer than entriesPerRoom are long, so that the chunk that is
// decompressed for each is not much larger than the entry.
const (
	roomsPerDictionary = 4
	entriesPerRoom     = 64
)

// dictionaryDecoder reads codes. It loads the dictionary when the first one is asked for.
type dictionaryDecoder struct {
	reader  *ColumnReader
	codes   *intDecoder
	lengths lengthDecoder
	data    *stream
	size    int64
	typ     *types.Type

	dictionary *vector.Vector
	longest    int
	inFile     map[int64]storedEntry // by code; in dictionary, these are empty
	scratch    []int64
}

// storedEntry is where an entry lies in the dictionary's stream.
type storedEntry struct {
	position positions
	length   int
}

func (d *dictionaryDecoder) load() {
	d.dictionary = vector.New(d.typ)
	total := d.loadLengths()
	room := d.reader.room
	switch {
	case d.codes.in.err != nil:
	case room != nil && total > roomsPerDictionary*room.Bytes:
		d.loadShortEntries(room.Bytes / entriesPerRoom)
	default:
		d.dictionary.Data = d.data.appendTo(nil, total)
	}
	if d.data.err != nil {
		d.codes.in.fail(d.data.err)
	}
	if d.codes.in.err != nil || d.dictionary.Len == 0 {
		d.dictionary.Reset(d.typ)
		d.dictionary.EndRow()
	}
	if d.typ.Kind == types.Char {
		trimPadding(d.dictionary, 0)
	}
}

// loadLengths sets the dictionary's offsets, and returns the size of its entries.
func (d *dictionaryDecoder) loadLengths() (total int) {
	for left := d.size; left > 0 && d.codes.in.err == nil; left -= vector.BatchRows {
		total += d.lengths.appendEnds(d.dictionary, int(min(left, vector.BatchRows)))
		for _, length := range d.lengths.scratch {
			d.longest = max(d.longest, int(length))
		}
		switch {
		case d.lengths.ints.in.err != nil:
			d.codes.in.fail(d.lengths.ints.in.err)
		case d.dictionary.Len > total+1<<16 || int64(d.dictionary.Len) > entriesPerByte*d.data.extent.Length+1<<16:
			// Entries are distinct, so few are empty, and they cannot be compressed to nothing.
			// That ties a forged count to the bytes that back it.
			d.codes.in.fail(corrupt("a dictionary has more entries than bytes"))
		}
	}
	return total
}

// entriesPerByte is far more distinct entries than any codec packs into a stored byte.
const entriesPerByte = 64

func (d *dictionaryDecoder) loadShortEntries(longest int) {
	v := d.dictionary
	d.inFile = map[int64]storedEntry{}
	start := 0
	for code := 0; code < v.Len && d.data.err == nil; code++ {
		end := v.Offsets[code+1]
		if end-start > longest {
			d.inFile[int64(code)] = storedEntry{d.data.position(), end - start}
			d.data.skip(end - start)
		} else {
			v.Data = d.data.appendTo(v.Data, end-start)
		}
		v.Offsets[code+1] = len(v.Data)
		start = end
	}
}

func (d *dictionaryDecoder) read(v *vector.Vector, n int) {
	if d.dictionary == nil {
		d.load()
	}
	if len(d.inFile) > 0 {
		d.readTexts(v, n)
		return
	}
	v.Dict = d.dictionary
	codes := extendInts(v, n)
	d.readCodes(codes)
	// The codes are small, but whatever uses them may spell them out.
	const short = 256
	if d.longest > short {
		d.reader.take(d.sizeOf(codes))
	}
}

func (d *dictionaryDecoder) readCodes(codes []int64) {
	d.codes.read(codes)
	// A code outside the dictionary is negative itself, or makes the difference so.
	var signs int64
	last := d.size - 1
	for _, code := range codes {
		signs |= code | (last - code)
	}
	if signs < 0 {
		d.codes.in.fail(corrupt("a code lies outside its dictionary"))
	}
	if d.codes.in.err != nil {
		clear(codes)
	}
}

func (d *dictionaryDecoder) sizeOf(codes []int64) (size int) {
	offsets := d.dictionary.Offsets
	for _, code := range codes {
		size += offsets[code+1] - offsets[code] + d.inFile[code].length
	}
	return size
}

// readTexts gives plain texts, since not all entries are in memory.
func (d *dictionaryDecoder) readTexts(v *vector.Vector, n int) {
	d.scratch = vector.Resize(d.scratch, n)
	d.readCodes(d.scratch)
	fits := d.reader.take(d.sizeOf(d.scratch))
	for _, code := range d.scratch {
		entry, isInFile := d.inFile[code]
		switch {
		case !fits:
		case isInFile:
			d.data.seek(&entry.position, 0)
			v.Data = d.data.appendTo(v.Data, entry.length)
		default:
			v.Data = append(v.Data, d.dictionary.Bytes(int(code))...)
		}
		v.EndRow()
	}
	if d.data.err != nil {
		d.codes.in.fail(d.data.err)
	}
	if v.Type.Kind == types.Char {
		trimPadding(v, v.Len-n)
	}
}

func (d *dictionaryDecoder) skip(n int) { d.codes.skip(n) }
