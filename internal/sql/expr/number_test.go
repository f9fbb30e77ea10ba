package expr

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func edgyInt(random *rand.Rand) int64 {
	return []int64{0, math.MinInt64, math.MaxInt64, random.Int64() >> random.IntN(64)}[random.IntN(4)] + random.Int64N(5) - 2
}

func TestListsOfIntegersMatchTheirMembers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		start, spread := edgyInt(random), int64(1)<<random.IntN(40)
		var values []types.Value
		v := vector.New(bigint)
		for range 1 + random.IntN(20) {
			n := start + random.Int64N(spread)
			values = append(values, types.Value{Int: n})
			for _, near := range []int64{n, n - 1, n + 1, edgyInt(random)} {
				v.AppendInt(near)
			}
		}
		hits := make([]int32, v.Len)
		hits = hits[:matchInts(values)(v, hits)]
		for row, n := range v.Ints {
			if slices.Contains(hits, int32(row)) != slices.Contains(values, types.Value{Int: n}) {
				t.Fatalf("%d among %v", n, values)
			}
		}
	}
}

func TestShortDecimalsAgreeWithBigNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		x, y, op := types.Wide(edgyInt(random)), types.Wide(edgyInt(random)), "+-*"[random.IntN(3)]
		var shifts [2]int
		if op != '*' {
			shifts[random.IntN(2)] = random.IntN(19)
		}
		got := make([]types.Int128, 1)
		shortOperation(op, got, []types.Int128{x}, shifts[0], []types.Int128{y}, shifts[1])
		want, _ := bigOperation(op, shifted(x, shifts[0]), shifted(y, shifts[1]))
		if got[0] != want || !want.HasDigits(types.MaxPrecision) {
			t.Fatalf("%v %c %v, shifted by %v, is %v and not %v", x, op, y, shifts, want, got[0])
		}
		for _, comparison := range []string{"<", "=", ">=", "<>"} {
			passes := outcomesOf(comparison)
			if isHit := selectWides(got, x, math.MaxUint64, passes, make([]int32, 1)) == 1; isHit != passes[1+want.Compare(x)] {
				t.Fatalf("%v %s %v is not %t", want, comparison, x, isHit)
			}
		}
	}
}
