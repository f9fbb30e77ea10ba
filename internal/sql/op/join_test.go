package op

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// joinCase is two tables of two keys and a row number, and a way to match them.
type joinCase struct {
	probe, build           [][]int
	keys                   []int
	nullsMatch, isResidual bool
	probeFirst             bool
}

func randomJoin(random *rand.Rand) joinCase {
	sizes, keys := []int{0, 1, 9, 40}, 1+random.IntN(12)
	return joinCase{
		probe: randomRows(random, sizes[random.IntN(4)], 3, keys), build: randomRows(random, sizes[random.IntN(4)], 3, keys),
		keys: []int{0, 1}[:random.IntN(3)], nullsMatch: random.IntN(4) == 0, isResidual: random.IntN(2) == 0, probeFirst: random.IntN(3) == 0,
	}
}

func (c joinCase) sides() Sides {
	s := Sides{
		Probe: tableOf(3, c.probe...), Build: tableOf(3, c.build...), ProbeKeys: c.keys, BuildKeys: c.keys,
		NullsMatch: slices.Repeat([]bool{c.nullsMatch}, len(c.keys)), ProbeFirst: c.probeFirst, Name: "a join", Threads: 3, Account: roomy(),
	}
	if c.isResidual {
		s.Residual = expr.Known("<", column(1), column(4))
	}
	return s
}

func (c joinCase) matches(p, b []int) bool {
	differs := func(key int) bool { return p[key] != b[key] || p[key] == null && !c.nullsMatch }
	return !slices.ContainsFunc(c.keys, differs) && (!c.isResidual || p[1] != null && b[1] != null && p[1] < b[1])
}

func (c joinCase) matchesOf(p []int) [][]int {
	return slices.DeleteFunc(slices.Clone(c.build), func(b []int) bool { return !c.matches(p, b) })
}

func (c joinCase) isMatched(b []int) bool {
	return slices.ContainsFunc(c.probe, func(p []int) bool { return c.matches(p, b) })
}

func TestJoinAgainstNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1500 {
		c := randomJoin(random)
		j := &Join{Sides: c.sides(), Output: []int{2, 5}, KeepsProbe: random.IntN(2) == 0, KeepsBuild: random.IntN(2) == 0}
		var want [][]int
		for _, p := range c.probe {
			for _, b := range c.matchesOf(p) {
				want = append(want, []int{p[2], b[2]})
			}
			if j.KeepsProbe && len(c.matchesOf(p)) == 0 {
				want = append(want, []int{p[2], null})
			}
		}
		for _, b := range c.build {
			if j.KeepsBuild && !c.isMatched(b) {
				want = append(want, []int{null, b[2]})
			}
		}
		wantRows(shrunk(random), t, fmt.Sprintf("%+v, keeps %v %v", c, j.KeepsProbe, j.KeepsBuild), j, want)
	}
}

func TestMarkJoinAgainstNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		c := randomJoin(random)
		nullAware := random.IntN(2) == 0
		if nullAware {
			c.keys, c.nullsMatch, c.isResidual = []int{0}, false, false
		}
		j := &MarkJoin{Sides: c.sides(), MarksBuild: random.IntN(2) == 0, NullAware: nullAware, Only: []*bool{nil, new(true), new(false)}[random.IntN(3)]}
		marked, others, isMatched := c.probe, c.build, func(p []int) bool { return len(c.matchesOf(p)) > 0 }
		if j.MarksBuild {
			marked, others, isMatched = c.build, c.probe, c.isMatched
		}
		var want [][]int
		for _, row := range marked {
			mark := int(types.Bool(isMatched(row)))
			if nullAware && mark == 0 && slices.ContainsFunc(others, func(other []int) bool { return other[0] == null || row[0] == null }) {
				mark = null
			}
			if j.Only == nil || mark == int(types.Bool(*j.Only)) {
				want = append(want, append(slices.Clone(row), mark))
			}
		}
		wantRows(shrunk(random), t, fmt.Sprintf("%+v, marks build %v, null-aware %v", c, j.MarksBuild, nullAware), j, want)
	}
}

func TestGroupJoinAgainstNestedLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for range 500 {
		c := randomJoin(random)
		var want [][]int
		for _, p := range c.probe {
			matches, last := c.matchesOf(p), null
			if len(matches) > 0 {
				last = p[2] + matches[len(matches)-1][2]
			}
			want = append(want, append(slices.Clone(p), len(matches), last))
		}
		aggregates := []*expr.Expr{function.Known("count"), function.Known("max", expr.Known("+", column(2), column(5)))}
		wantRows(shrunk(random), t, fmt.Sprintf("%+v", c), &GroupJoin{c.sides(), aggregates}, want)
	}
}

func TestKeysAreToldBeforeTheOtherSideOpens(t *testing.T) {
	for _, probeFirst := range []bool{false, true} {
		c := joinCase{probe: [][]int{{1, 0, 0}, {2, 0, 1}}, build: [][]int{{2, 0, 0}}, keys: []int{0}, probeFirst: probeFirst}
		j := &Join{Sides: c.sides(), Output: []int{0}}
		first, second, want := j.Build.(*table), j.Probe.(*table), []int64{2}
		if probeFirst {
			first, second, want = second, first, []int64{1, 2}
		}
		var told []int64
		j.TellKeys = func(_ context.Context, keys []*vector.Vector) {
			if second.opens.Load() == 0 {
				told = slices.Clone(keys[0].Ints)
			}
		}
		wantRows(t.Context(), t, "the join", j, [][]int{{2}})
		if !slices.Equal(told, want) || first.runs.Load() != 1 {
			t.Errorf("probe first %v: told %v, after %d runs", probeFirst, told, first.runs.Load())
		}
	}
}

func TestAnEmptySideSparesTheOther(t *testing.T) {
	j := &Join{Sides: joinCase{probe: [][]int{{1, 1, 1}}, keys: []int{0}}.sides()}
	wantRows(t.Context(), t, "the join", j, nil)
	if j.Probe.(*table).opens.Load() != 0 {
		t.Error("the probing side was opened")
	}
}

func TestKeysWithEqualHashesStayApart(t *testing.T) {
	// These share the half of the hash that a slot holds.
	byHalf := map[uint32]int{}
	a, b := 0, 0
	for a == 0 {
		b++
		half := uint32(hashset.Mix(uint64(b)))
		a, byHalf[half] = byHalf[half], b
	}
	c := joinCase{probe: [][]int{{a, 0, 0}, {b, 0, 1}}, build: [][]int{{b, 0, 0}, {a, 0, 1}, {b, 0, 2}}, keys: []int{0}}
	wantRows(t.Context(), t, "one key", &Join{Sides: c.sides(), Output: []int{2, 5}}, [][]int{{0, 1}, {1, 0}, {1, 2}})

	// The second key of each pair cancels its first, so these share their whole word.
	wordOf := func(first int) int {
		columns := []*vector.Vector{vector.New(bigint), vector.New(bigint)}
		columns[0].AppendInt(int64(first))
		columns[1].AppendInt(0)
		return int(joinKeys{columns, []bool{false, false}}.words(1, new([]int64))[0])
	}
	c = joinCase{probe: [][]int{{1, wordOf(1), 0}}, build: [][]int{{2, wordOf(2), 0}, {1, wordOf(1), 1}}, keys: []int{0, 1}}
	wantRows(t.Context(), t, "two keys", &Join{Sides: c.sides(), Output: []int{2, 5}}, [][]int{{0, 1}})
}

func TestCancellingStopsAJoinThatGivesNoRows(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	rows := slices.Repeat([][]int{{0, 0, 0}}, 5000)
	j := &Join{Sides: joinCase{probe: rows, build: rows, isResidual: true}.sides()}
	j.Probe.(*table).taskRows = len(rows)
	tasks, err := j.Open(ctx)
	defer j.Close()
	if err != nil || tasks.Count != 1 {
		t.Fatal(tasks, err)
	}
	cancel()
	if err := j.Run(ctx, 0, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// overstated says that its first task has one more row than it gives.
type overstated struct{ *table }

func (o overstated) RowsByTask() []int64 {
	counts := o.table.RowsByTask()
	counts[0]++
	return counts
}

func TestAWrongCountOfRowsIsAnError(t *testing.T) {
	sides := Sides{
		Probe: tableOf(1, []int{0}), Build: overstated{tableOf(1, []int{1}, []int{2})},
		ProbeKeys: []int{0}, BuildKeys: []int{0}, NullsMatch: []bool{false}, Threads: 1, Account: roomy(),
	}
	if rows, err := drained(t.Context(), roomy(), &Join{Sides: sides, Output: []int{0}}); !errors.Is(err, fault.ErrCorrupt) {
		t.Errorf("got %v and %v", rows, err)
	}
}
