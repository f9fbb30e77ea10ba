package exec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// finder runs FIND.
type finder struct {
	*statement
	queries *queryRunner
}

// find runs a query for each index whose key can hold a value. The indexes only say where to look: whole tables are searched.
func (f finder) find(s *parse.Find) (*sheet, error) {
	typed, err := soughtText(s.Value)
	if err != nil {
		return nil, err
	}
	refs, err := f.refsIn(s.Schema)
	if err != nil {
		return nil, err
	}
	tables := f.namesOf(refs)
	registry, err := f.lake.Indexes.Registry(f.ctx)
	if err != nil {
		return nil, err
	}
	result := newSheet(textColumn("table"), textColumn("key"), textColumn("index"), numberColumn("rows"), numberColumn("files"), textColumn("query"))
	searched := map[searchedTable]bool{}
	for _, entry := range registry.Entries {
		indexed, err := f.tablesOf(entry, refs, s.Schema != nil)
		if err != nil {
			return nil, err
		}
		for _, ref := range indexed {
			from, isNamed := tables[searchedAs(ref)]
			if !isNamed && s.Schema != nil {
				continue
			}
			row, err := f.search(entry, ref, cmp.Or(from, f.unlistedName(ref)), typed)
			if err != nil {
				return nil, err
			}
			if row != nil {
				searched[searchedAs(ref).files()] = true
				result.add(row...)
			}
		}
	}
	f.noteUnsearched(tables, searched)
	return result, nil
}

func soughtText(value parse.Literal) (string, error) {
	typed := string(types.AppendText(nil, value.Type, value.Value))
	if value.Value.Null || strings.TrimSpace(typed) == "" {
		return "", fault.At(value.Span, fault.ErrValue, "FIND needs a value that is neither NULL nor blank")
	}
	return typed, nil
}

// searchedTable tells tables apart. One folder may have several declarations, and its inferred table besides.
type searchedTable struct {
	path, definedName string
	isRegistered      bool
}

// files stands for the table's files. Those of a declared table are its folder's.
func (t searchedTable) files() searchedTable {
	if t.isRegistered {
		return t
	}
	return searchedTable{path: t.path}
}

func searchedAs(l table.Ref) searchedTable {
	if l.Declared == nil && l.Registered == nil {
		return searchedTable{path: l.Path}
	}
	return searchedTable{l.Path, l.Name, l.Registered != nil}
}

// namesOf returns some tables as a query names them.
func (f finder) namesOf(locations []table.Ref) map[searchedTable]string {
	tables := map[searchedTable]string{}
	taken := map[string]bool{}
	for _, l := range locations {
		key := searchedAs(l)
		if tables[key] != "" {
			continue
		}
		tables[key] = f.nameInQuery(l)
		if taken[l.Name] || taken[strings.ToLower(l.Name)] { // by a declaration, or a table in the schema's other folder
			tables[key] = f.unlistedName(l)
		}
		taken[l.Name] = true
	}
	return tables
}

func (f finder) refsIn(schema parse.Path) (refs []table.Ref, err error) {
	if schema == nil {
		return f.provider.RefsOf(f.lake.Catalogs.Names())
	}
	place, err := catalog.ParsePlace(schema.Texts(), f.settings.Current)
	if err == nil {
		refs, err = f.provider.Refs(place)
	}
	return refs, fault.Place(err, schema.Span())
}

// nameInQuery has the catalog if there are several, so that the query runs whichever is current.
func (f finder) nameInQuery(ref table.Ref) string {
	if len(f.lake.Catalogs.Names()) == 1 {
		return parse.QuotePath([]string{ref.SchemaName, ref.TableName})
	}
	return parse.QuotePath([]string{ref.CatalogName, ref.SchemaName, ref.TableName})
}

// unlistedName is for a table whose name may mean another. A folder never stands in for the table of a catalog's server.
func (f finder) unlistedName(ref table.Ref) string {
	if ref.Registered != nil {
		return f.nameInQuery(ref)
	}
	return quoted(ref.Path)
}

// tablesOf returns the table of an index, and the others among refs that a catalog has on its folder.
func (f finder) tablesOf(entry *hindex.Entry, refs []table.Ref, isOfOneSchema bool) (tables []table.Ref, _ error) {
	own, err := f.provider.TableOf(entry)
	switch {
	case err == nil:
		tables = append(tables, own)
	case !isOfOneSchema && !f.isGone(entry, err): // refs has all that a schema wants
		return nil, aboutIndex(entry, err)
	}
	for _, ref := range refs {
		if ref.Registered != nil && ref.Registered.Refusal == nil && searchedAs(ref) != searchedAs(own) && f.provider.IsOn(entry, ref) {
			tables = append(tables, ref)
		}
	}
	return tables, nil
}

// isGone notes an index that failed for want of its table or its column.
func (f finder) isGone(entry *hindex.Entry, failure error) bool {
	isGone := errors.Is(failure, fault.ErrNotFound)
	if isGone {
		f.provider.Warnf("the index %s is left out, since its table or its column is gone: %v", entry.Name, failure)
	}
	return isGone
}

// search returns FIND's row for an index, or nil.
func (f finder) search(entry *hindex.Entry, ref table.Ref, from, typed string) ([]types.Value, error) {
	key, err := f.provider.KeyOf(entry, ref)
	if f.isGone(entry, err) {
		return nil, nil
	}
	if err != nil {
		return nil, aboutIndex(entry, err)
	}
	condition, canHold := key.ConditionFor(typed)
	if !canHold {
		return nil, nil
	}
	rest := " FROM " + from + " WHERE " + condition
	counts, err := f.queries.oneRow(`SELECT count(*), count(DISTINCT "$path")` + rest)
	if err != nil {
		return nil, aboutIndex(entry, err)
	}
	query, err := parse.Printable("SELECT *" + rest)
	if err != nil {
		return nil, aboutIndex(entry, err)
	}
	return []types.Value{text(ref.Name), text(key.Name()), text(entry.Name), counts[0], counts[1], text(query)}, nil
}

func aboutIndex(entry *hindex.Entry, err error) error {
	return fmt.Errorf("cannot search %s (%s): %w", entry.Table, entry.Key(), fault.Unplaced(err))
}

func (f finder) noteUnsearched(tables map[searchedTable]string, searched map[searchedTable]bool) {
	var names []string
	for table, name := range tables {
		if !searched[table.files()] {
			names = append(names, name)
		}
	}
	if names == nil {
		return
	}
	slices.Sort(names)
	f.provider.Warnf("not searched, for want of an index whose key can hold the value: %s (%s)", fault.Counted(len(names), "table"), fault.Shorten(strings.Join(names, ", ")))
}
