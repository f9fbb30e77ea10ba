package op

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// MarkJoin gives the rows of one side, in order, with a last column that says whether each has a match.
// It serves EXISTS, IN, INTERSECT and EXCEPT.
type MarkJoin struct {
	Sides
	// MarksBuild gives Build's rows, not Probe's.
	MarksBuild bool
	// NullAware makes the mark that of an IN: NULL where a NULL could have been the match. It takes one key.
	NullAware bool
	// Only, if set, drops the rows with another mark.
	Only *bool

	matched builtMarks
	flagged rowFlags // the rows with a match, once the join has spilled
	// What NullAware needs to know of the other side.
	otherHasRows, otherHasNull atomic.Bool
}

// Types implements Operator.
func (j *MarkJoin) Types() []*types.Type {
	marked := j.Probe
	if j.MarksBuild {
		marked = j.Build
	}
	return append(slices.Clone(marked.Types()), types.Of(types.Boolean))
}

// Open implements Operator.
func (j *MarkJoin) Open(ctx context.Context) (Tasks, error) {
	keepsUnmatched := j.Only == nil || !*j.Only
	tasks, err := j.open(ctx, needs{probeAlone: keepsUnmatched && !j.MarksBuild, buildAlone: keepsUnmatched && j.MarksBuild})
	if err != nil {
		return Tasks{}, err
	}
	if j.spilled != nil {
		return j.joinInParts(ctx, tasks, func(probing, built *spill.Run) error { return j.markPart(ctx, probing, built) })
	}
	if !j.MarksBuild {
		j.noteOther(j.built, j.BuildKeys)
		return tasks, nil
	}
	defer j.Probe.Close()
	j.matched = make(builtMarks, j.built.Len)
	return oneTask, inOrder(ctx, j.Account, tasks, func(ctx context.Context, task int, _ work.Emit[struct{}]) error {
		return j.probe(ctx, task, func(p *prober) error { return j.markBuilt(ctx, p) })
	}, nil)
}

func (j *MarkJoin) noteOther(b *vector.Batch, keys []int) {
	if !j.NullAware || b.Len == 0 {
		return
	}
	j.otherHasRows.Store(true)
	if slices.Contains(b.Columns[keys[0]].Nulls, true) {
		j.otherHasNull.Store(true)
	}
}

func (j *MarkJoin) markBuilt(ctx context.Context, p *prober) error {
	j.noteOther(p.batch, j.ProbeKeys)
	mark := func(matches pairs, _ int32) error {
		j.matched.set(matches.build)
		return nil
	}
	if p.isSearching {
		return j.markFoundBuilt(ctx, p, mark)
	}
	if j.Residual == nil && j.table.repeats {
		// Whoever marked the first row with a key marks the others too.
		for row, first := range p.firsts {
			if first != noRow && j.matched[first].Load() && p.keys.equal(int32(row), j.builtKeys, first) {
				p.firsts[row] = noRow
			}
		}
	}
	return p.eachMatch(ctx, mark)
}

// markFoundBuilt tries only the candidates that have no match yet.
func (j *MarkJoin) markFoundBuilt(ctx context.Context, p *prober, mark matchSink) error {
	for row := range p.batch.Len {
		candidates, _ := p.candidatesOf(row, math.MaxInt)
		open := slices.DeleteFunc(candidates, func(built int32) bool { return j.matched[built].Load() })
		if err := p.propose(ctx, int32(row), open, mark); err != nil {
			return err
		}
	}
	return p.confirmCandidates(ctx, 0, mark)
}

// Run implements Operator.
func (j *MarkJoin) Run(ctx context.Context, task int, out Sink) error {
	m := j.newMarker()
	if j.spilled != nil {
		return m.giveSpilled(ctx, out)
	}
	if j.MarksBuild {
		return m.giveBuilt(ctx, out)
	}
	return j.probe(ctx, task, func(p *prober) error {
		if err := m.markProbing(ctx, p); err != nil {
			return err
		}
		return m.give(p.batch, j.ProbeKeys, out)
	})
}

// marker is the state of one task.
type marker struct {
	*MarkJoin
	marks      *vector.Vector
	open, kept []int32
	keptRows   vector.Batch
}

func (j *MarkJoin) newMarker() *marker {
	return &marker{MarkJoin: j, marks: vector.New(types.Of(types.Boolean))}
}

func (m *marker) resetMarks(n int) {
	m.marks.Fill(m.marks.Type, types.Value{}, n)
}

// markProbing tries a few candidates of each row at a time, since one match is enough.
func (m *marker) markProbing(ctx context.Context, p *prober) error {
	m.resetMarks(p.batch.Len)
	if p.isSearching {
		return m.markFoundProbing(ctx, p)
	}
	m.open = m.open[:0]
	for row, first := range p.firsts {
		if first != noRow {
			m.open = append(m.open, int32(row))
		}
	}
	for depth := 1; len(m.open) > 0; depth *= 2 {
		depth = min(depth, 1+tuning.From(ctx).BatchRows/len(m.open))
		p.candidates.clear()
		for _, row := range m.open {
			for n := 0; n < depth && p.firsts[row] != noRow; n++ {
				p.candidates.add(row, p.firsts[row])
				p.firsts[row] = m.table.after(p.firsts[row])
			}
		}
		if err := p.confirmCandidates(ctx, 0, m.markMatches); err != nil {
			return err
		}
		m.open = slices.DeleteFunc(m.open, func(row int32) bool { return m.marks.Ints[row] == 1 || p.firsts[row] == noRow })
	}
	return nil
}

func (m *marker) markMatches(matches pairs, _ int32) error {
	for _, row := range matches.probe {
		m.marks.Ints[row] = 1
	}
	return nil
}

// markFoundProbing is markProbing through the searches. Each round starts a row's candidates afresh, and takes many more.
func (m *marker) markFoundProbing(ctx context.Context, p *prober) error {
	const growth = 8
	m.open = m.open[:0]
	for row := range p.batch.Len {
		m.open = append(m.open, int32(row))
	}
	for depth := 2; len(m.open) > 0; depth *= growth {
		unfinished := m.open[:0]
		for _, row := range m.open {
			candidates, areAll := p.candidatesOf(int(row), depth)
			if err := p.propose(ctx, row, candidates, m.markMatches); err != nil {
				return err
			}
			if !areAll {
				unfinished = append(unfinished, row)
			}
		}
		if err := p.confirmCandidates(ctx, 0, m.markMatches); err != nil {
			return err
		}
		m.open = slices.DeleteFunc(unfinished, func(row int32) bool { return m.marks.Ints[row] == 1 })
	}
	return nil
}

func (m *marker) giveBuilt(ctx context.Context, out Sink) error {
	limits := tuning.From(ctx)
	b := vector.NewBatch(m.Build.Types())
	for from := 0; from < m.built.Len; from += b.Len {
		if err := ctx.Err(); err != nil {
			return err
		}
		b.Clear()
		b.AppendRange(m.built, from, m.built.EndWithin(from, min(m.built.Len, from+limits.BatchRows), limits.BatchBytes))
		m.resetMarks(b.Len)
		for row := range m.marks.Ints {
			m.marks.Ints[row] = types.Bool(m.matched[from+row].Load())
		}
		if err := m.give(b, m.BuildKeys, out); err != nil {
			return err
		}
	}
	return nil
}

// give passes on b with the marks, which so far are only true or false.
func (m *marker) give(b *vector.Batch, keys []int, out Sink) error {
	if m.otherHasRows.Load() {
		key, otherHasNull, unknown := b.Columns[keys[0]], m.otherHasNull.Load(), m.marks.NullFlags()
		for row, mark := range m.marks.Ints {
			unknown[row] = mark == 0 && (otherHasNull || key.IsNull(row))
		}
	}
	marked := &vector.Batch{Len: b.Len, Columns: append(slices.Clip(b.Columns), m.marks)}
	if m.Only == nil {
		return out(marked)
	}
	m.kept = m.kept[:0]
	for row, mark := range m.marks.Ints {
		if mark == types.Bool(*m.Only) && !m.marks.IsNull(row) {
			m.kept = append(m.kept, int32(row))
		}
	}
	return passRows(marked, m.kept, &m.keptRows, out)
}

// Close implements Operator.
func (j *MarkJoin) Close() {
	j.Sides.Close()
	j.matched = nil
}
