package table

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// merged returns the names of folders, and those declared ones that no folder has in any letter case.
func merged(folders, declared []string) []string {
	taken := map[string]bool{}
	for _, name := range folders {
		taken[strings.ToLower(name)] = true
	}
	declared = slices.DeleteFunc(declared, func(name string) bool { return taken[name] })
	return sortedSet(append(folders, declared...))
}

func (n *Names) declaredIn(schema string) (tables []string) {
	for _, d := range n.Declarations {
		if strings.EqualFold(d.Schema, schema) {
			tables = append(tables, d.Name)
		}
	}
	return tables
}

// unlessDeclared drops the error that a schema has no folder, if a table is declared in it.
func (n *Names) unlessDeclared(schema string, err error) error {
	if schema != "" && errors.Is(err, fault.ErrNotFound) && n.declaredIn(schema) != nil {
		return nil
	}
	return err
}

// Schemas returns the wanted names among the schemas of folders and of declarations.
func (n *Names) Schemas(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	if n.Unknowable != nil {
		return nil, n.Unknowable
	}
	folders, err := n.Folders.SchemasWhere(ctx, isWanted)
	var declared []string
	for _, d := range n.Declarations {
		if d.Schema != "" && isWanted(d.Schema) {
			declared = append(declared, d.Schema)
		}
	}
	return merged(folders, declared), err
}

// Tables is that of the catalog, with the declared tables.
func (n *Names) Tables(ctx context.Context, schema string) ([]string, error) {
	if n.Unknowable != nil {
		return nil, n.Unknowable
	}
	declared := n.declaredIn(cmp.Or(schema, defaultSchema))
	if schema != "" || n.Declarations == nil {
		folders, err := n.Folders.Tables(ctx, schema)
		return merged(folders, declared), n.unlessDeclared(schema, err)
	}
	folders, err := n.Folders.Tables(ctx, defaultSchema)
	if err != nil || len(folders)+len(declared) > 0 {
		return merged(folders, declared), err
	}
	for _, d := range n.Declarations {
		if d.Schema != "" {
			declared = append(declared, d.Schema+"."+d.Name)
		}
	}
	folders, err = n.Folders.Tables(ctx, "")
	return merged(folders, declared), err
}

// Locations returns the tables of a schema or, with none, of all. Of those with one name, the first has it.
// A declaration that cannot be read gives only the name.
func (n *Names) Locations(ctx context.Context, schema string) (all []catalog.Location, err error) {
	if n.Unknowable != nil {
		return nil, n.Unknowable
	}
	for _, d := range n.Declarations {
		if d.Schema == "" || schema != "" && !strings.EqualFold(d.Schema, schema) {
			continue
		}
		l, err := Read(d.Statement, n.Warehouse)
		if err != nil {
			l = new(catalog.Declaration).At(d.Schema, d.Name, "")
		}
		all = append(all, l)
	}
	folders, err := n.Folders.Locations(ctx, schema)
	return append(all, folders...), n.unlessDeclared(schema, err)
}
