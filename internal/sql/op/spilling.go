package op

import (
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/spill"
)

// An operator that outgrows the memory limit gives the same rows in the same order. It adds a last column that numbers
// its input, deals the rows out to runs by their keys, works on one run at a time, and merges the results by those numbers.

// errOutgrown ends an attempt to do without files.
var errOutgrown = errors.New("the rows do not fit in memory")

// fits reserves memory for an operator that can do with less.
func fits(ctx context.Context, held *memory.Reservation, size int) bool {
	return size <= tuning.From(ctx).HeldBytes && held.ResizeModestly(size)
}

// spiller has the temporary file of an operator.
type spiller struct {
	*spill.File
	// ways is how many runs are written or merged at once.
	ways int
}

// newSpiller takes the size that has proved too much. The blocks of its runs stay far below that.
func newSpiller(ctx context.Context, size int) *spiller {
	const fewestWays, mostWays = 8, 64
	const smallestBlock, largestBlock = 2 << 10, 128 << 10
	ways := min(max(size/(8*largestBlock), fewestWays), mostWays)
	return &spiller{spill.NewFile(ctx, min(max(size/(4*ways), smallestBlock), largestBlock)), ways}
}

func (s *spiller) close() {
	if s != nil {
		s.Close()
	}
}

var bigint = types.Of(types.BigInt)

func withNumber(columns []*types.Type) []*types.Type { return append(slices.Clip(columns), bigint) }

func numbersIn(b *vector.Batch) []int64 { return b.Columns[len(b.Columns)-1].Ints }

func withoutNumber(b *vector.Batch) *vector.Batch {
	return &vector.Batch{Len: b.Len, Columns: b.Columns[:len(b.Columns)-1]}
}

func besideNumbers(b *vector.Batch, numbers []int64) *vector.Batch {
	return &vector.Batch{Len: b.Len, Columns: append(slices.Clip(b.Columns), &vector.Vector{Type: bigint, Len: b.Len, Ints: numbers})}
}

// numbering adds the last column to the batches that it passes on.
type numbering struct {
	out     Sink
	count   int64
	numbers []int64
}

func (n *numbering) add(b *vector.Batch) error {
	n.numbers = vector.Resize(n.numbers, b.Len)
	for row := range n.numbers {
		n.numbers[row] = n.count + int64(row)
	}
	n.count += int64(b.Len)
	return n.out(besideNumbers(b, n.numbers))
}

// deepestDeal bounds how often a run is dealt out again.
const deepestDeal = 8

// dealer puts rows with equal keys in one of its runs, in their order.
type dealer struct {
	runs  []*spill.Run
	keys  []int
	depth int // gives each deal another hash

	words  []int64
	rowsOf [][]int32
	taken  vector.Batch
}

func (s *spiller) newDealer(columns []*types.Type, keys []int, depth int) *dealer {
	d := &dealer{keys: keys, depth: depth, rowsOf: make([][]int32, s.ways)}
	for range s.ways {
		d.runs = append(d.runs, s.NewRun(columns))
	}
	return d
}

func (d *dealer) add(b *vector.Batch) error {
	for row, word := range hashRows(picked(b.Columns, d.keys), b.Len, &d.words) {
		run := homeOf(hashset.Mix(hashset.Mix(uint64(word))+uint64(d.depth)+1)>>32, len(d.runs))
		d.rowsOf[run] = append(d.rowsOf[run], int32(row))
	}
	for run, rows := range d.rowsOf {
		if err := passRows(b, rows, &d.taken, d.runs[run].Append); err != nil {
			return err
		}
		d.rowsOf[run] = rows[:0]
	}
	return nil
}

func (d *dealer) finish() ([]*spill.Run, error) {
	for _, run := range d.runs {
		if err := run.Finish(); err != nil {
			return nil, err
		}
	}
	return d.runs, nil
}

// source gives out the same rows each time.
type source func(Sink) error

func sourceOf(ctx context.Context, run *spill.Run) source {
	return func(out Sink) error { return run.Each(ctx, out) }
}

func (rows source) numbered() source {
	return func(out Sink) error { return rows((&numbering{out: out}).add) }
}

// where takes rows that are numbered.
func (rows source) where(isKept func(number int64) bool) source {
	return func(out Sink) error {
		var kept []int32
		var taken vector.Batch
		return rows(func(b *vector.Batch) error {
			kept = kept[:0]
			for row, number := range numbersIn(b) {
				if isKept(number) {
					kept = append(kept, int32(row))
				}
			}
			return passRows(b, kept, &taken, out)
		})
	}
}

func (s *spiller) deal(rows source, columns []*types.Type, keys []int, depth int) ([]*spill.Run, error) {
	d := s.newDealer(columns, keys, depth)
	if err := rows(d.add); err != nil {
		return nil, err
	}
	return d.finish()
}

// inParts deals rows out, and has handle work on each run. It deals again one for which that gives errOutgrown, which it must not if isLast.
func (s *spiller) inParts(ctx context.Context, rows source, columns []*types.Type, keys []int, depth int, handle func(part source, isLast bool) error) error {
	runs, err := s.deal(rows, columns, keys, depth)
	for _, run := range runs {
		if run.Rows == 0 {
			continue
		}
		err = handle(sourceOf(ctx, run), depth == deepestDeal)
		if errors.Is(err, errOutgrown) {
			err = s.inParts(ctx, sourceOf(ctx, run), columns, keys, depth+1, handle)
		}
		if err != nil {
			return err
		}
	}
	return err
}

// write makes a run.
func (s *spiller) write(columns []*types.Type, rows source) (*spill.Run, error) {
	run := s.NewRun(columns)
	if err := rows(run.Append); err != nil {
		return nil, err
	}
	return run, run.Finish()
}

// inOrderOfNumbers gives out the rows of runs without their numbers.
func inOrderOfNumbers(ctx context.Context, runs []*spill.Run, out Sink) error {
	return spill.Merge(ctx, runs, spill.ByNumber, func(b *vector.Batch) error { return out(withoutNumber(b)) })
}

// rowFlags has a bit for each row's number.
type rowFlags []uint64

func (f *rowFlags) set(number int64) {
	if missing := int(number/64) + 1 - len(*f); missing > 0 {
		*f = append(*f, make([]uint64, missing)...)
	}
	(*f)[number/64] |= 1 << (number % 64)
}

func (f rowFlags) has(number int64) bool {
	return number/64 < int64(len(f)) && f[number/64]>>(number%64)&1 == 1
}

func firstPositions(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// firstOccurrences flags the first of each set of equal rows.
func (s *spiller) firstOccurrences(ctx context.Context, rows source, columns []*types.Type, held *memory.Reservation) (firsts rowFlags, _ error) {
	defer held.Release()
	set := newRowSet(columns)
	err := s.inParts(ctx, rows.numbered(), withNumber(columns), firstPositions(len(columns)), 0, func(part source, isLast bool) error {
		set.seen.reset()
		err := part(func(b *vector.Batch) error {
			for _, row := range set.add(withoutNumber(b)) {
				firsts.set(numbersIn(b)[row])
			}
			return hold(ctx, held, set.seen.size(), isLast || set.seen.keys.Len == 1)
		})
		if err != nil || isLast {
			set = newRowSet(columns) // Its buffers may be too large for the next part.
		}
		return err
	})
	return firsts, err
}

// hold reserves memory, or gives errOutgrown. If no less will do, it fails only at the limit itself.
func hold(ctx context.Context, held *memory.Reservation, size int, isLeast bool) error {
	switch {
	case isLeast:
		return held.Resize(size)
	case !fits(ctx, held, size):
		return errOutgrown
	default:
		return nil
	}
}
