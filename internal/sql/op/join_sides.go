package op

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Sides is what all kinds of join share. Build's rows are held in a hash table, and Probe's stream past it.
// A pair of rows has Probe's columns and then Build's.
//
// The side that runs first tells its keys, so that the other can skip what they rule out. That is Build,
// unless ProbeFirst is set. Neither that nor what is skipped changes the rows or their order.
type Sides struct {
	Probe, Build         Operator
	ProbeKeys, BuildKeys []int
	// NullsMatch says for each key whether NULL equals NULL, and NaN equals NaN.
	NullsMatch []bool
	// Residual, if set, is what else a pair must satisfy.
	Residual *expr.Expr
	// Searches, in a join without keys, between them find every pair that can pass the residual.
	Searches []Search
	// TellSought, if set, gets the built side of each search before Probe is opened.
	TellSought func(context.Context, []Sought)
	// ProbeFirst expects few rows of Probe. If there are many, it tells no keys and is run again.
	ProbeFirst bool
	// TellKeys, if set, gets the key columns of the side that runs first, before the other is opened.
	TellKeys func(context.Context, []*vector.Vector)
	// Name is what a message calls the join.
	Name    string
	Threads int
	Account *memory.Account

	built            *vector.Batch
	builtKeys        joinKeys
	table            *joinTable
	early            [][]*vector.Batch // Probe's batches by task, if it has run first
	held, heldEarly  *memory.Reservation
	searches         []builtSearch
	heldSearches     *memory.Reservation
	probers          *sync.Pool
	probeColumnCount int
	spilled          *spilledSides // nil while Build's rows fit in memory
}

// needs says which sides can give rows when the other has none.
type needs struct{ probeAlone, buildAlone bool }

// open builds the table, and returns the tasks of Probe.
func (s *Sides) open(ctx context.Context, n needs) (tasks Tasks, err error) {
	s.held, s.heldEarly = s.Account.Reserve(s.Name), s.Account.Reserve(s.Name)
	s.heldSearches = s.Account.Reserve(s.Name)
	s.probeColumnCount = len(s.Probe.Types())
	s.probers = &sync.Pool{New: func() any { return newProber(s) }}
	if s.ProbeFirst {
		return s.openProbeFirst(ctx, n)
	}
	if err := s.build(ctx); err != nil {
		return Tasks{}, err
	}
	if s.spilled != nil {
		return s.Probe.Open(ctx)
	}
	if s.built.Len == 0 && !n.probeAlone {
		return Tasks{}, nil
	}
	if s.TellKeys != nil {
		s.TellKeys(ctx, s.builtKeys.columns)
	}
	s.tellSought(ctx)
	tasks, err = s.Probe.Open(ctx)
	tasks.Gathered = false
	return tasks, err
}

func (s *Sides) openProbeFirst(ctx context.Context, n needs) (Tasks, error) {
	tasks, err := s.Probe.Open(ctx)
	if err != nil {
		return Tasks{}, err
	}
	tasks.Gathered = false
	keys, err := s.runProbeEarly(ctx, tasks)
	switch {
	case errors.Is(err, errManyRows):
		s.early = nil
		s.heldEarly.Release()
	case err != nil:
		return Tasks{}, err
	case keys.Len == 0 && !n.buildAlone:
		s.built = vector.NewBatch(s.Build.Types())
		return Tasks{}, nil
	case s.TellKeys != nil:
		s.TellKeys(ctx, keys.Columns)
	}
	return tasks, s.build(ctx)
}

var errManyRows = errors.New("too many rows to run first")

// runProbeEarly keeps Probe's batches as they come, and returns their keys.
func (s *Sides) runProbeEarly(ctx context.Context, tasks Tasks) (*vector.Batch, error) {
	type batchOfTask struct {
		*vector.Batch
		task int
	}
	const mostBatches = 8
	limits := tuning.From(ctx)
	keys := vector.NewBatch(picked(s.Probe.Types(), s.ProbeKeys))
	s.early = make([][]*vector.Batch, tasks.Count)
	size := 0
	return keys, inOrder(ctx, s.Account, tasks, func(ctx context.Context, task int, emit work.Emit[batchOfTask]) error {
		return s.Probe.Run(ctx, task, func(b *vector.Batch) error {
			return emit(batchOfTask{b.Clone(), task}, b.Footprint(0, b.Len))
		})
	}, func(b batchOfTask) error {
		s.early[b.task] = append(s.early[b.task], b.Batch)
		keys.AppendRange(&vector.Batch{Columns: picked(b.Columns, s.ProbeKeys)}, 0, b.Len)
		size += b.Size()
		if keys.Len > limits.ListedKeys || size > mostBatches*limits.BatchBytes || s.heldEarly.Resize(size) != nil {
			return errManyRows
		}
		return nil
	})
}

func (s *Sides) build(ctx context.Context) (err error) {
	s.built, err = s.collect(ctx)
	if err != nil || s.spilled != nil {
		return err
	}
	return s.index(ctx)
}

// index prepares the built rows for probing.
func (s *Sides) index(ctx context.Context) (err error) {
	s.searches = nil
	s.builtKeys = joinKeys{picked(s.built.Columns, s.BuildKeys), s.NullsMatch}
	s.table, err = s.builtKeys.newTable(ctx, s.built.Len, s.Threads)
	if err != nil {
		return err
	}
	return s.prepareSearches(ctx)
}

// probe calls handle for each batch of one of Probe's tasks, with a prober that has looked it up.
func (s *Sides) probe(ctx context.Context, task int, handle func(*prober) error) error {
	p := s.probers.Get().(*prober)
	defer s.probers.Put(p)
	take := func(b *vector.Batch) error {
		p.lookUp(ctx, b)
		defer p.finishSearches()
		return handle(p)
	}
	if s.early == nil {
		return s.Probe.Run(ctx, task, take)
	}
	for _, b := range s.early[task] {
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}

// Close implements Operator.
func (s *Sides) Close() {
	s.Probe.Close()
	s.Build.Close()
	s.built, s.builtKeys, s.table, s.early, s.probers = nil, joinKeys{}, nil, nil, nil
	s.searches = nil
	if s.spilled != nil {
		s.spilled.close()
		s.spilled = nil
	}
	s.heldSearches.Release()
	s.held.Release()
	s.heldEarly.Release()
}
