package text

import (
	"bytes"
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// jsonSyntax has a row for each object at the top, or in an array there.
type jsonSyntax struct{}

func (jsonSyntax) columns(d *description) (fields []*field) {
	if d.Shape == nil {
		return nil
	}
	for _, m := range d.Shape.Members {
		fields = append(fields, &field{name: string(m.Key), path: []string{m.folded()}, shape: &m.shape})
	}
	return fields
}

func (jsonSyntax) commonType(_ string, fields []*field) *types.Type {
	all := new(shape)
	for _, f := range fields {
		all.add(f.shape)
	}
	return all.sqlType()
}

func (jsonSyntax) newRows() rowReader { return new(jsonRows) }

func (jsonSyntax) describe(ctx context.Context, p *pass) error {
	p.Shape, p.OneALine = new(shape), true
	d := &jsonDescriber{pass: p, isLineFree: true}
	return p.eachBlock(ctx, d.takeRows)
}

// place is what may come next between two rows.
type place uint8

const (
	atTop place = iota
	atFirstElement
	atElement
	afterElement
)

type jsonDescriber struct {
	*pass
	checker checker
	place   place
	// isLineFree says that the current line has had no row yet.
	isLineFree bool
}

// takeRows is a rowTaker.
func (d *jsonDescriber) takeRows(data []byte, isLast bool) (taken int, rows int64, err error) {
	c := &d.checker
	c.data, c.line, c.err = data, d.line, nil
	for {
		start := d.toNextRow(taken, isLast)
		if start == failed {
			break
		}
		taken = start
		if start == len(data) || data[start] != '{' {
			break
		}
		end := c.object(start, d.Shape, 1)
		if end == failed {
			break
		}
		d.noteRow(data[start:end])
		taken = end
		rows++
	}
	if c.err == nil && isLast && d.place != atTop {
		c.incomplete()
	}
	switch {
	case c.err == nil, errors.Is(c.err, errIncomplete) && (!isLast || d.file.IsGrowing()):
		return taken, rows, nil
	case errors.Is(c.err, errIncomplete):
		return 0, 0, fault.New(fault.ErrCorrupt, "line %d: the file is cut, and ends inside a value of JSON", c.line)
	default:
		return 0, 0, fault.New(c.err, "line %d: %s", d.line+countLines(data[:c.failedAt]), c.cause)
	}
}

func (d *jsonDescriber) noteRow(row []byte) {
	lines := countLines(row)
	d.checker.line += lines
	d.OneALine = d.OneALine && d.isLineFree && lines == 0 && d.place == atTop
	d.isLineFree = false
	if d.place != atTop {
		d.place = afterElement
	}
}

// toNextRow passes what may stand between rows. It stops at an object, or at the end of the data.
func (d *jsonDescriber) toNextRow(at int, isLast bool) int {
	c := &d.checker
	for ; at < len(c.data); at++ {
		switch b := c.data[at]; {
		case b == '\n':
			c.line++
			d.isLineFree = true
		case b == ' ' || b == '\r' || b == '\t':
		case b == '{' && d.place != afterElement:
			return at
		case b == '[' && d.place == atTop:
			d.place, d.OneALine = atFirstElement, false
		case b == ',' && d.place == afterElement:
			d.place = atElement
		case b == ']' && (d.place == afterElement || d.place == atFirstElement):
			d.place = atTop
		case d.place == afterElement:
			return c.expected(at, "',' or ']'")
		case bytes.HasPrefix(c.data[at:], byteOrderMark): // of a file that was joined to the end of another
			at += len(byteOrderMark) - 1
		case !isLast && bytes.HasPrefix(byteOrderMark, c.data[at:]):
			return at
		default:
			return c.expected(at, "an object")
		}
	}
	return at
}
