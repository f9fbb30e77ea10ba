package keys

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// claim is what a test says of a subject in the rows that pass it: that it is one of some values, or that it holds some needles.
type claim struct {
	subject
	as      *types.Type   // in which the values are compared
	values  []types.Value // neither NULL nor NaN
	needles *prune.Predicate
}

func (c claim) predicate() *prune.Predicate {
	return &prune.Predicate{Op: prune.In, Type: c.as, Values: c.values}
}

func among(s subject, as *types.Type, values ...types.Value) claim {
	cannotEqual := func(v types.Value) bool { return v.Null || as.IsFloat() && math.IsNaN(v.Float) }
	if slices.ContainsFunc(values, cannotEqual) {
		values = slices.DeleteFunc(slices.Clone(values), cannotEqual)
	}
	return claim{subject: s, as: as, values: values}
}

// claimsOf returns what follows from a test that is true or, if negated, false.
func claimsOf(test *expr.Expr, negated bool) (claims []claim) {
	claims = append(claims, among(subject{value: test}, test.Type, types.Value{Int: types.Bool(!negated)}))
	for c, ok := firstClaim(test, negated); ok; c, ok = c.inner() {
		claims = append(claims, c)
	}
	return claims
}

func firstClaim(test *expr.Expr, negated bool) (claim, bool) {
	if text, needles := test.Needles(negated); needles != nil {
		return claim{subject: subject{value: text}, needles: needles}, true
	}
	isEquality := test.Name == expr.Equal || test.Name == expr.InName
	switch {
	case test.Op == expr.OpTest && (isEquality && !negated || test.Name == "<>" && negated):
		return among(subject{value: test.Args[0].Operand()}, test.Args[0].Type, test.Values...), true
	case test.IsCall(expr.IsDistinct) && negated:
		return sameAsConstant(test.Args[0], test.Args[1])
	case negated:
		return claim{}, false
	case test.IsCall("contains") && test.Args[1].Op == expr.OpConstant:
		return among(elementsOf(test.Args[0]), test.Args[1].Type, test.Args[1].Value), true
	case test.IsCall(function.ArraysOverlap):
		return overlapWithConstants(test.Args[0], test.Args[1])
	default:
		return claim{}, false
	}
}

func sameAsConstant(a, b *expr.Expr) (claim, bool) {
	if a.Op == expr.OpConstant {
		a, b = b, a
	}
	c := among(subject{value: a.Operand()}, a.Type, b.Value)
	return c, b.Op == expr.OpConstant && len(c.values) == 1
}

func overlapWithConstants(a, b *expr.Expr) (claim, bool) {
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
		return claim{}, false
	}
	return among(elementsOf(a.Operand()), as, promoted...), true
}

// inner returns what a claim implies of an expression within its subject, if anything.
func (c claim) inner() (claim, bool) {
	switch e := c.value; {
	case e == nil:
		return c, false
	case e.Op == expr.OpTry:
		c.value = e.Args[0]
		return c, true
	case e.ChangesOnlyZone():
		c.value = e.Args[0].Operand()
		return c, true
	case e.IsCall("cast") || e.IsCall("try_cast"):
		if inner, isExact := c.beforeCast(); isExact {
			return inner, true
		}
	}
	if c.of != nil {
		return c, false
	}
	var isElement bool
	c.subject, isElement = asElement(c.value)
	return c, isElement
}

// beforeCast undoes a cast that fails for no value, and keeps different values apart.
func (c claim) beforeCast() (_ claim, isExact bool) {
	source, to := c.value.Args[0], c.value.Type
	from := source.Type
	inner := c
	inner.value = source
	switch {
	case from.Kind == types.Varchar && to.Kind == types.Varchar:
		return inner, to.Length == 0
	case c.needles != nil:
		return c, false
	case from.IsExact() && to.IsExact():
		wide, narrow := to.AsDecimal(), from.AsDecimal()
		holdsAll := wide.Scale >= narrow.Scale && wide.Precision-wide.Scale >= narrow.Precision-narrow.Scale
		return inner, holdsAll && (to.Kind == types.Decimal || from.IsInteger() || narrow.Precision < wide.Precision)
	case from.IsInteger() && to.Kind == types.Double, from.Kind == types.Real && to.Kind == types.Double, from.Kind == types.Date && to.Kind == types.Timestamp:
		return inner, true
	case c.as.Kind == types.Varchar && to.Length == 0 && from.IsExact():
		inner.as, inner.values = from, printedAs(from, c.values)
		return inner, true
	case from.Kind == types.Varchar && to.Kind == types.Binary, from.Kind == types.Binary && c.as.Kind == types.Varchar && to.Length == 0:
		inner.as = from
		return inner, true
	default:
		return c, false
	}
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
// The function must give NULL for the NULL of a missing element, which no claim is true of.
func asElement(e *expr.Expr) (subject, bool) {
	if e.IsCall("[]") || e.IsCall("element_at") {
		return elementsOf(e.Args[0]), true
	}
	if e.Op != expr.OpCall || !e.PassesNulls() || slices.ContainsFunc(e.Args[1:], expr.HasFreeVariable) {
		return subject{}, false
	}
	inner, isElement := asElement(e.Args[0])
	if !isElement || inner.value == nil {
		return subject{}, false
	}
	outer := *e
	outer.Args = append([]*expr.Expr{inner.value}, e.Args[1:]...)
	return subject{inner.of, &outer}, true
}
