package lookup

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/table"
)

// Candidates returns the files in which one of the conditions may hold, as ascending positions in the table's files.
// It works from the stripes that the probes kept, so a lookup does not pay for every file. There may be some too many.
func (l *Lookup) Candidates(condition int) []int {
	files, isFew := l.fewFiles(l.predicates[condition])
	if isFew {
		slices.Sort(files)
		return slices.Compact(files)
	}
	files = make([]int, len(l.node.Table.Files))
	for i := range files {
		files[i] = i
	}
	return files
}

// fewFiles is Candidates in any order and with repeats. It gives up where those would be most of the table.
func (l *Lookup) fewFiles(p *prune.Predicate) (files []int, isFew bool) {
	if p == nil {
		return nil, false
	}
	if p.Op == prune.Or {
		for _, term := range p.Terms {
			more, isFew := l.fewFiles(term)
			files = append(files, more...)
			if !isFew || len(files) > len(l.node.Table.Files) {
				return nil, false
			}
		}
		return files, true
	}
	takeIfFewer := func(others []int, areFew bool) {
		if areFew && (!isFew || len(others) < len(files)) {
			files, isFew = others, true
		}
	}
	for _, term := range p.Terms {
		takeIfFewer(l.fewFiles(term))
	}
	for _, a := range l.answers[p] {
		takeIfFewer(a.fewFiles(l.node.Table))
	}
	return files, isFew
}

func (a answer) fewFiles(t *table.Table) (files []int, isFew bool) {
	if len(a.probes) < len(a.byType) {
		return nil, false
	}
	files = slices.Clone(a.uncovered)
	for _, probe := range a.probes {
		if len(files)+probe.StripesKept() > len(t.Files) {
			return nil, false
		}
		for path := range probe.PathsKept {
			at, found := slices.BinarySearchFunc(t.Files, path, func(f *table.File, path string) int { return strings.Compare(f.Path, path) })
			for ; found && at < len(t.Files) && t.Files[at].Path == path; at++ {
				files = append(files, at)
			}
		}
	}
	return files, true
}
