package plan

import (
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// A resolver needs the type of a computed column for three things: to see that a UNION or USING passes a partition
// key on unchanged, to look for a field, and to name the columns of an UNNEST. It works one out only then.

// lazyType is the type of a column, which may not have been worked out.
type lazyType struct {
	// settle sets the column's type, and reports whether it could. It is nil once it has run.
	settle  func(column *expr.Expr) bool
	isKnown bool
	// hasSources says that settle also finds the columns whose values this one passes on.
	hasSources bool
}

func (r resolver) lazyColumn(name string, settle func(column *expr.Expr) bool) *expr.Expr {
	column := r.columns.add(name, types.Of(types.Unknown), fault.Span{})
	r.untyped[column.Column] = &lazyType{settle: settle}
	return column
}

// settleType gives a column its type, and reports whether that can be known without running a subquery.
func (r resolver) settleType(column *expr.Expr) bool {
	lazy := r.untyped[column.Column]
	if lazy == nil {
		return true
	}
	if settle := lazy.settle; settle != nil {
		lazy.settle = nil
		lazy.isKnown = settle(column)
	}
	return lazy.isKnown
}

// traced returns a column once r.columns knows where its values come from.
func (r resolver) traced(column *expr.Expr) *expr.Expr {
	if lazy := r.untyped[column.Column]; lazy != nil && lazy.hasSources {
		r.settleType(column)
	}
	return column
}

// lazyColumns returns columns without names. allTypes returns nil if their types cannot be known.
func (r resolver) lazyColumns(count int, allTypes func() []*types.Type) []scopeColumn {
	allTypes = sync.OnceValue(allTypes)
	columns := make([]scopeColumn, count)
	for i := range columns {
		columns[i].name = unnamed(i)
		columns[i].value = r.lazyColumn(columns[i].name, func(column *expr.Expr) bool {
			if len(allTypes()) != count {
				return false
			}
			column.Type = allTypes()[i]
			return true
		})
	}
	return columns
}

// computed returns a column for the value of an expression.
func (r resolver) computed(e *parse.Expr) *expr.Expr {
	return r.lazyColumn("", func(column *expr.Expr) bool {
		syntax := []*parse.Expr{e}
		found := r.inside(r.scope).typesOf(syntax, func(b binder) ([]*expr.Expr, error) { return b.bindAll(syntax) })
		if found != nil {
			column.Type = found[0]
		}
		return found != nil
	})
}

// combined returns a column that is made of others. settle is given copies of those once they have their types.
func (r resolver) combined(name string, values []*expr.Expr, settle func(column *expr.Expr, values []*expr.Expr) bool) *expr.Expr {
	column := r.lazyColumn(name, func(column *expr.Expr) bool {
		isUnknown := func(value *expr.Expr) bool { return !r.settleType(value) }
		return !slices.ContainsFunc(values, isUnknown) && settle(column, slices.Clone(values))
	})
	r.untyped[column.Column].hasSources = true
	return column
}

// unified returns a column of a set operation. It passes on those of its branches that need no conversion.
func (r resolver) unified(name string, branches []*expr.Expr) *expr.Expr {
	return r.combined(name, branches, func(column *expr.Expr, values []*expr.Expr) bool {
		common, err := expr.Unify(values, "")
		if err != nil {
			return false
		}
		column.Type = common
		for _, value := range values {
			r.columns.link(column, value)
		}
		return true
	})
}

// merged returns the column that USING makes of a pair.
func (r resolver) merged(name string, kind parse.JoinKind, pair []*expr.Expr) *expr.Expr {
	return r.combined(name, pair, func(column *expr.Expr, pair []*expr.Expr) bool {
		value, err := binder{pass: r.pass}.merged(kind, pair)
		if err != nil {
			return false
		}
		column.Type = value.Type
		r.columns.link(column, value)
		return true
	})
}

// typesOf returns the types of what bind makes of some expressions, or nil if they cannot be known.
func (r resolver) typesOf(syntax []*parse.Expr, bind func(binder) ([]*expr.Expr, error)) (found []*types.Type) {
	b, isExact := r.typer(syntax...)
	if !isExact {
		return nil
	}
	values, err := bind(b)
	if err != nil {
		return nil
	}
	for _, value := range values {
		found = append(found, value.Type)
	}
	return found
}

// typer returns a binder for some expressions, which takes their subqueries for NULL.
// isExact says that they have none, and that the types of their columns are known.
func (r resolver) typer(syntax ...*parse.Expr) (_ binder, isExact bool) {
	b := binder{planner: r.planner, pass: r.pass, scope: r.scope, outputs: r.outputs, skipsSubqueries: true}
	isExact = true
	for _, e := range syntax {
		e.Walk(func(part *parse.Expr) {
			if part.Query != nil || part.Kind == parse.Column && !r.settleTypesAt(part.Path) {
				isExact = false
			}
		})
	}
	return b, isExact
}

// settleTypesAt is settleType for whichever column a path may mean.
func (r resolver) settleTypesAt(path parse.Path) bool {
	isKnown := true
	settle := func(s *scope) (isFound bool) {
		found, _ := s.find(path)
		for _, at := range found {
			isKnown = r.settleType(s.columns[at].value) && isKnown
		}
		return found != nil
	}
	if r.outputs != nil {
		settle(r.outputs)
	}
	for s := r.scope; s != nil && !settle(s); s = s.outer {
		continue
	}
	return isKnown
}
