package expr

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Condition checks that e is a boolean, in the place that clause names.
func Condition(e *Expr, clause string) (*Expr, error) {
	e = keyAs(e, aBoolean)
	if e.Type.Kind != types.Boolean && e.Type.Kind != types.Unknown {
		return nil, fault.At(e.Span, fault.ErrInvalid, "%s needs a boolean, not %s", clause, e.Type)
	}
	return promote(e, boolean), nil
}

func bindLogic(c *call) (*Expr, error) {
	e := &Expr{Op: OpAnd, Name: c.name, Type: boolean, Span: c.span}
	keyword := "AND"
	if c.name == "or" {
		e.Op, keyword = OpOr, "OR"
	}
	decisive := types.Value{Int: types.Bool(e.Op == OpOr)}
	var settled *Expr
	for _, arg := range c.args {
		term, err := Condition(arg, keyword)
		switch {
		case err != nil:
			return nil, err
		case term.Op == e.Op:
			e.Args = append(e.Args, term.Args...)
		case term.Op != OpConstant || term.Value.Null:
			e.Args = append(e.Args, term)
		case term.Value == decisive:
			settled = term
		}
	}
	switch {
	case settled != nil:
		return settled, nil
	case len(e.Args) == 1:
		return e.Args[0], nil
	default:
		return fold(e), nil
	}
}

func bindNot(c *call) (*Expr, error) {
	if !c.takes(0, aBoolean) {
		return nil, c.mismatch()
	}
	return c.returns(boolean, func(out *vector.Vector, args []*vector.Vector) error {
		extendLike(out, args)
		for i, value := range args[0].Ints {
			out.Ints[i] = types.Bool(value == 0)
		}
		return nil
	})
}

// Case returns CASE WHEN args[0] THEN args[1] ... ELSE args[len(args)-1] END.
func Case(args []*Expr, span fault.Span) (*Expr, error) {
	results := &call{name: "case", span: span}
	isResult := func(i int) bool { return i%2 == 1 || i == len(args)-1 }
	for i, arg := range args {
		if isResult(i) {
			results.args = append(results.args, arg)
		}
	}
	t, err := results.promoteAll()
	e := &Expr{Op: OpCase, Name: "case", Type: t, Span: span, Args: make([]*Expr, len(args))}
	for i := 0; err == nil && i < len(args); i++ {
		if isResult(i) {
			e.Args[i] = results.args[i/2]
		} else {
			e.Args[i], err = Condition(args[i], "WHEN")
		}
	}
	if err != nil {
		return nil, err
	}
	return fold(e), nil
}

func bindIf(c *call) (*Expr, error) {
	if !c.takes(1, aBoolean, anything, anything) {
		return nil, c.mismatch()
	}
	return Case(append(c.args, nullOf(types.Of(types.Unknown), c.span))[:3], c.span)
}

func bindCoalesce(c *call) (*Expr, error) {
	if len(c.args) < 2 {
		return nil, c.mismatch()
	}
	t, err := c.promoteAll()
	if err != nil {
		return nil, err
	}
	return fold(&Expr{Op: OpCoalesce, Name: c.name, Type: t, Args: c.args, Span: c.span}), nil
}

func bindNullIf(c *call) (*Expr, error) {
	if len(c.args) != 2 {
		return nil, c.mismatch()
	}
	common, err := c.comparableType()
	if err != nil {
		return nil, err
	}
	c.args[1] = promoteToCompare(c.args[1], common)
	return c.seeingNulls(c.args[0].Type, func(out *vector.Vector, args []*vector.Vector) error {
		compared := vector.New(common)
		err := widen(compared, args[0], true)
		for i := 0; err == nil && i < compared.Len; i++ {
			if equal(compared, i, args[1], i) {
				out.AppendNull()
			} else {
				out.AppendRow(args[0], i)
			}
		}
		return err
	})
}

func bindTry(c *call) (*Expr, error) {
	if len(c.args) != 1 {
		return nil, c.mismatch()
	}
	e := &Expr{Op: OpTry, Name: c.name, Type: c.args[0].Type, Args: c.args, Span: c.span}
	if len(ColumnsOf(e)) == 0 && !e.Any(isOpen) {
		return evaluated(e), nil
	}
	return e, nil
}

// isOpen reports whether e stands for a value that only its surroundings give.
func isOpen(e *Expr) bool {
	return e.Op == OpVariable || e.Op == OpAggregate || e.Op == OpWindow || e.Op == OpDeferred
}

func bindTypeOf(c *call) (*Expr, error) {
	if len(c.args) != 1 {
		return nil, c.mismatch()
	}
	name := Constant(varchar, types.Value{Text: c.args[0].Type.String()}, c.span)
	if !c.args[0].Any(isOpen) {
		return name, nil
	}
	// An aggregate must stay, since it makes its query one of groups.
	return c.seeingNulls(varchar, func(out *vector.Vector, args []*vector.Vector) error {
		out.Fill(varchar, name.Value, args[0].Len)
		return nil
	})
}

// equal reports whether a = b is true.
func equal(a *vector.Vector, i int, b *vector.Vector, j int) bool {
	return !a.IsNull(i) && vector.Compare(a, i, b, j) == 0 && (!a.Type.IsFloat() || !math.IsNaN(a.Floats[i]))
}
