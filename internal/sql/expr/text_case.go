package expr

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/vector"
)

// letterCase is a change of case: of the ASCII letters from first on, and of any character.
type letterCase struct {
	first  byte
	change func(rune) rune
}

var (
	lowerCase = letterCase{'A', unicode.ToLower}
	upperCase = letterCase{'a', unicode.ToUpper}
)

func (l letterCase) bind(c *call) (*Expr, error) {
	if !c.takes(0, aText) {
		return nil, c.mismatch()
	}
	return c.returns(varchar, l.kernel)
}

// kernel changes each run of rows that are all ASCII at once, since those keep their lengths.
func (l letterCase) kernel(out *vector.Vector, args []*vector.Vector) error {
	v := args[0]
	for row := 0; row < v.Len; row++ {
		if v.Dict == nil {
			row = l.appendASCIIRows(out, v, row)
		}
		if row < v.Len {
			out.Data = l.appendChanged(out.Data, v.Bytes(row))
			out.Offsets = append(out.Offsets, len(out.Data))
		}
	}
	out.Len = v.Len
	out.Nulls = append(out.Nulls, v.Nulls...)
	return nil
}

// appendASCIIRows takes the rows from the given one on, and returns the first that it has left.
func (l letterCase) appendASCIIRows(out, v *vector.Vector, row int) int {
	from, start := v.Offsets[row], len(out.Data)
	text := v.Data[from:v.Offsets[v.Len]]
	out.Data = vector.Resize(out.Data, start+len(text))
	end := from + l.changeASCII(out.Data[start:], text, highBits)
	for ; row < v.Len && v.Offsets[row+1] <= end; row++ {
		out.Offsets = append(out.Offsets, v.Offsets[row+1]-from+start)
	}
	out.Data = out.Data[:v.Offsets[row]-from+start]
	return row
}

const (
	lowBits  = 0x0101010101010101
	highBits = 0x80 * lowBits
)

// changeASCII copies text with its ASCII letters changed, and returns how far it came.
// It stops at a byte that has one of stopBits, which is highBits or none, or up to seven before it.
func (l letterCase) changeASCII(dst, text []byte, stopBits uint64) int {
	// Adding these sets the high bit of a byte that is at or past the first letter, and of one that is past the last.
	reachesFirst := uint64(0x80-l.first) * lowBits
	passesLast := reachesFirst - 26*lowBits
	dst = dst[:len(text)]
	at := l.changeBlocks(dst, text, stopBits != 0)
	for ; at <= len(text)-8; at += 8 {
		word := binary.LittleEndian.Uint64(text[at : at+8])
		if word&stopBits != 0 {
			return at
		}
		low := word &^ highBits
		letters := (low + reachesFirst) &^ ((low + passesLast) | word) & highBits
		binary.LittleEndian.PutUint64(dst[at:at+8], word^letters>>2)
	}
	for ; at < len(text) && text[at]&byte(stopBits) == 0; at++ {
		dst[at] = l.changeByte(text[at])
	}
	return at
}

func (l letterCase) changeByte(b byte) byte {
	if b-l.first < 26 {
		return b ^ 0x20
	}
	return b
}

// appendChanged leaves invalid bytes as they are.
func (l letterCase) appendChanged(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			dst = append(dst, l.changeByte(text[0]))
		} else {
			dst = utf8.AppendRune(dst, l.change(r))
		}
		text = text[size:]
	}
	return dst
}
