// Package catalog presents Hive-layout folders as tables. There is no metastore: names come from
// folders, partition columns from key=value folders, and the other columns from the files' tails.
//
// It is a part of the engine's implementation. Programs should use package engine.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

const (
	defaultSchema = "default"
	schemaSuffix  = ".db"
)

// Catalog finds the tables of one warehouse. It is safe for concurrent use.
type Catalog struct {
	store     storage.Store
	warehouse string
	threads   int

	icebergs *iceberg.Reader
	tails    *memory.Cache[string, cachedTail] // by path
	kept     *memory.Cache[keptKey, *keptTable]
	doubts   *memory.Cache[doubt, any] // the Version of the record that was wrong
	commits  *memory.Cache[markerKey, *commit]
	// plainAncestors has, by path, the versions of folders that were no tables.
	plainAncestors *memory.Cache[string, storage.Identity]
	schemas        sync.Map // *format.Schema by its encoded form, so that files with one schema share a pointer
}

// New returns the catalog of the warehouse at a resolved path.
func New(store storage.Store, warehouse string, threads int) *Catalog {
	return &Catalog{
		store: store, warehouse: warehouse, threads: threads,
		icebergs: iceberg.NewReader(store, threads), tails: memory.NewCache[string, cachedTail](tailCacheSize),
		kept: memory.NewCache[keptKey, *keptTable](keptTablesSize), doubts: memory.NewCache[doubt, any](doubtsSize),
		commits: memory.NewCache[markerKey, *commit](commitsCacheSize), plainAncestors: memory.NewCache[string, storage.Identity](plainAncestorsSize),
	}
}

// isHidden is true of the names that writers give to what is not data, or not yet.
func isHidden(name string) bool {
	switch {
	case name == "" || name[0] == '.':
		return true
	case name[0] == '_' && !strings.Contains(name, "="):
		return true
	default:
		return strings.HasSuffix(name, "_$folder$") || strings.HasSuffix(name, "._COPYING_")
	}
}

// workers returns how many goroutines should share tasks that each read a file or folder at path.
func (c *Catalog) workers(path string, tasks int) int {
	return storage.Workers(path, min(tasks/2, c.threads))
}

// folders returns the names of the folders in dir that could be schemas or tables.
func (c *Catalog) folders(ctx context.Context, dir string) (names []string, err error) {
	entries, err := c.store.List(ctx, dir, storage.ListOptions{Skip: isHidden, FoldersOnly: true, Threads: c.threads})
	for _, entry := range entries {
		if entry.Dir && !strings.Contains(entry.Name, "=") && !isNeverATable(entry.Name) {
			names = append(names, entry.Name)
		}
	}
	return names, err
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

func cutSchemaSuffix(folder string) (string, bool) {
	if at := len(folder) - len(schemaSuffix); at > 0 && strings.EqualFold(folder[at:], schemaSuffix) {
		return folder[:at], true
	}
	return folder, false
}

// Schemas returns the names of the schemas: default, each *.db folder, and each other folder that has tables.
func (c *Catalog) Schemas(ctx context.Context) ([]string, error) {
	return c.SchemasWhere(ctx, func(string) bool { return true })
}

// SchemasWhere is Schemas for the names that are wanted. It looks into no other folder.
func (c *Catalog) SchemasWhere(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	schemas := []string{defaultSchema}
	for _, folder := range top {
		name, isSchema := cutSchemaSuffix(folder)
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

// holdsTables is true if dir has folders, other than those of an Iceberg or Paimon table.
func (c *Catalog) holdsTables(ctx context.Context, dir string) (bool, error) {
	names, err := c.folders(ctx, dir)
	if err != nil || !slices.ContainsFunc(names, isFormatFolder) {
		return len(names) > 0, err
	}
	entries, err := c.store.List(ctx, dir, storage.ListOptions{Skip: isHidden, FoldersOnly: true})
	if err != nil {
		return false, err
	}
	format, err := c.formatOf(ctx, dir, entries)
	if format != "" {
		return false, nil
	}
	return true, err
}

// tablesIn returns the tables of a schema, those that win a tie first. top is the warehouse's folders.
func (c *Catalog) tablesIn(ctx context.Context, top []string, schema string) (tables []Location, err error) {
	var dirs []string
	for _, candidate := range []string{schema + schemaSuffix, schema} {
		if folder, found := named(top, candidate); found {
			dirs = append(dirs, folder)
		}
	}
	if strings.EqualFold(schema, defaultSchema) {
		dirs = append(dirs, "")
	}
	if len(dirs) == 0 {
		known := []string{defaultSchema}
		for _, folder := range top {
			name, _ := cutSchemaSuffix(folder)
			known = append(known, name)
		}
		return nil, fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, c.warehouse, fault.Suggest(schema, known))
	}
	for _, dir := range dirs {
		names, owner := top, defaultSchema
		if dir != "" {
			owner, _ = cutSchemaSuffix(dir)
			if names, err = c.folders(ctx, storage.Join(c.warehouse, dir)); err != nil {
				return nil, err
			}
		}
		for _, name := range names {
			if _, isSchema := cutSchemaSuffix(name); dir != "" || !isSchema {
				tables = append(tables, c.locate(owner, dir, name))
			}
		}
	}
	return tables, nil
}

// tablesInAll returns the tables of every *.db folder.
func (c *Catalog) tablesInAll(ctx context.Context, top []string) (tables []Location, err error) {
	for _, folder := range top {
		schema, isSchema := cutSchemaSuffix(folder)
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

// Tables returns the names of a schema's tables. With no schema, they are those of default or,
// if it has none, those of all schemas, each with its schema's name.
func (c *Catalog) Tables(ctx context.Context, schema string) (names []string, err error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	tables, err := c.tablesIn(ctx, top, cmp.Or(schema, defaultSchema))
	for _, table := range tables {
		names = append(names, table.table)
	}
	if err == nil && schema == "" && len(names) == 0 {
		tables, err = c.tablesInAll(ctx, top)
		for _, table := range tables {
			names = append(names, strings.TrimPrefix(table.Name, catalogName+"."))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// Locations returns the tables of a schema or, with none, of all.
func (c *Catalog) Locations(ctx context.Context, schema string) ([]Location, error) {
	top, err := c.folders(ctx, c.warehouse)
	if err != nil {
		return nil, err
	}
	if schema != "" {
		return c.tablesIn(ctx, top, schema)
	}
	tables, err := c.tablesIn(ctx, top, defaultSchema)
	if err != nil {
		return nil, err
	}
	others, err := c.tablesInAll(ctx, top)
	return append(tables, others...), err
}

// IsSkipped reports whether a path, relative to a table, lies where the table's listing does not go.
func IsSkipped(path string) bool {
	return path != "" && slices.ContainsFunc(strings.Split(path, "/"), isHidden)
}
