package op

import (
	"context"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// A join whose built side does not fit deals out both sides by their keys, and joins one pair of runs at a time.
// Rows that no deal can part, such as those of one frequent key, are built in slices, and each meets all probing rows of its pair.

// spilledSides is the state of such a join.
type spilledSides struct {
	*spiller
	// room is about how much of the built side fits in memory.
	room         int
	built        *dealer
	builtNumbers numbering
	results      []*spill.Run
}

// partJoiner is what a kind of join does with a pair of runs.
type partJoiner func(probing, built *spill.Run) error

func (s *Sides) startSpilling(ctx context.Context, size int) {
	s.held.Release()
	s.spilled = &spilledSides{spiller: newSpiller(ctx, size), room: size / 2}
	s.spilled.built = s.spilled.newDealer(withNumber(s.Build.Types()), s.BuildKeys, 0)
	s.spilled.builtNumbers.out = s.spilled.built.add
}

// joinInParts takes the tasks of Probe. Afterwards, the results are few enough to merge.
func (s *Sides) joinInParts(ctx context.Context, tasks Tasks, join partJoiner) (Tasks, error) {
	built, err := s.spilled.built.finish()
	if err != nil {
		return Tasks{}, err
	}
	rows := source(func(out Sink) error { return stream(ctx, s.Account, s.Probe, tasks, allRows, out) })
	probing, err := s.spilled.deal(rows.numbered(), withNumber(s.Probe.Types()), s.ProbeKeys, 0)
	s.Probe.Close()
	if err == nil {
		err = s.joinPairs(ctx, probing, built, 1, join)
	}
	s.built, s.builtKeys, s.table, s.searches = nil, joinKeys{}, nil, nil
	s.held.Release()
	s.heldSearches.Release()
	if err == nil {
		s.spilled.results, err = spill.Reduce(ctx, s.spilled.results, spill.ByNumber, s.spilled.ways)
	}
	return oneTask, err
}

func tableSize(run *spill.Run) int { return run.Bytes + joinTableRowSize*run.Rows }

func (s *Sides) joinPairs(ctx context.Context, probing, built []*spill.Run, depth int, join partJoiner) (err error) {
	total := 0
	for _, run := range built {
		total += run.Rows
	}
	for i, run := range built {
		hasShrunk := run.Rows < total-total/10
		switch {
		case probing[i].Rows+run.Rows == 0:
		case tableSize(run) > s.spilled.room && hasShrunk && depth <= deepestDeal:
			err = s.dealAgain(ctx, probing[i], run, depth, join)
		default:
			err = join(probing[i], run)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Sides) dealAgain(ctx context.Context, probing, built *spill.Run, depth int, join partJoiner) error {
	builtParts, err := s.spilled.deal(sourceOf(ctx, built), withNumber(s.Build.Types()), s.BuildKeys, depth)
	if err != nil {
		return err
	}
	probingParts, err := s.spilled.deal(sourceOf(ctx, probing), withNumber(s.Probe.Types()), s.ProbeKeys, depth)
	if err != nil {
		return err
	}
	return s.joinPairs(ctx, probingParts, builtParts, depth+1, join)
}

// eachSlice builds as many of a run's rows as have room, at least once, and calls use with a prober for them.
func (s *Sides) eachSlice(ctx context.Context, run *spill.Run, room int, use func(*prober) error) error {
	s.built = vector.NewBatch(withNumber(s.Build.Types()))
	rest := run.Rows
	useSlice := func() error {
		if err := s.index(ctx); err != nil {
			return err
		}
		defer s.built.Clear()
		return use(newProber(s))
	}
	err := run.Each(ctx, func(b *vector.Batch) error {
		s.built.AppendRange(b, 0, b.Len)
		rest -= b.Len
		size := s.built.Size() + joinTableRowSize*s.built.Len
		if err := s.held.Resize(size); err != nil || size < room || rest == 0 {
			return err
		}
		return useSlice()
	})
	if err != nil {
		return err
	}
	return useSlice()
}

// probeRun calls handle with each batch of a run looked up.
func (p *prober) probeRun(ctx context.Context, run *spill.Run, handle func() error) error {
	return run.Each(ctx, func(b *vector.Batch) error {
		p.lookUp(ctx, b)
		defer p.finishSearches()
		return handle()
	})
}

func (s *spilledSides) addResult(columns []*types.Type, rows source) error {
	run, err := s.write(withNumber(columns), rows)
	if err == nil && run.Rows > 0 {
		s.results = append(s.results, run)
	}
	return err
}

// afterProbing is added to the numbers of built rows, which come last.
const afterProbing = 1 << 62

func (j *Join) joinPart(ctx context.Context, probing, built *spill.Run, matched *rowFlags) error {
	var numbers []int64
	err := j.eachSlice(ctx, built, j.spilled.room, func(p *prober) error {
		j.matched = make(builtMarks, j.built.Len)
		err := j.spilled.addResult(j.Types(), func(out Sink) error {
			return p.probeRun(ctx, probing, func() error {
				return p.eachMatch(ctx, func(matches pairs, _ int32) error {
					j.matched.set(matches.build)
					numbers = numbers[:0]
					for _, row := range matches.probe {
						numbers = append(numbers, numbersIn(p.batch)[row])
						matched.set(numbersIn(p.batch)[row])
					}
					paired := p.pair(matches, j.Output)
					return out(besideNumbers(&vector.Batch{Len: paired.Len, Columns: picked(paired.Columns, j.Output)}, numbers))
				})
			})
		})
		if err != nil || !j.KeepsBuild {
			return err
		}
		return j.spilled.addResult(j.Types(), func(out Sink) error {
			return giveRows(ctx, j.built, j.matched.unset(), func(b *vector.Batch) error {
				numbers = numbers[:0]
				for _, number := range numbersIn(b) {
					numbers = append(numbers, afterProbing+number)
				}
				return out(besideNumbers(j.paired(nullRows(j.Probe.Types(), b.Len), withoutNumber(b)), numbers))
			})
		})
	})
	if err != nil || !j.KeepsProbe {
		return err
	}
	return j.spilled.addResult(j.Types(), func(out Sink) error { return j.giveUnmatchedProbing(ctx, probing, *matched, out) })
}

func (j *Join) giveUnmatchedProbing(ctx context.Context, probing *spill.Run, matched rowFlags, out Sink) error {
	unmatched := sourceOf(ctx, probing).where(func(number int64) bool { return !matched.has(number) })
	return unmatched(func(b *vector.Batch) error {
		return out(besideNumbers(j.paired(withoutNumber(b), nullRows(j.Build.Types(), b.Len)), numbersIn(b)))
	})
}

// markPart flags the rows of the marked side that have a match. That side's run is itself the result.
func (j *MarkJoin) markPart(ctx context.Context, probing, built *spill.Run) error {
	marked := probing
	if j.MarksBuild {
		marked = built
	}
	j.spilled.results = append(j.spilled.results, marked)
	m := j.newMarker()
	return j.eachSlice(ctx, built, j.spilled.room, func(p *prober) error {
		if j.MarksBuild {
			j.matched = make(builtMarks, j.built.Len)
			err := p.probeRun(ctx, probing, func() error { return j.markBuilt(ctx, p) })
			for row, number := range numbersIn(j.built) {
				if j.matched[row].Load() {
					j.flagged.set(number)
				}
			}
			return err
		}
		j.noteOther(j.built, j.BuildKeys)
		return p.probeRun(ctx, probing, func() error {
			err := m.markProbing(ctx, p)
			for row, mark := range m.marks.Ints {
				if mark == 1 {
					j.flagged.set(numbersIn(p.batch)[row])
				}
			}
			return err
		})
	})
}

func (m *marker) giveSpilled(ctx context.Context, out Sink) error {
	keys := m.ProbeKeys
	if m.MarksBuild {
		keys = m.BuildKeys
	}
	return spill.Merge(ctx, m.spilled.results, spill.ByNumber, func(b *vector.Batch) error {
		m.resetMarks(b.Len)
		for row, number := range numbersIn(b) {
			m.marks.Ints[row] = types.Bool(m.flagged.has(number))
		}
		return m.give(withoutNumber(b), keys, out)
	})
}

// groupPart needs all matches of a probing row at once, so its built rows cannot be sliced.
func (j *GroupJoin) groupPart(ctx context.Context, probing, built *spill.Run) error {
	g := j.newGrouper()
	defer g.held.Release()
	return j.eachSlice(ctx, built, math.MaxInt, func(p *prober) error {
		return j.spilled.addResult(j.Types(), func(out Sink) error {
			return p.probeRun(ctx, probing, func() error {
				if err := g.aggregate(ctx, p); err != nil {
					return err
				}
				rows := &vector.Batch{Len: p.batch.Len, Columns: slices.Concat(withoutNumber(p.batch).Columns, g.results.Columns)}
				return out(besideNumbers(rows, numbersIn(p.batch)))
			})
		})
	})
}
