package plan

import (
	"github.com/minisql/minisql/internal/expr"
	"github.com/minisql/minisql/internal/prune"
	"github.com/minisql/minisql/internal/types"
)

// testOps gives, for the name of a test, its predicate and that of its negation. The negation of
// a < 1 also holds for NaN, but there are bounds only where there is no NaN.
var testOps = map[string][2]prune.Op{
	"=": {prune.In, prune.NotIn}, "in": {prune.In, prune.NotIn}, "<>": {prune.NotIn, prune.In},
	"<": {prune.Less, prune.GreaterOrEqual}, "<=": {prune.LessOrEqual, prune.Greater},
	">": {prune.Greater, prune.LessOrEqual}, ">=": {prune.GreaterOrEqual, prune.Less},
}

// prunable returns a predicate that holds wherever e is true or, if negated, false.
func prunable(e *expr.Expr, negated bool) *prune.Predicate {
	side, never := types.Bool(negated), &prune.Predicate{Op: prune.Or}
	switch e.Op {
	case expr.OpAnd, expr.OpOr:
		op := prune.Or
		if (e.Op == expr.OpAnd) != negated {
			op = prune.And
		}
		return prune.Join(op, e.Args, func(term *expr.Expr) *prune.Predicate { return prunable(term, negated) })
	case expr.OpConstant:
		if e.Value.Null || e.Value.Int == side {
			return never
		}
		return nil
	case expr.OpColumn:
		return &prune.Predicate{Op: prune.In, Column: e.Column, Type: e.Type, Values: []types.Value{{Int: 1 - side}}}
	}
	if e.Name == "not" {
		return prunable(e.Args[0], !negated)
	}
	column := e.Args[0].Operand()
	ops, isComparison := testOps[e.Name]
	switch {
	case column.Op != expr.OpColumn:
		return nil
	case e.Name == "is null":
		return &prune.Predicate{Op: [2]prune.Op{prune.IsNull, prune.IsNotNull}[side], Column: column.Column, Type: column.Type}
	case e.Op != expr.OpTest || !isComparison:
		return nil
	case ops[side] == prune.In && len(e.Values) == 0, e.HasNull && negated:
		return never
	default:
		return &prune.Predicate{Op: ops[side], Column: column.Column, Type: e.Args[0].Type, Values: e.Values}
	}
}

// WhyNoKeys says why the filter gives an index on the column at a position nothing to look up.
func (s *Scan) WhyNoKeys(position int) string {
	if !s.Filter.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Column == position }) {
		return "the filter does not name its column"
	}
	reason := "the column is inside an expression, or is not compared with a constant by = or IN"
	inBranch := false
	// Each term is reduced alone, because an OR with one unreadable branch reduces to nothing.
	var visit func(e *expr.Expr, negated bool)
	visit = func(e *expr.Expr, negated bool) {
		if e.Op == expr.OpAnd || e.Op == expr.OpOr || e.Op == expr.OpCall && e.Name == "not" {
			for _, arg := range e.Args {
				visit(arg, negated != (e.Name == "not"))
			}
			return
		}
		switch leaf := prunable(e, negated); {
		case leaf == nil || leaf.Op == prune.Or || leaf.Column != position:
		case leaf.Op == prune.In:
			inBranch = true
		case leaf.Op == prune.NotIn || leaf.Op == prune.IsNull || leaf.Op == prune.IsNotNull:
			reason = "only = and IN can use it, not <>, NOT IN or a test for NULL"
		default:
			reason = "only = and IN can use it, not a range"
		}
	}
	if visit(s.Filter, false); inBranch {
		return "another OR branch has no index"
	}
	return reason
}
