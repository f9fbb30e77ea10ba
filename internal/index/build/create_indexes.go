package build

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
)

// createIndexes gives each table an index on all its columns, or updates the one that it has. It goes on past a table that fails.
func (x *Indexer) createIndexes(s *parse.CreateIndexes) error {
	kind, err := index.Named(s.Kind.Text)
	if err != nil {
		return fault.Place(err, s.Kind.Span)
	}
	if !kind.SpansColumns() {
		return fault.At(s.Kind.Span, fault.ErrUnsupported, "an index of the type %s needs a key; only USING token takes all the columns of a table", kind.Name())
	}
	tables, unlisted := x.tablesIn(s.Schema)
	var failures []error
	for _, t := range tables {
		err := x.indexAllColumns(t, s.Kind)
		if x.ctx.Err() != nil {
			return x.ctx.Err()
		}
		if err != nil && !t.Excuses(err) {
			failures = append(failures, fmt.Errorf("%s: %w", t.Name, fault.Unplaced(err)))
		}
	}
	if len(tables) == 0 && unlisted == nil {
		x.provider.Warnf("there is no table to index")
	}
	return cmp.Or(x.sumUp(failures, len(tables), "tables", "index", "indexed"), unlisted)
}

func (x *Indexer) tablesIn(schema parse.Path) ([]scan.NamedTable, error) {
	if schema == nil {
		return x.provider.AllTables()
	}
	place, isSchema, err := x.provider.SchemaNamed(schema)
	if err != nil {
		return nil, fault.Place(err, schema.Span())
	}
	tables, err := x.provider.TablesIn(place)
	if err == nil && !isSchema {
		// The folder has files of its own, so FIND takes it for a table.
		ref := catalog.NewRef(catalog.DefaultSchema, place.Schema, storage.Join(x.lake.Warehouse, place.Schema))
		return []scan.NamedTable{{Ref: ref, Syntax: &parse.Table{Path: schema}}}, nil
	}
	return tables, fault.Place(err, schema.Span())
}

func (x *Indexer) indexAllColumns(t scan.NamedTable, kind parse.Name) error {
	isWhole := func(entry *hindex.Entry) bool {
		// A declared table and its folder have other columns, and so an index each.
		isOwn := t.Registered != nil || strings.EqualFold(entry.Table, t.Name) || t.Declared == nil && !t.IsOptional
		return isOwn && entry.Expression == hindex.AllColumns && lookup.IsWholeTable(entry.Scope)
	}
	known := x.provider.Spanning(t.Ref)
	if at := slices.IndexFunc(known, isWhole); at >= 0 {
		return x.changeIndex(&parse.UpdateIndex{IndexName: parse.IndexName{Name: parse.Name{Text: known[at].Name}}})
	}
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return err
	}
	name := parse.Name{Text: freeName(registry, t, strings.ToLower(kind.Text))}
	return x.changeIndex(&parse.CreateIndex{Name: name, Table: *t.Syntax, Kind: kind, Key: parse.AllColumns(kind.Span)})
}

// freeName returns one such as token_crm_users.
func freeName(registry *hindex.Registry, t scan.NamedTable, kind string) string {
	parts := []string{kind, t.SchemaName, cmp.Or(t.TableName, storage.LastName(t.Path))}
	isApart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	plain := strings.Join(strings.FieldsFunc(strings.ToLower(strings.Join(parts, " ")), isApart), "_")
	name := plain
	for number := 2; registry.Find(name) != nil || isOfLaterRelease(registry, name); number++ {
		name = fmt.Sprint(plain, "_", number)
	}
	return name
}
