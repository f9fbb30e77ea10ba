package text

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// field is the Text of a format.Column: where a row has its value, and what one file has shown of those.
type field struct {
	name    string
	dialect format.Dialect
	// path has the folded keys that lead to a value of JSON. The shape is nil if the file has none there.
	path  []string
	shape *shape
	// position and cells are those of a column of CSV.
	position int
	cells    types.CellForms
	// within has the positions of the fields that lead to a value inside a cell.
	within []int
}

// lineNumber is the Text of a schema's Line.
type lineNumber struct{}

// columnAs returns a column that reads the field as a type.
func (f *field) columnAs(t *types.Type) *format.Column {
	// JSON is read by name, so its IDs are all the same, and stay so when another file adds a column.
	c := &format.Column{ID: 1 + f.position, Type: t, Text: f}
	if t.Kind != types.Struct {
		c.Reading = f.reading(t)
	}
	if f.shape != nil && f.shape.RepeatedOn > 0 {
		c.Unreadable = fmt.Errorf("an object in line %d has the key %q twice, with different values", f.shape.RepeatedOn, fault.Shorten(f.name))
	}
	for position, part := range t.Fields {
		child := f.part(t.Kind, part.Name, position).columnAs(part.Type)
		child.Parent = c
		c.Children = append(c.Children, child)
		c.Unreadable = cmp.Or(c.Unreadable, child.Unreadable)
	}
	return c
}

// reading has the type, which unlike a stored one can change while the file does not.
func (f *field) reading(t *types.Type) string {
	if f.dialect.SerDe.Name != "" {
		return f.serDeReading(t)
	}
	return fmt.Sprintf("as %s %q %d %q", t, f.dialect.Format, f.dialect.Header, f.dialect.Separator)
}

// part returns a field of a struct, or the elements of an array. A map keeps all its entries, so none of its keys is repeated.
func (f *field) part(of types.Kind, name string, position int) *field {
	part := &field{name: cmp.Or(name, f.name), dialect: f.dialect}
	if f.dialect.Format == format.Delimited {
		part.position, part.within = f.position, append(slices.Clip(f.within), position)
		return part
	}
	part.path = append(slices.Clip(f.path), keyFor(f.dialect.SerDe.Name, name))
	switch {
	case f.shape == nil:
	case of == types.Struct:
		part.shape = f.shape.memberShape(strings.ToLower(name))
	case of == types.List:
		part.shape = f.shape.Elements
	default:
		part.shape = f.shape.mapValues()
	}
	return part
}

// parseAs reads the text of a cell, or of a scalar of JSON, as a declared type.
func parseAs(text string, t *types.Type) (types.Value, error) {
	switch {
	case t.Layout() == types.Nested:
		return types.Value{}, errMisfit(text, t)
	case t.Layout() == types.Bytes:
		return types.ParseDeclared(text, t)
	case t.Instant:
		return types.ParseInZone(text, t)
	case !t.IsInteger():
		return types.ParseCell(text, t, t)
	}
	value, err := types.ParseCell(text, types.Of(types.BigInt), t)
	if err == nil && !t.Holds(value.Int) {
		err = errMisfit(text, t)
	}
	return value, err
}

func errMisfit(text string, t *types.Type) error {
	return fault.New(fault.ErrValue, "'%s' does not fit the declared type %s", fault.Shorten(text), t)
}
