package op

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

func nullsLast(a, b int) int {
	if a == null || b == null {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(a, b)
}

// windowModel gives the values of the test's calls for one row of a partition: key, order, value, small number, row number.
func windowModel(partition [][]int, at int, frame Frame) []int {
	row := partition[at]
	isPeer := func(other []int) bool { return other[1] == row[1] }
	firstPeer := slices.IndexFunc(partition, isPeer)
	var framed, values []int
	for i, other := range partition {
		offset := int64(i - at)
		if frame.Range && isPeer(other) {
			offset = 0
		}
		if offset >= frame.From && offset <= frame.To {
			framed = append(framed, other[2])
		}
	}
	values = slices.DeleteFunc(slices.Clone(framed), func(v int) bool { return v == null })
	first, last, sum, least := null, null, null, null
	if len(framed) > 0 {
		first, last = framed[0], framed[len(framed)-1]
	}
	if len(values) > 0 {
		sum, least = 0, slices.Min(values)
		for _, value := range values {
			sum += value
		}
	}
	groups := slices.CompactFunc(slices.Clone(partition[:at+1]), func(a, b []int) bool { return a[1] == b[1] })
	shifted := func(position, otherwise int) int {
		if position < 0 || position >= len(partition) {
			return otherwise
		}
		return partition[position][2]
	}
	return []int{
		at + 1, firstPeer + 1, len(groups), bucketOf(at, len(partition), row[3]),
		shifted(at-1, null), shifted(at+row[3], row[4]), first, last, len(framed), sum, least,
	}
}

// bucketOf deals the rows out like cards, and then lines the hands up.
func bucketOf(at, rows, buckets int) int {
	dealt := make([]int, rows)
	for i := range dealt {
		dealt[i] = 1 + i%buckets
	}
	slices.Sort(dealt)
	return dealt[at]
}

func TestWindowAgainstItsDefinition(t *testing.T) {
	calls := []*expr.Expr{
		function.Known("row_number"), function.Known("rank"), function.Known("dense_rank"), function.Known("ntile", column(3)),
		function.Known("lag", column(2)), function.Known("lead", column(2), column(3), column(4)),
		function.Known("first_value", column(2)), function.Known("last_value", column(2)),
		function.Known("count"), function.Known("sum", column(2)), function.Known("min", column(2)),
	}
	random := rand.New(rand.NewPCG(2, 1))
	for range 400 {
		rows := randomRows(random, random.IntN(90), 5, 1+random.IntN(9))
		for _, row := range rows {
			row[0], row[3] = row[0]%2, 1+random.IntN(5)
		}
		frame := Frame{Range: random.IntN(3) == 0}
		if !frame.Range {
			frame.From = int64(random.IntN(16) - 10)
			frame.To = frame.From + int64(random.IntN(14)-2)
		}
		if random.IntN(3) == 0 {
			frame.From = math.MinInt64
		}
		if random.IntN(3) == 0 {
			frame.To = math.MaxInt64
		}
		sorted := slices.Clone(rows)
		slices.SortStableFunc(sorted, func(a, b []int) int { return cmp.Or(cmp.Compare(a[0], b[0]), nullsLast(a[1], b[1])) })
		var want [][]int
		for i, row := range sorted {
			start := slices.IndexFunc(sorted, func(other []int) bool { return other[0] == row[0] })
			partition := slices.DeleteFunc(slices.Clone(sorted), func(other []int) bool { return other[0] != row[0] })
			want = append(want, slices.Concat(row, windowModel(partition, i-start, frame)))
		}
		w := &Window{
			Operator: tableOf(5, rows...), PartitionBy: []int{0}, OrderBy: []SortKey{{Column: 1}},
			Calls: calls, Frames: slices.Repeat([]Frame{frame}, len(calls)), Account: roomy(),
		}
		wantRows(shrunk(random), t, fmt.Sprintf("%+v", frame), w, want)
	}
}
