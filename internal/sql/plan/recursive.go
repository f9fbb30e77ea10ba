package plan

import (
	"cmp"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// A recursive query runs while its statement is planned, and is then a table in memory. Each step is planned anew,
// with the rows of the last as such a table. So a join with those rows reaches indexes like any other.

const mostRecursionSteps = 100_000

// recursion is a recursive query that is running.
type recursion struct {
	*planner
	common *parse.CommonTable
	within *tableUse
	// last has the new rows of the last step.
	last *VirtualTable
	all  *vector.Batch
	seen hashset.Keys
}

func (p *planner) recursive(common *parse.CommonTable) (*VirtualTable, error) {
	if known := p.recursions[common]; known != nil {
		return known, nil
	}
	r := &recursion{planner: p, common: common, within: new(tableUse), last: &VirtualTable{Name: common.Name.Text}}
	p.recursions[common] = r.last
	err := r.run(common.Query, 0)
	for step := 1; err == nil && (r.last.Rows > 0 || step == 1); step++ {
		if step > mostRecursionSteps {
			err = fault.At(common.Name.Span, fault.ErrLimit, "the recursive query %q has not ended after the limit of %d steps; bound it with a condition, or write UNION if its rows repeat",
				common.Name.Text, mostRecursionSteps)
		} else {
			err = r.run(common.Step, step)
		}
	}
	if err != nil {
		delete(p.recursions, common)
		return nil, err
	}
	p.recursions[common] = &VirtualTable{Name: r.last.Name, Columns: r.last.Columns, Rows: r.all.Len, Computed: r.all}
	return p.recursions[common], nil
}

func (r *recursion) run(query *parse.Select, step int) error {
	defer r.Budget.ReturnTo(r.Budget.Used())
	planned, err := r.plan(query, step)
	if err != nil {
		return err
	}
	rows, err := r.env.Run(planned)
	if err != nil {
		r.failedRun = err
		return err
	}
	if !planned.IsRepeat {
		r.ran = append(r.ran, planned)
	}
	r.last.Computed = r.newRows(rows)
	r.last.Rows = r.last.Computed.Len
	r.all.AppendRange(r.last.Computed, 0, r.last.Rows)
	return r.ctx.Err()
}

// plan returns a query with one column, which has rows.
func (r *recursion) plan(query *parse.Select, step int) (*Subquery, error) {
	var unresolved error
	if step <= 1 {
		unresolved = r.resolve(query, r.within)
		if err := r.checkLists(); err != nil {
			return nil, err
		}
	}
	outer := r.unresolved
	r.unresolved = unresolved
	defer func() { r.unresolved = outer }()
	b := binder{planner: r.planner, pass: newPass(), within: r.within}
	result, err := b.query(query)
	if err = cmp.Or(err, unresolved); err == nil && step == 0 {
		err = r.takeColumns(result)
	}
	if err == nil {
		err = r.conform(result.columns, query.Span)
	}
	if err != nil {
		return nil, err
	}
	packed := relation{names: []string{r.common.Name.Text}}
	packed.node, packed.columns = b.compute(result.node, []*expr.Expr{expr.Known(expr.RowName, result.columns...)})
	q, err := b.finish(packed)
	return &Subquery{Query: q, IsRepeat: step > 1}, err
}

func (r *recursion) takeColumns(first relation) error {
	s, err := renamed(first.scopeColumns(), r.common.Name, r.common.Columns)
	if err != nil {
		return err
	}
	var all []*types.Type
	for _, column := range s.columns {
		t := column.value.Type.WithoutKey()
		if t.IsText() && t.Subtype == "" {
			t = types.Of(types.Varchar)
		}
		all = append(all, t)
		r.last.Columns = append(r.last.Columns, types.Field{Name: column.name, Type: t})
	}
	r.all = vector.NewBatch(all)
	return nil
}

// conform gives the columns of a step the types of the first query, unless that could round a value.
func (r *recursion) conform(columns []*expr.Expr, span fault.Span) (err error) {
	if len(columns) != len(r.last.Columns) {
		return fault.At(span, fault.ErrInvalid, "this query of the UNION has %s, but the first has %d", fault.Counted(len(columns), "column"), len(r.last.Columns))
	}
	for i, wanted := range r.last.Columns {
		t := columns[i].Type.WithoutKey()
		common := types.Common(t, wanted.Type)
		isExact := t.IsExact() && wanted.Type.IsExact() && t.Scale <= wanted.Type.Scale || t.IsText() && wanted.Type.IsText()
		if !isExact && (common == nil || !common.Equal(wanted.Type)) {
			return fault.At(span, fault.ErrInvalid, "the column %q is %s in the first query of the recursion, but %s in this one; CAST it there", wanted.Name, wanted.Type, t)
		}
		columns[i], err = expr.Cast(columns[i], wanted.Type, false, span)
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *recursion) newRows(rows *vector.Vector) *vector.Batch {
	all := &vector.Batch{Len: rows.Len, Columns: rows.Children}
	if r.common.KeepsRepeats {
		return all
	}
	kept := []int32{}
	var key []byte
	for row := range rows.Len {
		key = rows.AppendKey(key[:0], row)
		if _, isNew := r.seen.Add(key); isNew {
			kept = append(kept, int32(row))
		}
	}
	fresh := new(vector.Batch)
	fresh.Take(all, kept)
	return fresh
}
