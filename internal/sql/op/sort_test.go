package op

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func TestRanksSortAsComparingDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 9))
	columns := []*types.Type{types.Of(types.Varchar), bigint, types.Of(types.Double), types.DecimalOf(38, 0)}
	for range 300 {
		s := sorter{rows: vector.NewBatch(columns), wanted: allRows}
		for s.rows.Len = 0; s.rows.Len < 200; s.rows.Len++ {
			for _, v := range s.rows.Columns {
				v.AppendValue(types.Value{
					Null:  random.IntN(9) == 0,
					Text:  strings.Repeat("a", []int{0, 6, 7, 8, 14, 140}[random.IntN(6)]) + []string{"", "\x00", "b"}[random.IntN(3)],
					Int:   []int64{math.MinInt64, 0, math.MaxInt64, random.Int64() >> random.IntN(64)}[random.IntN(4)],
					Float: []float64{math.NaN(), math.Inf(-1), math.Inf(1), 0, math.Copysign(0, -1)}[random.IntN(5)],
					Wide:  types.Int128{Hi: random.Int64N(4) - 2, Lo: random.Uint64N(2)},
				})
			}
		}
		for _, column := range random.Perm(len(columns))[:1+random.IntN(3)] {
			s.keys = append(s.keys, SortKey{column, random.IntN(2) == 0, random.IntN(2) == 0})
		}
		if err := s.sort(t.Context()); err != nil {
			t.Fatal(err)
		}
		want := slices.Sorted(slices.Values(s.order))
		slices.SortStableFunc(want, func(a, b int32) int { return s.compare(s.rows, int(a), s.rows, int(b)) })
		if !slices.Equal(s.order, want) {
			t.Fatalf("by %v\n got %v\nwant %v", s.keys, s.order, want)
		}
	}
}
