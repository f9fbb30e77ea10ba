package exec

import (
	"time"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/op"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// job is a plan with its scans prepared.
type job struct {
	*plan.Query
	scans    map[*plan.Scan]*scan.Scan
	virtuals map[*plan.Virtual]readRows

	rows    int64
	elapsed time.Duration
}

// ranFirst is a prerequisite that has run, for EXPLAIN.
type ranFirst struct {
	*job
	isList bool
}

func (r *execution) newPlanner(s *parse.Select) *plan.Planner {
	planner := plan.NewPlanner(r, s)
	planner.Budget = r.Budget
	return planner
}

func (r *execution) query(s *parse.Select) error {
	j, err := r.prepareStatement(r.newPlanner(s))
	if err != nil {
		return err
	}
	r.Columns(j.Columns)
	return r.produce(j, r.Rows)
}

// planStatement runs the subqueries that the planner asks for, until it has a plan.
func (r *execution) planStatement(planner *plan.Planner) (*plan.Query, error) {
	for {
		q, prerequisites, err := planner.Plan()
		if err = r.checkLists(err); err != nil {
			return nil, err
		}
		if prerequisites == nil {
			return q, r.settleLists()
		}
		for _, p := range prerequisites {
			if err := r.supply(p); err != nil {
				return nil, err
			}
		}
	}
}

func (r *execution) supply(p *plan.Prerequisite) error {
	j, err := r.prepare(p.Query)
	if err != nil {
		return err
	}
	r.prerequisites = append(r.prerequisites, ranFirst{j, p.IsList})
	values := vector.New(p.Columns[0].Type)
	p.Supply(values)
	return r.produce(j, func(b *vector.Batch) error {
		// Each value goes on to be a constant, a key and an entry of a set.
		const perValue = 100
		values.AppendRange(b.Columns[0], 0, b.Len)
		r.suppliedSize += b.Size() + perValue*b.Len
		return r.supplied.Resize(r.suppliedSize)
	})
}

func (r *execution) prepareStatement(planner *plan.Planner) (*job, error) {
	q, err := r.planStatement(planner)
	if err != nil {
		return nil, err
	}
	return r.prepare(q)
}

// prepare prunes each scan by its own filter. The keys of joins come later, as those run.
func (r *execution) prepare(q *plan.Query) (*job, error) {
	q.FollowKeys(r.Provider)
	j := &job{Query: q, scans: map[*plan.Scan]*scan.Scan{}, virtuals: map[*plan.Virtual]readRows{}}
	for _, node := range q.Virtuals() {
		read, err := r.prepareVirtual(node)
		if err != nil {
			return nil, err
		}
		j.virtuals[node] = read
	}
	for _, node := range q.Scans() {
		prepared, err := r.Prepare(node, node.Outputs, node.Wanted < plan.AllRows)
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
func (r *execution) produce(j *job, out op.Sink) error {
	start := time.Now()
	defer func() { j.elapsed = time.Since(start) }()
	return op.Drain(r.ctx, r.account, r.operatorOf(j), func(b *vector.Batch) error {
		j.rows += int64(b.Len)
		return out(b)
	})
}

func (r *execution) showSplits(s *parse.ShowSplits) error {
	planner := r.newPlanner(s.Query)
	planner.ListsFirst = true
	j, err := r.prepareStatement(planner)
	if err != nil {
		return err
	}
	result := newSheet(textColumn("path"), numberColumn("offset"), numberColumn("length"), numberColumn("rows"))
	for _, node := range j.Scans() {
		if err := j.scans[node].RefuseDeletes("SHOW SPLITS"); err != nil {
			return err
		}
		if !j.scans[node].ReadsStripes() {
			continue
		}
		splits, err := j.scans[node].FinalSplits()
		if err != nil {
			return err
		}
		for _, split := range splits {
			for _, stripe := range split.Stripes {
				result.add(text(node.Table.PathOf(split.File)), number(stripe.Offset), number(stripe.Length), number(stripe.Rows))
			}
		}
	}
	return r.send(result)
}
