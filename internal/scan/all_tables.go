package scan

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// NamedTable is one of the tables that a statement about a whole schema or lake goes through.
type NamedTable struct {
	table.Ref
	// Syntax names it, or gives its path if its name means another.
	Syntax *parse.Table
	// IsOptional says that it need not be readable, since a declared table has its folder.
	IsOptional bool
}

// SQL returns how a query names a table. That has the catalog if there are several, so that it holds whichever is current.
func (p *Provider) SQL(ref table.Ref, written *parse.Table) string {
	switch {
	case written.Path == nil && ref.Glob != nil:
		return types.Quoted(written.Location)
	case written.Path == nil:
		return types.Quoted(ref.Path)
	case len(p.lake.Catalogs.Names()) == 1:
		return parse.QuotePath([]string{ref.SchemaName, ref.TableName})
	default:
		return parse.QuotePath([]string{ref.CatalogName, ref.SchemaName, ref.TableName})
	}
}

// AllTables returns the tables of all catalogs, and the folders elsewhere that have an index.
// If a catalog fails, it returns the others' beside the error.
func (p *Provider) AllTables() (all []NamedTable, failure error) {
	for _, name := range p.lake.Catalogs.Names() {
		tables, err := p.TablesIn(catalog.Place{Catalog: name})
		all, failure = append(all, tables...), cmp.Or(failure, err)
	}
	isKnown := map[string]bool{}
	for _, t := range all {
		isKnown[t.Path] = isKnown[t.Path] || t.Registered == nil
	}
	folders, err := p.indexes.IndexedFolders()
	for _, ref := range folders {
		_, isInWarehouse := storage.Within(p.lake.Warehouse, ref.Path)
		if isKnown[ref.Path] || isInWarehouse && !p.lake.Catalogs.HasServer(catalog.DefaultName) && ref.Path != p.lake.Warehouse {
			continue
		}
		isKnown[ref.Path] = true
		all = append(all, NamedTable{Ref: table.RefAt(ref.Path), Syntax: &parse.Table{Location: ref.Path}})
	}
	return all, cmp.Or(failure, err)
}

// TablesIn returns the tables of a schema, or of a whole catalog, without views.
//
// A folder of the warehouse that lacks the suffix of a schema is both a table and a schema of its subfolders.
// It comes once: as those tables if it has nothing else, and otherwise as one.
func (p *Provider) TablesIn(place catalog.Place) ([]NamedTable, error) {
	listed, err := p.Refs(place)
	if err != nil {
		return nil, err
	}
	var refs []table.Ref
	for _, ref := range listed {
		if place.Schema != "" || !p.isOnlySchema(ref) {
			refs = append(refs, ref)
			continue
		}
		inner, err := p.Refs(catalog.Place{Schema: ref.TableName})
		if err != nil {
			return nil, err
		}
		for _, candidate := range inner {
			if candidate.Declared == nil && storage.Parent(candidate.Path) == ref.Path {
				refs = append(refs, candidate)
			}
		}
	}
	return p.named(refs), nil
}

// SchemaNamed returns the schema that a name means where a table's may stand too.
func (p *Provider) SchemaNamed(written parse.Path) (_ catalog.Place, isSchema bool, _ error) {
	place, err := catalog.ParsePlace(written.Texts(), p.options.Current)
	if err != nil || !slices.Contains(p.lake.Catalogs.Names(), place.CatalogName()) {
		return place, false, nil //nolint:nilerr // it may be a table's
	}
	resolver, err := p.Catalog(place)
	if err != nil {
		return place, false, err
	}
	schemas, err := resolver.Schemas(p.ctx, func(name string) bool { return strings.EqualFold(name, place.Schema) })
	if len(schemas) == 0 || err != nil {
		return place, false, err
	}
	refs, err := p.Refs(place)
	folder := catalog.NewRef(catalog.DefaultSchema, schemas[0], storage.Join(p.lake.Warehouse, schemas[0]))
	isElsewhere := func(ref table.Ref) bool { return ref.Registered != nil || storage.Parent(ref.Path) != folder.Path }
	return place, len(refs) == 0 || slices.ContainsFunc(refs, isElsewhere) || p.isOnlySchema(folder), err
}

// isOnlySchema is true of a folder in the warehouse that has no data of its own, and subfolders that are named like tables.
func (p *Provider) isOnlySchema(ref table.Ref) bool {
	if ref.Registered != nil || ref.Declared != nil || storage.Parent(ref.Path) != p.lake.Warehouse {
		return false
	}
	isNoData := func(name string) bool { return table.IsIgnored(name) || strings.HasSuffix(name, ".md") }
	entries, err := p.lake.Tables.Store.List(p.ctx, ref.Path, table.UnlessLogged(storage.ListOptions{Skip: isNoData}))
	isUnlikeTable := func(entry storage.Entry) bool {
		first, _ := utf8.DecodeRuneInString(entry.Name)
		return !entry.Dir || !unicode.IsLetter(first) || table.IsPartName(entry.Name)
	}
	if err != nil || len(entries) == 0 || slices.ContainsFunc(entries, isUnlikeTable) {
		return false
	}
	match, err := p.lake.Tables.Folder(ref.Path, entries).Detect(p.ctx)
	return match == nil && err == nil
}

// named takes refs of which the first with a name has it.
func (p *Provider) named(refs []table.Ref) (tables []NamedTable) {
	// Each has paths by names, or is true of the paths, of the tables so far.
	owners, isDeclared := map[string]string{}, map[string]bool{}
	for _, ref := range refs {
		if ref.Path == p.lake.IndexDir || ref.Registered != nil && errors.Is(ref.Registered.Refusal, table.ErrView) {
			continue
		}
		path, isTaken := owners[ref.Name]
		if !isTaken {
			path, isTaken = owners[strings.ToLower(ref.Name)]
		}
		t := NamedTable{Ref: ref, Syntax: &parse.Table{Location: ref.Path}, IsOptional: isDeclared[ref.Path] && ref.Declared == nil}
		switch {
		case isTaken && (path == ref.Path || ref.Registered != nil):
			continue
		case isTaken:
			t.Ref = table.RefAt(ref.Path)
		default:
			owners[ref.Name] = ref.Path
			t.Syntax = &parse.Table{Path: parse.Path{{Text: ref.CatalogName}, {Text: ref.SchemaName}, {Text: ref.TableName}}}
		}
		if ref.Declared != nil && ref.Registered == nil {
			isDeclared[ref.Path] = true
		} else if !isTaken {
			p.registered[[...]string{ref.CatalogName, ref.SchemaName, ref.TableName}] = ref
		}
		tables = append(tables, t)
	}
	return tables
}

// Excuses reports whether an error in opening the table leaves nothing unread: it is optional, or a folder that is gone.
func (t NamedTable) Excuses(err error) bool {
	return t.IsOptional || t.Registered == nil && t.Declared == nil && errors.Is(err, fault.ErrNotFound)
}
