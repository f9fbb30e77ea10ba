package scan

import (
	"strings"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// pruneByMetadata leaves a node only the files that its table's metadata allows. If the table has
// its schema without them, they have not been opened yet, and those that are left are described now.
func (p *Provider) pruneByMetadata(node *plan.Scan) error {
	defer timed(&p.listingTime)()
	if node.Table.Deferred != nil {
		listed, err := node.Table.Deferred.List()
		if err != nil {
			return err
		}
		node.Table = listed
	}
	node.Table = node.Table.Snapshot.Prune(node.Table, func(f *table.File, recorded table.Bounds) bool {
		return mayMatchByMetadata(node, f, recorded)
	})
	if node.Table.SchemaNeedsFiles() {
		return nil
	}
	named := map[string]bool{}
	node.Prune.Leaves(func(test *prune.Predicate) { named[strings.ToLower(node.Columns[test.Column].Name)] = true })
	return p.indexes.FindLayouts(node.Table, named)
}

func mayMatchByMetadata(node *plan.Scan, f *table.File, recorded table.Bounds) bool {
	lacksFile := false
	may := node.Prune.MayMatch(func(column int) prune.Bounds {
		c := &node.Columns[column]
		switch {
		case c.Kind == plan.Stored:
			return recorded(f, c.Position, c.Fields)
		case f == nil:
			lacksFile = true
			return prune.Bounds{}
		default:
			return prune.Exactly(c.Type, c.Constant(node.Table, f))
		}
	})
	return may && !lacksFile
}
