package parquet

import (
	"math/bits"

	"github.com/parquet-go/bitpack"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/vector"
)

// Encodings that the format has deprecated, and that old files have.
const (
	plainDictionary spec.Encoding = 2
	bitPacked       spec.Encoding = 4
)

// page is the unread rest of a data page.
type page struct {
	left        int     // entries
	repetitions []int32 // one for each entry that is left, if the leaf is in a list
	definitions runs

	isCoded bool
	codes   runs
	plain   []byte

	body, repetitionRuns, definitionRuns buffer
	allRepetitions                       []int32
	chargedForLevels                     int64
	expander
}

func (p *page) reset(s *stripe, l *leaf) {
	for _, b := range []*buffer{&p.body, &p.repetitionRuns, &p.definitionRuns, &p.expander.plain} {
		b.release()
	}
	p.left, p.chargedForLevels = 0, 0
	p.repetitions, p.allRepetitions = nil, nil
	p.expander = expander{plain: p.expander.plain, stripe: s, leaf: l}
}

func (p *page) load(source *pageSource, h *header) error {
	p.left = 0
	data, err := source.body(h, &p.body)
	if err != nil {
		return err
	}
	if data, err = p.loadLevels(h, data); err != nil {
		return err
	}
	p.isCoded = h.isCoded()
	switch {
	case !p.isCoded:
		if p.plain, err = p.expand(h.encoding, data, int(h.entries)); err != nil {
			return err
		}
	case len(data) == 0: // all NULL
		p.codes.reset(nil, 0)
	case data[0] > 32:
		return corrupt("a page has codes of %d bits", data[0])
	default:
		p.codes.reset(data[1:], uint(data[0]))
	}
	p.left = int(h.entries)
	return nil
}

// loadLevels returns what follows the levels.
func (p *page) loadLevels(h *header, data []byte) (rest []byte, err error) {
	repetitionBits := uint(bits.Len32(uint32(p.leaf.maxRepetition)))
	definitionBits := uint(bits.Len32(uint32(p.leaf.maxDefinition)))
	var repetitions, definitions []byte
	if h.kind == spec.DataPageV2 {
		repetitions, data = data[:h.repetitionSize], data[h.repetitionSize:]
		definitions, data = data[:h.definitionSize], data[h.definitionSize:]
	} else {
		if repetitions, data, err = p.cutLevels(data, h.repetitionEncoding, repetitionBits, h.entries, &p.repetitionRuns); err != nil {
			return nil, err
		}
		if definitions, data, err = p.cutLevels(data, h.definitionEncoding, definitionBits, h.entries, &p.definitionRuns); err != nil {
			return nil, err
		}
	}
	if repetitionBits > 0 {
		if err := p.stripe.charge(&p.chargedForLevels, 4*h.entries); err != nil {
			return nil, err
		}
		p.allRepetitions = vector.Resize(p.allRepetitions, int(h.entries))
		p.repetitions = p.allRepetitions
		var in runs
		in.reset(repetitions, repetitionBits)
		err = in.read(p.repetitions)
	}
	p.definitions.reset(definitions, definitionBits)
	return data, err
}

// cutLevels returns the levels at the start of a page of version 1, as runs.
func (p *page) cutLevels(data []byte, encoding spec.Encoding, width uint, count int64, into *buffer) (encoded, rest []byte, err error) {
	size := bitpack.ByteCount(width * uint(count))
	switch {
	case width == 0:
		return nil, data, nil
	case encoding == spec.RLE:
		return cutPrefixed(data)
	case encoding != bitPacked || width > 8:
		return nil, nil, unsupported("the Parquet encoding %d for levels", encoding)
	case size > len(data):
		return nil, nil, errShortPage
	}
	// The deprecated packing starts with the highest bit. Each level becomes a run of one.
	const runOfOne = 1 << 1
	encoded, err = into.resize(p.stripe, 2*count)
	for i := range uint(len(encoded) / 2) {
		at := i * width
		pair := data[at/8 : at/8+2] // The second may be slack.
		encoded[2*i] = runOfOne
		encoded[2*i+1] = byte((uint16(pair[0])<<8 | uint16(pair[1])) << (at % 8) >> (16 - width))
	}
	return encoded, data[size:], err
}

// skip passes n entries.
func (p *page) skip(n int) (err error) {
	values := n
	if p.leaf.maxDefinition > 0 {
		if values, err = p.definitions.skip(n, p.leaf.maxDefinition); err != nil {
			return err
		}
	}
	p.pass(n)
	switch {
	case p.isCoded:
		_, err = p.codes.skip(values, 0)
	case p.leaf.width > 0:
		_, err = p.takeFixed(values)
	default:
		for i := 0; i < values && err == nil; i++ {
			_, p.plain, err = cutPrefixed(p.plain)
		}
	}
	return err
}

// pass counts n entries as read.
func (p *page) pass(n int) {
	p.left -= n
	if p.leaf.maxRepetition > 0 {
		p.repetitions = p.repetitions[n:]
	}
}

func (p *page) takeFixed(n int) ([]byte, error) {
	size := n * p.leaf.width
	if size > len(p.plain) {
		return nil, errShortPage
	}
	values := p.plain[:size]
	p.plain = p.plain[size:]
	return values, nil
}

// entriesOf returns how many of the next entries end the current row and make up to the given
// number of further ones, and how many rows start among them.
func (p *page) entriesOf(rows int) (entries, started int) {
	if p.leaf.maxRepetition == 0 {
		return min(rows, p.left), min(rows, p.left)
	}
	for i, level := range p.repetitions {
		if level != 0 {
			continue
		}
		if started == rows {
			return i, started
		}
		started++
	}
	return p.left, started
}
