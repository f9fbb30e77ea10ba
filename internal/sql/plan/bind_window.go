package plan

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// windowCall is a call with OVER. Its stand-in has the call's arguments, then PARTITION BY, then ORDER BY.
type windowCall struct {
	call         *expr.Expr
	over         *parse.Window
	ignoresNulls bool
}

func (w *windowCall) isLike(other *windowCall) bool {
	return w.call.Equal(other.call) && w.over.Frame == other.over.Frame && w.ignoresNulls == other.ignoresNulls && sortsAlike(w.over, other.over)
}

// sortsAlike reports whether two windows sort alike if they have the same expressions.
func sortsAlike(a, b *parse.Window) bool {
	return len(a.PartitionBy) == len(b.PartitionBy) && slices.EqualFunc(a.OrderBy, b.OrderBy, func(x, y parse.Order) bool {
		return x.Descending == y.Descending && x.NullsFirst == y.NullsFirst
	})
}

func (b binder) windowCall(e *parse.Expr) (*expr.Expr, error) {
	switch {
	case e.Over == nil:
		return nil, fault.At(e.Span, fault.ErrInvalid, "the window function %s needs OVER", e.Name)
	case !function.IsWindow(e.Name) && !function.IsAggregate(e.Name) || e.Name == function.Grouping:
		return nil, fault.At(e.Span, fault.ErrInvalid, "%s is neither a window function nor an aggregate, so it takes no OVER", e.Name)
	case e.Distinct:
		return nil, fault.At(e.Span, fault.ErrUnsupported, "DISTINCT with OVER is not supported")
	}
	call, err := callOf(e, b.withinWindow)
	if err != nil {
		return nil, err
	}
	syntax := slices.Clone(e.Over.PartitionBy)
	for _, order := range e.Over.OrderBy {
		syntax = append(syntax, order.Expr)
	}
	keys, err := b.withinWindow(syntax)
	for i := len(e.Over.PartitionBy); err == nil && i < len(keys); i++ {
		err = checkOrdered(keys[i], syntax[i].Span)
	}
	if err != nil {
		return nil, err
	}
	if _, err := frameOf(e.Over, keys); err != nil {
		return nil, err
	}
	number := b.numberOf(&windowCall{call, e.Over, e.IgnoresNulls})
	return expr.Deferred(number, call.String(), call.Type, e.Span, slices.Concat(call.Args, keys)), nil
}

// frameOf takes the expressions of a window's PARTITION BY and ORDER BY. Those of its edges are still to be computed.
func frameOf(over *parse.Window, keys []*expr.Expr) (frame Frame, err error) {
	frame.Frame = over.Frame
	frame.FromEdge, err = edgeOf(over, keys, frame.FromDistance, frame.From)
	if err == nil {
		frame.ToEdge, err = edgeOf(over, keys, frame.ToDistance, frame.To)
	}
	return frame, err
}

func edgeOf(over *parse.Window, keys []*expr.Expr, distance *parse.Literal, direction int64) ([]*expr.Expr, error) {
	if distance == nil {
		return nil, nil
	}
	if len(over.OrderBy) != 1 {
		return nil, fault.At(distance.Span, fault.ErrInvalid, "RANGE with an offset needs an ORDER BY of one key")
	}
	key, sign := keys[len(keys)-1], "+"
	if direction < 0 != over.OrderBy[0].Descending {
		sign = "-"
	}
	if key.Type.IsText() {
		return nil, fault.At(distance.Span, fault.ErrInvalid, "RANGE with an offset needs an ORDER BY of a number or a time, not of %s; CAST it", key.Type)
	}
	if key.Type.IsInteger() {
		key = expr.Promote(key, types.Of(types.BigInt))
	}
	bound, err := expr.Operator(sign, distance.Span, key, expr.Constant(distance.Type, distance.Value, distance.Span))
	if err != nil {
		return nil, err
	}
	edge := []*expr.Expr{key, bound}
	_, err = expr.Unify(edge, "RANGE")
	return edge, err
}

// numberOf defers a call. The same call in the select list and in ORDER BY is one value, and has one number.
func (b binder) numberOf(w *windowCall) int {
	key := windowKey{hashOf(w.call), w.over.Frame}
	for _, number := range b.windowNumbers[key] {
		if w.isLike(b.deferred[number].window) {
			return number
		}
	}
	if b.windowNumbers == nil {
		b.windowNumbers = map[windowKey][]int{}
	}
	b.windowNumbers[key] = append(b.windowNumbers[key], len(b.deferred))
	b.deferred = append(b.deferred, deferred{window: w})
	return len(b.deferred) - 1
}

// windowKey is the same for calls that are alike.
type windowKey struct {
	hash  uint64
	frame parse.Frame
}

func (b binder) withinWindow(syntax []*parse.Expr) ([]*expr.Expr, error) {
	parts, err := b.bindAll(syntax)
	for i := 0; err == nil && i < len(parts); i++ {
		err = b.refuseWindows(parts[i], "another window")
	}
	return parts, err
}

func (b binder) refuseWindows(e *expr.Expr, place string) (err error) {
	e.Walk(func(part *expr.Expr) {
		if w := b.deferredOf(part).window; w != nil && err == nil {
			err = fault.At(part.Span, fault.ErrInvalid, "%s with OVER cannot stand in %s", w.call.Name, place)
		}
	})
	return err
}

// sharedWindow is a node that all the calls with its partitions and order can join.
type sharedWindow struct {
	*Window
	over *parse.Window
	keys []*expr.Expr
	// arguments is its input, and below the columns that this reads.
	arguments *Compute
	below     columnSet
}

func (a *attacher) attachWindow(w *windowCall, standIn *expr.Expr, args []*expr.Expr) *expr.Expr {
	arguments, keys := args[:len(w.call.Args)], args[len(w.call.Args):]
	at := slices.IndexFunc(a.windows, func(s sharedWindow) bool {
		isMissing := func(e *expr.Expr) bool { return !s.below.covers(e) }
		return sortsAlike(s.over, w.over) && slices.EqualFunc(s.keys, keys, (*expr.Expr).Equal) && !slices.ContainsFunc(arguments, isMissing)
	})
	if at < 0 {
		at = len(a.windows)
		a.addWindow(w.over, keys)
	}
	n := a.windows[at].Window
	call := *w.call
	call.Span = standIn.Span
	call.Args = a.computeIn(a.windows[at].arguments, arguments)
	result := a.columns.add(standIn.Name, standIn.Type, standIn.Span)
	n.Calls = append(n.Calls, &call)
	frame, _ := frameOf(w.over, keys) // it was checked as it was bound
	frame.IgnoresNulls = w.ignoresNulls
	frame.FromEdge, frame.ToEdge = a.computeIn(a.windows[at].arguments, frame.FromEdge), a.computeIn(a.windows[at].arguments, frame.ToEdge)
	n.Frames = append(n.Frames, frame)
	n.Results = append(n.Results, result)
	return result
}

func (a *attacher) addWindow(over *parse.Window, keys []*expr.Expr) {
	input := &Compute{unary: unary{a.top}}
	columns := a.computeIn(input, keys)
	n := &Window{unary: unary{input}, PartitionBy: slices.Clip(columns[:len(over.PartitionBy)])}
	for i, order := range over.OrderBy {
		n.OrderBy = append(n.OrderBy, SortKey{columns[len(over.PartitionBy)+i], order.Descending, order.NullsFirst})
	}
	a.windows = append(a.windows, sharedWindow{n, over, keys, input, madeIn(a.top)})
	a.top = n
	// Each window passes on all the columns of those below it.
	a.err = a.Budget.Take(bytesPerPassedColumn * len(a.windows[len(a.windows)-1].below))
}

// numberRows returns a window whose one result is row_number().
func (b binder) numberRows(input Node, partitionBy []*expr.Expr, orderBy []SortKey) *Window {
	n := &Window{unary: unary{input}, PartitionBy: slices.Clone(partitionBy), OrderBy: orderBy}
	n.Calls = []*expr.Expr{function.Known("row_number")}
	n.Frames = []Frame{{Frame: parse.Frame{From: math.MinInt64}}}
	n.Results = b.columns.addFor(n.Calls...)
	return n
}
