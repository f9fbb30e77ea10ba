package index

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Subject is what an index holds, or what a condition is about: a value of the row, or of each element of a collection.
type Subject struct {
	Of    *expr.Expr // the array or map, or nil
	Value *expr.Expr // with Of, a lambda's body
	// Columns stands in place of both for a kind that SpansColumns. It has ascending positions among those of a scan.
	Columns []int
}

// SubjectOf returns the subject of an index on e.
func SubjectOf(e *expr.Expr) Subject {
	if e.Type.Kind == types.List || e.Type.Kind == types.Map {
		return ElementsOf(e)
	}
	return Subject{Value: e}
}

// ElementsOf returns the subject that the elements of an array, or the values of a map, are.
func ElementsOf(collection *expr.Expr) Subject {
	switch {
	case collection.IsCall("map_values"):
		return ElementsOf(collection.Args[0])
	case collection.Op == expr.OpEach && collection.Name == expr.Transform:
		return ElementsOf(collection.Args[0]).Then(collection.Args[1].Args[0])
	default:
		fields := collection.Type.Fields
		return Subject{Of: collection, Value: expr.Variable(0, "", fields[len(fields)-1].Type, collection.Span)}
	}
}

// Then returns the subject that a lambda's body makes of each of the values of s.
func (s Subject) Then(body *expr.Expr) Subject {
	return Subject{Of: s.Of, Value: expr.Applied(body, s.Value)}
}

// WithoutCase returns s without the calls of lower and upper that it ends with.
func (s Subject) WithoutCase() Subject {
	for s.Value.IsCall("lower") || s.Value.IsCall("upper") {
		s.Value = s.Value.Args[0]
	}
	return s
}

// Spans reports whether the values of another subject are stored in the Columns of s, whole or as fields or elements.
func (s Subject) Spans(other Subject) bool {
	if other.Value == nil {
		return false
	}
	stored := other.Value.WithoutFields()
	if other.Of != nil && stored.Op == expr.OpVariable {
		stored = other.Of.WithoutFields()
	}
	_, isSpanned := slices.BinarySearch(s.Columns, stored.Column)
	return stored.Op == expr.OpColumn && isSpanned
}

// Equals reports whether two subjects are known to be the same.
func (s Subject) Equals(other Subject) bool {
	return s.isOfSame(other) && s.Value != nil && other.Value != nil && s.Value.Equal(other.Value)
}

func (s Subject) isOfSame(other Subject) bool {
	return s.Of == other.Of || s.Of != nil && other.Of != nil && s.Of.Equal(other.Of)
}

// IsMadeFrom reports whether s is computed from nothing but input, which is a varchar column or element.
func (s Subject) IsMadeFrom(input Subject) bool {
	if !s.isOfSame(input) || input.Value.Type.Kind != types.Varchar {
		return false
	}
	columns := expr.ColumnsOf(s.Value)
	if input.Value.Op == expr.OpVariable {
		return columns == nil
	}
	return input.Value.Op == expr.OpColumn && slices.Equal(columns, []int{input.Value.Column}) && !expr.HasFreeVariable(s.Value)
}
