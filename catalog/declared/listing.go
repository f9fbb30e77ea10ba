package declared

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

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// merged returns the names of Base, and those declared ones that it lacks in any letter case.
func merged(base, declared []string) []string {
	taken := map[string]bool{}
	for _, name := range base {
		taken[strings.ToLower(name)] = true
	}
	declared = slices.DeleteFunc(declared, func(name string) bool { return taken[name] })
	return sortedSet(append(base, declared...))
}

func (c *Catalog) declaredIn(schema string) (tables []string) {
	for _, d := range c.Declarations {
		if strings.EqualFold(d.Schema, schema) {
			tables = append(tables, d.Name)
		}
	}
	return tables
}

// unlessDeclared drops the error that Base lacks a schema, if a table is declared in it.
func (c *Catalog) unlessDeclared(schema string, err error) error {
	if schema != "" && errors.Is(err, fault.ErrNotFound) && c.declaredIn(schema) != nil {
		return nil
	}
	return err
}

// Schemas implements catalog.Resolver.
func (c *Catalog) Schemas(ctx context.Context, isWanted func(name string) bool) ([]string, error) {
	if c.Unknowable != nil {
		return nil, c.Unknowable
	}
	base, err := c.Base.Schemas(ctx, isWanted)
	var declared []string
	for _, d := range c.Declarations {
		if d.Schema != "" && isWanted(d.Schema) {
			declared = append(declared, d.Schema)
		}
	}
	return merged(base, declared), err
}

// Tables implements catalog.Resolver.
func (c *Catalog) Tables(ctx context.Context, schema string) ([]string, error) {
	if c.Unknowable != nil {
		return nil, c.Unknowable
	}
	declared := c.declaredIn(cmp.Or(schema, catalog.DefaultSchema))
	if schema != "" || c.Declarations == nil {
		base, err := c.Base.Tables(ctx, schema)
		return merged(base, declared), c.unlessDeclared(schema, err)
	}
	base, err := c.Base.Tables(ctx, catalog.DefaultSchema)
	if err != nil || len(base)+len(declared) > 0 {
		return merged(base, declared), err
	}
	for _, d := range c.Declarations {
		if d.Schema != "" {
			declared = append(declared, d.Schema+"."+d.Name)
		}
	}
	base, err = c.Base.Tables(ctx, "")
	return merged(base, declared), err
}

// Refs implements catalog.Resolver. A declaration that cannot be read gives only the name.
func (c *Catalog) Refs(ctx context.Context, schema string) (all []table.Ref, err error) {
	if c.Unknowable != nil {
		return nil, c.Unknowable
	}
	for _, d := range c.Declarations {
		if d.Schema == "" || IsView(d) || schema != "" && !strings.EqualFold(d.Schema, schema) {
			continue
		}
		ref, err := Read(d.Statement, c.Warehouse)
		if err != nil {
			ref = catalog.NewRef(d.Schema, d.Name, "")
			ref.Declared = new(table.Declaration)
		}
		all = append(all, ref)
	}
	base, err := c.Base.Refs(ctx, schema)
	return append(all, base...), c.unlessDeclared(schema, err)
}
