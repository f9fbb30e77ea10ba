package words

import (
	"bytes"
	"encoding/binary"
	"math"
	"sync"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/substring"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
)

// mostPasses is the number of needles up to which a pass for each is faster than one for all.
const mostPasses = 8

// textSearch finds needles in the rows of a vector of text.
//
// Most rows are plain: in ASCII and without an escape. Such a row is its only form, and its lower case is its fold.
// So all rows are first searched at once in that way, and only the others go through Forms.
type textSearch struct {
	needles  []needle
	finder   *substring.Finder // nil for few needles
	shortest int
}

func newTextSearch(values []string) *textSearch {
	s := &textSearch{needles: make([]needle, len(values)), shortest: math.MaxInt}
	size := 0
	for i, value := range values {
		s.needles[i] = newNeedle(value)
		size += len(value)
		s.shortest = min(s.shortest, len(s.needles[i].text))
	}
	if len(values) <= mostPasses {
		return s
	}
	counts := substring.NewWindowCounts(size)
	for _, n := range s.needles {
		counts.Add(n.text)
	}
	s.finder = new(substring.Finder)
	for i, n := range s.needles {
		offset, _ := counts.Rarest(n.text)
		s.finder.Add(n.text, offset, int32(i))
	}
	s.finder.Finish()
	return s
}

// textPass is the search of one vector, with buffers for the next.
type textPass struct {
	*textSearch
	matches []Match

	flat       vector.Vector
	lower      []byte
	isOdd      []bool // for each row, that it is not plain
	forms      Forms
	candidates []int32
}

var textPasses = sync.Pool{New: func() any { return new(textPass) }}

func (s *textSearch) appendMatches(matches []Match, v *vector.Vector) []Match {
	p := textPasses.Get().(*textPass)
	p.textSearch, p.matches = s, matches
	if v.Dict != nil {
		v = p.flatten(v)
	}
	data, offsets := v.Data[:v.Offsets[v.Len]], v.Offsets[:v.Len+1]
	p.isOdd = vector.Resize(p.isOdd, v.Len)
	clear(p.isOdd)
	p.searchOddRows(data, offsets, indexNonASCII)
	for _, e := range escapings {
		p.searchOddRows(data, offsets, func(text []byte) int { return bytes.IndexByte(text, e.sign) })
	}
	p.searchPlainRows(data, offsets)
	matches = p.matches
	p.textSearch, p.matches = nil, nil
	textPasses.Put(p)
	return matches
}

func (p *textPass) flatten(v *vector.Vector) *vector.Vector {
	p.flat.Reset(v.Type)
	for row := range v.Len {
		if v.IsNull(row) {
			p.flat.AppendBytes(nil)
		} else {
			p.flat.AppendBytes(v.Bytes(row))
		}
	}
	return &p.flat
}

// searchOddRows takes the rows in which index finds a byte.
func (p *textPass) searchOddRows(data []byte, offsets []int, index func([]byte) int) {
	substring.EachRowWhere(index, data, offsets, func(row int) {
		if !p.isOdd[row] {
			p.isOdd[row] = true
			p.forms.Each(data[offsets[row]:offsets[row+1]], func(folded []byte) { p.searchForm(row, folded) })
		}
	})
}

func indexNonASCII(text []byte) int {
	const block, highBits = 32, 0x8080808080808080
	at := 0
	for order := binary.LittleEndian; at+block <= len(text); at += block {
		b := (*[block]byte)(text[at:])
		if (order.Uint64(b[:])|order.Uint64(b[8:])|order.Uint64(b[16:])|order.Uint64(b[24:]))&highBits != 0 {
			break
		}
	}
	for ; at < len(text); at++ {
		if text[at] >= utf8.RuneSelf {
			return at
		}
	}
	return -1
}

func (p *textPass) searchPlainRows(data []byte, offsets []int) {
	p.lower = vector.Resize(p.lower, len(data))
	chars.Lower.ConvertASCII(p.lower, data)
	if p.finder != nil {
		for row, isOdd := range p.isOdd {
			if !isOdd && offsets[row+1]-offsets[row] >= p.shortest {
				p.searchForm(row, p.lower[offsets[row]:offsets[row+1]])
			}
		}
		return
	}
	for i := range p.needles {
		substring.EachRowWith(p.needles[i].text, p.lower, offsets, func(row int) {
			if !p.isOdd[row] {
				p.try(row, int32(i), p.lower[offsets[row]:offsets[row+1]])
			}
		})
	}
}

func (p *textPass) searchForm(row int, folded []byte) {
	if p.finder == nil {
		for i := range p.needles {
			p.try(row, int32(i), folded)
		}
		return
	}
	p.candidates = p.finder.AppendOwners(p.candidates[:0], folded)
	for _, i := range p.candidates {
		p.try(row, i, folded)
	}
}

func (p *textPass) try(row int, needle int32, folded []byte) {
	if p.needles[needle].isIn(folded) {
		p.matches = append(p.matches, Match{int32(row), needle})
	}
}
