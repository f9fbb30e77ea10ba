package exec

import (
	"math/rand/v2"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/plan"
)

// assembler turns a plan, whose columns have numbers, into operators, which know them by position.
type assembler struct {
	*job
	account *memory.Account
	threads int
	// users counts, for each column, the nodes above the current one that name it.
	users map[int]int
	keys  map[*plan.Join]*toldKeys
}

// stage is an operator with the number of each of its columns.
type stage struct {
	op.Operator
	columns []int
}

func operatorOf(j *job, account *memory.Account, threads int) op.Operator {
	a := &assembler{job: j, account: account, threads: threads, users: map[int]int{}, keys: map[*plan.Join]*toldKeys{}}
	a.countUsers(numbersOf(j.Select), 1)
	return a.assemble(j.Root).only(numbersOf(j.Select)).Operator
}

func (a *assembler) countUsers(columns []int, change int) {
	for _, column := range columns {
		a.users[column] += change
	}
}

// used returns those of some columns that a node further up names.
func (a *assembler) used(columns []int) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return a.users[column] == 0 })
}

// assemble returns the operator for a node, with no column that nothing above it needs.
func (a *assembler) assemble(n plan.Node) stage {
	uses := plan.Uses(n)
	a.countUsers(uses, 1)
	var inputs []stage
	for _, input := range plan.Inputs(n) {
		inputs = append(inputs, a.assemble(input))
	}
	a.countUsers(uses, -1)
	s := a.stageOf(n, inputs)
	return s.only(a.used(s.columns))
}

func (a *assembler) stageOf(n plan.Node, inputs []stage) stage {
	switch n := n.(type) {
	case *plan.Scan:
		return a.scan(n)
	case *plan.Virtual:
		return a.virtual(n)
	case *plan.Values:
		return stage{&op.Values{Rows: n.Rows, Columns: n.Columns}, numbersOf(n.Results)}
	case *plan.Filter:
		in := inputs[0]
		return stage{&op.Filter{Operator: in.Operator, Condition: in.place(expr.And(n.Terms...))[0]}, in.columns}
	case *plan.Compute:
		in := inputs[0]
		return stage{in.extended(n.Exprs), slices.Concat(in.columns, numbersOf(n.Results))}
	case *plan.Aggregate:
		return stage{a.aggregate(n, inputs[0]), numbersOf(n.Results)}
	case *plan.Sort:
		in := inputs[0]
		return stage{&op.Sort{Operator: in.Operator, Keys: in.sortKeys(n.Keys), Wanted: n.Wanted, Account: a.account}, in.columns}
	case *plan.Limit:
		in := inputs[0]
		return stage{&op.Limit{Operator: in.Operator, Offset: n.Offset, End: n.End, Account: a.account}, in.columns}
	case *plan.Window:
		return a.window(n, inputs[0])
	case *plan.Unnest:
		return a.unnest(n, inputs[0])
	case *plan.Random:
		in := inputs[0]
		return stage{&op.Random{Operator: in.Operator, Seed: rand.Uint64()}, slices.Concat(in.columns, numbersOf(n.Results))}
	case *plan.Union:
		union := &op.Union{Columns: expr.Types(n.Results)}
		for i, in := range inputs {
			union.Inputs = append(union.Inputs, in.only(numbersOf(n.Sources[i])).Operator)
		}
		return stage{union, numbersOf(n.Results)}
	default:
		return a.join(n.(*plan.Join), inputs[0], inputs[1])
	}
}

func (a *assembler) aggregate(n *plan.Aggregate, in stage) op.Operator {
	if n.Streams {
		return &op.Distinct{Operator: &op.Project{Operator: in.Operator, Exprs: in.place(n.Keys...)}, Account: a.account}
	}
	if counts := a.countsFromFooters(n); counts != nil {
		return counts
	}
	return &op.Aggregate{Input: in.Operator, Keys: in.place(n.Keys...), Aggregates: in.place(n.Aggregates...), TotalSets: n.TotalSets, Account: a.account}
}

func (a *assembler) window(n *plan.Window, in stage) stage {
	window := &op.Window{
		Operator: in.Operator, PartitionBy: in.positionsOf(numbersOf(n.PartitionBy)), OrderBy: in.sortKeys(n.OrderBy),
		Calls: in.place(n.Calls...), Account: a.account,
	}
	for _, frame := range n.Frames {
		window.Frames = append(window.Frames, op.Frame{
			Range: frame.Range, From: frame.From, To: frame.To, IgnoresNulls: frame.IgnoresNulls,
			FromEdge: in.edgeOf(frame.FromEdge), ToEdge: in.edgeOf(frame.ToEdge),
		})
	}
	return stage{window, slices.Concat(in.columns, numbersOf(n.Results))}
}

func (s stage) edgeOf(columns []*expr.Expr) *op.Edge {
	if columns == nil {
		return nil
	}
	positions := s.positionsOf(numbersOf(columns))
	return &op.Edge{Key: positions[0], Bound: positions[1]}
}

func (a *assembler) unnest(n *plan.Unnest, in stage) stage {
	kept := a.used(in.columns)
	unnest := &op.Unnest{Operator: in.Operator, Kept: in.positionsOf(kept), Collections: in.place(n.Collections...), KeepsEmpty: n.KeepsEmpty}
	return stage{unnest, slices.Concat(kept, numbersOf(n.Results))}
}

// numbersOf returns the number, or the position, of each of some plain columns.
func numbersOf(columns []*expr.Expr) []int {
	numbers := make([]int, len(columns))
	for i, column := range columns {
		numbers[i] = column.Column
	}
	return numbers
}

func (s stage) positions() map[int]int {
	positions := make(map[int]int, len(s.columns))
	for position, column := range s.columns {
		positions[column] = position
	}
	return positions
}

func (s stage) positionsOf(columns []int) []int {
	all := s.positions()
	positions := make([]int, len(columns))
	for i, column := range columns {
		positions[i] = mustFind(all, column)
	}
	return positions
}

// mustFind turns a fault in a plan into an error, where it could have been a wrong column.
func mustFind(positions map[int]int, column int) int {
	position, found := positions[column]
	if !found {
		panic("a plan names a column that its input lacks")
	}
	return position
}

// place restates expressions on the stage's columns by position.
func (s stage) place(exprs ...*expr.Expr) []*expr.Expr {
	positions := s.positions()
	placed := make([]*expr.Expr, len(exprs))
	for i, e := range exprs {
		placed[i] = e.Substitute(func(column *expr.Expr) *expr.Expr {
			return expr.Column(mustFind(positions, column.Column), column.Name, column.Type, column.Span)
		})
	}
	return placed
}

func (s stage) sortKeys(keys []plan.SortKey) (placed []op.SortKey) {
	positions := s.positions()
	for _, key := range keys {
		placed = append(placed, op.SortKey{Column: mustFind(positions, key.Column.Column), Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return placed
}

// passing returns an expression for the column at each position.
func (s stage) passing(positions []int) (columns []*expr.Expr) {
	all := s.Types()
	for _, position := range positions {
		columns = append(columns, expr.Column(position, "", all[position], fault.Span{}))
	}
	return columns
}

// only returns a stage with just the given columns, in their order.
func (s stage) only(columns []int) stage {
	if slices.Equal(columns, s.columns) {
		return s
	}
	return stage{&op.Project{Operator: s.Operator, Exprs: s.passing(s.positionsOf(columns))}, columns}
}

// extended returns an operator with the stage's columns, and then one for each expression.
func (s stage) extended(exprs []*expr.Expr) op.Operator {
	return &op.Project{Operator: s.Operator, Exprs: append(s.passing(s.positionsOf(s.columns)), s.place(exprs...)...)}
}
