package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// side is a bound side of a join.
type side struct {
	node  Node
	scope *scope
}

func (b binder) newJoin(kind JoinKind, left, right Node, name string, span fault.Span) (*Join, error) {
	if err := b.countJoin(span); err != nil {
		return nil, err
	}
	return &Join{Kind: kind, Left: left, Right: right, Name: name}, nil
}

func (b binder) join(j *parse.Join) (_ Node, _ *scope, err error) {
	var left, right side
	left.node, left.scope, err = b.from(j.Left)
	if err != nil {
		return nil, nil, err
	}
	if u, alias := lateralUnnestOf(j); u != nil {
		return b.joinUnnest(j, left, u, alias)
	}
	around := b
	if isLateral(j.Right) {
		around = b.inside(left.scope)
	}
	right.node, right.scope, err = around.from(j.Right)
	if err != nil {
		return nil, nil, err
	}
	n, err := b.newJoin(InnerJoin, left.node, right.node, "a join", j.Span)
	if err != nil {
		return nil, nil, err
	}
	switch j.Kind {
	case parse.LeftJoin:
		n.Kind = LeftJoin
	case parse.RightJoin:
		n.Kind, n.Left, n.Right = LeftJoin, n.Right, n.Left
	case parse.FullJoin:
		n.Kind = FullJoin
	}
	if isLateral(j.Right) {
		if outer := slices.DeleteFunc(outerColumns(right.node), madeIn(left.node).lacks); len(outer) > 0 {
			return b.joinLateral(j, n, left, right, outer)
		}
	}
	if j.Using != nil {
		return b.joinUsing(j, n, left.scope, right.scope)
	}
	b = b.inside(left.scope.beside(right.scope))
	if n.Kind == InnerJoin {
		joined, err := b.where(n, j.On, "ON")
		return joined, b.scope, err
	}
	condition, err := b.withoutJoins("the ON of an outer join").condition(j.On, "ON")
	n.Terms = slices.Clone(condition.Conjuncts())
	return n, b.scope, err
}

// where filters the rows of input by a clause.
func (b binder) where(input Node, syntax *parse.Expr, clause string) (Node, error) {
	condition, err := b.condition(syntax, clause)
	if err == nil {
		err = b.takeCopiesInBranches(input, condition)
	}
	if err != nil {
		return nil, err
	}
	return b.filter(input, condition)
}

// lateralUnnestOf returns the right side of a join if that is an UNNEST which may name the columns of the left.
func lateralUnnestOf(j *parse.Join) (u *parse.Unnest, alias *parse.Aliased) {
	if j.Kind == parse.RightJoin || j.Kind == parse.FullJoin || j.Using != nil {
		return nil, nil
	}
	right := j.Right
	alias, hasAlias := right.(*parse.Aliased)
	if hasAlias {
		right = alias.Relation
	}
	u, _ = right.(*parse.Unnest)
	return u, alias
}

// joinUnnest binds a join whose right side is an UNNEST, which may name the columns of the left.
func (b binder) joinUnnest(j *parse.Join, left side, u *parse.Unnest, alias *parse.Aliased) (Node, *scope, error) {
	n, elements, err := b.inside(left.scope).unnest(left.node, u)
	if err == nil && alias != nil {
		elements, err = renamed(elements.columns, alias.Name, alias.Columns)
	}
	if err != nil {
		return nil, nil, err
	}
	b = b.inside(left.scope.beside(elements))
	n.KeepsEmpty = j.Kind == parse.LeftJoin
	joined, err := b.where(n, j.On, "ON")
	if err == nil && n.KeepsEmpty && joined != Node(n) {
		err = fault.At(j.On.Span, fault.ErrUnsupported, "LEFT JOIN UNNEST is supported only with ON TRUE")
	}
	return joined, b.scope, err
}

// joinUsing makes one column of each pair that USING names.
func (b binder) joinUsing(j *parse.Join, n *Join, left, right *scope) (Node, *scope, error) {
	both := left.beside(right)
	values := make([]*expr.Expr, len(j.Using))
	for i, name := range j.Using {
		var pair []*expr.Expr
		offset := 0
		for _, s := range []*scope{left, right} {
			at, err := b.inside(s).usedColumn(name)
			if err != nil {
				return nil, nil, err
			}
			column := &both.columns[offset+at]
			column.hidden, column.needsQualifier = true, true
			pair = append(pair, both.reference(*column, name.Span))
			offset += len(s.columns)
		}
		equal, err := expr.Operator(expr.Equal, name.Span, pair...)
		if err == nil {
			values[i], err = b.merged(j.Kind, pair)
		}
		if err != nil {
			return nil, nil, err
		}
		n.Terms = append(n.Terms, equal)
	}
	joined, values := b.compute(n, values)
	both.addMerged(j.Using, values)
	return joined, both, nil
}

// usedColumn returns the position in b's scope, which is one side of a join, of a column that USING names.
func (b binder) usedColumn(name parse.Name) (int, error) {
	found := b.scope.matching(nil, name.Text)
	if found == nil {
		return 0, fault.At(name.Span, fault.ErrNotFound, "USING needs the column %q on both sides of the join", name.Text)
	}
	column, err := b.scope.only(found, name)
	if err == nil {
		err = b.checkReadable(column.value, name.Span)
	}
	return found[0], err
}

// merged returns the value that USING makes of a pair of columns.
func (b binder) merged(kind parse.JoinKind, pair []*expr.Expr) (*expr.Expr, error) {
	if _, err := expr.Unify(pair, "USING"); err != nil {
		return nil, err
	}
	switch kind {
	case parse.RightJoin:
		return pair[1], nil
	case parse.FullJoin:
		return function.Call("coalesce", pair[0].Span, pair...)
	case parse.InnerJoin:
		if pair[0].Op == expr.OpColumn {
			b.columns.link(pair[0], pair[1])
		}
	}
	return pair[0], nil
}
