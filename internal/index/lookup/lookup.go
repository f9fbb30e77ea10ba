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
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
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
	// reported is shared with the lookup that narrows this one.
	reported *staleReport
}

// indexUse is one index of a table, as it serves one lookup.
type indexUse struct {
	*hindex.Entry
	key     *keys.Placed // nil if it does not fit the node or the conditions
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

// Filter is the position of the only condition that Indexes.Lookup has.
const Filter = 0

// Lookup probes for the keys in a node's filter. endsEarly is whether a LIMIT stops the scan.
func (x *Indexes) Lookup(node *plan.Scan, endsEarly bool, sample Sampler) (*Lookup, error) {
	l := &Lookup{indexes: x, node: node, reported: new(staleReport)}
	l.budget = budget{ctx: x.ctx, env: x.env, node: node, endsEarly: endsEarly, sample: sample, shareLeft: 1}
	return l, l.run(node.Filter)
}

// Narrow makes a second lookup for the same scan, of the keys that joins have found. The table of node has
// only the files that are left, and shareLeft is the part of their row groups that is.
func (l *Lookup) Narrow(node *plan.Scan, shareLeft float64, conditions []*expr.Expr) (*Lookup, error) {
	x := l.indexes
	next := &Lookup{indexes: x, node: node, reported: l.reported, isHint: true}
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
	named := namedIn(l.node, conditions)
	for _, entry := range l.indexes.entriesOn(l.node.Table) {
		l.addIndex(entry, named)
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

// addIndex binds an index's key only if the named columns can lead to a test of it, since that takes longer than a probe.
func (l *Lookup) addIndex(entry *hindex.Entry, named map[string]bool) {
	use := &indexUse{Entry: entry, number: -1}
	l.uses = append(l.uses, use)
	mayBeRenamed := l.node.Table.Snapshot.FieldIDs() != nil
	if l.indexes.options.Explaining || mayBeRenamed || mayBeNamed(&entry.Definition, named) {
		use.key = l.indexes.place(entry, l.node)
	}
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
