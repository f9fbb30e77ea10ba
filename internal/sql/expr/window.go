package expr

import "github.com/minisql/minisql/internal/data/types"

// WindowFunction is a function that needs OVER. The operator for windows computes it.
type WindowFunction uint8

// The window functions. An aggregate with OVER is none of them.
const (
	RowNumber WindowFunction = iota + 1
	Rank
	DenseRank
	Ntile
	Lag
	Lead
	FirstValue
	LastValue
	NthValue
	PercentRank
	CumeDist
)

// WindowFunction returns the one that e calls, or 0.
func (e *Expr) WindowFunction() WindowFunction { return e.window }

// Over makes the expression of a window function with results of type t.
func (c *Call) Over(f WindowFunction, t *types.Type) (*Expr, error) {
	return &Expr{Op: OpWindow, Name: c.Name, Args: c.Args, Span: c.Span, Type: t, window: f}, nil
}
