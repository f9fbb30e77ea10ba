package text

import (
	"bytes"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// lazyDelimiters has one for each level of nesting. A table may set the first three.
const lazyDelimiters = "\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d"

// levelsOf returns how many delimiters the values of a type need. A map takes one for its entries, and one to part each.
func levelsOf(t *types.Type) (levels int) {
	own := 1
	if t.Kind == types.Map {
		own = 2
	}
	for _, part := range t.Fields {
		levels = max(levels, own+levelsOf(part.Type))
	}
	return levels
}

// lazyCells reads as Hive's LazySimpleSerDe does. The delimiter of level 0 parts the cells, and those after it part what is nested.
type lazyCells struct {
	*format.SerDe
	delimiters []byte
	budget     *elementBudget
	unescaped  []byte
}

func newLazyCells(serDe *format.SerDe, budget *elementBudget) *lazyCells {
	c := &lazyCells{SerDe: serDe, delimiters: []byte(lazyDelimiters), budget: budget}
	copy(c.delimiters, serDe.Delimiters[:])
	return c
}

func (c *lazyCells) cut(line []byte, at int) (cell []byte, next int, err error) {
	cell, next = c.part(line, at, 0)
	return cell, next, nil
}

// part returns what lies between a position and the level's next delimiter. After the last part, next is past the end.
func (c *lazyCells) part(data []byte, at, level int) (part []byte, next int) {
	delimiter, end := c.delimiters[level], at
	if c.Escape == 0 {
		part, _, _ = bytes.Cut(data[at:], []byte{delimiter})
		return part, at + len(part) + 1
	}
	for ; end < len(data) && data[end] != delimiter; end++ {
		if data[end] == c.Escape && end+1 < len(data) {
			end++
		}
	}
	return data[at:end], end + 1
}

func (c *lazyCells) appendCell(v *vector.Vector, f *field, cell []byte) error {
	level := 1
	for _, position := range f.within {
		var isThere bool
		cell, isThere = c.fieldOf(cell, position, level)
		if !isThere {
			v.AppendNull()
			return nil
		}
		level++
	}
	return c.appendValue(v, cell, level)
}

func (c *lazyCells) fieldOf(row []byte, position, level int) (part []byte, isThere bool) {
	if string(row) == c.Null {
		return nil, false
	}
	for at := 0; position >= 0; position-- {
		if at > len(row) {
			return nil, false
		}
		part, at = c.part(row, at, level)
	}
	return part, true
}

func (c *lazyCells) appendValue(v *vector.Vector, data []byte, level int) error {
	switch {
	case string(data) == c.Null:
		v.AppendNull()
		return nil
	case isPlainText(v.Type):
		v.AppendBytes(c.unescape(data))
		return nil
	case v.Type.Kind == types.Struct:
		return c.appendRow(v, data, level)
	case v.Type.Kind == types.List:
		return c.appendArray(v, data, level)
	case v.Type.Kind == types.Map:
		return c.appendMap(v, data, level)
	}
	value, err := c.scalar(data, v.Type)
	if err == nil {
		v.AppendValue(value)
	}
	return err
}

func (c *lazyCells) scalar(data []byte, t *types.Type) (types.Value, error) {
	if string(data) == c.Null {
		return types.Value{Null: true}, nil
	}
	if t.IsText() {
		data = c.unescape(data)
	}
	return parseLazy(string(data), t)
}

// unescape returns bytes that hold until its next call.
func (c *lazyCells) unescape(text []byte) []byte {
	if c.Escape == 0 || bytes.IndexByte(text, c.Escape) < 0 {
		return text
	}
	c.unescaped = c.unescaped[:0]
	for at := 0; at < len(text); at++ {
		b := text[at]
		if b == c.Escape && at+1 < len(text) {
			at++
			b = escapedByte(text[at])
		}
		c.unescaped = append(c.unescaped, b)
	}
	return c.unescaped
}

func escapedByte(b byte) byte {
	switch b {
	case 'n':
		return '\n'
	case 'r':
		return '\r'
	default:
		return b
	}
}

func (c *lazyCells) appendRow(v *vector.Vector, data []byte, level int) error {
	v.Extend(1)
	at := 0
	for _, child := range v.Children {
		if at > len(data) {
			child.AppendNull()
			continue
		}
		var part []byte
		part, at = c.part(data, at, level)
		if err := c.appendValue(child, part, level+1); err != nil {
			return err
		}
	}
	return nil
}

// eachElement calls take for the elements of an array or the entries of a map. Empty data has none.
func (c *lazyCells) eachElement(of *vector.Vector, data []byte, level int, take func(element []byte) error) error {
	width := vector.Width(of.Children[len(of.Children)-1].Type)
	for at := 0; len(data) > 0 && at <= len(data); {
		var element []byte
		element, at = c.part(data, at, level)
		if err := c.budget.takeElement(width); err != nil {
			return err
		}
		if err := take(element); err != nil {
			return err
		}
	}
	of.EndRow()
	return nil
}

func (c *lazyCells) appendArray(v *vector.Vector, data []byte, level int) error {
	return c.eachElement(v, data, level, func(element []byte) error { return c.appendValue(v.Children[0], element, level+1) })
}

// appendMap leaves out an entry whose key is NULL, or has come before.
func (c *lazyCells) appendMap(v *vector.Vector, data []byte, level int) error {
	keys, values, isSeen := v.Children[0], v.Children[1], map[types.Value]bool{}
	return c.eachElement(v, data, level, func(entry []byte) error {
		text, valueStart := c.part(entry, 0, level+1)
		key, err := c.scalar(text, keys.Type)
		if err != nil || key.Null || isSeen[key] {
			return err
		}
		isSeen[key] = true
		keys.AppendValue(key)
		if valueStart > len(entry) {
			values.AppendNull()
			return nil
		}
		return c.appendValue(values, entry[valueStart:], level+2)
	})
}
