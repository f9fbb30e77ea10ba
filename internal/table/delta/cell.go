package delta

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// cell is a value in a checkpoint. One that is missing or of another type than is asked for reads as a zero.
type cell struct {
	values *vector.Vector
	row    int
}

func (c cell) isNull() bool { return c.values == nil || c.values.IsNull(c.row) }

func (c cell) is(kind types.Kind) bool { return !c.isNull() && c.values.Type.Kind == kind }

func (c cell) text() string {
	if c.isNull() || c.values.Type.Layout() != types.Bytes {
		return ""
	}
	return string(c.values.Bytes(c.row))
}

func (c cell) number() int64 {
	if c.isNull() || !c.values.Type.IsInteger() {
		return 0
	}
	return c.values.Ints[c.row]
}

func (c cell) field(name string) cell {
	if !c.is(types.Struct) {
		return cell{}
	}
	at := types.FindField(c.values.Type.Fields, name)
	if at < 0 {
		return cell{}
	}
	return cell{c.values.Children[at], c.row}
}

// texts returns the elements of a list, or the keys or the values of a map.
func (c cell) texts(child int) (texts []string) {
	if !c.is(types.List) && !c.is(types.Map) {
		return nil
	}
	for row := c.values.Offsets[c.row]; row < c.values.Offsets[c.row+1]; row++ {
		texts = append(texts, cell{c.values.Children[child], row}.text())
	}
	return texts
}

func (c cell) textMap() map[string]string {
	keys := c.texts(0)
	if !c.is(types.Map) || keys == nil {
		return nil
	}
	entries := make(map[string]string, len(keys))
	for i, value := range c.texts(1) {
		entries[keys[i]] = value
	}
	return entries
}

// appendJSON spells statistics that are stored as a struct as a commit would.
func (c cell) appendJSON(dst []byte) []byte {
	switch {
	case c.isNull():
		return append(dst, "null"...)
	case c.values.Type.IsExact():
		return c.values.AppendText(dst, c.row)
	case !c.is(types.Struct):
		dst, _ = jsontext.AppendQuote(dst, c.values.AppendText(nil, c.row)) // it replaces what is not UTF-8, as in a commit
		return dst
	}
	dst = append(dst, '{')
	for i, field := range c.values.Type.Fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst, _ = jsontext.AppendQuote(dst, field.Name)
		dst = append(dst, ':')
		dst = cell{c.values.Children[i], c.row}.appendJSON(dst)
	}
	return append(dst, '}')
}
