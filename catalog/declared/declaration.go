package declared

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// NameFor returns a declaration that has only its name yet.
func NameFor(written parse.Path, current catalog.Place) (d hindex.Declaration, _ error) {
	name, err := catalog.ParseName(written.Texts(), current)
	switch {
	case err != nil:
		return d, fault.Place(err, written.Span())
	case name.CatalogName() != catalog.DefaultName:
		return d, fault.At(written.Span(), fault.ErrInvalid, "tables can be declared only in the catalog %s, since minisql never writes to a catalog", catalog.DefaultName)
	case strings.EqualFold(name.Schema, catalog.InformationSchema):
		return d, fault.At(written.Span(), fault.ErrInvalid, "no table can be declared in information_schema")
	}
	return hindex.Declaration{Schema: strings.ToLower(cmp.Or(name.Schema, catalog.DefaultSchema)), Name: strings.ToLower(name.Table)}, nil
}

// PathOf returns the full name of a declaration.
func PathOf(d hindex.Declaration) parse.Path {
	return parse.Path{{Text: catalog.DefaultName}, {Text: d.Schema}, {Text: d.Name}}
}

// Declare checks a CREATE TABLE, and returns it as it is stored and the table that it gives.
func Declare(s *parse.CreateTable, current catalog.Place, warehouse string) (stored hindex.Declaration, ref table.Ref, err error) {
	stored, err = NameFor(s.Name, current)
	if err != nil {
		return stored, ref, err
	}
	full := *s
	full.Name = PathOf(stored)
	if s.Format != nil {
		full.Format = &parse.Name{Text: strings.ToUpper(s.Format.Text)}
		if known := format.TableFormats(); !slices.Contains(known, full.Format.Text) {
			return stored, ref, fault.At(s.Format.Span, fault.ErrUnsupported, "the format '%s' is not supported; the formats are %s",
				fault.Shorten(s.Format.Text), fault.Listed(known, "and"))
		}
	}
	stored.Statement = full.String()
	declaration, err := columnsOf(s)
	if err != nil {
		return stored, ref, err
	}
	declaration.Statement = stored.Statement
	declaration.Dialect, err = dialectOf(&full, declaration)
	if err != nil {
		return stored, ref, fault.Place(err, s.Name.Span())
	}
	resolved, err := resolve(s.Location.Text, warehouse)
	ref = catalog.NewRef(stored.Schema, stored.Name, resolved)
	ref.Declared = declaration
	return stored, ref, fault.Place(err, s.Location.Span)
}

// Read returns the table that a stored statement gives.
func Read(statement, warehouse string) (table.Ref, error) {
	parsed, err := parse.Parse(statement, nil)
	if err != nil {
		return table.Ref{}, fault.Unplaced(err)
	}
	s, isCreate := parsed.(*parse.CreateTable)
	if !isCreate {
		return table.Ref{}, fault.New(fault.ErrValue, "it is no CREATE TABLE")
	}
	_, ref, err := Declare(s, catalog.Place{}, warehouse)
	return ref, fault.Unplaced(err)
}

func columnsOf(s *parse.CreateTable) (*table.Declaration, error) {
	fields := make([]types.Field, len(s.Columns))
	positions := map[string]int{}
	for i, column := range s.Columns {
		folded := strings.ToLower(column.Name.Text)
		if _, seen := positions[folded]; seen {
			return nil, fault.At(column.Name.Span, fault.ErrInvalid, "the column %q is declared twice", column.Name.Text)
		}
		positions[folded] = i
		fields[i] = types.Field{Name: column.Name.Text, Type: column.Type}
	}
	firstKey := len(fields) - len(s.Keys)
	for _, key := range s.Keys {
		if _, isColumn := positions[strings.ToLower(key.Text)]; !isColumn {
			return nil, fault.At(key.Span, fault.ErrNotFound, "the partition key %q is not among the columns%s", key.Text, fault.Suggest(key.Text, types.Names(fields)))
		}
	}
	for i, key := range s.Keys {
		at := positions[strings.ToLower(key.Text)]
		switch t := fields[at].Type; {
		case at != firstKey+i:
			return nil, fault.At(key.Span, fault.ErrInvalid, "the partition key %q is out of place: the keys must be the last columns, each once, in the order of partitioned_by", key.Text)
		case t.Layout() == types.Nested || t.IsInterval():
			return nil, fault.At(key.Span, fault.ErrUnsupported, "the partition key %q cannot have the type %s", key.Text, t)
		}
	}
	return &table.Declaration{Columns: fields[:firstKey:firstKey], Keys: fields[firstKey:]}, nil
}

// resolve never looks in the current folder, since a declaration must mean the same to every process.
func resolve(location, warehouse string) (string, error) {
	switch {
	case location == "":
		return "", fault.New(fault.ErrInvalid, "the path is empty")
	case storage.IsAbsolute(location):
		return storage.Resolve(location)
	case !storage.IsURL(warehouse):
		return filepath.Join(warehouse, location), nil
	case !filepath.IsLocal(location):
		return "", fault.New(fault.ErrInvalid, "'%s' leads out of the warehouse; give its whole URL", location)
	default:
		return warehouse + strings.TrimSuffix(path.Clean("/"+location), "/"), nil
	}
}

// Infer returns the CREATE TABLE that would declare a table as it is inferred. location is how to write its path.
func Infer(t *table.Table, schema *table.Schema, location string) (*parse.CreateTable, error) {
	s := &parse.CreateTable{Location: &parse.Name{Text: cmp.Or(location, ".")}}
	name := []string{catalog.DefaultName, t.SchemaName, t.TableName}
	if strings.HasPrefix(t.Name, "'") {
		base := path.Base(t.Path)
		name = []string{cmp.Or(strings.TrimSuffix(base, path.Ext(base)), base)}
	}
	for _, part := range name {
		s.Name = append(s.Name, parse.Name{Text: part})
	}
	for _, column := range slices.Concat(schema.Columns, t.Keys) {
		s.Columns = append(s.Columns, parse.ColumnDefinition{Name: parse.Name{Text: column.Name}, Type: column.Type})
	}
	for _, key := range t.Keys {
		s.Keys = append(s.Keys, parse.Name{Text: key.Name})
	}
	if text := t.TextFormat(); text != nil {
		s.Format = &parse.Name{Text: text.Name()}
	}
	if s.Columns == nil {
		return nil, fault.New(fault.ErrInvalid, "%s has no data files to take its columns from", t.Name)
	}
	if _, err := Read(s.String(), t.Path); err != nil {
		return nil, fault.New(fault.ErrUnsupported, "no CREATE TABLE can declare %s as it is: %v", t.Name, err)
	}
	return s, nil
}
