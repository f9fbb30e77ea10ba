package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// resolver walks a statement by names, to settle its tables before anything is bound. It is copied for each place in it.
//
// It builds the scopes that the binder will, but no nodes, and works out the type of a computed column
// only if a table depends on that. Whenever it has to change a table that it has passed, it starts over.
type resolver struct {
	*planner
	*pass
	scope *scope
	// within is the use of the WITH query that is being resolved, if any.
	within *tableUse
	// outputs are the select list, whose names come first in ORDER BY.
	outputs *scope
	// aliases are the select list too, for a name in a later clause that no column has.
	aliases *scope
}

var (
	// errTableChanged ends a walk after which a table has other partitions or columns.
	errTableChanged = errors.New("a table has changed")
	// errUnresolved ends a walk at a name that nothing has. The binder says which.
	errUnresolved = fault.New(fault.ErrNotFound, "a name cannot be resolved")
)

// resolveStatement ends, since each round tries a header that none has before.
func (p *planner) resolveStatement() {
	for {
		p.uses, p.answers = map[useKey]*tableUse{}, map[*parse.Select]*answer{}
		p.ran, p.failedRun = nil, nil
		p.recursions = map[*parse.CommonTable]*VirtualTable{}
		p.unresolved = p.resolve(p.statement, nil)
		if !errors.Is(p.unresolved, errHeaderChanged) && !p.changeHeader(p.unresolved != nil) {
			return
		}
	}
}

// resolve walks a query that has no scope around it, until its tables stay as they are.
func (p *planner) resolve(s *parse.Select, within *tableUse) error {
	used := p.Budget.Used()
	for {
		_, err := p.newResolver(within).query(s, nil)
		p.Budget.ReturnTo(used)
		if needed, isNeeded := errors.AsType[unansweredError](err); isNeeded {
			err = cmp.Or(p.answerForListing(needed.subquery, needed.within), errTableChanged)
			p.Budget.ReturnTo(used)
		}
		if !errors.Is(err, errTableChanged) {
			return err
		}
	}
}

func (p *planner) newResolver(within *tableUse) resolver {
	walk := newPass()
	walk.untyped = map[int]*lazyType{}
	return resolver{planner: p, pass: walk, within: within}
}

// answerForListing runs a subquery that a listing needs. The columns around it are not known yet,
// so one that misses a name counts as correlated.
func (p *planner) answerForListing(subquery *parse.Expr, within *tableUse) error {
	err := p.resolve(subquery.Query, within)
	if err == nil {
		err = p.checkLists()
	}
	if err == nil {
		err = binder{planner: p, pass: newPass(), within: within}.runAlone(subquery)
	}
	if errors.Is(err, fault.ErrNotFound) && p.failedRun == nil {
		p.answerTo(subquery.Query).correlated = true
		return nil
	}
	return err
}

func (r resolver) inside(s *scope) resolver {
	r.scope, r.outputs, r.aliases = s, nil, nil
	return r
}

// query returns the columns of a query. r's scope is the one around it, or nil.
func (r resolver) query(s *parse.Select, above []predicate) ([]scopeColumn, error) {
	if err := r.countQuery(s); err != nil {
		return nil, err
	}
	for _, common := range s.With {
		r.around[common] = r.scope
	}
	where, predicates := newClause(s.Where, r.within)
	if s.Limit == nil && s.Offset == nil && s.GroupingSets == nil {
		predicates = append(predicates, through(above, intoSelect(s))...)
	}
	input, err := r.from(s.From, predicates)
	if err != nil {
		return nil, err
	}
	r = r.inside(input)
	if err := r.clause(where); err != nil {
		return nil, err
	}
	columns, err := r.selectList(s)
	if err != nil {
		return nil, err
	}
	r.aliases = named(nil, columns)
	later := []*parse.Expr{s.Having, s.Qualify}
	if !input.groupsByAll(s) {
		later = slices.Concat(s.GroupBy, later)
	}
	if err := r.expressions(later...); err != nil {
		return nil, err
	}
	r.outputs = r.aliases
	if err := r.expressions(s.DistinctOn...); err != nil {
		return nil, err
	}
	for _, order := range s.OrderBy {
		if err := r.expressions(order.Expr); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (r resolver) clause(c *clause) error {
	if err := r.checkKeyReferences(c); err != nil {
		return err
	}
	return r.expressions(c.condition)
}

func (r resolver) selectList(s *parse.Select) (columns []scopeColumn, err error) {
	// Only its later clauses can name the columns of the statement's result, of which there may be thousands.
	canBeNamed := s != r.statement || s.OrderBy != nil || s.GroupBy != nil || s.DistinctOn != nil || s.Having != nil || s.Qualify != nil
	for _, item := range s.Items {
		switch {
		case isStar(item) && item.Alias == "":
			columns, err = r.appendStar(columns, item.Expr)
		case canBeNamed:
			columns, err = r.appendItem(columns, item)
		default:
			err = r.expressions(item.Expr)
		}
		if err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (r resolver) appendStar(columns []scopeColumn, star *parse.Expr) ([]scopeColumn, error) {
	visible, _ := r.scope.starred(star) // the binder reports that
	if visible == nil {
		return columns, r.miss()
	}
	for _, column := range visible {
		columns = append(columns, scopeColumn{name: column.name, value: column.value})
	}
	return columns, r.Budget.Take(bytesPerColumn * len(visible))
}

func (r resolver) appendItem(columns []scopeColumn, item parse.Item) (_ []scopeColumn, err error) {
	var value *expr.Expr
	if item.Expr.Kind == parse.Column {
		value, err = r.column(item.Expr.Path)
	} else {
		err = r.expressions(item.Expr)
	}
	if err != nil {
		return nil, err
	}
	if value == nil {
		value = r.computed(item.Expr)
	}
	return append(columns, scopeColumn{name: nameOfItem(item, value, len(columns)), value: value}), nil
}
