package exec

import (
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// readRows gives out the columns of a virtual table that stand at some positions.
type readRows func(ctx context.Context, positions []int, out op.Sink) error

// virtual returns the table with a name if it is not one of data files, and else nil.
func (d *describer) virtual(name *parse.Table) (table *plan.VirtualTable, err error) {
	if name.Path == nil {
		table, err = d.lists.open(name.Location)
	} else {
		table, err = d.findView(name.Path.Texts())
	}
	if table == nil && err == nil {
		table, err = d.findHistory(name)
	}
	return table, fault.Place(err, name.Span)
}

func (d *describer) rowsOf(node *plan.Virtual) (readRows, error) {
	if list := node.Table.List; list != nil {
		return list.Read, nil
	}
	if rows := node.Table.Computed; rows != nil {
		return (&sheet{node.Table.Columns, rows}).read, nil
	}
	if history := node.Table.History; history != nil {
		return (&sheet{history.Columns, history.Rows}).read, nil
	}
	rows, err := d.fillView(node)
	if err != nil {
		return nil, err
	}
	return rows.read, nil
}

// virtualOperator reads a virtual table as one task.
type virtualOperator struct {
	read      readRows
	positions []int
	columns   []*types.Type
}

func (a *assembler) virtual(n *plan.Virtual) stage {
	v := &virtualOperator{read: a.virtuals[n]}
	var columns []int
	for position, column := range n.Results {
		if a.users[column.Column] > 0 {
			v.positions = append(v.positions, position)
			v.columns = append(v.columns, column.Type)
			columns = append(columns, column.Column)
		}
	}
	return stage{v, columns}
}

// Types implements op.Operator.
func (v *virtualOperator) Types() []*types.Type { return v.columns }

// Open implements op.Operator.
func (v *virtualOperator) Open(context.Context) (op.Tasks, error) {
	return op.Tasks{Count: 1, Threads: 1, Gathered: true}, nil
}

// Run implements op.Operator.
func (v *virtualOperator) Run(ctx context.Context, _ int, out op.Sink) error {
	return v.read(ctx, v.positions, out)
}

// Close implements op.Operator.
func (v *virtualOperator) Close() {}
