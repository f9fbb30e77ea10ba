package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// Known is Operator for arguments that are known to fit, as when planning puts together what was bound before.
func Known(name string, args ...*Expr) *Expr {
	return must(Operator(name, args[0].Span, args...))
}

// KnownCase is the same for Case.
func KnownCase(args ...*Expr) *Expr { return must(Case(args, args[0].Span)) }

func must(e *Expr, err error) *Expr {
	if err != nil {
		panic(err)
	}
	return e
}

// And returns the AND of some conditions, or nil if there are none.
func And(terms ...*Expr) *Expr {
	if len(terms) == 0 {
		return nil
	}
	return Known(AndName, terms...)
}

// Null returns a NULL without a type.
func Null(span fault.Span) *Expr { return NullOf(types.Of(types.Unknown), span) }

// Deferred returns a placeholder with a number, for a value that an operator other than Args will compute.
func Deferred(number int, name string, t *types.Type, span fault.Span, args []*Expr) *Expr {
	return &Expr{Op: OpDeferred, Value: types.Value{Int: int64(number)}, Name: name, Type: t, Span: span, Args: args}
}

// Among returns operand IN (values), which are of its type and neither NULL nor NaN. It sorts them.
func Among(operand *Expr, values []types.Value) *Expr {
	return membership(operand, values, false, operand.Span)
}

// Comparable converts the operand of an IN and the column of its subquery to the type in which they are compared.
func Comparable(sought, member *Expr, span fault.Span) (_, _ *Expr, err error) {
	if sought.Type.Layout() == types.Nested {
		return nil, nil, fault.At(span, fault.ErrUnsupported, "IN is not supported for values of type %s", sought.Type.Kind)
	}
	c := &Call{Name: InName, Args: []*Expr{sought, member}, Span: span}
	common, misfit, err := c.tryUnify()
	if misfit >= 0 {
		err = fault.At(span, fault.ErrInvalid, "cannot look for %s among values of type %s", sought.Type, member.Type)
	}
	if err != nil {
		return nil, nil, err
	}
	c.checkTexts()
	return promoteToCompare(c.Args[0], common), promoteToCompare(c.Args[1], common), nil
}

// Unify converts values, in place, to their common type and returns it. what names them in an error.
func Unify(values []*Expr, what string) (*types.Type, error) {
	c := &Call{Args: values}
	common, misfit, err := c.tryUnify()
	if misfit >= 0 {
		err = fault.At(values[misfit].Span, fault.ErrInvalid, "%s cannot combine %s with %s", what, common, values[misfit].Type)
	}
	if err != nil {
		return nil, err
	}
	for i, value := range values {
		values[i] = Promote(value, common)
	}
	return common, nil
}
