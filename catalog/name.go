package catalog

import (
	"cmp"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// The names that need not be written.
const (
	DefaultName   = "hive"
	DefaultSchema = "default"
)

// InformationSchema is the schema that the engine adds to every catalog.
const InformationSchema = "information_schema"

// Place is a catalog, and a schema in it unless that is empty. The zero Place is the catalog DefaultName.
type Place struct{ Catalog, Schema string }

// CatalogName is in lower case.
func (p Place) CatalogName() string { return strings.ToLower(cmp.Or(p.Catalog, DefaultName)) }

// Name is that of a table.
type Name struct {
	// Place has no schema if none is written or current.
	Place
	Table string
	// Written has the parts as the statement has them.
	Written []string
}

// ParseName takes the parts of a table's name. Those that it lacks are the current ones.
func ParseName(written []string, current Place) (Name, error) {
	last := len(written) - 1
	place, err := ParsePlace(written[:last], current)
	return Name{Place: place, Table: written[last], Written: written}, err
}

// ParsePlace does the same for a schema's name.
func ParsePlace(written []string, current Place) (Place, error) {
	switch len(written) {
	case 0:
		return current, nil
	case 1:
		return Place{current.Catalog, written[0]}, nil
	case 2:
		return Place{written[0], written[1]}, nil
	default:
		return Place{}, fault.New(fault.ErrInvalid, "the name has too many parts")
	}
}

// FullName returns catalog.schema.table for a table of the catalog DefaultName.
func FullName(schema, table string) string { return DefaultName + "." + schema + "." + table }

// NewRef returns the Ref of a table with a name and a resolved path.
func NewRef(schema, name, path string) table.Ref {
	return table.Ref{Name: FullName(schema, name), CatalogName: DefaultName, SchemaName: schema, TableName: name, Path: path}
}

// ErrAmbiguous returns the error for a name that may mean each of several full names.
func ErrAmbiguous(table string, candidates []string) error {
	return fault.New(fault.ErrInvalid, "the table %q is ambiguous: it may be %s", table, strings.Join(candidates, " or "))
}
