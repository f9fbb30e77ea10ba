package plan

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

func (b binder) setOperation(s *parse.SetOperation) (relation, error) {
	branches := make([]relation, len(s.Queries))
	values := make([][]*expr.Expr, len(s.Queries))
	for i, query := range s.Queries {
		branch, err := b.query(query)
		if err != nil {
			return relation{}, err
		}
		branches[i], values[i] = branch, slices.Clone(branch.columns)
		if len(values[i]) != len(values[0]) {
			return relation{}, fault.At(query.Span, fault.ErrInvalid, "this query of the %s has %s, but the first has %d",
				s.Kind, fault.Counted(len(values[i]), "column"), len(values[0]))
		}
	}
	common, err := unifyColumns(values, s.Kind.String())
	if err != nil {
		return relation{}, err
	}
	for i := range branches {
		branches[i].node, branches[i].columns = b.compute(branches[i].node, values[i])
	}
	r := relation{names: branches[0].names}
	for i, t := range common {
		r.columns = append(r.columns, b.columns.add(r.names[i], t, values[0][i].Span))
		for _, branch := range branches {
			b.columns.link(r.columns[i], branch.columns[i])
		}
	}
	if s.Kind == parse.Union {
		b.unions++
		r.node = unionOf(branches, r.columns)
	} else {
		r.node, err = b.compareBranches(s, branches, r.columns)
	}
	if !s.All {
		r.node, r.columns = b.distinct(r.node, r.columns)
	}
	return r, err
}

func unionOf(branches []relation, columns []*expr.Expr) *Union {
	n := &Union{results: results{slices.Clone(columns)}}
	for _, branch := range branches {
		n.Branches = append(n.Branches, branch.node)
		n.Sources = append(n.Sources, slices.Clone(branch.columns))
	}
	return n
}

// compareBranches returns, in the given columns, the rows of the first branch that are in all the others, or in none.
// With ALL, the nth copy of a row is matched by the nth copy.
func (b binder) compareBranches(s *parse.SetOperation, branches []relation, columns []*expr.Expr) (Node, error) {
	kept := branches[0]
	for _, other := range branches[1:] {
		left, right := kept, other
		if s.All {
			left, right = b.withCopyNumbers(left), b.withCopyNumbers(right)
		}
		join, err := b.newJoin(MarkJoin, left.node, right.node, s.Kind.String(), s.Span)
		if err != nil {
			return nil, err
		}
		for i, column := range left.columns {
			join.Keys = append(join.Keys, JoinKey{column, right.columns[i], true})
		}
		join.Results = []*expr.Expr{b.columns.add(s.Kind.String(), boolean, s.Span)}
		join.Only = new(s.Kind == parse.Intersect)
		kept.node = join
	}
	return &Compute{unary{kept.node}, results{slices.Clone(columns)}, slices.Clone(kept.columns)}, nil
}

func (b binder) withCopyNumbers(r relation) relation {
	window := b.numberRows(r.node, r.columns, nil)
	return relation{node: window, columns: slices.Concat(r.columns, window.Results)}
}

// distinct returns the different rows of some of input's columns.
func (b binder) distinct(input Node, columns []*expr.Expr) (Node, []*expr.Expr) {
	n := &Aggregate{unary: unary{input}, Keys: slices.Clone(columns)}
	n.Results = b.columns.addFor(columns...)
	return n, slices.Clone(n.Results)
}
