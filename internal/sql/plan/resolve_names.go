package plan

import (
	"cmp"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// expressions resolves the names and subqueries in some expressions, which may be nil.
func (r resolver) expressions(exprs ...*parse.Expr) (err error) {
	for _, e := range exprs {
		hasFields := false
		e.Walk(func(part *parse.Expr) {
			hasFields = hasFields || part.Kind == parse.Field || part.Kind == parse.Variable && len(part.Path) > 1
			if err == nil {
				err = r.part(part)
			}
		})
		if err == nil && hasFields && r.canWiden() {
			err = r.fieldsIn(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r resolver) part(e *parse.Expr) (err error) {
	switch {
	case e.Kind == parse.Column:
		_, err = r.column(e.Path)
	case e.Query != nil && r.answerTo(e.Query).values == nil:
		first := len(r.seen)
		_, err = r.inside(r.scope).query(e.Query, nil)
		r.seen = r.seen[:first:first] // its tables give no column to the FROM that it may stand in
	case e.Kind == parse.Call && r.outputs != nil && e.Over == nil && function.IsAggregate(e.Name):
		// In ORDER BY, an aggregate names the input, not the select list.
		e.Walk(func(part *parse.Expr) {
			if part.Kind == parse.Column && err == nil {
				_, err = r.inside(r.scope).column(part.Path)
			}
		})
	}
	return err
}

// column returns the column that a path means. It is nil for a field within one.
func (r resolver) column(path parse.Path) (*expr.Expr, error) {
	if r.outputs != nil && len(path) == 1 {
		if found := r.outputs.matching(nil, path[0].Text); found != nil {
			return r.outputs.columns[found[0]].value, nil
		}
	}
	for s := r.scope; s != nil; s = s.outer {
		found, at := s.find(path)
		if found != nil {
			return r.fieldsOf(s.columns[found[0]], path[at+1:])
		}
		r.noteMissed(s, path)
		if at > 0 {
			break
		}
		// A bare name is the outer query's only if no partition here has it.
		if len(path) == 1 {
			if err := r.widen(s.tables); err != nil {
				return nil, err
			}
		}
	}
	if r.aliases != nil && len(path) == 1 {
		if found := r.aliases.matching(nil, path[0].Text); found != nil {
			return r.aliases.columns[found[0]].value, nil
		}
	}
	return nil, r.miss()
}

func (r resolver) fieldsOf(column scopeColumn, fields parse.Path) (*expr.Expr, error) {
	r.noteNamed(column)
	if len(fields) == 0 {
		return column.value, nil
	}
	if !r.canWiden() {
		return nil, nil
	}
	if err := r.settleType(column.value); err != nil {
		return nil, err
	}
	_, err := r.columns.fieldsOf(column.value, fields)
	return nil, r.widenForField(err)
}

// fieldsIn is for the fields of computed values, which only their types can tell.
func (r resolver) fieldsIn(e *parse.Expr) error {
	defer r.Budget.ReturnTo(r.Budget.Used())
	_, err := r.typer().bind(e)
	return r.widenForField(err)
}

// widenForField takes the outcome of looking a field up. If there is nothing to widen, it leaves any error to the binder.
func (r resolver) widenForField(outcome error) error {
	if !errors.Is(outcome, fault.ErrNotFound) {
		return nil
	}
	return r.widenAround()
}

// miss ends the walk at a name that the scope lacks, or widens the tables that may have it.
func (r resolver) miss() error { return cmp.Or(r.widenAround(), errUnresolved) }

// canWiden reports whether a table that the scope can name may gain columns.
func (r resolver) canWiden() bool {
	for s := r.scope; s != nil; s = s.outer {
		if slices.ContainsFunc(s.tables, (*tableUse).canWiden) {
			return true
		}
	}
	return false
}

// widenAround widens the tables of the innermost scope that has any to widen.
func (r resolver) widenAround() error {
	for s := r.scope; s != nil; s = s.outer {
		if err := r.widen(s.tables); err != nil {
			return err
		}
	}
	return nil
}

// widen returns errTableChanged if other partitions may add columns to any of tables.
func (p *planner) widen(tables []*tableUse) (outcome error) {
	for _, use := range tables {
		if !use.canWiden() {
			continue
		}
		if err := use.widen(p.unpruned, p.wantsField); err != nil {
			return err
		}
		outcome = errTableChanged
	}
	return outcome
}
