package folders

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

func (c *resolver) Resolve(ctx context.Context, name catalog.Name, open func(table.Ref) error) error {
	// Most names are their folders' names, and trying that first saves listing the warehouse.
	if mayNameFolders(name) {
		likely := c.locate(name.Schema, name.Schema+table.SchemaSuffix, name.Table)
		if err := open(likely.Ref); !errors.Is(err, fault.ErrNotFound) {
			return err
		}
	}
	found, err := c.search(ctx, name.Schema, name.Table)
	if err != nil {
		return err
	}
	return orSchemaAsTable(open(found.Ref), found)
}

func mayNameFolders(name catalog.Name) bool {
	text := name.Schema + name.Table
	return name.Schema != "" && text == strings.ToLower(text) && !strings.Contains(text, "/") && !table.IsHidden(name.Table)
}

func (c *resolver) search(ctx context.Context, schema, table string) (location, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return location{}, err
	}
	tables, err := c.tablesIn(ctx, top, cmp.Or(schema, catalog.DefaultSchema))
	if errors.Is(err, fault.ErrNotFound) {
		return location{}, c.unknownSchema(ctx, top, schema, table)
	}
	if err != nil {
		return location{}, err
	}
	matches := matching(tables, table)
	if len(matches) > 0 {
		// Of a schema's two folders, the first that has the table wins.
		matches = slices.DeleteFunc(matches, func(l location) bool { return l.dir != matches[0].dir })
	} else if schema == "" {
		others, err := c.tablesInAll(ctx, top)
		if err != nil {
			return location{}, err
		}
		tables, matches = append(tables, others...), matching(others, table)
	}
	var names []string
	for _, match := range matches {
		names = append(names, match.Name)
	}
	switch len(matches) {
	case 0:
		return location{}, c.unknownTable(ctx, schema, table, tables)
	case 1:
		return matches[0], nil
	default:
		return location{}, catalog.ErrAmbiguous(table, names)
	}
}

// matching returns the tables with a name. Letter case counts only among those of one folder.
func matching(tables []location, name string) (matches []location) {
	for _, l := range tables {
		if l.TableName == name || strings.EqualFold(l.TableName, name) &&
			!slices.ContainsFunc(tables, func(other location) bool { return other.dir == l.dir && other.TableName == name }) {
			matches = append(matches, l)
		}
	}
	return matches
}

func tableNames(tables []location) []string {
	names := make([]string, len(tables))
	for i, l := range tables {
		names[i] = l.TableName
	}
	return names
}
