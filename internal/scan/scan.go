package scan

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Scan is the reading of one table: the splits that are left after pruning, and what became of them.
type Scan struct {
	provider *Provider
	node     *plan.Scan
	order    *readOrder
	splits   []split
	// wantsNoRows is set by KeepFirst(0).
	wantsNoRows bool
	// keepsDeleted is set for an index build.
	keepsDeleted bool

	// waitsForKeys says that the table is Deferred until Narrow, whose keys may spare the list of its files.
	waitsForKeys bool
	endsEarly    bool

	listed   tally
	byFilter indexStep
	byKeys   *narrowing // nil unless Narrow was given keys
	matches  atomic.Int64
}

// indexStep is a lookup, with what it left of the table and the time that it took.
type indexStep struct {
	lookup *lookup.Lookup
	left   tally
	took   time.Duration
}

// Prepare looks up a node's filter in the indexes, and plans the splits that are left. outputs are
// positions in the node's columns. endsEarly is whether a LIMIT stops the scan.
func (p *Provider) Prepare(node *plan.Scan, outputs []int, endsEarly bool) (*Scan, error) {
	s := &Scan{provider: p, node: node, order: newReadOrder(node, termsOf(node.Filter), outputs), endsEarly: endsEarly}
	s.findFiles(node.Filter)
	isServed := func(route plan.KeyRoute) bool { return route.Key != plan.AllSearches && p.Serves(node, route.Operand) }
	s.waitsForKeys = node.Table.Deferred != nil && !endsEarly && slices.ContainsFunc(node.Routes, isServed)
	if s.waitsForKeys {
		return s, nil
	}
	return s, s.planSplits()
}

func (s *Scan) planSplits() error {
	p, node := s.provider, s.node
	if err := p.pruneByMetadata(node); err != nil {
		return err
	}
	defer timed(&s.byFilter.took)()
	found, err := p.indexes.Lookup(node, s.endsEarly, p.sampleStatistics)
	if err != nil {
		return err
	}
	s.byFilter.lookup = found
	if err := RefuseUnreadable(node.Table, node.Schema, node.Columns); err != nil {
		return err
	}
	splitBytes := tuning.From(p.ctx).SplitBytes
	s.listed = table.Derived(node.Table, tallyKey{splitBytes}, func() tally { return tallyOfTable(node.Table, splitBytes) })
	for _, i := range found.Candidates(lookup.Filter) {
		s.addSplits(i, splitBytes)
	}
	s.byFilter.left = tallyOf(s.splits)
	counters := stats.From(p.ctx)
	counters.Files.Add(int64(s.listed.files + s.unlisted().files))
	counters.Stripes.Add(int64(s.listed.stripes + s.unlisted().stripes))
	return nil
}

type suspectsKey struct{}

// RefuseUnreadable looks at all of a table's files, so that the refusal does not depend on which an index leaves.
func RefuseUnreadable(t *table.Table, schema *table.Schema, columns []plan.Column) error {
	suspects := table.Derived(t, suspectsKey{}, func() (files []*table.File) {
		for _, f := range t.Files {
			if t.MayRefuse(f) {
				files = append(files, f)
			}
		}
		return files
	})
	for i, f := range suspects {
		if i > 0 && f.Partition == suspects[i-1].Partition && schema.SharesColumns(f, suspects[i-1]) {
			continue
		}
		for _, c := range columns {
			if err := c.StoredIn(schema, f).Refusal(c.Name); err != nil {
				return fault.InFile(err, t.PathOf(f))
			}
		}
	}
	return nil
}

func (s *Scan) givesAllRows() bool { return s.node.Filter == nil && s.byKeys == nil }

// KeepFirst says that only so many rows are wanted. Unless that is none, it matters only
// without a filter: the stripes after those that hold the rows are dropped.
func (s *Scan) KeepFirst(rows int64) {
	if rows == 0 {
		s.splits = nil
		s.wantsNoRows = true
	}
	if !s.givesAllRows() {
		return
	}
	for i := range s.splits {
		sp := &s.splits[i]
		if sp.file.Deletes != nil || sp.file.IsUncounted() {
			continue // It may give no row at all.
		}
		for n, stripe := range sp.stripes {
			rows -= sp.file.Stripes[stripe.number].Rows
			if rows <= 0 {
				sp.stripes = sp.stripes[:n+1]
				s.splits = s.splits[:i+1]
				return
			}
		}
	}
}

// Splits returns the number of splits. The scan's rows are theirs, in order.
func (s *Scan) Splits() int { return len(s.splits) }

// FileOf returns the file that a split is of. A file's splits are neighbours.
func (s *Scan) FileOf(split int) *table.File { return s.splits[split].file }

// IsIndexed reports whether an index has answered for any part of the filter.
func (s *Scan) IsIndexed() bool { return s.byFilter.lookup.IsAnswered(lookup.Filter) }

// Threads returns how many splits are worth running at once.
func (s *Scan) Threads() int {
	return max(1, min(len(s.splits), s.provider.lake.WorkersFor(s.node.Table.Path)))
}

// spareThreads is how many threads each split can use besides its own.
func (s *Scan) spareThreads() int {
	if storage.TraitsOf(s.node.Table.Path).HighLatency {
		return 0
	}
	return max(0, s.provider.lake.Threads/len(s.splits)-1)
}

// RowsByTask returns the number of rows that each split would give, if footers and manifests tell it, or else nil.
func (s *Scan) RowsByTask() []int64 {
	if !s.givesAllRows() || s.hasDeletes() || s.hasUncounted() || s.waitsForKeys {
		return nil
	}
	rows := make([]int64, len(s.splits))
	for i, sp := range s.splits {
		for _, stripe := range sp.stripes {
			rows[i] += sp.file.Stripes[stripe.number].Rows
		}
	}
	return rows
}

// CountRows returns the sum of RowsByTask. The rows then count as matched.
func (s *Scan) CountRows() (total int64, known bool) {
	counts := s.RowsByTask()
	for i, rows := range counts {
		s.splits[i].furthest.rows = rows
		total += rows
	}
	s.matches.Store(total)
	return total, counts != nil
}

// ReadsStripes is false for a scan whose columns are all constant within counted files without deletes, or of which no row is wanted.
func (s *Scan) ReadsStripes() bool {
	varies := func(column int) bool { return s.node.Columns[column].Varies() }
	return !s.wantsNoRows && (slices.ContainsFunc(s.order.needed, varies) || s.hasDeletes() || s.hasUncounted())
}

func (s *Scan) hasUncounted() bool {
	return slices.ContainsFunc(s.splits, func(sp split) bool { return sp.file.IsUncounted() })
}

// Matches returns the number of rows that have passed the filter so far.
func (s *Scan) Matches() int64 { return s.matches.Load() }
