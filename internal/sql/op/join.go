package op

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// Join gives some columns of each matching pair, in the order of Probe's rows and then of Build's.
type Join struct {
	Sides
	Output []int
	// KeepsProbe gives a row of Probe without a match in its place, beside NULLs.
	// KeepsBuild does so for Build's, in a last task.
	KeepsProbe, KeepsBuild bool

	matched  builtMarks
	finished []*signal // for each of Probe's tasks, if KeepsBuild

	// columns are worked out once, since each join of a long chain asks all those below it.
	columns     []*types.Type
	columnsOnce sync.Once
}

// builtMarks says of each built row whether it has a match. Several goroutines set them.
type builtMarks []atomic.Bool

func (m builtMarks) set(rows []int32) {
	for _, row := range rows {
		if !m[row].Load() {
			m[row].Store(true)
		}
	}
}

func (m builtMarks) unset() (rows []int32) {
	for row := range m {
		if !m[row].Load() {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// signal is a channel that can be closed more than once.
type signal struct {
	given chan struct{}
	give  func()
}

func newSignal() *signal {
	given := make(chan struct{})
	return &signal{given, sync.OnceFunc(func() { close(given) })}
}

// Types implements Operator.
func (j *Join) Types() []*types.Type {
	j.columnsOnce.Do(func() { j.columns = slices.Clip(picked(slices.Concat(j.Probe.Types(), j.Build.Types()), j.Output)) })
	return j.columns
}

// Open implements Operator.
func (j *Join) Open(ctx context.Context) (Tasks, error) {
	tasks, err := j.open(ctx, needs{probeAlone: j.KeepsProbe, buildAlone: j.KeepsBuild})
	if err == nil && j.spilled != nil {
		var matched rowFlags
		return j.joinInParts(ctx, tasks, func(probing, built *spill.Run) error { return j.joinPart(ctx, probing, built, &matched) })
	}
	if err != nil || !j.KeepsBuild {
		return tasks, err
	}
	j.matched = make(builtMarks, j.built.Len)
	for range tasks.Count {
		j.finished = append(j.finished, newSignal())
	}
	tasks.Count++
	return tasks, nil
}

// Run implements Operator.
func (j *Join) Run(ctx context.Context, task int, out Sink) error {
	if j.spilled != nil {
		return inOrderOfNumbers(ctx, j.spilled.results, out)
	}
	if j.KeepsBuild && task == len(j.finished) {
		return j.giveUnmatchedBuilt(ctx, out)
	}
	var padded pairs
	err := j.probe(ctx, task, func(p *prober) error {
		var reached int32 // the first probing row that has given nothing yet
		return p.eachMatch(ctx, func(matches pairs, done int32) error {
			if j.KeepsBuild {
				j.matched.set(matches.build)
			}
			if j.KeepsProbe {
				reached = padded.fillGaps(matches, reached, done)
				matches = padded
			}
			if len(matches.probe) == 0 {
				return nil
			}
			paired := p.pair(matches, j.Output)
			return out(&vector.Batch{Len: paired.Len, Columns: picked(paired.Columns, j.Output)})
		})
	})
	if err == nil && j.KeepsBuild {
		j.finished[task].give()
	}
	return err
}

// fillGaps makes p the matches, with noRow beside each probing row from reached up to done that has none.
// It returns the row that it has reached.
func (p *pairs) fillGaps(matches pairs, reached, done int32) int32 {
	p.clear()
	for i, row := range matches.probe {
		for ; reached < row; reached++ {
			p.add(reached, noRow)
		}
		p.add(row, matches.build[i])
		reached = row + 1
	}
	for ; reached < done; reached++ {
		p.add(reached, noRow)
	}
	return reached
}

// giveUnmatchedBuilt waits for the other tasks, which have all been started. If one fails, ctx ends.
func (j *Join) giveUnmatchedBuilt(ctx context.Context, out Sink) error {
	for _, finished := range j.finished {
		select {
		case <-finished.given:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return giveRows(ctx, j.built, j.matched.unset(), func(b *vector.Batch) error {
		return out(j.paired(nullRows(j.Probe.Types(), b.Len), b))
	})
}

// paired returns the output for two batches side by side.
func (j *Join) paired(probing, built *vector.Batch) *vector.Batch {
	return &vector.Batch{Len: probing.Len, Columns: picked(slices.Concat(probing.Columns, built.Columns), j.Output)}
}

func nullRows(columns []*types.Type, rows int) *vector.Batch {
	nulls := vector.NewBatch(columns)
	nulls.Len = rows
	for _, v := range nulls.Columns {
		v.Fill(v.Type, types.Value{Null: true}, rows)
	}
	return nulls
}

// Close implements Operator.
func (j *Join) Close() {
	j.Sides.Close()
	j.matched = nil
}
