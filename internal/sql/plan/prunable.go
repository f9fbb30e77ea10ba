package plan

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// testOps gives, for the name of a test, its predicate.
var testOps = map[string]prune.Op{
	expr.Equal: prune.In, expr.InName: prune.In, "<>": prune.NotIn,
	"<": prune.Less, "<=": prune.LessOrEqual, ">": prune.Greater, ">=": prune.GreaterOrEqual,
}

// negations gives the opposite of each predicate. That of a < 1 also holds for NaN, but there are
// bounds only where there is no NaN.
var negations = map[prune.Op]prune.Op{
	prune.In: prune.NotIn, prune.NotIn: prune.In, prune.IsNull: prune.IsNotNull,
	prune.Less: prune.GreaterOrEqual, prune.GreaterOrEqual: prune.Less,
	prune.Greater: prune.LessOrEqual, prune.LessOrEqual: prune.Greater,
}

// Prunable returns a predicate that holds wherever a condition on a scan's columns is true.
func Prunable(condition *expr.Expr) *prune.Predicate {
	return Reduce(condition, false, prunableTest)
}

// Reduce returns the ANDs and ORs of a condition or, if negated, of its negation, over what leaf makes of each test.
func Reduce(condition *expr.Expr, negated bool, leaf func(test *expr.Expr, negated bool) *prune.Predicate) *prune.Predicate {
	return reducer[*expr.Expr, prune.Predicate]{splitExpr, leaf, joinPredicates}.reduce(condition, negated)
}

func joinPredicates(connective string, terms []*prune.Predicate) *prune.Predicate {
	op := prune.Or
	if connective == expr.AndName {
		op = prune.And
	}
	return prune.Join(op, terms, func(term *prune.Predicate) *prune.Predicate { return term })
}

// prunableTest returns a predicate that holds wherever e is true or, if negated, false.
func prunableTest(e *expr.Expr, negated bool) *prune.Predicate {
	wanted := types.Value{Int: types.Bool(!negated)}
	never := &prune.Predicate{Op: prune.Or}
	switch {
	case e.Op == expr.OpConstant && e.Value == wanted:
		return nil
	case e.Op == expr.OpConstant:
		return never
	case e.Op == expr.OpColumn:
		return &prune.Predicate{Op: prune.In, Column: e.Column, Type: e.Type, Values: []types.Value{wanted}}
	case len(e.Args) == 0 || e.Args[0].Operand().Op != expr.OpColumn:
		return nil
	}
	op, isComparison := testOps[e.Name]
	if e.IsCall(expr.IsNull) {
		op = prune.IsNull
	} else if e.Op != expr.OpTest || !isComparison {
		return nil
	}
	if negated {
		op = negations[op]
	}
	if op == prune.In && len(e.Values) == 0 || e.HasNull && negated {
		return never
	}
	return &prune.Predicate{Op: op, Column: e.Args[0].Operand().Column, Type: e.Args[0].Type, Values: e.Values}
}

// WhyNoKeys says why a filter has no = or IN for the column at a position.
func (n *Scan) WhyNoKeys(position int) string {
	if !n.Filter.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && e.Column == position }) {
		return "the filter does not name its column"
	}
	reason := "the column is inside an expression, or is not compared with a constant by = or IN"
	// Each test is reduced alone, because an OR with one unreadable branch reduces to nothing.
	implied(n.Filter, func(test *expr.Expr, negated bool) bool {
		switch leaf := prunableTest(test, negated); {
		case leaf == nil || leaf.Op == prune.Or || leaf.Op == prune.In || leaf.Column != position:
		case leaf.Op == prune.NotIn || leaf.Op == prune.IsNull || leaf.Op == prune.IsNotNull:
			reason = "only = and IN can use it, not <>, NOT IN or a test for NULL"
		default:
			reason = "only = and IN can use it, not a range"
		}
		return true
	})
	return reason
}
