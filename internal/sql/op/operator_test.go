package op

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/sql/expr"
)

func numbered(count int) (rows [][]int) {
	for i := range count {
		rows = append(rows, []int{i})
	}
	return rows
}

func TestLimitStopsItsInput(t *testing.T) {
	input := tableOf(1, numbered(7000)...)
	inner := &Limit{Operator: input, Offset: 5, End: 100, Account: roomy()}
	wantRows(t.Context(), t, "nested limits", &Limit{Operator: inner, Offset: 1, End: 4, Account: roomy()}, [][]int{{6}, {7}, {8}})
	if runs := input.runs.Load(); runs > 20 {
		t.Errorf("%d of 1,000 tasks were run", runs)
	}
}

func TestUnionKeepsTheOrderOfItsInputs(t *testing.T) {
	u := &Union{Columns: tableOf(1).Types(), Inputs: []Operator{tableOf(1), tableOf(1, numbered(20)...), tableOf(1), tableOf(1, numbered(9)...)}}
	wantRows(t.Context(), t, "the union", u, slices.Concat(numbered(20), numbered(9)))
}

func TestThinKeepsTheFirstOfEachTask(t *testing.T) {
	wantRows(t.Context(), t, "thinned rows", Thin{tableOf(1, slices.Repeat([][]int{{1}, {2}}, 7)...)}, [][]int{{1}, {2}, {2}, {1}})
}

func TestUnnestReadsCollectionsSideBySide(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 1))
	for range 20 {
		u := &Unnest{
			Operator: tableOf(2, []int{1, 2}, []int{3, null}), Kept: []int{0},
			Collections: []*expr.Expr{expr.Known("array", column(0), column(1), column(0)), expr.Known("array", column(1))},
		}
		wantRows(shrunk(random), t, "the elements", u, [][]int{
			{1, 1, 2, 1}, {1, 2, null, 2}, {1, 1, null, 3}, {3, 3, null, 1}, {3, null, null, 2}, {3, 3, null, 3},
		})
	}
}
