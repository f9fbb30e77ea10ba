package scan

import (
	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Declared returns the default catalog with the declared tables.
func (p *Provider) Declared() *declared.Catalog { return p.indexes.Declared() }

// LastDeclared is Declared as an earlier statement saw it, or nil if that would save no request.
func (p *Provider) LastDeclared() *declared.Catalog { return p.indexes.LastDeclared() }

// Catalog returns the catalog that a place is in.
func (p *Provider) Catalog(place catalog.Place) (catalog.Resolver, error) {
	return p.indexes.Catalog(place)
}

// Refs returns the tables of a schema, or of a whole catalog. The caller must not change the slice.
func (p *Provider) Refs(place catalog.Place) ([]table.Ref, error) { return p.indexes.Refs(place) }

// RefsOf returns all the tables of the catalogs with some names.
func (p *Provider) RefsOf(catalogs []string) (all []table.Ref, err error) {
	for _, name := range catalogs {
		refs, err := p.Refs(catalog.Place{Catalog: name})
		if err != nil {
			return nil, err
		}
		all = append(all, refs...)
	}
	return all, nil
}

// Registered returns the tables that are declared or have an index.
func (p *Provider) Registered() []table.Ref { return p.indexes.Registered() }

// TableOf returns the table of an index as it is now.
func (p *Provider) TableOf(entry *hindex.Entry) (table.Ref, error) { return p.indexes.TableOf(entry) }

// IsOn reports whether an index is of a table.
func (p *Provider) IsOn(entry *hindex.Entry, ref table.Ref) bool { return p.indexes.IsOn(entry, ref) }

// Spanning returns the indexes of a table whose kind spans columns.
func (p *Provider) Spanning(ref table.Ref) []*hindex.Entry { return p.indexes.Spanning(ref) }

// Serving returns the name of an index that can answer a test on a node's columns, or "".
func (p *Provider) Serving(node *plan.Scan, test *expr.Expr) string {
	return p.indexes.Serving(node, test)
}

// Serves reports whether an index can look up the values of an expression on a node's columns.
func (p *Provider) Serves(node *plan.Scan, operand *expr.Expr) bool {
	return p.indexes.Serves(node, operand)
}
