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
)

// WindowFunction returns the one that e calls, or 0.
func (e *Expr) WindowFunction() WindowFunction { return e.window }

// IsWindow reports whether name is that of a window function.
func IsWindow(name string) bool { return operator(name) == nil && functions()[name].Kind == window }

func (c *call) over(f WindowFunction, t *types.Type) (*Expr, error) {
	return &Expr{Op: OpWindow, Name: c.name, Args: c.args, Span: c.span, Type: t, window: f}, nil
}

// numbering binds a function that gives a row a number.
func numbering(f WindowFunction, parameters ...parameter) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(0, parameters...) {
			return nil, c.mismatch()
		}
		return c.over(f, bigint)
	}
}

// edgeOfFrame binds first_value or last_value.
func edgeOfFrame(f WindowFunction) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(0, anything) {
			return nil, c.mismatch()
		}
		return c.over(f, c.args[0].Type)
	}
}

// neighbour binds lag or lead.
func neighbour(f WindowFunction) func(*call) (*Expr, error) {
	return func(c *call) (*Expr, error) {
		if !c.takes(2, anything, aWhole, anything) {
			return nil, c.mismatch()
		}
		if len(c.args) < 3 {
			return c.over(f, c.args[0].Type)
		}
		values := []*Expr{c.args[0], c.args[2]}
		common, err := Unify(values, c.name)
		if err != nil {
			return nil, err
		}
		c.args[0], c.args[2] = values[0], values[1]
		return c.over(f, common)
	}
}
