package function

import (
	"slices"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
)

// lookup returns the function with a name, or nil. An operator's name does not build the table.
func lookup(name string) *Function {
	if expr.IsOperatorName(name) {
		return nil
	}
	return functions()[name]
}

// Call returns a function or an operator applied to arguments.
func Call(name string, span fault.Span, args ...*expr.Expr) (*expr.Expr, error) {
	if f := lookup(name); f != nil {
		return f.call(name, span, args, nil)
	}
	if err := CheckName(name, span); err != nil {
		return nil, err
	}
	return expr.Operator(name, span, args...)
}

// call keeps the name as it was written, which may be an alias.
func (f *Function) call(name string, span fault.Span, args []*expr.Expr, orderBy []expr.SortKey) (*expr.Expr, error) {
	return f.bind(&expr.Call{Name: name, Args: slices.Clone(args), Span: span, OrderBy: orderBy, Function: &f.Definition})
}

// Known is Call for arguments that are known to fit, as when planning puts together what was bound before.
func Known(name string, args ...*expr.Expr) *expr.Expr {
	var span fault.Span
	if len(args) > 0 {
		span = args[0].Span
	}
	e, err := Call(name, span, args...)
	if err != nil {
		panic(err)
	}
	return e
}

// CheckName fails unless name is that of a function or an operator.
func CheckName(name string, span fault.Span) error {
	switch {
	case expr.IsOperatorName(name) || functions()[name] != nil:
		return nil
	case isTrinos(name):
		return fault.At(span, fault.ErrUnsupported, "the function %s is not supported", name)
	default:
		return fault.At(span, fault.ErrNotFound, "unknown function %q%s", name, fault.Suggest(name, Names()))
	}
}

// IsAggregate reports whether name is that of an aggregate function.
func IsAggregate(name string) bool {
	f := lookup(name)
	return f != nil && f.Kind == aggregateKind
}

// IsWindow reports whether name is that of a window function.
func IsWindow(name string) bool {
	f := lookup(name)
	return f != nil && f.Kind == windowKind
}

// ReadsClock reports whether name is that of a function that tells the time.
func ReadsClock(name string) bool {
	f := lookup(name)
	return f != nil && f.clock != nil
}

// Clock returns the value that such a function has at a time.
func Clock(name string, now time.Time, span fault.Span) *expr.Expr {
	return lookup(name).clock(now, span)
}
