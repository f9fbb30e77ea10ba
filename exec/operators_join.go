package exec

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/plan"
)

// noNumber is the number of a column that is computed for an operator's own use.
const noNumber = -1

func (a *assembler) join(n *plan.Join, left, right stage) stage {
	sides := op.Sides{ProbeFirst: n.StreamedFirst, Name: n.Name, Threads: a.threads, Account: a.account}
	var leftKeys, rightKeys []*expr.Expr
	for _, key := range n.Keys {
		leftKeys = append(leftKeys, key.Left)
		rightKeys = append(rightKeys, key.Right)
		sides.NullsMatch = append(sides.NullsMatch, key.NullsMatch)
	}
	probe, probeKeys := left.withKeys(leftKeys)
	build, buildKeys := right.withKeys(rightKeys)
	if n.HoldsLeft {
		probe, probeKeys, build, buildKeys = build, buildKeys, probe, probeKeys
	} else if n.Kind == plan.MarkJoin {
		build.Operator = op.Thin{Operator: build.Operator}
	}
	sides.Probe, sides.ProbeKeys = probe.Operator, probeKeys
	sides.Build, sides.BuildKeys = build.Operator, buildKeys
	pair := stage{columns: slices.Concat(probe.columns, build.columns)}
	sides.Residual = pair.place(expr.And(n.Terms...))[0]
	for _, search := range n.Searches {
		sides.Searches = append(sides.Searches, placeSearch(search, n.HoldsLeft, probe, build))
	}
	if told := a.keys[n]; told != nil {
		sides.TellKeys, sides.TellSought = told.set, told.setSought
	}
	switch n.Kind {
	case plan.MarkJoin:
		marked := probe
		if n.HoldsLeft {
			marked = build
		}
		join := &op.MarkJoin{Sides: sides, MarksBuild: n.HoldsLeft, NullAware: n.NullAware, Only: n.Only}
		return stage{join, slices.Concat(marked.columns, numbersOf(n.Results))}
	case plan.GroupJoin:
		join := &op.GroupJoin{Sides: sides, Aggregates: pair.place(n.Aggregates...)}
		return stage{join, slices.Concat(probe.columns, numbersOf(n.Results))}
	}
	output := a.used(pair.columns)
	join := &op.Join{Sides: sides, Output: pair.positionsOf(output)}
	join.KeepsProbe = n.Kind == plan.FullJoin || n.Kind == plan.LeftJoin && !n.HoldsLeft
	join.KeepsBuild = n.Kind == plan.FullJoin || n.Kind == plan.LeftJoin && n.HoldsLeft
	return stage{join, output}
}

func placeSearch(search plan.JoinSearch, holdsLeft bool, probe, build stage) op.Search {
	streamed, held := search.Left, search.Right
	if holdsLeft {
		streamed, held = held, streamed
	}
	return op.Search{
		Probe: probe.place(streamed...), Build: build.place(held...), NullsMatch: search.NullsMatch,
		Pattern: search.Pattern, ProbesPattern: search.HasPatternOn(!holdsLeft),
	}
}

// withKeys returns a stage that has a column for each key, and their positions.
func (s stage) withKeys(keys []*expr.Expr) (_ stage, positions []int) {
	known := s.positions()
	var computed []*expr.Expr
	for _, key := range keys {
		if key.Op == expr.OpColumn {
			positions = append(positions, mustFind(known, key.Column))
		} else {
			positions = append(positions, len(s.columns)+len(computed))
			computed = append(computed, key)
		}
	}
	if computed == nil {
		return s, positions
	}
	return stage{s.extended(computed), slices.Concat(s.columns, slices.Repeat([]int{noNumber}, len(computed)))}, positions
}
