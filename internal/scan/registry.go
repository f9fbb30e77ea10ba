package scan

import (
	"fmt"
	"strings"

	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// indexesOn returns the indexes of a table's folder, under whatever name and columns they were made.
func (src *Provider) indexesOn(t *table.Table) []*hindex.Entry { return src.indexesAt(t.Path) }

func (src *Provider) indexesAt(path string) (entries []*hindex.Entry) {
	src.readRegistry()
	for _, entry := range src.registry.Entries {
		if src.lake.TableOf(entry.Definition).Path == path {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Catalog returns the tables by name. It stays the same throughout the attempt.
func (src *Provider) Catalog() *declared.Catalog {
	src.readRegistry()
	return src.catalog
}

// Registered returns the tables that are declared or have an index.
func (src *Provider) Registered() (tables []table.Ref) {
	tables = src.Catalog().Readable()
	for _, entry := range src.registry.Entries {
		tables = append(tables, src.lake.TableOf(entry.Definition))
	}
	return tables
}

// TableOf returns the table of an index, with its declaration if it has one.
func (src *Provider) TableOf(definition hindex.Definition) table.Ref {
	return src.Catalog().AsIndexed(src.lake.TableOf(definition))
}

func (src *Provider) hasOtherColumns(entry *hindex.Entry, t *table.Table) bool {
	return !strings.EqualFold(entry.Table, t.Name) && (t.Declared != nil || src.TableOf(entry.Definition).Declared != nil)
}

// readRegistry reads it once. It only warns of trouble, since a query of a table that is not declared can do without.
func (src *Provider) readRegistry() {
	if src.registry != nil {
		return
	}
	registry, err := src.lake.Indexes.Registry(src.ctx)
	if err != nil {
		src.registry, src.catalog = new(hindex.Registry), src.catalogDespite(err)
		return
	}
	if registry.Damage != nil {
		src.Warnf("the list of indexes is damaged, which UPDATE INDEXES mends: %v", registry.Damage)
	}
	src.registry, src.catalog = registry, src.lake.CatalogUnder(registry.Declarations())
}

// catalogDespite keeps a folder from standing in for a declared table while the registry cannot be read.
func (src *Provider) catalogDespite(failure error) *declared.Catalog {
	unread, err := src.lake.Indexes.UnreadDeclarations(src.ctx)
	names := src.lake.CatalogUnder(unread)
	if err != nil {
		names.Unknowable = fmt.Errorf("the index folder cannot be read, so it is not known which tables CREATE TABLE has declared; "+
			"name another with --index-dir, or give the table's 'path': %w", err)
	}
	if src.ctx.Err() == nil {
		src.Warnf("indexes are not used, and the table is scanned: %v", failure)
	}
	return names
}

// IsReplaced reports whether a writer is known to have replaced or dropped a generation of an index.
func (src *Provider) IsReplaced(entry *hindex.Entry) bool {
	current, err := src.lake.Indexes.Registry(src.ctx)
	return err == nil && !current.Has(entry)
}

// doWithout deals with an index that could not be read. It returns an error only if the statement should not go on.
func (src *Provider) doWithout(entry *hindex.Entry, failure error) error {
	if err := src.ctx.Err(); err != nil {
		return err
	}
	if src.IsReplaced(entry) {
		if src.options.Last {
			return nil
		}
		return fault.New(fault.ErrChanged, "the index %s was replaced while it was being read", entry.Name)
	}
	advice := ""
	if hindex.IsDamage(failure) {
		advice = "; it is damaged, which UPDATE INDEX " + QuoteName(entry.Name) + " mends"
	}
	src.Warnf("the index %s is not used, and the table is scanned%s: %v", entry.Name, advice, failure)
	return nil
}

// QuoteName returns the name of an index as a statement would need it.
func QuoteName(name string) string { return parse.QuotePath([]string{name}) }
