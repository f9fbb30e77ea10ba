package exec

import (
	"time"

	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// job is a plan with its scans prepared.
type job struct {
	*plan.Query
	scans    map[*plan.Scan]*scan.Scan
	virtuals map[*plan.Virtual]readRows

	rows    int64
	elapsed time.Duration
}

// queryRunner plans and runs the queries of a statement. It is their plan.Environment.
type queryRunner struct {
	*statement
	names  *describer
	budget *memory.Budget
	// sources are those of its queries.
	sources []*parse.Source

	// subqueries are those that planning has run. held counts the memory of their rows.
	subqueries map[*plan.Subquery]*job
	held       *memory.Reservation
	heldBytes  int
}

func newQueryRunner(s *statement, names *describer, budget *memory.Budget) *queryRunner {
	return &queryRunner{
		statement: s, names: names, budget: budget,
		subqueries: map[*plan.Subquery]*job{}, held: budget.Account().Reserve("the result of a subquery"),
	}
}

func (r *queryRunner) close() { r.held.Release() }

func (r *queryRunner) stream(s *parse.Select, columns func([]types.Field), rows op.Sink) error {
	j, err := r.prepareQuery(s, plan.Options{})
	if err != nil {
		return err
	}
	columns(j.Columns)
	return r.produce(j, rows)
}

func (r *queryRunner) plan(s *parse.Select, options plan.Options) (*plan.Query, error) {
	options.Budget = r.budget
	q, err := r.planWithViews(s, options)
	if err != nil {
		return nil, err
	}
	r.warnOf(q.Notes)
	return q, nil
}

func (r *queryRunner) prepareQuery(s *parse.Select, options plan.Options) (*job, error) {
	q, err := r.plan(s, options)
	if err != nil {
		return nil, err
	}
	return r.prepare(q)
}

// oneRow runs a query that gives at most one row.
func (r *queryRunner) oneRow(query string) (row []types.Value, err error) {
	defer r.budget.ReturnTo(r.budget.Used())
	syntax, err := parse.Parse(query, nil)
	if err != nil {
		return nil, err
	}
	j, err := r.prepareQuery(syntax.(*parse.Select), plan.Options{})
	if err != nil {
		return nil, err
	}
	err = r.produce(j, func(b *vector.Batch) error {
		for _, column := range b.Columns {
			row = append(row, column.Value(0))
		}
		return nil
	})
	return row, err
}

// Table implements plan.Environment.
func (r *queryRunner) Table(name *parse.Table, options table.Options, where *parse.Expr) (*table.Table, error) {
	return r.provider.Table(name, options, where)
}

// Unpruned implements plan.Environment.
func (r *queryRunner) Unpruned(t *table.Table) (*table.Table, error) { return r.provider.Unpruned(t) }

// Virtual implements plan.Environment.
func (r *queryRunner) Virtual(name *parse.Table) (*plan.VirtualTable, error) {
	return r.names.virtual(name)
}

// Run implements plan.Environment.
func (r *queryRunner) Run(subquery *plan.Subquery) (*vector.Vector, error) {
	j, err := r.prepare(subquery.Query)
	if err != nil {
		return nil, err
	}
	if !subquery.IsRepeat {
		r.subqueries[subquery] = j
	}
	values := vector.New(subquery.Columns[0].Type)
	return values, r.produce(j, func(b *vector.Batch) error {
		// Each value goes on to be a constant, a key and an entry of a set.
		const perValue = 100
		values.AppendRange(b.Columns[0], 0, b.Len)
		r.heldBytes += b.Size() + perValue*b.Len
		return r.held.Resize(r.heldBytes)
	})
}

// prepare prunes each scan by its own filter. The keys of joins come later, as those run.
func (r *queryRunner) prepare(q *plan.Query) (*job, error) {
	q.FollowKeys(r.provider)
	j := &job{Query: q, scans: map[*plan.Scan]*scan.Scan{}, virtuals: map[*plan.Virtual]readRows{}}
	for _, node := range q.Virtuals() {
		read, err := r.names.rowsOf(node)
		if err != nil {
			return nil, err
		}
		j.virtuals[node] = read
	}
	for _, node := range q.Scans() {
		prepared, err := r.provider.Prepare(node, node.Outputs, node.Wanted < plan.AllRows)
		if err != nil {
			return nil, err
		}
		if node.Wanted < plan.AllRows {
			prepared.KeepFirst(node.Wanted)
		}
		j.scans[node] = prepared
	}
	return j, nil
}

// produce runs a job and gives out its batches, none of which is empty.
func (r *queryRunner) produce(j *job, out op.Sink) error {
	start := time.Now()
	defer func() { j.elapsed = time.Since(start) }()
	account := r.budget.Account()
	return op.Drain(r.ctx, account, operatorOf(j, account, r.lake.Threads), func(b *vector.Batch) error {
		j.rows += int64(b.Len)
		return out(b)
	})
}
