package exec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/plan"
	"github.com/minisql/minisql/internal/prune"
	"github.com/minisql/minisql/internal/stats"
	"github.com/minisql/minisql/internal/types"
)

// indexUse is one index of a table, as it serves one scan.
type indexUse struct {
	*hindex.Entry
	column  int    // among the scan's columns, or -1
	notUsed string // why, if so

	index *hindex.Index
	// records has, for each of the table's files, what the index knows of it, if that can be trusted.
	records []*hindex.File
	// byType groups those files by the type in which they store the column.
	byType    []*typedFiles
	typeOf    []*typedFiles // for each of the table's files
	unindexed []int         // the files that it should cover, but does not
	keys      int
}

type typedFiles struct {
	stored  *types.Type // nil for files that lack the column
	files   []*hindex.File
	rows    int64
	stripes int
}

// lookup is the answer of the indexes to one scan's filter.
type lookup struct {
	indexes   []*indexUse
	predicate *prune.Predicate // only the tests that indexes answer; nil if there are none
	answers   map[*prune.Predicate][]answer
}

// answer is what one index says about one test. Files of a type without a probe may match anywhere.
type answer struct {
	*indexUse
	probes map[*typedFiles]*hindex.Probe
}

// lookUp probes the table's indexes for the keys in the scan's filter.
func (r *run) lookUp(scan *plan.Scan) (*lookup, error) {
	l := &lookup{answers: map[*prune.Predicate][]answer{}}
	if r.settings.NoIndex && !r.explaining || scan.Prune == nil && !r.explaining {
		return l, nil
	}
	for _, entry := range r.indexesOn(scan.Table) {
		use := &indexUse{Entry: entry, column: slices.IndexFunc(scan.Columns, func(c plan.Column) bool {
			return c.Source == plan.Stored && slices.EqualFunc(entry.Column, pathOf(scan.Schema, c), strings.EqualFold)
		})}
		if l.indexes = append(l.indexes, use); r.settings.NoIndex {
			use.notUsed = "indexes are switched off"
		}
	}
	l.predicate = l.answerable(scan.Prune)
	var err error
	l.predicate.Leaves(func(test *prune.Predicate) {
		for _, use := range l.indexes {
			if err == nil && use.column == test.Column && use.notUsed == "" {
				err = r.ask(scan, l, use, test)
			}
		}
	})
	var unindexed []int
	for _, use := range l.indexes {
		if use.notUsed == "" && use.index == nil && r.explaining {
			use.notUsed = scan.WhyNoKeys(use.column)
		}
		if unindexed = append(unindexed, use.unindexed...); len(use.unindexed) > 0 {
			r.warnf("%s of %s new or changed since the index was built, and had to be scanned; run UPDATE INDEX %s",
				counted(len(use.unindexed), "file"), scan.Table.Name+[]string{" is", " are"}[min(len(use.unindexed)-1, 1)], quoteName(use.Name))
		}
	}
	slices.Sort(unindexed)
	stats.From(r.ctx).FilesUnindexed.Add(int64(len(slices.Compact(unindexed))))
	return l, err
}

func pathOf(schema *catalog.Schema, c plan.Column) []string {
	return append([]string{schema.Columns[c.Position].Name}, c.Fields...)
}

func counted[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// maxBranches is the number of branches of an OR past which each keeps just one test, so that their keys merge into few lists.
const maxBranches = 32

// answerable reduces a predicate to its tests for equality on indexed columns.
func (l *lookup) answerable(p *prune.Predicate) *prune.Predicate {
	switch {
	case p == nil:
		return nil
	case p.Op == prune.And:
		return prune.Join(p.Op, p.Terms, l.answerable)
	case p.Op == prune.Or:
		return mergeLists(prune.Join(p.Op, p.Terms, func(term *prune.Predicate) *prune.Predicate {
			if term = l.answerable(term); term != nil && term.Op == prune.And && len(p.Terms) > maxBranches {
				return term.Terms[0]
			}
			return term
		}))
	case p.Op == prune.In && slices.ContainsFunc(l.indexes, func(use *indexUse) bool { return use.column == p.Column }):
		return p
	default:
		return nil
	}
}

// mergeLists joins the branches of an OR that test one column. Their values are no longer in order.
func mergeLists(p *prune.Predicate) *prune.Predicate {
	if p == nil || p.Op != prune.Or {
		return p
	}
	merged := &prune.Predicate{Op: prune.Or}
	for _, term := range p.Terms {
		at := slices.IndexFunc(merged.Terms, func(other *prune.Predicate) bool {
			return term.Op == prune.In && other.Op == prune.In && term.Column == other.Column && term.Type.Equal(other.Type)
		})
		if at >= 0 {
			merged.Terms[at].Values = append(merged.Terms[at].Values, term.Values...)
		} else {
			own := *term
			own.Values = slices.Clip(own.Values)
			merged.Terms = append(merged.Terms, &own)
		}
	}
	return merged
}

// ask probes one index for the values of one test.
func (r *run) ask(scan *plan.Scan, l *lookup, use *indexUse, test *prune.Predicate) (err error) {
	if use.index == nil {
		if use.index, err = r.indexes.Open(r.ctx, use.Entry); err == nil {
			r.cover(scan, use)
		}
	}
	a := answer{use, map[*typedFiles]*hindex.Probe{}}
	reason := "its files are stale: all that the query reads are new, changed or outside its partitions"
	for i := 0; err == nil && i < len(use.byType); i++ {
		files := use.byType[i]
		keys, exact := keysOf(test, files.stored)
		if !exact {
			reason = "the constant stands for several values of the column's type"
			continue
		}
		var probe *hindex.Probe
		if probe, err = r.probeWithinBudget(use.index, files, keys); probe != nil {
			a.probes[files] = probe
		} else {
			reason = fmt.Sprintf("too many keys (%d) for probing to beat a scan", len(keys))
		}
	}
	switch {
	case err != nil:
		use.notUsed, use.unindexed = "it cannot be read", nil
		return r.doWithout(use.Entry, err)
	case len(a.probes) > 0 || len(scan.Table.Files) == 0:
		l.answers[test], use.keys = append(l.answers[test], a), use.keys+len(test.Values)
	case use.keys == 0:
		use.notUsed = reason
	}
	return nil
}

// keysOf converts a test's values to the type that some files store. It fails if that is not exact.
func keysOf(test *prune.Predicate, stored *types.Type) (keys []hindex.Key, exact bool) {
	if stored == nil {
		return nil, true
	}
	keys = make([]hindex.Key, 0, len(test.Values))
	for _, value := range test.Values {
		switch narrowed, match := types.Narrow(value, test.Type, stored); match {
		case types.MatchUnknown:
			return nil, false
		case types.MatchOne:
			keys = append(keys, hindex.KeyOf(stored, narrowed))
		}
	}
	return keys, true
}

func idOf(column *orc.Column) int {
	if column == nil {
		return hindex.NoColumn
	}
	return column.ID
}

// cover finds the files for which the index can be trusted: those that have not changed,
// and in which its column's name still means the column that was indexed.
func (r *run) cover(scan *plan.Scan, use *indexUse) {
	t, column := scan.Table, scan.Columns[use.column]
	use.records, use.typeOf = make([]*hindex.File, len(t.Files)), make([]*typedFiles, len(t.Files))
	var schema *orc.Schema
	var stored *orc.Column
	var sameType *typedFiles
	eachMatch(t, use.index.Files, func(i int, records []*hindex.File) {
		f := t.Files[i]
		if f.Schema != schema {
			schema, stored, sameType = f.Schema, scan.Schema.Stored(f.Schema, column.Position, column.Fields), nil
		}
		if len(records) == 0 || !covers(records[0], f, stored) {
			use.unindexed = append(use.unindexed, i)
			return
		}
		if sameType == nil {
			sameType = use.filesStoring(stored)
		}
		use.records[i], use.typeOf[i] = records[0], sameType
		sameType.files, sameType.rows = append(sameType.files, records[0]), sameType.rows+f.Rows()
		sameType.stripes += len(f.Stripes)
	})
	if len(use.unindexed) == 0 {
		return
	}
	// If the scope no longer fits the table, every file counts, and UPDATE INDEX says why.
	if inScope, err := t.Pruned(scopeFilter(use.Scope, nil)); err == nil {
		partitions := setOf(inScope.Partitions)
		use.unindexed = slices.DeleteFunc(use.unindexed, func(i int) bool { return !partitions[t.Files[i].Partition] })
	}
}

func covers(record *hindex.File, f *catalog.File, stored *orc.Column) bool {
	return record.Same(f.Identity) && record.Column == idOf(stored) && record.Stride == f.Stride && slices.Equal(record.Stripes, f.Stripes)
}

func setOf[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

func (use *indexUse) filesStoring(column *orc.Column) *typedFiles {
	files := new(typedFiles)
	if column != nil {
		files.stored = column.Type
	}
	for _, known := range use.byType {
		if known.stored == files.stored || known.stored != nil && files.stored != nil && known.stored.Equal(files.stored) {
			return known
		}
	}
	use.byType = append(use.byType, files)
	return files
}

// groups returns the row groups of a stripe that may satisfy p. They are nil if all may.
func (l *lookup) groups(p *prune.Predicate, file, stripe int) (groups []bool, anyMay bool) {
	if p == nil {
		return nil, true
	}
	if p.Op == prune.Or {
		for _, term := range p.Terms {
			more, may := l.groups(term, file, stripe)
			if may && more == nil {
				return nil, true
			} else if may {
				groups = combine(groups, more, true)
			}
		}
		return groups, groups != nil
	}
	for _, term := range p.Terms {
		more, may := l.groups(term, file, stripe)
		if !may {
			return nil, false
		}
		groups = combine(groups, more, false)
	}
	for _, a := range l.answers[p] {
		if probe := a.probes[a.typeOf[file]]; probe != nil {
			more := probe.Groups(a.records[file], stripe)
			if more == nil {
				return nil, false
			}
			groups = combine(groups, more, false)
		}
	}
	return groups, groups == nil || slices.Contains(groups, true)
}

// combine returns the union or the intersection of two sets of row groups, or the one that is not nil.
func combine(a, b []bool, union bool) []bool {
	if a == nil {
		return b
	}
	result := slices.Clone(a)
	for i, member := range b {
		if member == union {
			result[i] = union
		}
	}
	return result
}
