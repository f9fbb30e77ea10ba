package lookup

import (
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
)

// ExplainFilter returns a line for each index that the lookup of a filter has used. If analyzed, it has one for each
// other index too, unless the ExplainKeys of narrowed has. narrowed may be nil.
func (l *Lookup) ExplainFilter(analyzed bool, narrowed *Lookup) (lines []string, anyUsed bool) {
	for _, use := range l.uses {
		switch {
		case use.keys > 0:
			anyUsed = true
			lines = append(lines, use.explainUsed())
		case !analyzed: // a plain EXPLAIN names only the indexes that serve the query
		case slices.ContainsFunc(narrowed.tried(), use.isSameIndex):
		case use.notUsed != "":
			lines = append(lines, use.explainNotUsed(use.notUsed))
		case use.key == nil:
			lines = append(lines, use.explainNotUsed("the filter does not name its column"))
		default:
			lines = append(lines, use.explainNotUsed(use.key.WhyNoKeys(l.node)))
		}
	}
	return lines, anyUsed
}

// ExplainKeys returns a line for each index that Narrow has tried. l may be nil.
func (l *Lookup) ExplainKeys() (lines []string) {
	for _, use := range l.tried() {
		if use.keys > 0 {
			lines = append(lines, use.explainUsed())
		} else {
			lines = append(lines, use.explainNotUsed(use.notUsed))
		}
	}
	return lines
}

// tried returns the indexes for which there were keys, whether or not they answered.
func (l *Lookup) tried() (uses []*indexUse) {
	if l == nil {
		return nil
	}
	for _, use := range l.uses {
		if use.keys > 0 || use.notUsed != "" && !l.indexes.options.NoIndex {
			uses = append(uses, use)
		}
	}
	return uses
}

func (use *indexUse) isSameIndex(other *indexUse) bool { return use.Entry == other.Entry }

func (use *indexUse) explainUsed() string {
	line := fmt.Sprintf("index %s on %s: used for %s", use.Name, use.Key(), fault.Counted(use.keys, "key"))
	if len(use.stale) > 0 {
		line += "; not used for " + fault.Counted(len(use.stale), "stale file")
	}
	if use.retyped > 0 {
		line += "; not used for " + fault.Counted(use.retyped, "file") + " built with other types"
	}
	return line
}

func (use *indexUse) explainNotUsed(reason string) string {
	return fmt.Sprintf("index %s on %s: not used: %s", use.Name, use.Key(), reason)
}
