package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Condition checks that e is a boolean, in the place that clause names.
func Condition(e *Expr, clause string) (*Expr, error) {
	e = keyAs(e, ABoolean)
	if e.Type.Kind != types.Boolean && e.Type.Kind != types.Unknown {
		return nil, fault.At(e.Span, fault.ErrInvalid, "%s needs a boolean, not %s", clause, e.Type)
	}
	return Promote(e, boolean), nil
}

func bindLogic(c *Call) (*Expr, error) {
	e := &Expr{Op: OpAnd, Name: c.Name, Type: boolean, Span: c.Span}
	keyword := "AND"
	if c.Name == "or" {
		e.Op, keyword = OpOr, "OR"
	}
	decisive := types.Value{Int: types.Bool(e.Op == OpOr)}
	var settled *Expr
	for _, arg := range c.Args {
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

func bindNot(c *Call) (*Expr, error) {
	if !c.Takes(0, ABoolean) {
		return nil, c.Mismatch()
	}
	return c.Returns(boolean, func(out *vector.Vector, args []*vector.Vector) error {
		ExtendLike(out, args)
		for i, value := range args[0].Ints {
			out.Ints[i] = types.Bool(value == 0)
		}
		return nil
	})
}

// Case returns CASE WHEN args[0] THEN args[1] ... ELSE args[len(args)-1] END.
func Case(args []*Expr, span fault.Span) (*Expr, error) {
	results := &Call{Name: "case", Span: span}
	isResult := func(i int) bool { return i%2 == 1 || i == len(args)-1 }
	for i, arg := range args {
		if isResult(i) {
			results.Args = append(results.Args, arg)
		}
	}
	t, err := results.PromoteAll()
	e := &Expr{Op: OpCase, Name: "case", Type: t, Span: span, Args: make([]*Expr, len(args))}
	for i := 0; err == nil && i < len(args); i++ {
		if isResult(i) {
			e.Args[i] = results.Args[i/2]
		} else {
			e.Args[i], err = Condition(args[i], "WHEN")
		}
	}
	if err != nil {
		return nil, err
	}
	return fold(e), nil
}

// BindCoalesce binds coalesce, which evaluates an argument only where those before it are NULL.
func BindCoalesce(c *Call) (*Expr, error) {
	if len(c.Args) < 2 {
		return nil, c.Mismatch()
	}
	t, err := c.PromoteAll()
	if err != nil {
		return nil, err
	}
	return fold(&Expr{Op: OpCoalesce, Name: c.Name, Type: t, Args: c.Args, Span: c.Span}), nil
}

// BindNullIf binds nullif, which compares as = does.
func BindNullIf(c *Call) (*Expr, error) {
	if len(c.Args) != 2 {
		return nil, c.Mismatch()
	}
	common, err := c.comparableType()
	if err != nil {
		return nil, err
	}
	c.Args[1] = promoteToCompare(c.Args[1], common)
	return c.SeeingNulls(c.Args[0].Type, func(out *vector.Vector, args []*vector.Vector) error {
		compared := vector.New(common)
		err := widen(compared, args[0], true)
		for i := 0; err == nil && i < compared.Len; i++ {
			if RowsEqual(compared, i, args[1], i) {
				out.AppendNull()
			} else {
				out.AppendRow(args[0], i)
			}
		}
		return err
	})
}

// BindTry binds try, which catches the errors of its argument.
func BindTry(c *Call) (*Expr, error) {
	if len(c.Args) != 1 {
		return nil, c.Mismatch()
	}
	e := &Expr{Op: OpTry, Name: c.Name, Type: c.Args[0].Type, Args: c.Args, Span: c.Span}
	if len(ColumnsOf(e)) == 0 && !e.HasPlaceholder() {
		return evaluated(e), nil
	}
	return e, nil
}
