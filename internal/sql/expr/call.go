package expr

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Call is a function or an operator with its arguments, before their types are checked.
type Call struct {
	Name string
	Args []*Expr
	Span fault.Span

	OrderBy  []SortKey   // of an aggregate
	Function *Definition // nil for an operator
}

// Binder checks the arguments of a call, which it may convert in place, and makes its expression.
type Binder func(*Call) (*Expr, error)

// Mismatch is the error for arguments that the function or operator does not take.
func (c *Call) Mismatch() error {
	names := make([]string, len(c.Args))
	for i, arg := range c.Args {
		names[i] = arg.Type.String()
	}
	given := fault.Shorten(strings.Join(names, ", "))
	if c.Function != nil {
		return fault.At(c.Span, fault.ErrInvalid, "cannot apply %s to (%s); it takes %s(%s)", c.Name, given, c.Name, c.Function.Arguments)
	}
	return fault.At(c.Span, fault.ErrInvalid, "cannot apply %s to (%s)", strings.ToUpper(c.Name), given)
}

// Parameter describes what an argument may be, and the type that a bare NULL gets there.
type Parameter struct {
	Accepts func(*types.Type) bool
	Null    *types.Type
}

// The parameters that operators and functions share.
var (
	ABoolean    = Parameter{func(t *types.Type) bool { return t.Kind == types.Boolean }, boolean}
	AText       = Parameter{(*types.Type).IsText, varchar}
	AnInteger   = Parameter{(*types.Type).IsInteger, bigint}
	ATime       = Parameter{(*types.Type).IsTime, types.Of(types.Date)}
	AnArray     = Parameter{func(t *types.Type) bool { return t.Kind == types.List }, types.ListOf(types.Of(types.Unknown))}
	ACollection = Parameter{func(t *types.Type) bool { return t.Kind == types.List || t.Kind == types.Map }, AnArray.Null}
	Anything    = Parameter{func(*types.Type) bool { return true }, types.Of(types.Unknown)}
)

// Takes reports whether the arguments fit the parameters, of which the last optional ones may be left out.
func (c *Call) Takes(optional int, parameters ...Parameter) bool {
	if len(c.Args) > len(parameters) || len(c.Args) < len(parameters)-optional {
		return false
	}
	for i, arg := range c.Args {
		if arg.Type.Kind == types.Unknown {
			c.Args[i] = Promote(arg, parameters[i].Null)
			continue
		}
		fitted := keyAs(arg, parameters[i])
		if !parameters[i].Accepts(fitted.Type) {
			return false
		}
		c.Args[i] = fitted
	}
	return true
}

// TakesAll is Takes for any number of arguments of one sort.
func (c *Call) TakesAll(p Parameter) bool {
	return c.Takes(0, slices.Repeat([]Parameter{p}, len(c.Args))...)
}

// Returns makes the expression that applies a kernel to the arguments.
func (c *Call) Returns(t *types.Type, k Kernel) (*Expr, error) {
	return c.PassesOn(t.WithoutKey(), k)
}

// PassesOn is Returns for a kernel that changes no value, so that a partition key stays one.
func (c *Call) PassesOn(t *types.Type, k Kernel) (*Expr, error) {
	return fold(&Expr{Op: OpCall, Name: c.Name, Args: c.Args, Span: c.Span, Type: t, kernel: k, properties: c.properties()}), nil
}

// SeeingNulls is PassesOn for a kernel that may give a value where an argument is NULL.
func (c *Call) SeeingNulls(t *types.Type, k Kernel) (*Expr, error) {
	return fold(&Expr{Op: OpCall, Name: c.Name, Args: c.Args, Span: c.Span, Type: t, kernel: k, seesNulls: true, properties: c.properties()}), nil
}

// RowFunc appends to out the result for row i of args.
type RowFunc func(out *vector.Vector, args []*vector.Vector, i int) error

// PerRow makes a kernel that gives NULL where an argument is NULL, and calls f for the other rows.
func PerRow(f RowFunc) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		nullable := slices.ContainsFunc(args, func(v *vector.Vector) bool { return len(v.Nulls) > 0 })
		for i := range args[0].Len {
			if nullable && anyNull(args, i) {
				out.AppendNull()
			} else if err := f(out, args, i); err != nil {
				return err
			}
		}
		return nil
	}
}

func anyNull(args []*vector.Vector, i int) bool {
	for _, v := range args {
		if v.IsNull(i) {
			return true
		}
	}
	return false
}

// ExtendLike gives out a row for each row of args, NULL where any of them is, for a kernel to fill in one loop.
func ExtendLike(out *vector.Vector, args []*vector.Vector) {
	out.Extend(args[0].Len)
	for _, v := range args {
		if len(v.Nulls) > 0 {
			nulls := out.NullFlags()
			for i, null := range v.Nulls {
				nulls[i] = nulls[i] || null
			}
		}
	}
}

// Overflow is the error for a result that its type cannot hold.
func Overflow(t *types.Type) error { return fault.New(fault.ErrValue, "%s overflow", t) }

var errDivisionByZero = fault.New(fault.ErrValue, "division by zero")
