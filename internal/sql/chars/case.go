package chars

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/vector"
)

// Case is a change of case: of the ASCII letters from first on, and of any character.
type Case struct {
	first  byte
	change func(rune) rune
}

// The two changes of case.
var (
	Lower = Case{'A', unicode.ToLower}
	Upper = Case{'a', unicode.ToUpper}
)

// Convert fills the empty vector out with the texts of v in this case.
// It changes each run of rows that are all ASCII at once, since those keep their lengths.
func (c Case) Convert(out, v *vector.Vector) {
	for row := 0; row < v.Len; row++ {
		if v.Dict == nil {
			row = c.appendASCIIRows(out, v, row)
		}
		if row < v.Len {
			out.Data = c.appendChanged(out.Data, v.Bytes(row))
			out.Offsets = append(out.Offsets, len(out.Data))
		}
	}
	out.Len = v.Len
	out.Nulls = append(out.Nulls, v.Nulls...)
}

// ConvertASCII copies text to dst, which may be text itself, with only its ASCII letters changed.
func (c Case) ConvertASCII(dst, text []byte) { c.changeASCII(dst, text, 0) }

// appendASCIIRows takes the rows from the given one on, and returns the first that it has left.
func (c Case) appendASCIIRows(out, v *vector.Vector, row int) int {
	from, start := v.Offsets[row], len(out.Data)
	text := v.Data[from:v.Offsets[v.Len]]
	out.Data = vector.Resize(out.Data, start+len(text))
	end := from + c.changeASCII(out.Data[start:], text, highBits)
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
func (c Case) changeASCII(dst, text []byte, stopBits uint64) int {
	// Adding these sets the high bit of a byte that is at or past the first letter, and of one that is past the last.
	reachesFirst := uint64(0x80-c.first) * lowBits
	passesLast := reachesFirst - 26*lowBits
	dst = dst[:len(text)]
	at := c.changeBlocks(dst, text, stopBits != 0)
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
		dst[at] = c.changeByte(text[at])
	}
	return at
}

func (c Case) changeByte(b byte) byte {
	if b-c.first < 26 {
		return b ^ 0x20
	}
	return b
}

// appendChanged leaves invalid bytes as they are.
func (c Case) appendChanged(dst, text []byte) []byte {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if size == 1 {
			dst = append(dst, c.changeByte(text[0]))
		} else {
			dst = utf8.AppendRune(dst, c.change(r))
		}
		text = text[size:]
	}
	return dst
}
