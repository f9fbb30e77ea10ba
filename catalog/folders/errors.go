package folders

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

const pathHint = "; a path goes in single quotes"

func schemaAsTable(name string) error {
	return fault.New(fault.ErrNotFound, "%q %w; SHOW TABLES FROM %[1]s lists its tables", name, catalog.ErrIsSchema)
}

// orSchemaAsTable returns the error of a listing, unless that is of a folder in the warehouse whose own folders are tables with metadata.
func orSchemaAsTable(err error, listed location) error {
	inner, isNested := errors.AsType[table.NestedError](err)
	if !isNested || listed.dir != "" {
		return err
	}
	name := storage.LastName(inner.Dir)
	if inner.Dir != storage.Join(listed.Path, name) || strings.Contains(name, "=") {
		return err
	}
	return schemaAsTable(listed.TableName)
}

// unknownSchema suggests a schema with a like name, or else one that has the table. top is the warehouse's folders.
func (c *resolver) unknownSchema(ctx context.Context, top []string, schema, tableName string) error {
	known := []string{catalog.DefaultSchema, catalog.InformationSchema}
	for _, folder := range top {
		name, _ := table.CutSchemaSuffix(folder)
		known = append(known, name)
	}
	hint := fault.Suggest(schema, known)
	switch {
	case format.HasKnownExtension("." + tableName):
		hint = pathHint
	case hint == "":
		schemas, _ := c.Schemas(ctx, catalog.AnyName) // a hint is not worth another error
		hint = c.suggestElsewhere(ctx, schemas, tableName)
	}
	return fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, c.warehouse, hint)
}

// unknownTable explains a name that none of the searched tables has. schema is empty if none was chosen.
func (c *resolver) unknownTable(ctx context.Context, schema, table string, searched []location) error {
	schemas, _ := c.Schemas(ctx, catalog.AnyName) // a hint is not worth another error
	if _, isSchema := named(schemas, table); isSchema {
		return schemaAsTable(table)
	}
	hint := fault.Suggest(table, tableNames(searched))
	nearSchema := fault.Suggest(table, schemas)
	switch {
	case strings.Contains(table, "/") || format.HasKnownExtension(table):
		hint = pathHint
	case nearSchema != "" && (hint == "" || hint == nearSchema):
		hint = strings.Replace(nearSchema, "did you mean", "did you mean a table of the schema", 1)
	case hint == "":
		hint = c.suggestElsewhere(ctx, schemas, table)
	}
	return fault.New(fault.ErrNotFound, "unknown table %q in %s%s", table, cmp.Or(schema, c.warehouse), hint)
}

// suggestElsewhere returns a hint that names a table in the first schema that has it, or "".
func (c *resolver) suggestElsewhere(ctx context.Context, schemas []string, table string) string {
	const mostListed = 32
	for _, schema := range schemas[:min(len(schemas), mostListed)] {
		tables, _ := c.Tables(ctx, schema)
		if name, isThere := named(tables, table); isThere {
			return `; did you mean "` + schema + "." + name + `"?`
		}
	}
	return ""
}
