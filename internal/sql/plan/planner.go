package plan

import (
	"errors"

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

// Tables lists tables and describes their files.
type Tables interface {
	// Table lists the partitions that filter keeps. where names the columns that the table will be filtered by, or is nil.
	Table(name *parse.Table, filter table.Filter, where *parse.Expr) (*table.Table, error)
	// Unpruned lists all the partitions of a table that Table returned.
	Unpruned(*table.Table) (*table.Table, error)
	// Virtual returns the table with a name if it is not one of data files, and else nil. It gives one pointer for one table.
	Virtual(name *parse.Table) (*VirtualTable, error)
}

// Planner plans one statement. It binds it again whenever it has learnt more, but keeps the tables that it has listed.
type Planner struct {
	// ListsFirst makes a prerequisite of each IN's subquery that can be one, so that no join is needed for it.
	ListsFirst bool
	// Budget, unless it is nil, counts the memory of the plan.
	Budget *memory.Budget

	tables    Tables
	statement *parse.Select
	mentions  map[mentionKey]*mention
	answers   map[*parse.Select]*answer
	// usedBefore is what the budget held before the first pass. Each pass drops the plan of the last.
	usedBefore int
	// trace, if set, sees the plan after binding and after each rule.
	trace func(step string, q *Query)

	pass
}

// pass is the state of one try at binding.
type pass struct {
	columns *columnTable
	// bound are the tables so far, in order.
	bound []*mention
	// around has, for each WITH query, the scope around its definition.
	around   map[*parse.CommonTable]*scope
	deferred []deferred
	// windowNumbers has the positions of the windows among deferred.
	windowNumbers map[windowKey][]int
	pending       []*Prerequisite
	// guesses counts the uses of a NULL in place of a pending prerequisite.
	guesses                int
	queries, joins, unions int
	widestScan             int // in columns
	virtuals               []*Virtual
}

// Prerequisite is a subquery of one column that has to run before the statement can be planned.
type Prerequisite struct {
	*Query
	// IsList says that it is that of an IN.
	IsList bool

	answer *answer
}

// answer is what is known of a subquery.
type answer struct {
	values     *vector.Vector
	pending    bool
	correlated bool
}

// Supply gives the planner all the subquery's rows.
func (p *Prerequisite) Supply(values *vector.Vector) { p.answer.values = values }

// errRebind ends a pass whose tables or subqueries have turned out otherwise than it took them to be.
var errRebind = errors.New("bind again")

// NewPlanner returns a planner for a statement.
func NewPlanner(tables Tables, statement *parse.Select) *Planner {
	return &Planner{tables: tables, statement: statement, mentions: map[mentionKey]*mention{}, answers: map[*parse.Select]*answer{}}
}

// Plan returns the plan, or else prerequisites. Each must be supplied before Plan is called again.
func (p *Planner) Plan() (*Query, []*Prerequisite, error) {
	if err := checkFunctionNames(p.statement); err != nil {
		return nil, nil, err
	}
	if p.columns == nil {
		p.usedBefore = p.Budget.Used()
	}
	for {
		p.Budget.ReturnTo(p.usedBefore)
		p.pass = pass{columns: newColumnTable(), around: map[*parse.CommonTable]*scope{}}
		result, err := binder{Planner: p}.query(p.statement, nil)
		switch {
		case p.pending != nil: // an error may be due to a guess, and comes again if it is not
			return nil, p.pending, nil
		case errors.Is(err, errRebind):
			continue
		case err != nil:
			return nil, nil, err
		}
		q, err := p.finish(result)
		return q, nil, err
	}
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

func (p *Planner) answerTo(subquery *parse.Select) *answer {
	if p.answers[subquery] == nil {
		p.answers[subquery] = new(answer)
	}
	return p.answers[subquery]
}
