package scan

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// Describe returns what EXPLAIN says of the scan, a line each. analyzed is whether it has run.
func (s *Scan) Describe(analyzed bool) ([]string, error) {
	d := &description{analyzed: analyzed, all: s.listed}
	t := s.node.Table
	if t.State != "" {
		d.addf("%s: %s", t.Kind, t.State)
	}
	if s.node.Filter != nil {
		d.addf("filter: %s", s.node.Filter)
	}
	if len(t.Keys) > 0 {
		d.addf("partitions: %d kept, %d ruled out by the filter", len(t.Partitions), t.Excluded)
	}
	d.addf("listed: %s, %s, %s, %s", fault.Counted(d.all.files, "file"), fault.Counted(d.all.splits, "split"),
		fault.Counted(d.all.stripes, "stripe"), fault.Counted(d.all.groups, "row group"))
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
	anyUsed := false
	for _, use := range s.byFilter.indexes {
		switch {
		case use.keys > 0:
			anyUsed = true
			d.addUsed(use)
		case !d.analyzed: // a plain EXPLAIN names only the indexes that serve the query
		case s.byKeys != nil && slices.ContainsFunc(s.byKeys.indexesAsked(), use.isSameIndex):
		case use.notUsed != "":
			d.addNotUsed(use, use.notUsed)
		case use.key == nil:
			d.addNotUsed(use, "the filter does not name its column")
		default:
			d.addNotUsed(use, use.key.WhyNoKeys(s.node))
		}
	}
	if anyUsed {
		d.addKept("indexes", s.byFilter)
	}
}

func (use *indexUse) isSameIndex(other *indexUse) bool { return use.Entry == other.Entry }

// indexesAsked returns the indexes to which keys were put, whether or not they answered.
func (n *narrowing) indexesAsked() (asked []*indexUse) {
	for _, use := range n.indexes {
		if use.keys > 0 || use.notUsed != "" && !n.source.options.NoIndex {
			asked = append(asked, use)
		}
	}
	return asked
}

func (d *description) addKeys(n *narrowing, partitions int) {
	for _, k := range n.keys {
		d.addf("keys for %s: %s", cmp.Or(k.shown, k.Operand), k)
	}
	if n.partitions < partitions {
		d.addf("partitions: %d kept, %d ruled out by the keys", n.partitions, partitions-n.partitions)
	}
	for _, use := range n.indexesAsked() {
		if use.keys > 0 {
			d.addUsed(use)
		} else {
			d.addNotUsed(use, use.notUsed)
		}
	}
	d.addKept("keys", n.indexStep)
}

func (d *description) addUsed(use *indexUse) {
	stale := ""
	if len(use.unindexed) > 0 {
		stale = "; not used for " + fault.Counted(len(use.unindexed), "stale file")
	}
	if use.retyped > 0 {
		stale += "; not used for " + fault.Counted(use.retyped, "file") + " built with other types"
	}
	d.addf("index %s on %s: used for %s%s", use.Name, use.Key(), fault.Counted(use.keys, "key"), stale)
}

func (d *description) addNotUsed(use *indexUse, reason string) {
	d.addf("index %s on %s: not used: %s", use.Name, use.Key(), reason)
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
