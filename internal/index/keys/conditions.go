package keys

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

func among(s index.Subject, as *types.Type, values ...types.Value) index.Condition {
	cannotEqual := func(v types.Value) bool { return v.Null || as.IsFloat() && math.IsNaN(v.Float) }
	if slices.ContainsFunc(values, cannotEqual) {
		values = slices.DeleteFunc(slices.Clone(values), cannotEqual)
	}
	return index.Condition{Subject: s, Type: as, Values: values}
}

// conditionsOf returns what follows from a test that is true or, if negated, false.
func conditionsOf(test *expr.Expr, negated bool) (conditions []index.Condition) {
	conditions = append(conditions, among(index.Subject{Value: test}, test.Type, types.Value{Int: types.Bool(!negated)}))
	for c, ok := firstCondition(test, negated); ok; c, ok = innerCondition(c) {
		conditions = append(conditions, c)
	}
	return conditions
}

func firstCondition(test *expr.Expr, negated bool) (index.Condition, bool) {
	if text, needles := test.Needles(negated); needles != nil {
		return index.Condition{Subject: index.Subject{Value: text}, Needles: needles}, true
	}
	if test.Tokens != nil {
		return index.Condition{Subject: index.Subject{Value: test.Args[0]}, Tokens: test.Tokens}, !negated
	}
	isEquality := test.Name == expr.Equal || test.Name == expr.InName
	switch {
	case test.Op == expr.OpTest && (isEquality && !negated || test.Name == "<>" && negated):
		return among(index.Subject{Value: test.Args[0].Operand()}, test.Args[0].Type, test.Values...), true
	case test.IsCall(expr.IsDistinct) && negated:
		return sameAsConstant(test.Args[0], test.Args[1])
	case negated:
		return index.Condition{}, false
	case test.IsCall("contains") && test.Args[1].Op == expr.OpConstant:
		return among(index.ElementsOf(test.Args[0]), test.Args[1].Type, test.Args[1].Value), true
	case test.IsCall(function.ArraysOverlap):
		return overlapWithConstants(test.Args[0], test.Args[1])
	default:
		return index.Condition{}, false
	}
}

func sameAsConstant(a, b *expr.Expr) (index.Condition, bool) {
	if a.Op == expr.OpConstant {
		a, b = b, a
	}
	c := among(index.Subject{Value: a.Operand()}, a.Type, b.Value)
	return c, b.Op == expr.OpConstant && len(c.Values) == 1
}

func overlapWithConstants(a, b *expr.Expr) (index.Condition, bool) {
	if _, _, isConstant := a.ConstantElements(); isConstant {
		a, b = b, a
	}
	written, values, isConstant := b.ConstantElements()
	as := b.Type.Fields[0].Type
	promoted := make([]types.Value, len(values))
	for i := 0; isConstant && i < len(values); i++ {
		promoted[i], isConstant = types.Promote(values[i], written, as)
	}
	if !isConstant || a.Operand().Type.Kind != types.List {
		return index.Condition{}, false
	}
	return among(index.ElementsOf(a.Operand()), as, promoted...), true
}

// innerCondition returns what a condition implies of an expression within its subject, if anything.
func innerCondition(c index.Condition) (index.Condition, bool) {
	switch e := c.Value; {
	case e == nil:
		return c, false
	case e.Op == expr.OpTry:
		c.Value = e.Args[0]
		return c, true
	case e.ChangesOnlyZone():
		c.Value = e.Args[0].Operand()
		return c, true
	case e.IsCall("cast") || e.IsCall("try_cast"):
		if inner, isExact := beforeCast(c); isExact {
			return inner, true
		}
	}
	if c.Of != nil {
		return c, false
	}
	var isElement bool
	c.Subject, isElement = asElement(c.Value)
	return c, isElement
}

// beforeCast undoes a cast that fails for no value, and keeps different values apart.
func beforeCast(c index.Condition) (_ index.Condition, isExact bool) {
	operand, to := c.Value.Args[0], c.Value.Type
	from := operand.Type
	inner := c
	inner.Value = operand
	switch {
	case from.Kind == types.Varchar && to.Kind == types.Varchar:
		return inner, to.Length == 0
	case !c.IsEquality():
		return c, false
	case integerCellsIn(c.Value) != nil && c.Type.IsExact() && c.Type.Scale == 0:
		inner.Type, inner.Values = types.Of(types.Varchar), printed(c.Type, c.Values)
		return inner, true
	case from.IsExact() && to.IsExact():
		wide, narrow := to.AsDecimal(), from.AsDecimal()
		holdsAll := wide.Scale >= narrow.Scale && wide.Precision-wide.Scale >= narrow.Precision-narrow.Scale
		return inner, holdsAll && (to.Kind == types.Decimal || from.IsInteger() || narrow.Precision < wide.Precision)
	case from.IsInteger() && to.Kind == types.Double, from.Kind == types.Real && to.Kind == types.Double, from.Kind == types.Date && to.Kind == types.Timestamp:
		return inner, true
	case c.Type.Kind == types.Varchar && to.Length == 0 && from.IsExact():
		inner.Type, inner.Values = from, printedAs(from, c.Values)
		return inner, true
	case from.Kind == types.Varchar && to.Kind == types.Binary, from.Kind == types.Binary && c.Type.Kind == types.Varchar && to.Length == 0:
		inner.Type = from
		return inner, true
	default:
		return c, false
	}
}

// integerCellsIn returns the column of CSV that e reads as numbers, if each of those has only one text there. Otherwise it returns nil.
func integerCellsIn(e *expr.Expr) *expr.Expr {
	if !e.IsCall("cast") && !e.IsCall("try_cast") {
		return nil
	}
	cells := e.Args[0]
	if cells.Op != expr.OpColumn || !cells.Type.IsCell() || !cells.Type.Key.AreIntegers || !e.Type.Equal(cells.Type.Key.Number) {
		return nil
	}
	return cells
}

func printed(t *types.Type, numbers []types.Value) []types.Value {
	texts := make([]types.Value, len(numbers))
	for i, number := range numbers {
		texts[i].Text = string(types.AppendText(nil, t, number))
	}
	return texts
}

// printedAs returns the numbers of an exact type whose texts are given. As in Narrow, a file may hold one wider than its type.
func printedAs(t *types.Type, texts []types.Value) (values []types.Value) {
	widest := types.Of(types.BigInt)
	if t.Kind == types.Decimal {
		widest = types.DecimalOf(types.MaxPrecision, t.Scale)
	}
	for _, text := range texts {
		value, err := types.Parse(text.Text, widest)
		if err == nil && string(types.AppendText(nil, t, value)) == text.Text {
			values = append(values, value)
		}
	}
	return values
}

// asElement restates a subscript, or a function of one, as that function of some element.
// The function must give NULL for the NULL of a missing element, which no condition is true of.
func asElement(e *expr.Expr) (index.Subject, bool) {
	if e.IsCall("[]") || e.IsCall("element_at") {
		return index.ElementsOf(e.Args[0]), true
	}
	if e.Op != expr.OpCall || !e.PassesNulls() || slices.ContainsFunc(e.Args[1:], expr.HasFreeVariable) {
		return index.Subject{}, false
	}
	inner, isElement := asElement(e.Args[0])
	if !isElement || inner.Value == nil {
		return index.Subject{}, false
	}
	outer := *e
	outer.Args = append([]*expr.Expr{inner.Value}, e.Args[1:]...)
	return index.Subject{Of: inner.Of, Value: &outer}, true
}
