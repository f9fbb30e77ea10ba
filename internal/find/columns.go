package find

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/sql/words"
	"github.com/minisql/minisql/internal/table"
)

// columnSearch looks for values in the columns of one table.
//
// It has a scan for the columns that each index serves, one for the other stored columns, and one for the partition keys.
// A scan's filter is the OR of has_token on its columns. The few rows that pass are then matched again, value by value.
type columnSearch struct {
	*Search
	sought   *words.Set
	leaveOut func(error) error
	table    *table.Table
	schema   *table.Schema
	// columns are those that can be read, as far as is known.
	columns []plan.Column

	found map[place]*tally
}

// place is the positions of a column and of a value.
type place struct{ column, value int }

type tally struct {
	Hit
	lastFile *table.File
}

// columnGroup is the columns of one scan.
type columnGroup struct {
	index   string
	areKeys bool
	columns []plan.Column
}

// inColumns returns the hits in a table, without its names. leaveOut is as that of Search.
func (s *Search) inColumns(t *table.Table, sought *words.Set, leaveOut func(error) error) (hits []Hit, _ error) {
	c := &columnSearch{Search: s, sought: sought, leaveOut: leaveOut, table: t, schema: t.Schema(), found: map[place]*tally{}}
	if err := c.findColumns(); err != nil {
		return nil, err
	}
	groups := c.groups()
	if len(groups) == 0 {
		_, err := c.dropUnreadable(t)
		return nil, leaveOut(err)
	}
	for i, group := range groups {
		progress := func(share float64) { s.report((float64(i) + share) / float64(len(groups))) }
		if err := leaveOut(c.search(group, progress)); err != nil {
			return nil, err
		}
	}
	byColumn := func(a, b place) int { return cmp.Or(cmp.Compare(a.column, b.column), cmp.Compare(a.value, b.value)) }
	for _, at := range slices.SortedFunc(maps.Keys(c.found), byColumn) {
		hits = append(hits, c.found[at].Hit)
	}
	return hits, nil
}

func (c *columnSearch) findColumns() error {
	for _, column := range plan.ColumnsOf(c.table, c.schema)[:len(c.schema.Columns)+len(c.table.Keys)] {
		if column.Clash() == nil {
			c.columns = append(c.columns, column)
		}
		if err := c.leaveOut(column.Clash()); err != nil {
			return err
		}
	}
	return nil
}

func (c *columnSearch) testOf(position int) *expr.Expr {
	column := c.columns[position]
	return expr.HasToken(expr.Column(position, column.Name, column.Type, fault.Span{}), c.sought)
}

// groups leaves out the columns whose types can hold none of the values.
func (c *columnSearch) groups() (groups []columnGroup) {
	node := &plan.Scan{Table: c.table, Schema: c.schema, Columns: c.columns}
	for position, column := range c.columns {
		if !c.sought.MayBeIn(column.Type) {
			continue
		}
		own := columnGroup{index: c.Provider.Serving(node, c.testOf(position)), areKeys: !column.Varies()}
		at := slices.IndexFunc(groups, func(g columnGroup) bool { return g.index == own.index && g.areKeys == own.areKeys })
		if at < 0 {
			at, groups = len(groups), append(groups, own)
		}
		groups[at].columns = append(groups[at].columns, column)
	}
	return groups
}

func (c *columnSearch) search(group columnGroup, progress func(share float64)) error {
	node := c.nodeOf(c.table, group)
	if group.areKeys {
		if err := keepMatchingPartitions(node); err != nil || len(node.Table.Files) == 0 {
			return err
		}
	}
	prepared, err := c.Provider.Prepare(node, node.Outputs, false)
	if err != nil && node.Table.Deferred == nil && c.whyStop(err) == nil {
		readable, failure := c.dropUnreadable(node.Table)
		if failure != nil {
			return failure
		}
		node = c.nodeOf(readable, group)
		prepared, err = c.Provider.Prepare(node, node.Outputs, false)
	}
	if err != nil {
		return err
	}
	if prepared.IsIndexed() || group.areKeys {
		progress = func(float64) {}
	}
	if !prepared.IsIndexed() {
		group.index = ""
	}
	return c.run(prepared, node, group.index, progress)
}

// nodeOf has all the columns, so that its scan is refused if any cannot be read. It reads only those of the group.
func (c *columnSearch) nodeOf(t *table.Table, group columnGroup) *plan.Scan {
	node := &plan.Scan{Table: t, Schema: c.schema, Columns: c.columns}
	tests := []*expr.Expr{expr.Constant(types.Of(types.Boolean), types.Value{}, fault.Span{})}
	isWanted := map[int]bool{}
	for _, column := range group.columns {
		isWanted[c.positionOf(column)] = true
	}
	for position, column := range c.columns {
		if isWanted[c.positionOf(column)] {
			node.Outputs = append(node.Outputs, position)
			tests = append(tests, c.testOf(position))
		}
	}
	node.Filter = expr.Known(expr.OrName, tests...)
	node.Prune = plan.Prunable(node.Filter)
	return node
}

func (c *columnSearch) positionOf(column plan.Column) int {
	if column.Kind == plan.PartitionKey {
		return len(c.schema.Columns) + column.Position
	}
	return column.Position
}

func keepMatchingPartitions(node *plan.Scan) (err error) {
	if node.Table.Deferred != nil {
		listed, err := node.Table.Deferred.List()
		if err != nil {
			return err
		}
		node.Table = listed
	}
	node.Table, err = node.Table.Pruned(func(_ []types.Field, partitions []*table.Partition, _ bool) ([]bool, error) {
		return node.MatchingPartitions(node.Filter, partitions)
	})
	return err
}

// dropUnreadable leaves out the columns that a file refuses, and returns a table without the files that cannot be opened.
func (c *columnSearch) dropUnreadable(t *table.Table) (_ *table.Table, err error) {
	if t.Deferred != nil {
		if t, err = t.Deferred.List(); err != nil {
			return nil, err
		}
	}
	t, err = c.Provider.Readable(t, c.leaveOut)
	if err != nil {
		return nil, err
	}
	var readable []plan.Column
	for _, column := range c.columns {
		refusal := scan.RefuseUnreadable(t, c.schema, []plan.Column{column})
		if refusal == nil {
			readable = append(readable, column)
		}
		if err := c.leaveOut(refusal); err != nil {
			return nil, err
		}
	}
	c.columns = readable
	return t, nil
}

// splitResult has the rows of a split with each value, by positions among the scan's outputs. It may have failed after those.
type splitResult struct {
	split   int
	rows    map[place]int64
	failure error
}

func (c *columnSearch) run(prepared *scan.Scan, node *plan.Scan, index string, progress func(share float64)) error {
	threads, release := c.Budget.Account().Threads(prepared.Threads())
	defer release()
	count := func(ctx context.Context, split int, emit work.Emit[splitResult]) error {
		const bytesPerPlace = 48
		result := splitResult{split: split, rows: map[place]int64{}}
		result.failure = prepared.Run(ctx, split, func(b *vector.Batch) error {
			for output, column := range b.Columns {
				for _, match := range c.sought.Matches(column) {
					result.rows[place{output, int(match.Value)}]++
				}
			}
			return nil
		})
		return emit(result, len(result.rows)*bytesPerPlace)
	}
	return work.InOrder(c.Context, prepared.Splits(), threads, count, func(result splitResult) error {
		for at, rows := range result.rows {
			c.tally(node.Columns[node.Outputs[at.column]], at.value, index).add(rows, prepared.FileOf(result.split))
		}
		progress(float64(result.split+1) / float64(prepared.Splits()))
		return c.leaveOut(result.failure)
	})
}

func (c *columnSearch) tally(column plan.Column, value int, index string) *tally {
	at := place{c.positionOf(column), value}
	if c.found[at] == nil {
		c.found[at] = &tally{Hit: Hit{Value: value, Key: column.Name, Index: index}}
	}
	return c.found[at]
}

func (t *tally) add(rows int64, f *table.File) {
	t.Rows += rows
	if t.lastFile == nil || t.lastFile.Path != f.Path {
		t.Files++
	}
	t.lastFile = f
}
