package expr

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

// Types returns the types of expressions.
func Types(exprs []*Expr) []*types.Type {
	result := make([]*types.Type, len(exprs))
	for i, e := range exprs {
		result[i] = e.Type
	}
	return result
}

// ColumnsOf returns the columns that some expressions name, ascending.
func ColumnsOf(exprs ...*Expr) (columns []int) {
	for _, e := range exprs {
		e.Walk(func(part *Expr) {
			if part.Op == OpColumn {
				columns = append(columns, part.Column)
			}
		})
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Size returns the number of e's parts.
func (e *Expr) Size() (size int) {
	e.Walk(func(*Expr) { size++ })
	return size
}

// IsCall reports whether e applies the named function or operator, and is no test against constants.
func (e *Expr) IsCall(name string) bool { return e.Op == OpCall && e.Name == name }

// ChangesOnlyZone reports whether e is its first argument in another time zone, and so equals it.
func (e *Expr) ChangesOnlyZone() bool { return e.IsCall(AtTimeZone) || e.IsCall("at_timezone") }

// fieldName returns the name of the field, if e is one of a struct.
func (e *Expr) fieldName() (name string, isField bool) {
	if e.Op != OpCall {
		return "", false
	}
	return strings.CutPrefix(e.Name, ".")
}

// WithoutFields returns the struct of which e is a field at any depth, or else e itself.
func (e *Expr) WithoutFields() *Expr {
	if _, isField := e.fieldName(); isField {
		return e.Args[0].WithoutFields()
	}
	return e
}

func (e *Expr) isComparison() bool { return e.Op == OpCall && mirrored[e.Name] != "" }

// totalOperators are those, besides comparisons and fields, that have a result for every value.
var totalOperators = []string{Not, IsNull, IsDistinct, RowName, InLongList, promotion, "try_cast"}

// CannotFail reports whether no value makes e an error.
func (e *Expr) CannotFail() bool {
	_, isField := e.fieldName()
	isTotalFunction := e.has(NeverFails) || e.has(FailsOnlyForPattern) && e.Args[1].Op == OpConstant
	if e.Op == OpCall && !isField && !e.isComparison() && !isTotalFunction && !slices.Contains(totalOperators, e.Name) {
		return false
	}
	return e.Op == OpTry || !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.CannotFail() })
}

// nullPassingOperators are those, besides comparisons and fields, that are sure to give NULL for a NULL.
var nullPassingOperators = []string{Not, InLongList, promotion, "cast", "try_cast", "+", "-", "*", "/", "%", "negate", "like", "concat"}

// PassesNulls reports whether e is sure to be NULL where any of its arguments is.
func (e *Expr) PassesNulls() bool {
	_, isField := e.fieldName()
	return e.Op == OpTest || isField || e.isComparison() || e.has(PassesNulls) || e.Op == OpCall && slices.Contains(nullPassingOperators, e.Name)
}

// IsNullWith reports whether e is sure to be NULL where the columns that isNull picks are.
func (e *Expr) IsNullWith(isNull func(column *Expr) bool) bool {
	if e.Op == OpColumn {
		return isNull(e)
	}
	return e.PassesNulls() && slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.IsNullWith(isNull) })
}

// Substitute returns e with the columns for which value gives an expression, of the same type, replaced.
// What that makes constant is folded, and a comparison with a new constant becomes a test.
func (e *Expr) Substitute(value func(column *Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if e.Op == OpColumn {
		if replacement := value(e); replacement != nil {
			return replacement
		}
		return e
	}
	if len(e.Args) == 0 {
		return e
	}
	changed := *e
	changed.Args = make([]*Expr, len(e.Args))
	hasNewConstant := false
	for i, arg := range e.Args {
		changed.Args[i] = arg.Substitute(value)
		hasNewConstant = hasNewConstant || changed.Args[i].Op == OpConstant && arg.Op != OpConstant
	}
	switch {
	case !hasNewConstant || e.Op == OpAggregate || e.Op == OpWindow || e.Op == OpDeferred:
		return &changed
	case e.isComparison() || e.Op == OpAnd || e.Op == OpOr:
		return must(Operator(e.Name, e.Span, changed.Args...))
	default:
		return fold(&changed)
	}
}

// HasPlaceholder reports whether a part of e stands for a value that only its surroundings give.
func (e *Expr) HasPlaceholder() bool {
	return e.Any(func(part *Expr) bool {
		return part.Op == OpVariable || part.Op == OpAggregate || part.Op == OpWindow || part.Op == OpDeferred
	})
}
