package lookup

import (
	"errors"
	"fmt"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/table"
)

// probeIndexesOn probes the indexes of a key for its tests, until several in a row have covered no further file.
func (l *Lookup) probeIndexesOn(number int, tests []*prune.Predicate) error {
	covered := make([]bool, len(l.node.Table.Files))
	redundant := 0
	for _, use := range l.uses {
		switch {
		case use.number != number || use.notUsed != "":
			continue
		case redundant == mostRedundantIndexes:
			use.notUsed = "enough other indexes on the column were asked"
			continue
		case len(l.uses) > mostRedundantIndexes && !reaches(use.Entry, l.node.Table):
			use.notUsed = "all the files that the query reads are outside its partitions"
			continue
		}
		if err := l.probeIndex(use, tests); err != nil {
			if err := l.markUnreadable(use, err); err != nil {
				return err
			}
		}
		if len(l.uses) <= mostRedundantIndexes {
			continue
		}
		redundant++
		for i, record := range use.records {
			if record != nil && !covered[i] {
				covered[i] = true
				redundant = 0
			}
		}
	}
	return nil
}

func (l *Lookup) markUnreadable(use *indexUse, failure error) error {
	use.notUsed = "it cannot be read"
	use.stale = nil
	err := l.indexes.skipUnreadable(use.Entry, failure)
	if l.isHint && errors.Is(err, fault.ErrChanged) {
		return nil
	}
	return err
}

// probeIndex opens an index and probes it for some tests. If it cannot serve the first, the rest are not tried.
func (l *Lookup) probeIndex(use *indexUse, tests []*prune.Predicate) (err error) {
	use.index, err = l.indexes.open(use.Entry, l.node.Table)
	if err != nil {
		return err
	}
	if use.index == nil {
		use.notUsed = "another index has left few files"
		return nil
	}
	key := coverageKey{use.Name, l.indexes.hasOtherColumns(use.Entry, l.node.Table)}
	use.coverage = table.Derived(l.node.Table, key, func() coverage {
		use.cover(l.node, key.isOfOtherColumns)
		return use.coverage
	})
	for _, test := range tests {
		a, whyNone, err := l.answerTest(use, test)
		if err != nil {
			return err
		}
		switch {
		case len(a.probes) > 0 || len(l.node.Table.Files) == 0:
			l.answers[test] = append(l.answers[test], a)
			use.keys += len(test.Values)
		case use.keys == 0:
			use.notUsed = whyNone
			return nil
		}
	}
	return nil
}

// answerTest probes one index for the values of one test. whyNone explains an answer without probes.
func (l *Lookup) answerTest(use *indexUse, test *prune.Predicate) (a answer, whyNone string, err error) {
	a = answer{use, map[*typedFiles]*hindex.Probe{}}
	whyNone = "its files are stale: all that the query reads are new, changed or outside its partitions"
	if use.retyped > 0 {
		whyNone = "the query gives its columns other types than the build did"
	}
	for _, files := range use.byType {
		if files.stored != nil && l.budget.exceedsAllowance(files, len(test.Values)) {
			whyNone = tooManyKeys(len(test.Values))
			continue
		}
		probeKeys, isExact := use.key.ProbeKeys(test, files.stored)
		if !isExact {
			whyNone = "the constant stands for several values of the column's type"
			continue
		}
		probe, err := l.budget.probeWithin(use.index, files, probeKeys)
		if err != nil {
			return a, "", err
		}
		if probe == nil {
			whyNone = tooManyKeys(probeKeys.Len())
			continue
		}
		a.probes[files] = probe
	}
	return a, whyNone, nil
}

func tooManyKeys(n int) string {
	return fmt.Sprintf("too many keys (%d) for probing to beat a scan", n)
}
