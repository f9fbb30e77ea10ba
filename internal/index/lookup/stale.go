package lookup

import (
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/table"
)

// staleReport keeps the lookups of one scan from reporting an index, or counting a file, twice.
type staleReport struct {
	indexes map[*hindex.Entry]bool
	files   map[*table.File]bool
}

// reportStale warns of the files that the indexes should have covered, and counts them.
func (l *Lookup) reportStale() {
	reported := l.reported
	for _, use := range l.uses {
		if len(use.stale) == 0 || reported.indexes[use.Entry] {
			continue
		}
		l.warnOfStale(use)
		if reported.files == nil {
			reported.indexes = map[*hindex.Entry]bool{}
			reported.files = map[*table.File]bool{}
		}
		reported.indexes[use.Entry] = true
		before := len(reported.files)
		for _, f := range use.stale {
			reported.files[f] = true
		}
		stats.From(l.indexes.ctx).FilesUnindexed.Add(int64(len(reported.files) - before))
	}
}

func (l *Lookup) warnOfStale(use *indexUse) {
	if l.node.Table.IsAsOf {
		return // an update reads only the files of the current version
	}
	verb := "are"
	if len(use.stale) == 1 {
		verb = "is"
	}
	l.indexes.warnf("%s of %s %s new or changed since the index was built, and had to be scanned; run UPDATE INDEX %s",
		fault.Counted(len(use.stale), "file"), l.node.Table.Name, verb, index.QuoteName(use.Name))
}
