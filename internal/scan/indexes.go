package scan

import (
	"github.com/minisql/minisql/catalog/declared"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Catalog returns the tables by name. It stays the same throughout the attempt.
func (p *Provider) Catalog() *declared.Catalog { return p.indexes.Catalog() }

// Registered returns the tables that are declared or have an index.
func (p *Provider) Registered() []table.Ref { return p.indexes.Registered() }

// TableOf returns the table of an index, with its declaration if it has one.
func (p *Provider) TableOf(definition hindex.Definition) table.Ref {
	return p.indexes.TableOf(definition)
}

// Serves reports whether an index can look up the values of an expression on a node's columns.
func (p *Provider) Serves(node *plan.Scan, operand *expr.Expr) bool {
	return p.indexes.Serves(node, operand)
}

// KeyOf binds the key of an index as a query of its whole table would.
func (p *Provider) KeyOf(entry *hindex.Entry) (*keys.Key, error) {
	t, err := p.lake.Tables.Open(p.ctx, p.TableOf(entry.Definition), table.Options{TrustFolders: p.options.TrustFolders})
	if err != nil {
		return nil, err
	}
	return p.indexes.BindKey(entry, t)
}
