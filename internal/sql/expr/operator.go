package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
)

// The names of the operators that planning and the functions build or look for, in syntax as well.
const (
	AndName    = "and"
	OrName     = "or"
	InName     = "in"
	Not        = "not"
	Equal      = "="
	IsNull     = "is null"
	IsDistinct = "is distinct from"
	ArrayName  = "array"
	AtTimeZone = "at time zone"
)

// IsOperatorName reports whether name is that of an operator.
func IsOperatorName(name string) bool { return operator(name) != nil }

// Operator returns the operator with such a name applied to arguments.
func Operator(name string, span fault.Span, args ...*Expr) (*Expr, error) {
	bind := operator(name)
	if bind == nil {
		return nil, fault.At(span, fault.ErrNotFound, "unknown operator %q", name)
	}
	return bind(&Call{Name: name, Args: slices.Clone(args), Span: span})
}

func operator(name string) Binder {
	switch name {
	case "and", "or":
		return bindLogic
	case "not":
		return bindNot
	case "=", "<>", "<", "<=", ">", ">=":
		return bindComparison
	case "is null":
		return bindIsNull
	case "is distinct from":
		return bindIsDistinct
	case "between":
		return bindBetween
	case "like":
		return bindLike
	case "+", "-", "*", "/", "%":
		return bindArithmetic
	case "negate", "unary plus":
		return BindSign
	case "||":
		return BindConcat
	case "[]":
		return BindSubscript
	case RowName:
		return bindRow
	case ArrayName:
		return bindArray
	case AtTimeZone:
		return BindAtTimeZone
	default:
		return nil
	}
}
