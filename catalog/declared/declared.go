// Package declared is the catalog of the tables that CREATE TABLE has declared. It lies over another, whose names it hides.
//
// A declared table is a table.Ref that carries its columns. From there on it is listed and read like any other.
// The statements are kept in the index folder, since that is the one place that minisql writes to.
package declared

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
	"github.com/minisql/minisql/internal/table"
)

// Catalog is a catalog.Resolver under the declarations of one moment. It parses only those that are asked for.
type Catalog struct {
	Base catalog.Resolver
	// IsBaseOnServer says that no declaration may hide a table of Base.
	IsBaseOnServer bool
	Warehouse      string
	Declarations   []hindex.Declaration
	// Unknowable, if set, says why there may be other declarations. No name can then be left to Base.
	Unknowable error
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

// Meant returns the declarations that a name means, or none if it is left to Base.
func (c *Catalog) Meant(ctx context.Context, name catalog.Name) ([]hindex.Declaration, error) {
	schema, table := name.Schema, name.Table
	if c.Unknowable != nil {
		return nil, c.Unknowable
	}
	found := Named(c.Declarations, cmp.Or(schema, catalog.DefaultSchema), table)
	if found != nil || schema != "" {
		return found, nil
	}
	var schemas []string
	for _, d := range c.Declarations {
		if d.MayBeNamed(table) {
			schemas = append(schemas, d.Schema)
		}
	}
	if schemas == nil {
		return nil, nil
	}
	return c.inOnlySchema(ctx, schemas, table)
}

// inOnlySchema looks for a table without a schema, which some schemas other than default declare.
func (c *Catalog) inOnlySchema(ctx context.Context, schemas []string, table string) ([]hindex.Declaration, error) {
	others, err := c.Base.Refs(ctx, "")
	if err != nil {
		return nil, err
	}
	for _, ref := range others {
		if strings.EqualFold(ref.TableName, table) {
			schemas = append(schemas, strings.ToLower(ref.SchemaName))
		}
	}
	schemas = sortedSet(schemas)
	switch {
	case slices.Contains(schemas, catalog.DefaultSchema):
		return nil, nil
	case len(schemas) == 1:
		return Named(c.Declarations, schemas[0], table), nil
	}
	for i, schema := range schemas {
		schemas[i] = catalog.FullName(schema, table)
	}
	return nil, catalog.ErrAmbiguous(table, schemas)
}

// Resolve implements catalog.Resolver.
func (c *Catalog) Resolve(ctx context.Context, name catalog.Name, open func(table.Ref) error) error {
	found, err := c.Meant(ctx, name)
	if err != nil {
		return err
	}
	if found == nil {
		err := c.Base.Resolve(ctx, name, open)
		if errors.Is(err, fault.ErrNotFound) && c.Declarations != nil {
			return c.unknown(ctx, name, err)
		}
		return err
	}
	if len(found) > 1 || found[0].Statement == "" {
		return fault.New(fault.ErrCorrupt, "the declaration of this table cannot be read from the index folder; if it is damaged, DROP TABLE %s forgets it", parse.QuotePath(name.Written))
	}
	if IsView(found[0]) {
		return fault.New(fault.ErrInvalid, "%s is a view, and this takes a table; SHOW CREATE VIEW names the view's tables", parse.QuotePath(name.Written))
	}
	ref, err := Read(found[0].Statement, c.Warehouse)
	if err != nil {
		return fault.New(fault.ErrUnsupported, "the declaration of %s cannot be used: %v", parse.QuotePath(name.Written), err)
	}
	isHiding, err := c.Hides(ctx, ref)
	if isHiding {
		return fault.New(fault.ErrInvalid, "%s is both a table of the catalog and declared by CREATE TABLE; DROP TABLE %s forgets the declaration, and touches no data",
			ref.Name, parse.QuotePath(name.Written))
	}
	if err != nil {
		return err
	}
	return open(ref)
}

// Hides reports whether a declared table has the name of one that a catalog's server has.
func (c *Catalog) Hides(ctx context.Context, declared table.Ref) (bool, error) {
	if !c.IsBaseOnServer {
		return false, nil
	}
	name := catalog.Name{Place: catalog.Place{Schema: declared.SchemaName}, Table: declared.TableName}
	err := c.Base.Resolve(ctx, name, func(table.Ref) error { return nil })
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// unknown improves on the error of Base, which knows neither the declared schemas nor those names.
func (c *Catalog) unknown(ctx context.Context, name catalog.Name, ofBase error) error {
	if errors.Is(ofBase, catalog.ErrIsSchema) {
		return ofBase
	}
	schema, table := name.Schema, name.Table
	declared := c.declaredIn(cmp.Or(schema, catalog.DefaultSchema))
	hint := fault.Suggest(table, declared)
	if declared == nil {
		return cmp.Or(c.mistypedSchema(ctx, schema), ofBase)
	}
	if _, err := c.Base.Tables(ctx, schema); err == nil && hint == "" {
		return ofBase
	}
	return fault.New(fault.ErrNotFound, "unknown table %q in %s%s", table, cmp.Or(schema, c.Warehouse), hint)
}

// mistypedSchema returns an error if a schema has no folder, and its name is near that of one with declared tables.
func (c *Catalog) mistypedSchema(ctx context.Context, schema string) error {
	var known []string
	for _, d := range c.Declarations {
		known = append(known, d.Schema)
	}
	hint := fault.Suggest(schema, known)
	if hint == "" {
		return nil
	}
	if _, err := c.Base.Tables(ctx, schema); !errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return fault.New(fault.ErrNotFound, "unknown schema %q in %s%s", schema, c.Warehouse, hint)
}

// AsIndexed gives the table of an index its declaration, if the one of its name is of its path.
func (c *Catalog) AsIndexed(indexed table.Ref) table.Ref {
	for _, d := range c.Declarations {
		if !strings.EqualFold(indexed.Name, catalog.FullName(d.Schema, d.Name)) {
			continue
		}
		ref, err := Read(d.Statement, c.Warehouse)
		if err == nil && ref.Path == indexed.Path {
			return ref
		}
	}
	return indexed
}

// Readable returns the declared tables whose statements can be used.
func (c *Catalog) Readable() (refs []table.Ref) {
	for _, d := range slices.DeleteFunc(slices.Clone(c.Declarations), IsView) {
		if ref, err := Read(d.Statement, c.Warehouse); err == nil {
			refs = append(refs, ref)
		}
	}
	return refs
}

// Close implements catalog.Resolver. Base is left to its owner.
func (*Catalog) Close() {}
