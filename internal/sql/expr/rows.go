package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Rows is a part of VALUES: one row of Exprs, or any number of rows of Constants, one row after another.
// Constants become vectors only as they are read.
type Rows struct {
	Exprs     []*Expr
	Constants Members
}

// ValuesColumn is how the values in a column of VALUES come to one type.
type ValuesColumn struct {
	Type *types.Type
	// beside is the first type that is not text. Quoted values are read as it.
	beside *types.Type
}

// UnifyRows is Unify for each column of some rows.
func UnifyRows(parts []Rows, width int) ([]ValuesColumn, error) {
	columns := make([]ValuesColumn, width)
	for i := range columns {
		columns[i] = ValuesColumn{types.Of(types.Unknown), types.Of(types.Unknown)}
	}
	_ = eachValue(parts, width, func(column int, value **Expr) error {
		if c, t := &columns[column], (*value).Type; c.beside.Kind == types.Unknown && t.Kind != types.Varchar {
			c.beside = t
		}
		return nil
	})
	if err := eachValue(parts, width, func(column int, value **Expr) error { return columns[column].admit(value) }); err != nil {
		return nil, err
	}
	for _, part := range parts {
		for i, value := range part.Exprs {
			part.Exprs[i] = Promote(value, columns[i].Type)
		}
	}
	return columns, nil
}

// eachValue visits the place of each value. That of a constant lasts only for the call.
func eachValue(parts []Rows, width int, visit func(column int, value **Expr) error) error {
	var constant Expr
	var place *Expr
	for _, part := range parts {
		for i := range part.Exprs {
			if err := visit(i, &part.Exprs[i]); err != nil {
				return err
			}
		}
		if part.Constants.Count == 0 {
			continue
		}
		column := 0
		for m := range part.Constants.All {
			constant.Op, constant.Type, constant.Value, constant.Span = OpConstant, m.Type, m.Value, m.Span
			place = &constant
			if err := visit(column, &place); err != nil {
				return err
			}
			column = (column + 1) % width
		}
	}
	return nil
}

// admit adapts a value in its place, and widens the column's type to hold it.
func (c *ValuesColumn) admit(value **Expr) error {
	adapted, err := adapt(*value, c.beside)
	if err != nil {
		return err
	}
	wider := types.Common(c.Type, adapted.Type)
	if wider == nil {
		return fault.At(adapted.Span, fault.ErrInvalid, "VALUES cannot combine %s with %s", c.Type, adapted.Type)
	}
	*value, c.Type = adapted, wider
	return nil
}

// Append adds one of the column's constants to a vector of its type.
func (c ValuesColumn) Append(out *vector.Vector, m Member) error {
	m, err := m.beside(c.beside.WithoutKey())
	switch {
	case err != nil:
		return err
	case m.Value.Null:
		out.AppendNull()
		return nil
	case m.Type != c.Type:
		var fits bool
		m.Value, fits = promoteValue(m.Value, m.Type, c.Type)
		if !fits || c.Type.Kind == types.Decimal && !m.Value.Wide.HasDigits(types.MaxPrecision) {
			return fault.Place(Overflow(c.Type), m.Span)
		}
	}
	out.AppendValue(m.Value)
	return nil
}
