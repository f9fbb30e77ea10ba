package plan

import (
	"cmp"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// A resolver needs the type of a computed column for three things: to see that a UNION or USING passes a partition
// key on unchanged, to look for a field, and to name the columns of an UNNEST. Only then does it have a binder
// work out that one type. A subquery that runs for this keeps its answer.

// lazyType is the type of a column, which may not have been worked out.
type lazyType struct {
	// settle sets the column's type. It is nil once it has run, and err is then its outcome.
	settle func(column *expr.Expr) error
	err    error
	// hasSources says that settle also finds the columns whose values this one passes on.
	hasSources bool
}

// settleType gives a column its type, if it lacks one.
func (p *pass) settleType(column *expr.Expr) error {
	lazy := p.untyped[column.Column]
	if lazy == nil {
		return nil
	}
	if settle := lazy.settle; settle != nil {
		lazy.settle = nil
		lazy.err = settle(column)
	}
	return lazy.err
}

// withSources returns a column once its sources are known. If its type cannot be settled it has none, and the binder will say why.
func (p *pass) withSources(column *expr.Expr) *expr.Expr {
	if lazy := p.untyped[column.Column]; lazy != nil && lazy.hasSources {
		_ = p.settleType(column)
	}
	return column
}

// typer returns a binder for r's place, whose nodes are thrown away.
func (r resolver) typer() binder {
	scratch := &pass{columns: r.columns, around: r.around, untyped: r.untyped}
	return binder{planner: r.planner, pass: scratch, scope: r.scope, within: r.within, outputs: r.outputs, aliases: r.aliases}
}

func (r resolver) lazyColumn(name string, settle func(column *expr.Expr) error) *expr.Expr {
	column := r.columns.add(name, types.Of(types.Unknown), fault.Span{})
	r.untyped[column.Column] = &lazyType{settle: settle}
	return column
}

// lazyColumns returns columns without names, which have the types of those that bind gives.
func (r resolver) lazyColumns(count int, bind func() ([]scopeColumn, error)) []scopeColumn {
	bind = sync.OnceValues(bind)
	columns := make([]scopeColumn, count)
	for i := range columns {
		columns[i].name = unnamed(i)
		columns[i].value = r.lazyColumn(columns[i].name, func(column *expr.Expr) error {
			bound, err := bind()
			if err != nil || len(bound) != count {
				return cmp.Or(err, errUnresolved)
			}
			column.Type = bound[i].value.Type
			return nil
		})
	}
	return columns
}

// computed returns a column for the value of an expression.
func (r resolver) computed(e *parse.Expr) *expr.Expr {
	return r.lazyColumn("", func(column *expr.Expr) error {
		value, err := r.typer().bind(e)
		if err == nil {
			column.Type = value.Type
		}
		return err
	})
}

// combined returns a column that is made of others. settle is given copies of those once they have their types.
func (r resolver) combined(name string, values []*expr.Expr, settle func(column *expr.Expr, values []*expr.Expr) error) *expr.Expr {
	column := r.lazyColumn(name, func(column *expr.Expr) error {
		for _, value := range values {
			if err := r.settleType(value); err != nil {
				return err
			}
		}
		return settle(column, slices.Clone(values))
	})
	r.untyped[column.Column].hasSources = true
	return column
}

// unified returns a column of a set operation. It passes on those of its branches that need no conversion.
func (r resolver) unified(name string, branches []*expr.Expr) *expr.Expr {
	return r.combined(name, branches, func(column *expr.Expr, values []*expr.Expr) error {
		common, err := expr.Unify(values, "a set operation")
		if err != nil {
			return err
		}
		column.Type = common
		for _, value := range values {
			r.columns.link(column, value)
		}
		return nil
	})
}

// merged returns the column that USING makes of a pair.
func (r resolver) merged(name string, kind parse.JoinKind, pair []*expr.Expr) *expr.Expr {
	return r.combined(name, pair, func(column *expr.Expr, pair []*expr.Expr) error {
		value, err := r.typer().merged(kind, pair)
		if err != nil {
			return err
		}
		column.Type = value.Type
		r.columns.link(column, value)
		return nil
	})
}
