package scan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// A lookup puts a condition to a table's indexes, in four steps.
//
//  1. The condition is cut down to the tests that the keys of the indexes can answer (package keys).
//  2. Each such index is opened, and matched with the files that are there now (coverage.go).
//     Files are grouped by the type of their values, since a key depends on it.
//  3. For each test and group, the values become keys, and are probed for while that pays (budget.go).
//  4. The cut-down predicate is evaluated for each stripe, over sets of row groups (answerable.go).
//
// Whatever drops out on the way, be it a test, a file or a whole index, may match anywhere.

// lookup is the answer of the indexes to the predicate of a node.
type lookup struct {
	source  *Provider
	node    *plan.Scan
	indexes []*indexUse
	placed  []*keys.Placed // the different keys of indexes; a test's Column is a position here
	// predicates have, for each condition, the tests that indexes answer. One is nil if there are none.
	predicates []*prune.Predicate
	answers    map[*prune.Predicate][]answer
	budget     budget
	// isHint says that the statement must not fail, or start again, for the sake of this lookup.
	isHint bool
}

// indexUse is one index of a table, as it serves one lookup.
type indexUse struct {
	*hindex.Entry
	key     *keys.Placed // nil if it does not fit the node
	number  int          // of key, among the lookup's
	notUsed string       // why, if so

	index *hindex.Index
	coverage
	keys int
}

// answer is what one index says about one test. Files of a type without a probe may match anywhere.
type answer struct {
	*indexUse
	probes map[*typedFiles]*hindex.Probe
}

// newLookup returns a lookup that has asked nothing yet. endsEarly is whether a LIMIT stops the scan.
func (src *Provider) newLookup(node *plan.Scan, endsEarly bool) *lookup {
	return &lookup{
		source: src, node: node, answers: map[*prune.Predicate][]answer{},
		budget: budget{ctx: src.ctx, lake: src.lake, node: node, endsEarly: endsEarly, shareLeft: 1},
	}
}

// askIndexes probes for the keys in some conditions, which may be nil.
func (l *lookup) askIndexes(conditions ...*expr.Expr) error {
	options := l.source.options
	l.predicates = make([]*prune.Predicate, len(conditions))
	isSet := func(condition *expr.Expr) bool { return condition != nil }
	if !options.Explaining && (options.NoIndex || !slices.ContainsFunc(conditions, isSet)) {
		return nil
	}
	for _, entry := range l.source.indexesOn(l.node.Table) {
		l.addIndex(entry)
	}
	testsOf := make([][]*prune.Predicate, len(l.placed))
	for i, condition := range conditions {
		if condition != nil && l.placed != nil {
			l.predicates[i] = withFewLists(keys.Predicate(condition, l.placed))
		}
		l.predicates[i].Leaves(func(test *prune.Predicate) { testsOf[test.Column] = append(testsOf[test.Column], test) })
	}
	for number, tests := range testsOf {
		if tests == nil {
			continue
		}
		if err := l.askIndexesOn(number, tests); err != nil {
			return err
		}
	}
	return nil
}

func (l *lookup) addIndex(entry *hindex.Entry) {
	use := &indexUse{Entry: entry, key: l.source.place(entry, l.node), number: -1}
	l.indexes = append(l.indexes, use)
	if l.source.options.NoIndex {
		use.notUsed = "indexes are switched off"
	}
	if use.key == nil || use.notUsed != "" {
		return
	}
	use.number = slices.IndexFunc(l.placed, use.key.AnswersLike)
	if use.number < 0 {
		use.number = len(l.placed)
		l.placed = append(l.placed, use.key)
	}
}

// isAnswered reports whether an index has answered any test of one of the conditions.
func (l *lookup) isAnswered(condition int) (answered bool) {
	l.predicates[condition].Leaves(func(test *prune.Predicate) { answered = answered || len(l.answers[test]) > 0 })
	return answered
}

// askIndexesOn puts the tests of a key to its indexes, until several in a row have covered no further file.
func (l *lookup) askIndexesOn(number int, tests []*prune.Predicate) error {
	covered := make([]bool, len(l.node.Table.Files))
	inVain := 0
	for _, use := range l.indexes {
		switch {
		case use.number != number || use.notUsed != "":
			continue
		case inVain == mostOpenedInVain:
			use.notUsed = "enough other indexes on the column were asked"
			continue
		case len(l.indexes) > mostOpenedInVain && !reaches(use.Entry, l.node.Table):
			use.notUsed = "all the files that the query reads are outside its partitions"
			continue
		}
		if err := l.askIndex(use, tests); err != nil {
			if err := l.giveUp(use, err); err != nil {
				return err
			}
		}
		if len(l.indexes) <= mostOpenedInVain {
			continue
		}
		inVain++
		for i, record := range use.records {
			if record != nil && !covered[i] {
				covered[i] = true
				inVain = 0
			}
		}
	}
	return nil
}

func (l *lookup) giveUp(use *indexUse, failure error) error {
	use.notUsed = "it cannot be read"
	use.unindexed = nil
	err := l.source.doWithout(use.Entry, failure)
	if l.isHint && errors.Is(err, fault.ErrChanged) {
		return nil
	}
	return err
}

// askIndex opens an index and puts tests to it. If it cannot serve the first, it is not asked the rest.
func (l *lookup) askIndex(use *indexUse, tests []*prune.Predicate) (err error) {
	use.index, err = l.source.lake.Indexes.Open(l.source.ctx, use.Entry)
	if err != nil {
		return err
	}
	key := coverageKey{use.Name, l.source.hasOtherColumns(use.Entry, l.node.Table)}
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
func (l *lookup) answerTest(use *indexUse, test *prune.Predicate) (a answer, whyNone string, err error) {
	a = answer{use, map[*typedFiles]*hindex.Probe{}}
	whyNone = "its files are stale: all that the query reads are new, changed or outside its partitions"
	if use.retyped > 0 {
		whyNone = "the query gives its columns other types than the build did"
	}
	for _, files := range use.byType {
		if files.stored != nil && l.budget.isHopeless(files, len(test.Values)) {
			whyNone = tooManyKeys(len(test.Values))
			continue
		}
		sought, exact := use.key.ProbeKeys(test, files.stored)
		if !exact {
			whyNone = "the constant stands for several values of the column's type"
			continue
		}
		probe, err := l.budget.probeWithin(use.index, files, sought)
		if err != nil {
			return a, "", err
		}
		if probe == nil {
			whyNone = tooManyKeys(sought.Len())
			continue
		}
		a.probes[files] = probe
	}
	return a, whyNone, nil
}

func tooManyKeys(n int) string {
	return fmt.Sprintf("too many keys (%d) for probing to beat a scan", n)
}
