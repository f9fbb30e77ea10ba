package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

const reduction = "reduce"

// Reduction returns an array of one element: the state that a lambda has made of start and all the elements of array.
// It is NULL where array is. The lambda's parameter is a row of the state and an element.
func Reduction(array, start, lambda *Expr, span fault.Span) *Expr {
	return &Expr{Op: OpEach, Name: reduction, Type: types.ListOf(start.Type), Args: []*Expr{array, lambda, start}, Span: span}
}

// reduce takes the first element of each array in one step, then the second of those that have one, and so on.
func (w *elementWalk) reduce(out, starts *vector.Vector) error {
	arrays, owners := w.arrays, w.rows
	var open []int32
	for row := range arrays.Len {
		if !arrays.IsNull(row) {
			open = append(open, int32(row))
		}
	}
	states, finished := new(vector.Vector), vector.New(starts.Type)
	states.Take(starts, open)
	placeOf := make([]int, arrays.Len) // among finished
	pairs, results := new(vector.Vector), new(vector.Vector)
	pairsType := types.ListOf(types.RowOf(starts.Type, arrays.Children[0].Type))
	before := w.inUse
	for position := 0; len(open) > 0; position++ {
		pairs.Reset(pairsType)
		w.arrays, w.rows, w.inUse = pairs, nil, before
		at := -1
		open = slices.DeleteFunc(open, func(row int32) bool {
			at++
			element := arrays.Offsets[row] + position
			if element == arrays.Offsets[row+1] {
				placeOf[row] = finished.Len
				finished.AppendRow(states, at)
				return true
			}
			pair := pairs.Children[0]
			pair.Extend(1)
			pair.Children[0].AppendRow(states, at)
			pair.Children[1].AppendRow(arrays.Children[0], element)
			pairs.EndRow()
			w.rows = append(w.rows, owners[row])
			return false
		})
		results.Reset(out.Type)
		if err := w.collect(results, false); err != nil {
			return err
		}
		if err := CheckGrowth(results, 0); err != nil {
			return err
		}
		states = results.Children[0]
	}
	for row := range arrays.Len {
		if arrays.IsNull(row) {
			out.AppendNull()
			continue
		}
		out.Children[0].AppendRow(finished, placeOf[row])
		out.EndRow()
	}
	return nil
}
