// Package folders is the catalog of a warehouse without a metastore: its folders are schemas and tables.
package folders

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Driver takes the path of a warehouse.
var Driver = catalog.Driver{New: func(warehouse string, settings catalog.Settings) (catalog.Resolver, error) {
	return &resolver{tables: settings.Tables, warehouse: warehouse}, nil
}}

type resolver struct {
	tables    *table.Reader
	warehouse string
}

func (*resolver) Close() {}

// location is a table, with the folder of the warehouse that it lies in. That is empty for the warehouse itself.
type location struct {
	table.Ref
	dir string
}

func (c *resolver) locate(schema, dir, name string) location {
	return location{catalog.NewRef(schema, name, storage.Join(storage.Join(c.warehouse, dir), name)), dir}
}

// folders returns the names of the folders in dir that could be schemas or tables.
func (c *resolver) folders(ctx context.Context, dir string) (names []string, err error) {
	entries, err := c.tables.Store.List(ctx, dir, storage.ListOptions{Skip: table.IsHidden, FoldersOnly: true, Threads: c.tables.Threads})
	for _, entry := range entries {
		if mayBeTable(entry) {
			names = append(names, entry.Name)
		}
	}
	return names, err
}

func mayBeTable(entry storage.Entry) bool {
	return entry.Dir && !table.IsHidden(entry.Name) && !table.IsPartName(entry.Name)
}

// named returns the name that equals wanted or, failing that, differs only in letter case.
func named(names []string, wanted string) (string, bool) {
	if slices.Contains(names, wanted) {
		return wanted, true
	}
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, wanted) })
	if at < 0 {
		return "", false
	}
	return names[at], true
}

// Schemas are default, each *.db folder, and each other folder that has tables.
func (c *resolver) Schemas(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	schemas := []string{catalog.DefaultSchema}
	for _, folder := range top {
		name, isSchema := table.CutSchemaSuffix(folder)
		if !isSchema && isWanted(name) {
			isSchema, err = c.holdsTables(ctx, storage.Join(c.warehouse, folder))
			if err != nil && !errors.Is(err, fs.ErrPermission) {
				return nil, err
			}
		}
		if isSchema {
			schemas = append(schemas, name)
		}
	}
	schemas = slices.DeleteFunc(schemas, func(name string) bool { return !isWanted(name) })
	slices.Sort(schemas)
	return slices.Compact(schemas), nil
}

// holdsTables is true if dir has folders, unless those are a part of a table with a log or metadata.
func (c *resolver) holdsTables(ctx context.Context, dir string) (bool, error) {
	entries, err := c.tables.Store.List(ctx, dir, table.UnlessLogged(storage.ListOptions{Skip: table.IsIgnored, FoldersOnly: true, Threads: c.tables.Threads}))
	if err != nil || !slices.ContainsFunc(entries, mayBeTable) {
		return false, err
	}
	match, err := c.tables.Folder(dir, entries).Detect(ctx)
	return match == nil || match.Refusal == nil, err
}

// tablesIn returns the tables of a schema, those that win a tie first. top is the warehouse's folders.
func (c *resolver) tablesIn(ctx context.Context, top []string, schema string) (tables []location, err error) {
	var dirs []string
	for _, candidate := range []string{schema + table.SchemaSuffix, schema} {
		if folder, found := named(top, candidate); found {
			dirs = append(dirs, folder)
		}
	}
	if strings.EqualFold(schema, catalog.DefaultSchema) {
		dirs = append(dirs, "")
	}
	if len(dirs) == 0 {
		known := []string{catalog.DefaultSchema}
		for _, folder := range top {
			name, _ := table.CutSchemaSuffix(folder)
			known = append(known, name)
		}
		return nil, fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, c.warehouse, fault.Suggest(schema, known))
	}
	for _, dir := range dirs {
		names, owner := top, catalog.DefaultSchema
		if dir != "" {
			owner, _ = table.CutSchemaSuffix(dir)
			if names, err = c.folders(ctx, storage.Join(c.warehouse, dir)); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			if _, isSchema := table.CutSchemaSuffix(name); dir != "" || !isSchema {
				tables = append(tables, c.locate(owner, dir, name))
			}
		}
	}
	return tables, nil
}

// tablesInAll returns the tables of every *.db folder.
func (c *resolver) tablesInAll(ctx context.Context, top []string) (tables []location, err error) {
	for _, folder := range top {
		schema, isSchema := table.CutSchemaSuffix(folder)
		if !isSchema {
			continue
		}
		names, err := c.folders(ctx, storage.Join(c.warehouse, folder))
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			tables = append(tables, c.locate(schema, folder, name))
		}
	}
	return tables, nil
}

func (c *resolver) Tables(ctx context.Context, schema string) (names []string, err error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	tables, err := c.tablesIn(ctx, top, cmp.Or(schema, catalog.DefaultSchema))
	for _, l := range tables {
		names = append(names, l.TableName)
	}
	if err == nil && schema == "" && len(names) == 0 {
		tables, err = c.tablesInAll(ctx, top)
		for _, l := range tables {
			names = append(names, l.SchemaName+"."+l.TableName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

func (c *resolver) Refs(ctx context.Context, schema string) (refs []table.Ref, err error) {
	locations, err := c.locations(ctx, schema)
	for _, l := range locations {
		refs = append(refs, l.Ref)
	}
	return refs, err
}

func (c *resolver) locations(ctx context.Context, schema string) ([]location, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	if schema != "" {
		return c.tablesIn(ctx, top, schema)
	}
	tables, err := c.tablesIn(ctx, top, catalog.DefaultSchema)
	if err != nil {
		return nil, err
	}
	others, err := c.tablesInAll(ctx, top)
	return append(tables, others...), err
}
