package text

import (
	"bytes"
	"errors"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// sparkCSVCells reads what Spark's data source csv writes. It fails for the quotes at which Spark's parser has to guess.
type sparkCSVCells struct {
	*format.SerDe
	separator []byte
	cell      []byte
}

var (
	errOpenQuote  = errors.New("a quote is not closed on its line")
	errStrayQuote = errors.New("a quoted cell goes on after its closing quote; if quotes in it are doubled, the table needs a quote as its option escape")
)

func (c *sparkCSVCells) cut(line []byte, at int) (cell []byte, next int, err error) {
	if c.Quote != 0 && byteAt(line, at) == c.Quote {
		return c.cutQuoted(line, at+1)
	}
	cell, _, _ = bytes.Cut(line[at:], c.separator)
	next = at + len(cell) + len(c.separator)
	if len(cell) == 0 {
		return []byte(c.Null), next, nil
	}
	return cell, next, nil
}

func (c *sparkCSVCells) cutQuoted(line []byte, at int) (cell []byte, next int, err error) {
	c.cell = c.cell[:0]
	for ; at < len(line); at++ {
		b, after := line[at], line[at+1:]
		switch {
		case b == c.Escape && len(after) > 0 && (after[0] == c.Quote || after[0] == c.Escape):
			c.cell = append(c.cell, after[0])
			at++
		case b != c.Quote:
			c.cell = append(c.cell, b)
		case len(after) == 0 || bytes.HasPrefix(after, c.separator):
			return c.cell, at + 1 + len(c.separator), nil
		default:
			return nil, 0, errStrayQuote
		}
	}
	return nil, 0, errOpenQuote
}

func (c *sparkCSVCells) appendCell(v *vector.Vector, _ *field, cell []byte) error {
	if string(cell) == c.Null {
		v.AppendNull()
		return nil
	}
	return appendChecked(v, cell)
}
