package scan

import (
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/table"
)

// split is neighbouring stripes of one file, less those that were pruned. It is a worker's unit of work.
// Its ends do not depend on pruning, so sums of floats come out the same with and without an index.
type split struct {
	file    *table.File
	stripes []keptStripe
	// furthest is how far any run of the split has come, so that a second run is not counted again.
	furthest progress
}

type keptStripe struct {
	number  int
	groups  lookup.GroupSet // those that the indexes allow
	escapes []nullEscape
}

// progress is what a run of a split has read, after min/max statistics, and the rows that matched.
type progress struct{ stripes, groups, rows int64 }

// tally counts what is left of a table after a step of pruning.
type tally struct{ files, splits, stripes, groups int }

// addSplits cuts one of the table's files into splits, and keeps what the filter leaves without opening it.
func (s *Scan) addSplits(file int, splitBytes int64) {
	f := s.node.Table.Files[file]
	first := len(s.splits)
	for from := 0; from < len(f.Stripes); {
		to := endOfSplit(f, from, splitBytes)
		var kept []keptStripe
		for number := from; number < to; number++ {
			rows := f.Stripes[number].Rows
			groups, may := s.byFilter.lookup.Groups(lookup.Filter, file, number)
			if may && rows > 0 {
				kept = append(kept, keptStripe{number: number, groups: groups})
			}
		}
		if kept != nil {
			s.splits = append(s.splits, split{file: f, stripes: kept})
		}
		from = to
	}
	// This comes last because it costs more for each file than the indexes do.
	if len(s.splits) > first && !mayMatch(s.node, s.node.Prune, f, unknownBounds) {
		s.splits = s.splits[:first]
	}
}

// endOfSplit returns the stripe after the last one of the split that starts at from.
func endOfSplit(f *table.File, from int, splitBytes int64) int {
	to := from
	for size := int64(0); to < len(f.Stripes) && size < splitBytes; to++ {
		size += f.Stripes[to].Length
	}
	return to
}

type tallyKey struct{ splitBytes int64 }

func tallyOfTable(table *table.Table, splitBytes int64) (t tally) {
	t.files = len(table.Files)
	for _, f := range table.Files {
		for from := 0; from < len(f.Stripes); from = endOfSplit(f, from, splitBytes) {
			t.splits++
		}
		t.stripes += len(f.Stripes)
		for _, stripe := range f.Stripes {
			t.groups += format.Groups(stripe.Rows, f.Stride)
		}
	}
	return t
}

func tallyOf(splits []split) (t tally) {
	t.splits = len(splits)
	for i, sp := range splits {
		if i == 0 || sp.file != splits[i-1].file {
			t.files++
		}
		t.stripes += len(sp.stripes)
		for _, stripe := range sp.stripes {
			for group := range format.Groups(sp.file.Stripes[stripe.number].Rows, sp.file.Stride) {
				if stripe.groups.Has(group) {
					t.groups++
				}
			}
		}
	}
	return t
}

// FinalSplit is the stripes of a split that the scan would read. There is at least one.
type FinalSplit struct {
	File    *table.File
	Stripes []format.StripeInfo
}

// FinalSplits applies the statistics in the files' tails, as the scan would, without reading a stripe.
func (s *Scan) FinalSplits() ([]FinalSplit, error) {
	kept := make([][]keptStripe, len(s.splits))
	err := work.Each(s.provider.ctx, len(s.splits), s.Threads(), func(i int) error {
		sp := &s.splits[i]
		if s.node.Prune == nil {
			kept[i] = sp.stripes
			return nil
		}
		tail, err := s.provider.lake.checkedTail(s.provider.ctx, s.node.Table, sp.file)
		if err != nil {
			return err
		}
		kept[i] = keptByStatistics(s.node, sp.file, sp.stripes, tail)
		return nil
	})
	if err != nil {
		return nil, err
	}
	var splits []FinalSplit
	for i, stripes := range kept {
		final := FinalSplit{File: s.splits[i].file}
		for _, stripe := range stripes {
			final.Stripes = append(final.Stripes, final.File.Stripes[stripe.number])
		}
		if final.Stripes != nil {
			splits = append(splits, final)
		}
	}
	return splits, nil
}
