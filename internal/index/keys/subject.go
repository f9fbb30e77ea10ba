package keys

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// subject is what an index holds, or what a test is about: a value of the row, or of each element of a collection.
type subject struct {
	of    *expr.Expr // the array or map, or nil
	value *expr.Expr // with of, a lambda's body
}

// subjectOf returns the subject of an index on e.
func subjectOf(e *expr.Expr) subject {
	if e.Type.Kind == types.List || e.Type.Kind == types.Map {
		return elementsOf(e)
	}
	return subject{value: e}
}

// elementsOf returns the subject that the elements of an array, or the values of a map, are.
func elementsOf(collection *expr.Expr) subject {
	switch {
	case collection.IsCall("map_values"):
		return elementsOf(collection.Args[0])
	case collection.Op == expr.OpEach && collection.Name == expr.Transform:
		return elementsOf(collection.Args[0]).then(collection.Args[1].Args[0])
	default:
		fields := collection.Type.Fields
		return subject{collection, expr.Variable(0, "", fields[len(fields)-1].Type, collection.Span)}
	}
}

// then returns the subject that a lambda's body makes of each of the values of s.
func (s subject) then(body *expr.Expr) subject {
	return subject{s.of, expr.Applied(body, s.value)}
}

func (s subject) equals(other subject) bool {
	return s.isOfSame(other) && s.value != nil && other.value != nil && s.value.Equal(other.value)
}

func (s subject) isOfSame(other subject) bool {
	return s.of == other.of || s.of != nil && other.of != nil && s.of.Equal(other.of)
}

// isMadeFrom reports whether s is computed from nothing but source, which is a varchar column or element.
func (s subject) isMadeFrom(source subject) bool {
	if !s.isOfSame(source) || source.value.Type.Kind != types.Varchar {
		return false
	}
	columns := expr.ColumnsOf(s.value)
	if source.value.Op == expr.OpVariable {
		return columns == nil
	}
	return source.value.Op == expr.OpColumn && slices.Equal(columns, []int{source.value.Column}) && !expr.HasFreeVariable(s.value)
}
