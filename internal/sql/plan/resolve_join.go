package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// predicatesFor returns the predicates for one side of a join, given whether its own and the other's unmatched rows are kept.
func predicatesFor(j *parse.Join, above, on []predicate, isKept, otherIsKept bool) []predicate {
	if otherIsKept {
		above = padded(through(above, without(j.Using)))
	} else {
		above = through(above, without(nil))
	}
	if isKept {
		return above
	}
	return slices.Concat(on, above)
}

func (r resolver) join(j *parse.Join, above []predicate) (*scope, error) {
	on, own := newClause(j.On, r.within)
	keepsLeft := j.Kind == parse.LeftJoin || j.Kind == parse.FullJoin
	keepsRight := j.Kind == parse.RightJoin || j.Kind == parse.FullJoin
	left, err := r.from(j.Left, predicatesFor(j, above, own, keepsLeft, keepsRight))
	if err != nil {
		return nil, err
	}
	u, alias := lateralUnnestOf(j)
	var right *scope
	switch {
	case u != nil:
		right, err = r.inside(left).unnest(u, alias)
	case isLateral(j.Right):
		right, err = r.inside(left).from(j.Right, nil)
	default:
		right, err = r.from(j.Right, predicatesFor(j, above, own, keepsRight, keepsLeft))
	}
	if err == nil && u == nil {
		err = r.countJoin(j.Span)
	}
	if err != nil {
		return nil, err
	}
	if j.Using != nil {
		return r.joinUsing(j, left, right)
	}
	both := left.beside(right)
	return both, r.inside(both).clause(on)
}

func (r resolver) joinUsing(j *parse.Join, left, right *scope) (*scope, error) {
	both := left.beside(right)
	values := make([]*expr.Expr, len(j.Using))
	for i, name := range j.Using {
		var pair []*expr.Expr
		offset := 0
		for _, side := range []*scope{left, right} {
			value, err := r.inside(side).usedColumn(name, both.columns[offset:])
			if err != nil {
				return nil, err
			}
			pair = append(pair, value)
			offset += len(side.columns)
		}
		values[i] = r.merged(name.Text, j.Kind, pair)
	}
	both.addMerged(j.Using, values)
	return both, nil
}

// usedColumn finds a column that USING names in r's scope, which is one side of a join, and hides it among that side's copies.
func (r resolver) usedColumn(name parse.Name, copies []scopeColumn) (*expr.Expr, error) {
	found := r.scope.matching(nil, name.Text)
	if found == nil {
		r.noteMissed(r.scope, parse.Path{name})
		return nil, r.miss()
	}
	column := &copies[found[0]]
	r.noteNamed(*column)
	column.hidden, column.needsQualifier = true, true
	return column.value, nil
}
