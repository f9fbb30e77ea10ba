package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/table"
)

// Describe returns what EXPLAIN says of the scan, a line each. analyzed is whether it has run.
func (s *Scan) Describe(analyzed bool) ([]string, error) {
	if err := s.stopWaiting(nil); err != nil {
		return nil, err
	}
	d := &description{analyzed: analyzed, all: s.listed}
	t := s.node.Table
	if !t.IsPlain() {
		d.addf("%s: %s", t.Kind, t.State)
	}
	if s.node.Filter != nil {
		d.addf("filter: %s", s.node.Filter)
	}
	if t.IsPrunedByCatalog {
		d.addf("partitions: %d kept; the catalog was not asked for the others", len(t.Partitions))
	} else if len(t.Keys) > 0 {
		d.addf("partitions: %d kept, %d ruled out by the filter", len(t.Partitions), t.Excluded)
	}
	d.addf("listed: %s, %s, %s, %s", fault.Counted(d.all.files, "file"), fault.Counted(d.all.splits, "split"),
		fault.Counted(d.all.stripes, "stripe"), fault.Counted(d.all.groups, "row group"))
	if t.Subset != nil {
		others := s.unlisted()
		d.addf("not listed, since an index rules them out: %s, %s, %s",
			fault.Counted(others.files, "file"), fault.Counted(others.stripes, "stripe"), fault.Counted(others.groups, "row group"))
	}
	d.addFilterIndexes(s)
	if s.byKeys != nil {
		d.addKeys(s.byKeys, len(t.Partitions))
	}
	var read []*table.File
	switch {
	case !s.ReadsStripes():
		d.addf("footers and manifests are enough; no stripe is read")
	case analyzed:
		read = d.addRead(s)
	default:
		splits, err := s.FinalSplits()
		if err != nil {
			return nil, err
		}
		read = d.addToRead(splits)
	}
	err := d.addUnusedStatistics(s, read)
	return d.lines, err
}

type description struct {
	analyzed bool
	all      tally
	lines    []string
}

func (d *description) addf(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (d *description) addFilterIndexes(s *Scan) {
	var narrowed *lookup.Lookup
	if s.byKeys != nil {
		narrowed = s.byKeys.lookup
	}
	lines, anyUsed := s.byFilter.lookup.ExplainFilter(d.analyzed, narrowed)
	d.lines = append(d.lines, lines...)
	if anyUsed {
		d.addKept("indexes", s.byFilter)
	}
}

func (d *description) addKeys(n *narrowing, partitions int) {
	for _, k := range n.keys {
		d.addf("keys for %s: %s", cmp.Or(k.shown, k.Operand), k)
	}
	if n.partitions < partitions {
		d.addf("partitions: %d kept, %d ruled out by the keys", n.partitions, partitions-n.partitions)
	}
	d.lines = append(d.lines, n.lookup.ExplainKeys()...)
	d.addKept("keys", n.indexStep)
}

func (d *description) addKept(by string, step indexStep) {
	took := ""
	if d.analyzed {
		took = fmt.Sprintf(", in %.2f ms", step.took.Seconds()*1000)
	}
	d.addf("kept by %s: %d of %d files, %d of %d splits, %d of %d stripes, %d of %d row groups%s", by,
		step.left.files, d.all.files, step.left.splits, d.all.splits, step.left.stripes, d.all.stripes, step.left.groups, d.all.groups, took)
}

// addRead returns the files that were read.
func (d *description) addRead(s *Scan) (files []*table.File) {
	var read progress
	for _, sp := range s.splits {
		if sp.furthest.stripes > 0 {
			files = append(files, sp.file)
		}
		read.stripes += sp.furthest.stripes
		read.groups += sp.furthest.groups
	}
	files = slices.Compact(files)
	d.addf("read, after min/max statistics: %d of %d files, %d of %d stripes, %d of %d row groups; %s matched",
		len(files), d.all.files, read.stripes, d.all.stripes, read.groups, d.all.groups, fault.Counted(s.Matches(), "row"))
	return files
}

// addToRead returns the files that would be read.
func (d *description) addToRead(splits []FinalSplit) (files []*table.File) {
	stripes := 0
	for _, sp := range splits {
		stripes += len(sp.Stripes)
		files = append(files, sp.File)
	}
	d.addf("to read, after min/max statistics: %d of %d splits, %d of %d stripes", len(splits), d.all.splits, stripes, d.all.stripes)
	return slices.Compact(files)
}
