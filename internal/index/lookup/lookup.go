// Package lookup finds the files and row groups that a table's indexes cannot rule out. A lookup has four steps.
//
//  1. The condition is reduced to the tests that the keys of the indexes can answer (package keys).
//  2. Each such index is opened, and matched with the files that are there now (coverage.go).
//     Files are grouped by the type of their values, since a key depends on it.
//  3. For each test and group, the values become keys, and are probed for while that pays (budget.go).
//  4. The reduced predicate is evaluated for each stripe, over sets of row groups (row_groups.go).
//
// Whatever drops out on the way, be it a test, a file or a whole index, may match anywhere.
package lookup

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

// Lookup is the answer of the indexes to some conditions on the columns of a node, which it knows by their positions.
type Lookup struct {
	indexes *Indexes
	node    *plan.Scan
	uses    []*indexUse
	placed  []*keys.Placed // the different keys of uses; a test's Column is a position here
	// predicates have, for each condition, the tests that indexes answer. One is nil if there are none.
	predicates []*prune.Predicate
	answers    map[*prune.Predicate][]answer
	budget     budget
	// isHint says that the statement must not fail, or start again, for the sake of this lookup.
	isHint bool
	// first is the lookup that this one narrows, or else this one. It keeps what was reported of both.
	first    *Lookup
	reported staleReport
}

// indexUse is one index of a table, as it serves one lookup.
type indexUse struct {
	*hindex.Entry
	key     *keys.Placed // nil if it does not fit the node
	number  int          // of key, among the lookup's
	notUsed string       // why, if so

	index *hindex.Index
	coverage
	keys int // how many it has answered for
}

// answer is what one index says about one test. Files of a type without a probe may match anywhere.
type answer struct {
	*indexUse
	probes map[*typedFiles]*hindex.Probe
}

// Lookup probes for the keys in a node's filter, which is its only condition. endsEarly is whether a LIMIT stops the scan.
func (x *Indexes) Lookup(node *plan.Scan, endsEarly bool, sample Sampler) (*Lookup, error) {
	l := &Lookup{indexes: x, node: node}
	l.first = l
	l.budget = budget{ctx: x.ctx, env: x.env, node: node, endsEarly: endsEarly, sample: sample, shareLeft: 1}
	return l, l.run(node.Filter)
}

// Narrow makes a second lookup for the same scan, of the keys that joins have found. The table of node has
// only the files that are left, and shareLeft is the part of their row groups that is.
func (l *Lookup) Narrow(node *plan.Scan, shareLeft float64, conditions []*expr.Expr) (*Lookup, error) {
	x := l.indexes
	next := &Lookup{indexes: x, node: node, first: l, isHint: true}
	next.budget = budget{ctx: x.ctx, env: x.env, node: node, endsEarly: l.budget.endsEarly, sample: l.budget.sample, shareLeft: shareLeft}
	return next, next.run(conditions...)
}

// run probes for the keys in some conditions, which may be nil.
func (l *Lookup) run(conditions ...*expr.Expr) error {
	l.answers = map[*prune.Predicate][]answer{}
	options := l.indexes.options
	l.predicates = make([]*prune.Predicate, len(conditions))
	isSet := func(condition *expr.Expr) bool { return condition != nil }
	if !options.Explaining && (options.NoIndex || !slices.ContainsFunc(conditions, isSet)) {
		return nil
	}
	for _, entry := range l.indexes.entriesOn(l.node.Table) {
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
		if err := l.probeIndexesOn(number, tests); err != nil {
			return err
		}
	}
	l.reportStale()
	return nil
}

func (l *Lookup) addIndex(entry *hindex.Entry) {
	use := &indexUse{Entry: entry, key: l.indexes.place(entry, l.node), number: -1}
	l.uses = append(l.uses, use)
	if l.indexes.options.NoIndex {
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

// IsAnswered reports whether an index has answered any test of one of the conditions.
func (l *Lookup) IsAnswered(condition int) (answered bool) {
	l.predicates[condition].Leaves(func(test *prune.Predicate) { answered = answered || len(l.answers[test]) > 0 })
	return answered
}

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
	use.index, err = l.indexes.env.Indexes.Open(l.indexes.ctx, use.Entry)
	if err != nil {
		return err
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
