// Package table says which table a name means: one that CREATE TABLE has declared or, failing that, a folder.
//
// A declared table is a catalog.Location that carries its columns. From there on it is listed and read like any other.
package table

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
)

const defaultSchema = "default"

// Names is a catalog under the declarations of one moment. It parses only those that are asked for.
type Names struct {
	Folders      *catalog.Catalog
	Warehouse    string
	Declarations []hindex.Declaration
	// Unknowable, if set, says why there may be other declarations. No name can then be taken for a folder's.
	Unknowable error
}

// split returns the schema, which is empty if none is written or current, and the table.
func split(name []string, current string) (schema, table string, err error) {
	name, err = catalog.WithoutCatalog(name, 2)
	if err != nil {
		return "", "", err
	}
	if len(name) == 2 {
		return name[0], name[1], nil
	}
	return current, name[0], nil
}

// Named returns the declarations that may be of a table. Only damage makes them several.
func Named(all []hindex.Declaration, schema, table string) (found []hindex.Declaration) {
	for _, d := range all {
		if d.MayBeNamed(table) && (d.Statement == "" || strings.EqualFold(d.Schema, schema)) {
			found = append(found, d)
		}
	}
	return found
}

// Meant returns the declarations that a name means, or none if it is left to the folders.
func (n *Names) Meant(ctx context.Context, name []string, current string) ([]hindex.Declaration, error) {
	schema, table, err := split(name, current)
	if err != nil {
		return nil, err
	}
	if n.Unknowable != nil {
		return nil, n.Unknowable
	}
	found := Named(n.Declarations, cmp.Or(schema, defaultSchema), table)
	if found != nil || schema != "" {
		return found, nil
	}
	var schemas []string
	for _, d := range n.Declarations {
		if d.MayBeNamed(table) {
			schemas = append(schemas, d.Schema)
		}
	}
	if schemas == nil {
		return nil, nil
	}
	return n.inOnlySchema(ctx, schemas, table)
}

// inOnlySchema looks for a table without a schema, which some schemas other than default declare.
func (n *Names) inOnlySchema(ctx context.Context, schemas []string, table string) ([]hindex.Declaration, error) {
	folders, err := n.Folders.Locations(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, l := range folders {
		if parts := l.Parts(); strings.EqualFold(parts[1], table) {
			schemas = append(schemas, strings.ToLower(parts[0]))
		}
	}
	schemas = sortedSet(schemas)
	switch {
	case slices.Contains(schemas, defaultSchema):
		return nil, nil
	case len(schemas) == 1:
		return Named(n.Declarations, schemas[0], table), nil
	}
	for i, schema := range schemas {
		schemas[i] = "hive." + schema + "." + table
	}
	return nil, fault.New(fault.ErrInvalid, "the table %q is ambiguous: it may be %s", table, strings.Join(schemas, " or "))
}

// Declared returns the table that a name means, or nil if that is not a declared one.
func (n *Names) Declared(ctx context.Context, name []string, current string) (*catalog.Location, error) {
	found, err := n.Meant(ctx, name, current)
	if found == nil {
		return nil, err
	}
	if len(found) > 1 || found[0].Statement == "" {
		return nil, fault.New(fault.ErrCorrupt, "the declaration of this table cannot be read from the index folder; if it is damaged, DROP TABLE %s forgets it", parse.QuotePath(name))
	}
	l, err := Read(found[0].Statement, n.Warehouse)
	if err != nil {
		return nil, fault.New(fault.ErrUnsupported, "the declaration of %s cannot be used: %v", parse.QuotePath(name), err)
	}
	return &l, nil
}

// Find lists the table with the given name. current is the current schema, if one is chosen.
func (n *Names) Find(ctx context.Context, name []string, current string, filter catalog.Filter) (*catalog.Table, error) {
	declared, err := n.Declared(ctx, name, current)
	if err != nil {
		return nil, err
	}
	if declared != nil {
		return n.Folders.List(ctx, *declared, filter)
	}
	t, err := n.Folders.Find(ctx, name, current, filter)
	if errors.Is(err, fault.ErrNotFound) && n.Declarations != nil {
		return nil, n.unknown(ctx, name, current, err)
	}
	return t, err
}

// unknown improves on the error of the folders, which know neither the declared schemas nor those names.
func (n *Names) unknown(ctx context.Context, name []string, current string, ofFolders error) error {
	if errors.Is(ofFolders, catalog.ErrIsSchema) {
		return ofFolders
	}
	schema, table, _ := split(name, current)
	declared := n.declaredIn(cmp.Or(schema, defaultSchema))
	hint := fault.Suggest(table, declared)
	if declared == nil {
		return cmp.Or(n.mistypedSchema(ctx, schema), ofFolders)
	}
	if _, err := n.Folders.Tables(ctx, schema); err == nil && hint == "" {
		return ofFolders
	}
	return fault.New(fault.ErrNotFound, "unknown table %q in %s%s", table, cmp.Or(schema, n.Warehouse), hint)
}

// mistypedSchema returns an error if a schema has no folder, and its name is near that of one with declared tables.
func (n *Names) mistypedSchema(ctx context.Context, schema string) error {
	var known []string
	for _, d := range n.Declarations {
		known = append(known, d.Schema)
	}
	hint := fault.Suggest(schema, known)
	if hint == "" {
		return nil
	}
	if _, err := n.Folders.Tables(ctx, schema); !errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, n.Warehouse, hint)
}

// AsIndexed gives the table of an index its declaration, if the one of its name is of its path.
func (n *Names) AsIndexed(indexed catalog.Location) catalog.Location {
	for _, d := range n.Declarations {
		if !strings.EqualFold(indexed.Name, "hive."+d.Schema+"."+d.Name) {
			continue
		}
		l, err := Read(d.Statement, n.Warehouse)
		if err == nil && l.Path == indexed.Path {
			return l
		}
	}
	return indexed
}
