package scan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// narrowing is what the keys of joins did to a scan.
type narrowing struct {
	indexStep // its lookup is nil if no split was left for one
	provider  *Provider
	node      *plan.Scan // of the lookup
	keys      []Keys
	tests     []*keyTest
	// partitions is how many the keys left.
	partitions int
}

// nullEscape holds back an index's answer, since no index knows of NULLs: a row group
// outside groups is still read, unless its statistics show that isNull is true of no row.
type nullEscape struct {
	groups lookup.GroupSet
	isNull *prune.Predicate
}

// Narrow drops what cannot hold any of the keys, as a literal list in the filter would. It comes
// once, even without keys, before Splits and Run. It is a hint: the scan may still give rows without such a key.
//
// The steps are those of Prepare, on the splits that it left: partitions, each file's constants, and the
// indexes. Statistics follow when a split runs. Splits only lose stripes, so their ends stay where they were.
func (s *Scan) Narrow(keys []Keys) error {
	if err := s.stopWaiting(keys); err != nil || len(keys) == 0 {
		return err
	}
	n := &narrowing{keys: keys}
	s.byKeys = n
	defer timed(&n.took)()
	for _, k := range keys {
		switch {
		case k.ruleOutAll():
			s.splits = nil
		case k.whyUseless() == "":
			n.tests = append(n.tests, newKeyTest(k))
		}
	}
	s.addToPredicate(n.tests)
	left := s.keepPartitions(n.tests)
	n.partitions = len(left.Partitions)
	if err := s.lookUpKeys(left); err != nil {
		return err
	}
	n.left = tallyOf(s.splits)
	s.addToReadOrder(n.tests)
	return nil
}

func allOf(predicates []*prune.Predicate) *prune.Predicate {
	return prune.Join(prune.And, predicates, func(p *prune.Predicate) *prune.Predicate { return p })
}

func (s *Scan) addToPredicate(tests []*keyTest) {
	predicates := []*prune.Predicate{s.node.Prune}
	for _, t := range tests {
		predicates = append(predicates, plan.Prunable(t.condition))
	}
	node := *s.node
	node.Prune = allOf(predicates)
	s.node = &node
}

// keepPartitions drops the splits that the keys rule out without an index or an open file.
// It returns the table of the partitions that they keep, with only the files that still have a split.
func (s *Scan) keepPartitions(tests []*keyTest) *table.Table {
	left := *s.node.Table
	for _, t := range tests {
		if !t.allColumns(s.node, func(c plan.Column) bool { return c.Kind == plan.PartitionKey }) {
			continue
		}
		keep := t.keepsPartitions(s.node, left.Partitions)
		var kept []*table.Partition
		for i, partition := range left.Partitions {
			if keep[i] {
				kept = append(kept, partition)
			}
		}
		left.Partitions = kept
	}
	isKept := setOf(left.Partitions)
	s.splits = slices.DeleteFunc(s.splits, func(sp split) bool {
		return !isKept[sp.file.Partition] || !mayMatch(s.node, s.node.Prune, sp.file, unknownBounds)
	})
	left.Files = nil
	for _, splits := range splitsByFile(s.splits) {
		left.Files = append(left.Files, splits[0].file)
	}
	return &left
}

// splitsByFile cuts splits into the slices that belong to one file each.
func splitsByFile(splits []split) (files [][]split) {
	start := 0
	for i := range splits {
		if i+1 == len(splits) || splits[i+1].file != splits[i].file {
			files = append(files, splits[start:i+1])
			start = i + 1
		}
	}
	return files
}

// lookUpKeys drops what the indexes rule out in the files that are left.
func (s *Scan) lookUpKeys(left *table.Table) error {
	if len(s.splits) == 0 {
		return nil
	}
	n := s.byKeys
	node := *s.node
	node.Table = left
	n.provider, n.node = s.provider, &node
	var conditions []*expr.Expr
	for _, t := range n.tests {
		conditions = append(conditions, t.isAmong)
	}
	found, err := s.byFilter.lookup.Narrow(&node, shareOfGroups(s.splits, left), conditions)
	if err != nil {
		return err
	}
	n.lookup = found
	anyAnswered := false
	for i, t := range n.tests {
		t.isAnswered = found.IsAnswered(i)
		anyAnswered = anyAnswered || t.isAnswered
	}
	if !anyAnswered {
		return nil
	}
	workers := 1
	if slices.ContainsFunc(n.tests, (*keyTest).needsTails) {
		workers = s.Threads()
	}
	files := splitsByFile(s.splits)
	err = work.Each(s.provider.ctx, len(files), workers, func(file int) error {
		n.applyAnswers(file, files[file])
		return nil
	})
	s.splits = slices.DeleteFunc(s.splits, func(sp split) bool { return len(sp.stripes) == 0 })
	return err
}

// shareOfGroups returns the share of a table's row groups that some splits hold.
func shareOfGroups(splits []split, t *table.Table) float64 {
	all := 0
	for _, f := range t.Files {
		for _, stripe := range f.Stripes {
			all += format.Groups(stripe.Rows, f.Stride)
		}
	}
	return float64(tallyOf(splits).groups) / float64(all)
}

func (t *keyTest) needsTails() bool { return t.nullsMatter() && t.isAnswered }

// applyAnswers drops stripes and row groups from the splits of one of the lookup's files.
func (n *narrowing) applyAnswers(file int, splits []split) {
	var tail *format.Tail
	if slices.ContainsFunc(n.tests, (*keyTest).needsTails) {
		// Without a tail there may be NULLs anywhere, and the scan says what is wrong with the file.
		tail, _ = n.provider.lake.checkedTail(n.provider.ctx, n.node.Table, splits[0].file)
	}
	for i := range splits {
		kept := splits[i].stripes[:0]
		for _, stripe := range splits[i].stripes {
			narrowed, may := n.narrowStripe(file, stripe, tail)
			if may {
				kept = append(kept, narrowed)
			}
		}
		splits[i].stripes = kept
	}
}

func (n *narrowing) narrowStripe(file int, stripe keptStripe, tail *format.Tail) (narrowed keptStripe, may bool) {
	f := n.node.Table.Files[file]
	for i, t := range n.tests {
		if !t.isAnswered {
			continue
		}
		groups, anyMay := n.lookup.Groups(i, file, stripe.number)
		if anyMay && groups == nil {
			continue
		}
		if !anyMay {
			groups = make(lookup.GroupSet, format.Groups(f.Stripes[stripe.number].Rows, f.Stride))
		}
		if t.nullsMatter() && mayMatchInStripe(n.node, t.forNulls, f, tail, stripe.number) {
			stripe.escapes = append(stripe.escapes, nullEscape{groups, t.forNulls})
		} else {
			stripe.groups = stripe.groups.Intersection(groups)
		}
	}
	return stripe, !stripe.groups.IsEmpty()
}

// addToReadOrder has the scan test rows against short lists. A list that an index has answered
// goes before the filter: few rows will pass it, and the filter may cost much more.
func (s *Scan) addToReadOrder(tests []*keyTest) {
	var before, after []filterTerm
	for _, t := range tests {
		term := filterTerm{condition: t.condition, hint: t}
		switch {
		case !t.filtersRows(s.node):
		case t.isAnswered:
			before = append(before, term)
		default:
			after = append(after, term)
		}
	}
	s.order = newReadOrder(s.node, slices.Concat(before, termsOf(s.node.Filter), after), s.order.outputs)
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}
