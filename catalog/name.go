package catalog

import (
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

// Name is that of a table within a catalog.
type Name struct {
	// Schema is empty if none is written or current.
	Schema, Table string
	// Written has the parts as the statement has them.
	Written []string
}

// ParseName takes the parts of a table's name. current is the current schema, if one is chosen.
func ParseName(written []string, current string) (Name, error) {
	parts, err := WithoutCatalog(written, 2)
	if err != nil {
		return Name{}, err
	}
	if len(parts) == 2 {
		return Name{Schema: parts[0], Table: parts[1], Written: written}, nil
	}
	return Name{Schema: current, Table: parts[0], Written: written}, nil
}

// WithoutCatalog drops the catalog from a name that has the given number of parts after it.
func WithoutCatalog(name []string, parts int) ([]string, error) {
	switch {
	case len(name) <= parts:
		return name, nil
	case len(name) > parts+1:
		return nil, fault.New(fault.ErrInvalid, "the name has too many parts")
	case !strings.EqualFold(name[0], DefaultName):
		return nil, fault.New(fault.ErrNotFound, "unknown catalog %q; the only one is %s", name[0], DefaultName)
	}
	return name[1:], nil
}

// FullName returns catalog.schema.table.
func FullName(schema, table string) string { return DefaultName + "." + schema + "." + table }

// NewRef returns the Ref of a table with a name and a resolved path.
func NewRef(schema, name, path string) table.Ref {
	return table.Ref{Name: FullName(schema, name), CatalogName: DefaultName, SchemaName: schema, TableName: name, Path: path}
}

// ErrAmbiguous returns the error for a name that may mean each of several full names.
func ErrAmbiguous(table string, candidates []string) error {
	return fault.New(fault.ErrInvalid, "the table %q is ambiguous: it may be %s", table, strings.Join(candidates, " or "))
}
