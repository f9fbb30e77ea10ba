package catalog

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// ErrIsSchema is in the error for a schema's name where a table's belongs.
var ErrIsSchema = errors.New("is a schema, not a table")

const pathHint = "; a path goes in single quotes"

func isFileExtension(name string) bool {
	return slices.Contains([]string{"parquet", "orc", "csv", "tsv", "txt", "json"}, strings.ToLower(name))
}

func schemaAsTable(name string) error {
	return fault.New(fault.ErrNotFound, "%q %w; SHOW TABLES FROM %[1]s lists its tables", name, ErrIsSchema)
}

// orSchemaAsTable returns the error of a listing, unless that is of a folder in the warehouse whose own folders are Iceberg tables.
func orSchemaAsTable(err error, listed Location) error {
	inner, isIceberg := errors.AsType[foundIceberg](err)
	if !isIceberg || listed.dir != "" {
		return err
	}
	name := storage.LastName(inner.dir)
	if inner.dir != storage.Join(listed.Path, name) || strings.Contains(name, "=") {
		return err
	}
	return schemaAsTable(listed.table)
}

// unknownSchema suggests a schema with a like name, or else one that has the table. top is the warehouse's folders.
func (c *Catalog) unknownSchema(ctx context.Context, top []string, schema, table string) error {
	known := []string{defaultSchema, "information_schema"}
	for _, folder := range top {
		name, _ := cutSchemaSuffix(folder)
		known = append(known, name)
	}
	hint := fault.Suggest(schema, known)
	switch {
	case isFileExtension(table):
		hint = pathHint
	case hint == "":
		schemas, _ := c.Schemas(ctx) // a hint is not worth another error
		hint = c.suggestElsewhere(ctx, schemas, table)
	}
	return fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, c.warehouse, hint)
}

// unknownTable explains a name that none of the searched tables has. schema is empty if none was chosen.
func (c *Catalog) unknownTable(ctx context.Context, schema, table string, searched []Location) error {
	schemas, _ := c.Schemas(ctx) // a hint is not worth another error
	if _, isSchema := named(schemas, table); isSchema {
		return schemaAsTable(table)
	}
	hint := fault.Suggest(table, tableNames(searched))
	nearSchema := fault.Suggest(table, schemas)
	switch {
	case strings.Contains(table, "/") || isFileExtension(strings.TrimPrefix(path.Ext(table), ".")):
		hint = pathHint
	case nearSchema != "" && (hint == "" || hint == nearSchema):
		hint = strings.Replace(nearSchema, "did you mean", "did you mean a table of the schema", 1)
	case hint == "":
		hint = c.suggestElsewhere(ctx, schemas, table)
	}
	return fault.New(fault.ErrNotFound, "unknown table %q in %s%s", table, cmp.Or(schema, c.warehouse), hint)
}

// suggestElsewhere returns a hint that names a table in the first schema that has it, or "".
func (c *Catalog) suggestElsewhere(ctx context.Context, schemas []string, table string) string {
	const mostListed = 32
	for _, schema := range schemas[:min(len(schemas), mostListed)] {
		tables, _ := c.Tables(ctx, schema)
		if name, isThere := named(tables, table); isThere {
			return `; did you mean "` + schema + "." + name + `"?`
		}
	}
	return ""
}
