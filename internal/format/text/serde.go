package text

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// serDeSyntax is what the syntaxes of SerDes share. Their files have no columns until a table gives them its own.
type serDeSyntax struct{}

func (serDeSyntax) columns(*description) []*field { return nil }

func (serDeSyntax) commonType(string, []*field) *types.Type { return types.Of(types.Varchar) }

// columnFor is a schema's ColumnFor.
func (d *description) columnFor(position int, declared types.Field) *format.Column {
	f := &field{name: declared.Name, dialect: d.Dialect, position: position}
	if d.Dialect.Format == format.JSONLines {
		row := &field{dialect: d.Dialect, shape: d.Shape}
		f = row.part(types.Struct, declared.Name, 0)
	}
	column := f.columnAs(declared.Type)
	column.Unreadable = cmp.Or(column.Unreadable, checkType(d.Dialect.SerDe.Name, declared.Type))
	return column
}

// serDeReading has all that decides the field's values, besides its position in the row.
func (f *field) serDeReading(t *types.Type) string {
	dialect, _ := json.Marshal(f.dialect) // it has only texts and numbers
	if f.dialect.Format == format.JSONLines {
		return fmt.Sprintf("as %s %s %q", t, dialect, f.path)
	}
	return fmt.Sprintf("as %s %s %d", t, dialect, f.within)
}

// checkType returns why a SerDe's column cannot have a type, or nil.
func checkType(serDe format.SerDeName, t *types.Type) error {
	isFlat := serDe == format.OpenCSV || serDe == format.SparkCSV || serDe == format.SparkText
	switch {
	case t.Kind == types.Unknown || t.Kind == types.Union || t.IsInterval():
		return errors.New("its type is not supported in text files")
	case t.Layout() == types.Nested && isFlat:
		return fmt.Errorf("a cell of CSV cannot have the type %s", t)
	case t.Kind == types.Map && t.Fields[0].Type.Layout() == types.Nested:
		return fmt.Errorf("the key of a map in a text file cannot have the type %s", t.Fields[0].Type)
	case t.Kind == types.Binary && serDe == format.HiveJSON:
		return errors.New("engines differ in how JsonSerDe spells binary values")
	case serDe == format.LazySimple && levelsOf(t) >= len(lazyDelimiters):
		return errors.New("its type is nested more deeply than Hive has delimiters for")
	}
	for _, part := range t.Fields {
		if err := checkType(serDe, part.Type); err != nil {
			return err
		}
	}
	return nil
}
