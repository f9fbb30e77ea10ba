package text

import (
	"bytes"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// openCSVCells reads as Hive's OpenCSVSerde does, whose oddities Trino and Athena keep. No line is an error.
type openCSVCells struct {
	*format.SerDe
	separator []byte
	cell      []byte
}

func (c *openCSVCells) cut(line []byte, at int) (cell []byte, next int, err error) {
	if len(line) == 0 {
		return nil, noCell, nil
	}
	c.cell = c.cell[:0]
	// Each quote flips hasBegun, even a doubled one.
	isQuoted, hasBegun := false, false
	for ; at < len(line); at++ {
		b, following, canEscape := line[at], byteAt(line, at+1), (isQuoted || hasBegun) && at+1 < len(line)
		switch {
		case b == c.Escape && canEscape && (following == c.Quote || following == c.Escape):
			c.cell = append(c.cell, following)
			at++
		case b == c.Escape: // any other is dropped
		case b == c.Quote && canEscape && following == c.Quote:
			c.cell = append(c.cell, b)
			hasBegun = !hasBegun
			at++
		case b == c.Quote:
			c.takeLoneQuote(line, at)
			isQuoted, hasBegun = !isQuoted, !hasBegun
		case b == c.separator[0] && !isQuoted && bytes.HasPrefix(line[at:], c.separator):
			return c.cell, at + len(c.separator), nil
		default:
			c.cell = append(c.cell, b)
			hasBegun = true
		}
	}
	if isQuoted {
		return nil, noCell, nil
	}
	return c.cell, len(line) + 1, nil
}

// takeLoneQuote keeps a quote in the middle of a cell, or else drops the spaces before it.
// One among the first three characters of the line never counts as in the middle.
func (c *openCSVCells) takeLoneQuote(line []byte, at int) {
	const exempt = 3
	before, after := line[:at], line[at+1:]
	switch {
	case len(after) == 0 || bytes.HasSuffix(before, c.separator) || bytes.HasPrefix(after, c.separator):
	case at < exempt*utf8.UTFMax && utf8.RuneCount(before) < exempt:
	case len(c.cell) > 0 && len(bytes.TrimSpace(c.cell)) == 0:
		c.cell = c.cell[:0]
	default:
		c.cell = append(c.cell, c.Quote)
	}
}

func (*openCSVCells) appendCell(v *vector.Vector, _ *field, cell []byte) error {
	return appendChecked(v, cell)
}
