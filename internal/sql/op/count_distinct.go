package op

import (
	"context"
	"slices"
	"sync"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// distinctCount is the accumulator of count(DISTINCT).
//
// One set of all pairs of a group and a value would cost a cache miss for each row, on one core. So pairs are
// only collected, and dealt out to parts by their hashes. Whenever they have grown by enough, each part drops its
// repeats in a table that fits a core's cache, on all cores.
type distinctCount struct {
	ctx     context.Context
	threads int
	groups  int

	undealt valuePairs
	recent  []int32 // by hash, 1 + a place in undealt: the repeats of a column with few values end here
	parts   [1 << partBits][]valuePairs
	// dealt counts the pairs in parts. Repeats are dropped when it reaches due.
	dealt, due, dealtBytes int
	inPart                 [1 << partBits]int

	counts []int64 // once a result has been asked for
	key    []byte
}

const partBits = 9

func newDistinctCount(ctx context.Context, threads int) *distinctCount {
	return &distinctCount{ctx: ctx, threads: threads, due: tuning.From(ctx).DistinctPairs}
}

func (d *distinctCount) Grow(n int) { d.groups = n }

// Size includes the table for the largest part, which has nearly all pairs if many groups share few values.
func (d *distinctCount) Size() int {
	return d.undealt.size() + d.dealtBytes + 4*slotsPerPair*slices.Max(d.inPart[:]) + 8*d.groups
}

func (d *distinctCount) Add(groups []int32, v *vector.Vector) {
	const recentPairs = 1 << 12
	if d.recent == nil {
		d.recent = make([]int32, recentPairs)
	}
	isWord := v.Type.Layout() == types.Ints
	for row, group := range groups {
		if v.IsNull(row) {
			continue
		}
		var hash uint64
		var key []byte
		if isWord {
			hash = hashset.Mix(uint64(v.Ints[row]))
		} else {
			d.key = v.AppendKey(d.key[:0], row)
			hash, key = hashOfKey(d.key), d.key
		}
		last := &d.recent[hashOfPair(hash, group)%recentPairs]
		if *last == 0 || !d.undealt.isAt(int(*last-1), hash, group, key) {
			d.undealt.add(hash, group, key)
			*last = int32(d.undealt.len())
		}
	}
	if d.undealt.size() >= tuning.From(d.ctx).PartialBytes/4 {
		d.deal()
		d.dropRepeatsIfDue()
	}
}

// deal moves the undealt pairs to their parts.
func (d *distinctCount) deal() {
	for part, pairs := range d.undealt.byPart() {
		d.addToPart(part, pairs)
	}
	d.undealt.clear()
	clear(d.recent)
}

func (d *distinctCount) addToPart(part int, pairs valuePairs) {
	if pairs.len() > 0 {
		d.parts[part] = append(d.parts[part], pairs)
		d.dealt += pairs.len()
		d.inPart[part] += pairs.len()
		d.dealtBytes += pairs.size()
	}
}

// Merge takes over the pairs of another distinctCount, which is of no use afterwards.
func (d *distinctCount) Merge(groups []int32, other expr.Accumulator, _ int) {
	from := other.(*distinctCount)
	from.deal()
	for part, lists := range &from.parts {
		for _, pairs := range lists {
			for i, group := range pairs.groups {
				pairs.groups[i] = groups[group]
			}
			d.addToPart(part, pairs)
		}
	}
	d.dropRepeatsIfDue()
}

func (d *distinctCount) dropRepeatsIfDue() {
	if d.dealt < d.due {
		return
	}
	before := d.dealt
	_ = d.dropRepeats() // Result fails for the same cause
	growth := 2
	if d.dealt > before/4*3 {
		growth = 4 // since there was little to gain
	}
	d.due = max(growth*d.dealt, tuning.From(d.ctx).DistinctPairs)
}

func (d *distinctCount) dropRepeats() error {
	pairTables := sync.Pool{New: func() any { return new(pairTable) }}
	err := work.Each(d.ctx, len(d.parts), min(d.threads, 1+d.dealt/tuning.From(d.ctx).BatchRows), func(part int) error {
		table := pairTables.Get().(*pairTable)
		defer pairTables.Put(table)
		d.parts[part] = []valuePairs{table.distinctOf(d.parts[part])}
		return nil
	})
	d.dealt, d.dealtBytes = 0, 0
	for part, lists := range &d.parts {
		d.parts[part], d.inPart[part] = nil, 0
		for _, pairs := range lists {
			d.addToPart(part, pairs)
		}
	}
	return err
}

func (d *distinctCount) Result(out *vector.Vector, group int) error {
	if d.counts == nil {
		d.deal()
		if err := d.dropRepeats(); err != nil {
			return err
		}
		d.counts = make([]int64, d.groups)
		for _, lists := range &d.parts {
			for _, pairs := range lists {
				for _, group := range pairs.groups {
					d.counts[group]++
				}
			}
		}
	}
	out.AppendInt(d.counts[group])
	return nil
}
