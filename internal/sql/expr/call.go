package expr

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// call is a function or an operator with its arguments, before their types are checked.
type call struct {
	name string
	args []*Expr
	span fault.Span

	orderBy []SortKey // of an aggregate
}

// Operator returns a function or an operator applied to arguments.
func Operator(name string, span fault.Span, args ...*Expr) (*Expr, error) {
	c := &call{name: name, args: slices.Clone(args), span: span}
	if bind := operator(name); bind != nil {
		return bind(c)
	}
	if err := CheckName(name, span); err != nil {
		return nil, err
	}
	return functions()[name].bind(c)
}

// CheckName fails unless name is that of a function or an operator.
func CheckName(name string, span fault.Span) error {
	if operator(name) != nil || functions()[name].bind != nil {
		return nil
	}
	if isTrinos(name) {
		return fault.At(span, fault.ErrUnsupported, "the function %s is not supported", name)
	}
	return fault.At(span, fault.ErrNotFound, "unknown function %q%s", name, fault.Suggest(name, FunctionNames()))
}

const atTimeZone = "at time zone"

func operator(name string) func(*call) (*Expr, error) {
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
		return bindSign
	case "||":
		return bindConcat
	case "[]":
		return bindSubscript
	case arrayName:
		return bindArray
	case atTimeZone:
		return bindAtTimeZone
	default:
		return nil
	}
}

// mismatch is the error for arguments that the function or operator does not take.
func (c *call) mismatch() error {
	names := make([]string, len(c.args))
	for i, arg := range c.args {
		names[i] = arg.Type.String()
	}
	given := fault.Shorten(strings.Join(names, ", "))
	if f, known := functions()[c.name]; known {
		return fault.At(c.span, fault.ErrInvalid, "cannot apply %s to (%s); it takes %s(%s)", c.name, given, c.name, f.Arguments)
	}
	return fault.At(c.span, fault.ErrInvalid, "cannot apply %s to (%s)", strings.ToUpper(c.name), given)
}

// parameter describes what an argument may be, and the type that a bare NULL gets there.
type parameter struct {
	accepts func(*types.Type) bool
	null    *types.Type
}

var (
	aBoolean = parameter{func(t *types.Type) bool { return t.Kind == types.Boolean }, boolean}
	aText    = parameter{(*types.Type).IsText, varchar}
	aNumber  = parameter{(*types.Type).IsNumber, bigint}
	aWhole   = parameter{(*types.Type).IsInteger, bigint}
	aTime    = parameter{(*types.Type).IsTime, types.Of(types.Date)}
	anything = parameter{func(*types.Type) bool { return true }, types.Of(types.Unknown)}
)

// takes reports whether the arguments fit the parameters, of which the last optional ones may be left out.
func (c *call) takes(optional int, parameters ...parameter) bool {
	if len(c.args) > len(parameters) || len(c.args) < len(parameters)-optional {
		return false
	}
	for i, arg := range c.args {
		if arg.Type.Kind == types.Unknown {
			c.args[i] = promote(arg, parameters[i].null)
			continue
		}
		fitted := keyAs(arg, parameters[i])
		if !parameters[i].accepts(fitted.Type) {
			return false
		}
		c.args[i] = fitted
	}
	return true
}

// takesAll is takes for any number of arguments of one sort.
func (c *call) takesAll(p parameter) bool {
	return c.takes(0, slices.Repeat([]parameter{p}, len(c.args))...)
}

// returns makes the expression that applies a kernel to the arguments.
func (c *call) returns(t *types.Type, k kernel) (*Expr, error) {
	return c.passesOn(t.WithoutKey(), k)
}

// passesOn is returns for a kernel that changes no value, so that a partition key stays one.
func (c *call) passesOn(t *types.Type, k kernel) (*Expr, error) {
	return fold(&Expr{Op: OpCall, Name: c.name, Args: c.args, Span: c.span, Type: t, kernel: k}), nil
}

// seeingNulls is passesOn for a kernel that may give a value where an argument is NULL.
func (c *call) seeingNulls(t *types.Type, k kernel) (*Expr, error) {
	return fold(&Expr{Op: OpCall, Name: c.name, Args: c.args, Span: c.span, Type: t, kernel: k, seesNulls: true}), nil
}

// rowFunc appends to out the result for row i of args.
type rowFunc func(out *vector.Vector, args []*vector.Vector, i int) error

// perRow makes a kernel that gives NULL where an argument is NULL, and calls f for the other rows.
func perRow(f rowFunc) kernel {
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

// extendLike gives out a row for each row of args, NULL where any of them is, for a kernel to fill in one loop.
func extendLike(out *vector.Vector, args []*vector.Vector) {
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

// simple binds a function with a fixed result type.
func simple(result *types.Type, f rowFunc, optional int, parameters ...parameter) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(optional, parameters...) {
			return nil, c.mismatch()
		}
		return c.returns(result, perRow(f))
	}
}

func overflow(t *types.Type) error { return fault.New(fault.ErrValue, "%s overflow", t) }

var errDivisionByZero = fault.New(fault.ErrValue, "division by zero")
