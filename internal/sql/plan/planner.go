package plan

import (
	"cmp"
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// The limits on a statement. A WITH query counts wherever it is used.
const (
	mostQueries = 10_000
	mostJoins   = 1000
)

// Environment is what a statement is planned against.
type Environment interface {
	// Table lists the partitions that the options keep. where names the columns that the table will be filtered by, or is nil.
	Table(name *parse.Table, options table.Options, where *parse.Expr) (*table.Table, error)
	// Unpruned lists all the partitions of a table that Table returned.
	Unpruned(*table.Table) (*table.Table, error)
	// Virtual returns the table with a name if it is not one of data files, and else nil. It gives one pointer for one table.
	Virtual(name *parse.Table) (*VirtualTable, error)
	// Run returns all the rows of a subquery.
	Run(*Subquery) (*vector.Vector, error)
}

// Options say how to plan a statement.
type Options struct {
	// ListsFirst runs each IN's subquery that can be run on its own, so that no join is needed for it.
	ListsFirst bool
	// HidesNames says that the result's rows are used without its columns' names.
	HidesNames bool
	// Budget, unless it is nil, counts the memory of the plan.
	Budget *memory.Budget

	// trace, if set, sees the plan after binding and after each rule.
	trace func(step string, q *Query)
}

// Subquery is a query of one column whose rows are needed to plan its statement.
type Subquery struct {
	*Query
	// IsList says that it is that of an IN.
	IsList bool
	// IsRepeat says that it is a later step of a recursion. There may be very many, and EXPLAIN shows none.
	IsRepeat bool
}

// planner is what the steps of planning one statement share.
type planner struct {
	Options
	ctx       context.Context
	env       Environment
	statement *parse.Select
	// unpruned and wantsField are what tables are widened with.
	unpruned   unpruner
	wantsField func(name string) bool

	uses    map[useKey]*tableUse
	answers map[*parse.Select]*answer
	lists   []*VirtualTable
	// recursions has the rows of each recursive query or, while it runs, those of its last step.
	recursions map[*parse.CommonTable]*VirtualTable
	ran        []*Subquery
	// unresolved is the error that has stopped resolving, if one has.
	unresolved error
	// failedRun is the error of a subquery that has run. It is the statement's, unless a list gets another header.
	failedRun error
}

// answer is what is known of a subquery.
type answer struct {
	values     *vector.Vector
	correlated bool
}

// pass is the state of one walk over a query, which resolves or binds it.
type pass struct {
	columns *columnTable
	// seen are the tables so far, in order.
	seen []*tableUse
	// around has, for each WITH query, the scope around its definition.
	around   map[*parse.CommonTable]*scope
	deferred []deferred
	// windowNumbers has the positions of the windows among deferred.
	windowNumbers          map[windowKey][]int
	queries, joins, unions int
	widestScan             int // in columns
	virtuals               []*Virtual
	// untyped has, by number, the columns whose types a resolver has put off.
	untyped map[int]*lazyType
}

func newPass() *pass {
	return &pass{columns: newColumnTable(), around: map[*parse.CommonTable]*scope{}}
}

// Plan plans a statement.
func Plan(ctx context.Context, statement *parse.Select, env Environment, options Options) (*Query, error) {
	if err := checkFunctionNames(statement); err != nil {
		return nil, err
	}
	p := &planner{Options: options, ctx: ctx, env: env, statement: statement}
	p.unpruned, p.wantsField = env.Unpruned, p.namesField
	p.resolveStatement()
	if err := cmp.Or(p.flawOfLists(false), p.failedRun); err != nil {
		return nil, err
	}
	q, err := p.bindStatement()
	if err != nil {
		return nil, cmp.Or(p.failedRun, p.flawOfLists(true), err)
	}
	q.Subqueries = p.ran
	q.Notes, err = p.confirmHeaders()
	return q, err
}

// bindStatement goes ahead even if resolving has failed. It then fails at the same place with a better message, or at an earlier one.
func (p *planner) bindStatement() (*Query, error) {
	b := binder{planner: p, pass: newPass()}
	result, err := b.query(p.statement)
	if err = cmp.Or(err, p.unresolved); err != nil {
		return nil, err
	}
	return b.finish(result)
}

// checkFunctionNames finds a mistyped function before any table is listed.
func checkFunctionNames(s *parse.Select) (err error) {
	s.Walk(func(e *parse.Expr) {
		if e.Kind == parse.Call && err == nil {
			err = checkFunctionName(e)
		}
	})
	return err
}

func (p *planner) answerTo(subquery *parse.Select) *answer {
	if p.answers[subquery] == nil {
		p.answers[subquery] = new(answer)
	}
	return p.answers[subquery]
}

func (p *pass) countQuery(s *parse.Select) error {
	p.queries++
	if p.queries > mostQueries {
		return fault.At(s.Span, fault.ErrLimit, "a statement can have at most %d queries, counting each use of a WITH query", mostQueries)
	}
	return nil
}

func (p *pass) countJoin(span fault.Span) error {
	p.joins++
	if p.joins > mostJoins {
		return fault.At(span, fault.ErrLimit, "a statement can have at most %d joins, counting its subqueries and each use of a WITH query", mostJoins)
	}
	return nil
}
