package expr

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// cellAs returns the cells of a key list as the number or the time that a parameter wants, or else e itself.
func cellAs(e *Expr, p Parameter) *Expr {
	key := e.Type.Key
	for _, wanted := range []*types.Type{key.Number, bigint, double, key.Time, types.Of(types.Timestamp)} {
		if p.Accepts(wanted) {
			return readCell(e, wanted, wanted)
		}
	}
	return e
}

func readCell(cell *Expr, to, beside *types.Type) *Expr {
	parse := func(v types.Value, from, to *types.Type) (types.Value, error) { return parseCell(v, from, to, beside) }
	return converted(cell, to, parse, false, cell.Span)
}

func hasRoundedCell(t *types.Type) bool { return t.IsCell() && t.Key.HasRounded }

// CheckedText returns e for use as text. If it has a cell that a spreadsheet has rounded, that fails, where it would just match nothing.
func CheckedText(e *Expr) *Expr {
	if !hasRoundedCell(e.Type) {
		return e
	}
	return converted(e, varchar, checkTextCell, false, e.Span)
}

func checkTextCell(v types.Value, from, _ *types.Type) (types.Value, error) {
	if err := types.CheckTextCell(v.Text); err != nil && !v.Null {
		return v, inList(err, v, from)
	}
	return v, nil
}

// checkTexts applies CheckedText to the arguments.
func (c *Call) checkTexts() {
	for i, arg := range c.Args {
		c.Args[i] = CheckedText(arg)
	}
}

func parseCell(v types.Value, from, to, beside *types.Type) (types.Value, error) {
	if v.Null {
		return v, nil
	}
	parsed, err := types.ParseCell(v.Text, to, beside)
	if err != nil {
		return parsed, inList(err, v, from)
	}
	return parsed, nil
}

// inList marks an error as one about a cell, whose line is looked up only if the error reaches the user.
func inList(err error, v types.Value, t *types.Type) error {
	return fault.New(fault.ErrValue, "%w", &types.CellError{Columns: t.Key.Lists, Cell: v.Text, Cause: err})
}

// adaptTo is adapt beside an expression. Cells beside a column of integers are its keys, so a fraction among
// them is an error that would otherwise just match nothing. Beside a constant, as in amount > 10, it is no error.
func adaptTo(e, other *Expr) (*Expr, error) {
	if e.Type.IsCell() && other.Type.IsInteger() && other.Op != OpConstant {
		return readCell(e, bigint, other.Type), nil
	}
	return adapt(e, other.Type)
}

// cellBeside is adaptTo for a member of an IN, beside its operand.
func (m Member) cellBeside(t *types.Type) (_ Member, err error) {
	to := readingOf(m.Type.Key, t)
	if t.IsInteger() {
		to = bigint
	}
	m.Value, err = parseCell(m.Value, m.Type, to, t)
	m.Type = to
	return m, err
}
