package scan

import (
	"fmt"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/sql/plan"
)

// pruneByManifests leaves a node only the files that its table's metadata allows, and describes those.
// Such a table has its schema without them, so they have not been opened yet.
func (src *Provider) pruneByManifests(node *plan.Scan) error {
	all := node.Table
	if all.Metadata() == nil {
		return nil
	}
	defer timed(&src.listingTime)()
	kept, snapshot := *all, *all.Snapshot
	kept.Files, kept.Snapshot = nil, &snapshot
	for _, f := range all.Files {
		if mayMatchByManifest(node, f) {
			kept.Files = append(kept.Files, f)
		}
	}
	if len(kept.Files) < len(all.Files) {
		snapshot.Read += fmt.Sprintf("; its manifests rule out %d of %d files", len(all.Files)-len(kept.Files), len(all.Files))
	}
	node.Table = &kept
	named := map[string]bool{}
	node.Prune.Leaves(func(test *prune.Predicate) { named[strings.ToLower(node.Columns[test.Column].Name)] = true })
	return src.findLayouts(node.Table, named)
}

func mayMatchByManifest(node *plan.Scan, f *catalog.File) bool {
	return node.Prune.MayMatch(func(column int) prune.Bounds {
		c := &node.Columns[column]
		if c.Kind != plan.Stored {
			return prune.Exactly(c.Type, c.Constant(node.Table, f))
		}
		return node.Table.Metadata().Bounds(f, c.Position, c.Fields)
	})
}
