package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

var boolean = types.Of(types.Boolean)

// binder turns syntax into nodes and typed expressions. It is copied for each place in a statement.
type binder struct {
	*planner
	*pass
	scope *scope
	// within is the use of the WITH query that is being bound, if any.
	within *tableUse
	// outputs are the select list, whose names come first in ORDER BY.
	outputs *scope
	// aliases are the select list too, for a name in a later clause that no column has.
	aliases *scope
	// restate, if set, gives the path in the scope for one that is written.
	restate func(parse.Path) parse.Path
	// joinless, if set, names a place where a subquery cannot become a join.
	joinless string
	// branches are the INs that can prune only as lists, because they stand in an OR.
	branches map[*parse.Expr]bool
	// variables are the parameters of the lambdas around the expression, the innermost last.
	variables []lambdaParameters
}

// inside returns a binder for the expressions of a scope.
func (b binder) inside(s *scope) binder {
	return binder{planner: b.planner, pass: b.pass, scope: s, within: b.within}
}

func (b binder) withoutJoins(place string) binder {
	b.joinless = place
	return b
}

// condition binds the optional condition of a clause that comes before grouping.
func (b binder) condition(syntax *parse.Expr, clause string) (*expr.Expr, error) {
	if syntax == nil {
		return nil, nil
	}
	b.branches = map[*parse.Expr]bool{}
	b.findBranches(syntax, false)
	e, err := b.bind(syntax)
	if err == nil {
		err = b.refuseSummaries(e, clause)
	}
	if err != nil {
		return nil, err
	}
	return expr.Condition(expr.MergeEqualities(e), clause)
}

func (b binder) findBranches(e *parse.Expr, inOr bool) {
	if e.Kind == parse.In && e.Query != nil {
		b.branches[e] = inOr
	}
	if connective, terms := splitSyntax(e); connective != expr.Not {
		for _, term := range terms {
			b.findBranches(term, inOr || connective == expr.OrName)
		}
	}
}

// having merges no equalities, since each term may have to be recognised as a key.
func (b binder) having(syntax *parse.Expr) (*expr.Expr, error) {
	if syntax == nil {
		return nil, nil
	}
	e, err := b.bind(syntax)
	if err == nil {
		err = b.refuseWindows(e, "HAVING")
	}
	if err != nil {
		return nil, err
	}
	return expr.Condition(e, "HAVING")
}

// refuseSummaries fails if e has an aggregate or a window.
func (b binder) refuseSummaries(e *expr.Expr, place string) error {
	err := b.refuseWindows(e, place)
	e.Walk(func(part *expr.Expr) {
		if isAggregate(part) && err == nil {
			err = fault.At(part.Span, fault.ErrInvalid, "the aggregate %s cannot stand in %s", part.Name, place)
		}
	})
	return err
}

// scalars binds expressions that may have neither an aggregate nor a window.
func (b binder) scalars(syntax []*parse.Expr, place string) ([]*expr.Expr, error) {
	exprs, err := b.bindAll(syntax)
	for i := 0; err == nil && i < len(exprs); i++ {
		err = b.refuseSummaries(exprs[i], place)
	}
	return exprs, err
}

func (b binder) bindAll(syntax []*parse.Expr) (_ []*expr.Expr, err error) {
	exprs := make([]*expr.Expr, len(syntax))
	for i := 0; err == nil && i < len(syntax); i++ {
		exprs[i], err = b.bind(syntax[i])
	}
	return exprs, err
}

func (b binder) bind(e *parse.Expr) (*expr.Expr, error) {
	if err := b.Budget.Take(bytesPerExpr + copiesOfText*len(e.Literal.Value.Text)); err != nil {
		return nil, err
	}
	switch e.Kind {
	case parse.Column:
		return b.column(e.Path)
	case parse.Constant:
		return expr.Constant(e.Literal.Type, e.Literal.Value, e.Span), nil
	case parse.Star:
		return nil, fault.At(e.Span, fault.ErrSyntax, "* can stand only in a select list and in count(*)")
	case parse.Call:
		return b.call(e)
	case parse.Variable:
		return b.variable(e.Path)
	case parse.Lambda:
		return nil, fault.At(e.Span, fault.ErrUnsupported, "a lambda is not supported in this function")
	case parse.Scalar, parse.Exists:
		return b.subquery(e, nil)
	}
	args, err := b.bindAll(e.Args)
	if err != nil {
		return nil, err
	}
	switch e.Kind {
	case parse.Cast:
		return expr.Cast(args[0], e.Literal.Type, e.Name == "try_cast", e.Span)
	case parse.Field:
		return b.columns.fieldsOf(args[0], e.Path)
	case parse.Case:
		return expr.Case(args, e.Span)
	case parse.Switch:
		return bindSwitch(args[0], args[1:], e.Span)
	default:
		return b.in(e, args[0], args[1:])
	}
}

func bindSwitch(value *expr.Expr, args []*expr.Expr, span fault.Span) (*expr.Expr, error) {
	var whens []*expr.Expr
	for i := 0; i < len(args)-1; i += 2 {
		whens = append(whens, args[i])
	}
	tests, err := expr.Comparisons(value, whens, span, expr.Equal)
	if err != nil {
		return nil, err
	}
	for i, test := range tests {
		args[2*i] = test
	}
	return expr.Case(args, span)
}

func (b binder) in(e *parse.Expr, value *expr.Expr, list []*expr.Expr) (*expr.Expr, error) {
	if e.Query != nil {
		return b.subquery(e, value)
	}
	if slices.ContainsFunc(list, func(item *expr.Expr) bool { return item.Op != expr.OpConstant }) {
		tests, err := expr.Comparisons(value, list, e.Span, expr.Equal)
		if err != nil {
			return nil, err
		}
		return withListsOfFields(value, list, expr.Known(expr.OrName, tests...)), nil
	}
	if e.List != nil {
		return expr.In(value, membersOf(e.List), b.Budget, e.Span)
	}
	constants := expr.MembersAt(len(list), func(i int) expr.Member {
		return expr.Member{Type: list[i].Type, Value: list[i].Value, Span: list[i].Span}
	})
	return expr.In(value, constants, b.Budget, e.Span)
}

// withListsOfFields puts an IN for each field before the test of a row against many, so that few rows meet each of those.
func withListsOfFields(value *expr.Expr, rows []*expr.Expr, test *expr.Expr) *expr.Expr {
	const manyRows = 8
	isOther := func(row *expr.Expr) bool { return !row.IsCall(expr.RowName) }
	if len(rows) < manyRows || isOther(value) || slices.ContainsFunc(rows, isOther) {
		return test
	}
	var terms []*expr.Expr
	for at, field := range value.Args {
		if slices.ContainsFunc(rows, func(row *expr.Expr) bool { return row.Args[at].Op != expr.OpConstant }) {
			continue
		}
		constants := expr.MembersAt(len(rows), func(i int) expr.Member {
			return expr.Member{Type: rows[i].Args[at].Type, Value: rows[i].Args[at].Value, Span: rows[i].Span}
		})
		if among, err := expr.In(field, constants, nil, field.Span); err == nil {
			terms = append(terms, among)
		}
	}
	return expr.And(append(terms, test)...)
}
