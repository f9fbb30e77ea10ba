package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// FieldOf returns the position of a struct's field.
func FieldOf(t *types.Type, name string, span fault.Span) (int, error) {
	if t.Kind != types.Struct {
		return 0, fault.At(span, fault.ErrInvalid, "a value of type %s has no field %q", t.Kind, name)
	}
	at := types.FindField(t.Fields, name)
	if at < 0 {
		return 0, fault.At(span, fault.ErrNotFound, "unknown field %q%s", name, fault.Suggest(name, types.Names(t.Fields)))
	}
	return at, nil
}

// Field returns a field of the struct e.
func Field(e *Expr, name string, span fault.Span) (*Expr, error) {
	at, err := FieldOf(e.Type, name, span)
	if err != nil {
		return nil, err
	}
	return FieldAt(e, at, span), nil
}

// FieldAt returns the field at a position in the struct e.
func FieldAt(e *Expr, at int, span fault.Span) *Expr {
	if e.IsCall(RowName) {
		return e.Args[at]
	}
	field := e.Type.Fields[at]
	c := &Call{Name: "." + field.Name, Args: []*Expr{e}, Span: span}
	return must(c.Returns(field.Type, func(out *vector.Vector, args []*vector.Vector) error {
		out.AppendRange(args[0].Children[at], 0, args[0].Len)
		return nil
	}))
}

func bindArray(c *Call) (*Expr, error) {
	element, err := c.PromoteAll()
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(c.Args, func(arg *Expr) bool { return arg.Op != OpConstant }) {
		return constantArray(element, c.Args, c.Span), nil
	}
	return c.SeeingNulls(types.ListOf(element), func(out *vector.Vector, args []*vector.Vector) error {
		for i := range args[0].Len {
			for _, arg := range args {
				out.Children[0].AppendRow(arg, i)
			}
			if err := CheckGrowth(out, 0); err != nil && out.Len > 0 {
				return err
			}
			out.EndRow()
		}
		return nil
	})
}

// constantArray has its elements in Values, since a constant cannot be nested.
func constantArray(element *types.Type, constants []*Expr, span fault.Span) *Expr {
	e := &Expr{Op: OpCall, Name: ArrayName, Type: types.ListOf(element), Args: []*Expr{NullOf(element, span)}, Span: span}
	e.Values = make([]types.Value, len(constants))
	array := vector.New(e.Type)
	for i, constant := range constants {
		e.Values[i] = constant.Value
		array.Children[0].AppendValue(constant.Value)
	}
	array.EndRow()
	e.kernel = repeating(array)
	return e
}

// ConstantElements returns the elements of an ARRAY of constants, and their type.
func (e *Expr) ConstantElements() (_ *types.Type, _ []types.Value, isConstant bool) {
	array := e.Operand()
	if !array.IsCall(ArrayName) || array.Values == nil {
		return nil, nil, false
	}
	return array.Type.Fields[0].Type, array.Values, true
}

// repeating makes a kernel that gives the one row of v. Its argument only tells it how often.
func repeating(v *vector.Vector) Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		if err := checkRepeats(v.Size(), args[0].Len); err != nil {
			return err
		}
		for range args[0].Len {
			out.AppendRow(v, 0)
		}
		return nil
	}
}

// ReturnsSearch makes an expression that looks for the second argument among the elements or keys
// of the first. result is given the position found, or -1.
func (c *Call) ReturnsSearch(t *types.Type, result func(out *vector.Vector, args []*vector.Vector, i, found int) error) (*Expr, error) {
	element := Column(0, "", c.Args[0].Type.Fields[0].Type, c.Span)
	pair := &Call{Name: c.Name, Args: []*Expr{element, c.Args[1]}, Span: c.Span, Function: c.Function}
	common, err := pair.comparableType()
	if err != nil {
		return nil, err
	}
	if pair.Args[0] != element {
		return nil, c.Mismatch() // partition keys in an array are not read as another type
	}
	c.Args[1] = promoteToCompare(pair.Args[1], common)
	return c.Returns(t, func(out *vector.Vector, args []*vector.Vector) error {
		elements := vector.New(common)
		if err := widen(elements, args[0].Children[0], true); err != nil {
			return err
		}
		return PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			for at := args[0].Offsets[i]; at < args[0].Offsets[i+1]; at++ {
				if RowsEqual(elements, at, args[1], i) {
					return result(out, args, i, at)
				}
			}
			return result(out, args, i, -1)
		})(out, args)
	})
}

// BindSubscript binds x[i], for which a missing element is an error, and element_at, for which it is NULL.
func BindSubscript(c *Call) (*Expr, error) {
	lenient := c.Name != "[]"
	if !lenient && c.Args[0].Type.Kind == types.Struct {
		position, count := c.Args[1], len(c.Args[0].Type.Fields)
		if position.Op != OpConstant || !position.Type.IsInteger() || position.Value.Int < 1 || position.Value.Int > int64(count) {
			return nil, fault.At(c.Span, fault.ErrInvalid, "the subscript of this row must be a constant from 1 to %d", count)
		}
		return FieldAt(c.Args[0], int(position.Value.Int)-1, c.Span), nil
	}
	if c.Takes(0, AnArray, AnInteger) {
		return c.Returns(c.Args[0].Type.Fields[0].Type, PerRow(listElement(lenient)))
	}
	if !c.Takes(0, ACollection, Anything) || c.Args[0].Type.Kind != types.Map {
		return nil, c.Mismatch()
	}
	return c.ReturnsSearch(c.Args[0].Type.Fields[1].Type, func(out *vector.Vector, args []*vector.Vector, i, found int) error {
		switch {
		case found >= 0:
			out.AppendRow(args[0].Children[1], found)
		case lenient:
			out.AppendNull()
		default:
			key := fault.Shorten(args[1].Literal(i))
			return fault.New(fault.ErrValue, "the key %s is not in the map; element_at gives NULL instead", key)
		}
		return nil
	})
}

// ErrSubscriptZero is the error for position 0 in an array.
var ErrSubscriptZero = fault.New(fault.ErrValue, "array subscripts start at 1")

func listElement(lenient bool) RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		start, position := args[0].Offsets[i], args[1].Ints[i]
		size := int64(args[0].Offsets[i+1] - start)
		if position == 0 {
			return ErrSubscriptZero
		}
		if position < 0 && lenient {
			position += size + 1
		}
		switch {
		case position >= 1 && position <= size:
			out.AppendRow(args[0].Children[0], start+int(position)-1)
		case lenient:
			out.AppendNull()
		default:
			return fault.New(fault.ErrValue, "the subscript %d is out of bounds in an array of %d; element_at gives NULL instead", position, size)
		}
		return nil
	}
}
