package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const catalogName = "hive"

// Location is where a table is.
type Location struct {
	Name string // hive.schema.table, or the path in quotes
	Path string
	// Declared is nil for a table whose columns are inferred.
	Declared *Declaration

	dir, table string
}

// Parts returns the schema and the name of a table that Locations has given.
func (l Location) Parts() []string {
	schema := strings.TrimSuffix(strings.TrimPrefix(l.Name, catalogName+"."), "."+l.table)
	return []string{schema, l.table}
}

func (c *Catalog) locate(schema, dir, table string) Location {
	return Location{Name: catalogName + "." + schema + "." + table, Path: storage.Join(storage.Join(c.warehouse, dir), table), dir: dir, table: table}
}

// WithoutCatalog drops the catalog from a name that has the given number of parts after it.
func WithoutCatalog(name []string, parts int) ([]string, error) {
	switch {
	case len(name) <= parts:
		return name, nil
	case len(name) > parts+1:
		return nil, fault.New(fault.ErrInvalid, "the name has too many parts")
	case !strings.EqualFold(name[0], catalogName):
		return nil, fault.New(fault.ErrNotFound, "unknown catalog %q; the only one is %s", name[0], catalogName)
	}
	return name[1:], nil
}

// Find lists the table with the given name. current is the current schema, if one is chosen.
func (c *Catalog) Find(ctx context.Context, name []string, current string, filter Filter) (*Table, error) {
	name, err := WithoutCatalog(name, 2)
	if err != nil {
		return nil, err
	}
	schema, table := current, name[len(name)-1]
	if len(name) == 2 {
		schema = name[0]
	}
	// Most names are their folders' names, and trying that first saves listing the warehouse.
	if guess := schema + table; schema != "" && guess == strings.ToLower(guess) && !strings.Contains(guess, "/") && !isHidden(table) {
		if t, err := c.List(ctx, c.locate(schema, schema+schemaSuffix, table), filter); !errors.Is(err, fault.ErrNotFound) {
			return t, err
		}
	}
	location, err := c.search(ctx, schema, table)
	if err != nil {
		return nil, err
	}
	t, err := c.List(ctx, location, filter)
	return t, orSchemaAsTable(err, location)
}

func (c *Catalog) search(ctx context.Context, schema, table string) (Location, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return Location{}, err
	}
	tables, err := c.tablesIn(ctx, top, cmp.Or(schema, defaultSchema))
	if errors.Is(err, fault.ErrNotFound) {
		return Location{}, c.unknownSchema(ctx, top, schema, table)
	}
	if err != nil {
		return Location{}, err
	}
	matches := matching(tables, table)
	if len(matches) > 0 {
		// Of a schema's two folders, the first that has the table wins.
		matches = slices.DeleteFunc(matches, func(l Location) bool { return l.dir != matches[0].dir })
	} else if schema == "" {
		others, err := c.tablesInAll(ctx, top)
		if err != nil {
			return Location{}, err
		}
		tables, matches = append(tables, others...), matching(others, table)
	}
	var names []string
	for _, match := range matches {
		names = append(names, match.Name)
	}
	switch len(matches) {
	case 0:
		return Location{}, c.unknownTable(ctx, schema, table, tables)
	case 1:
		return matches[0], nil
	default:
		return Location{}, fault.New(fault.ErrInvalid, "the table %q is ambiguous: it may be %s", table, strings.Join(names, " or "))
	}
}

// matching returns the tables with a name. Letter case counts only among those of one folder.
func matching(tables []Location, name string) (matches []Location) {
	for _, l := range tables {
		if l.table == name || strings.EqualFold(l.table, name) &&
			!slices.ContainsFunc(tables, func(other Location) bool { return other.dir == l.dir && other.table == name }) {
			matches = append(matches, l)
		}
	}
	return matches
}

func tableNames(tables []Location) []string {
	names := make([]string, len(tables))
	for i, location := range tables {
		names[i] = location.table
	}
	return names
}
