package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// listColumn is a column of a key list in a plan.
type listColumn struct {
	use      *format.ListUse
	name     string
	position int
}

// listColumnsIn returns the columns of lists whose values a column passes on.
func (p *pass) listColumnsIn(value *expr.Expr) (found []listColumn) {
	for _, n := range p.virtuals {
		if n.Table.List == nil || value.Op != expr.OpColumn {
			continue
		}
		for _, source := range p.columns.sourcesOf(value.Column) {
			// A node's columns are numbered in a row.
			if position := source - n.Results[0].Column; position >= 0 && position < len(n.Table.Columns) {
				found = append(found, listColumn{&n.Table.use, n.Table.Columns[position].Name, position})
			}
		}
	}
	return found
}

func withName(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// noteNamed records that the statement names a column, if that is a list's under the list's own name for it.
func (r resolver) noteNamed(column scopeColumn) {
	if r.virtuals == nil {
		return
	}
	for _, own := range r.listColumnsIn(r.withSources(column.value)) {
		switch {
		case strings.EqualFold(column.name, own.name):
			own.use.Named = withName(own.use.Named, own.name)
		case strings.EqualFold(column.name, unnamed(own.position)):
			own.use.Missed = withName(own.use.Missed, column.name)
		}
	}
}

// noteMissed records that a scope lacks the column that a path names, for each list whose own names it would be among.
func (r resolver) noteMissed(s *scope, path parse.Path) {
	if r.virtuals == nil {
		return
	}
	last := len(path) - 1
	for _, column := range s.visible(path[:last]) {
		for _, own := range r.listColumnsIn(r.withSources(column.value)) {
			if strings.EqualFold(column.name, own.name) {
				own.use.Missed = withName(own.use.Missed, path[last].Text)
			}
		}
	}
}

// noteSought records an IN that looks for a column in a list's column of the same name.
func (b binder) noteSought(in *parse.Expr, among *expr.Expr) {
	if in.Kind != parse.In || in.Args[0].Kind != parse.Column {
		return
	}
	path := in.Args[0].Path
	for _, own := range b.listColumnsIn(among) {
		own.use.MatchesName = own.use.MatchesName || strings.EqualFold(own.name, path[len(path)-1].Text)
	}
}

// noteHiddenNames marks the lists whose names a result does not show. In a join, a key among them would be seen but not compared.
func (p *pass) noteHiddenNames(result relation, hidesAll bool) {
	if p.virtuals == nil {
		return
	}
	shown := map[int]string{}
	for i, column := range result.columns {
		for _, source := range p.columns.sourcesOf(column.Column) {
			shown[source] = result.names[i]
		}
	}
	isHidden := func(own *expr.Expr) bool { return !strings.EqualFold(shown[own.Column], own.Name) }
	hasJoin := len(nodesOf[*Join](result.node)) > 0
	for _, n := range nodesOf[*Virtual](result.node) {
		if n.Table.List != nil && (hidesAll || hasJoin || slices.ContainsFunc(n.Results, isHidden)) {
			n.Table.use.HidesNames = true
		}
	}
}

// checkSelectsFromList refuses id IN (SELECT id FROM 'list') where the list has no id. By the rules of SQL
// that is the outer id, so a header that is spelled otherwise would make every row of the table match.
func (s *subquery) checkSelectsFromList() error {
	if s.kind != parse.In || s.outer == nil {
		return nil
	}
	lists := slices.DeleteFunc(nodesOf[*Virtual](s.root), func(n *Virtual) bool { return n.Table.List == nil })
	if len(lists) == 0 {
		return nil
	}
	outer := s.outerSourceOf(s.root, s.value)
	if outer == nil {
		return nil
	}
	list := lists[0].Table
	return fault.At(outer.Span, fault.ErrInvalid, "this is a column of the outer query, not of the list %s, which has %s",
		list.Name, quotedNames(types.Names(list.Columns)))
}

func quotedNames(names []string) string {
	return fault.Shorten(`"` + strings.Join(names, `", "`) + `"`)
}

// outerSourceOf returns an outer column if a value of n's rows is computed from nothing but such, and else nil.
func (s *subquery) outerSourceOf(n Node, value *expr.Expr) (outer *expr.Expr) {
	switch n := n.(type) {
	case *Union:
		for i, branch := range n.Branches {
			outer = cmp.Or(outer, s.outerSourceOf(branch, n.inBranch(i).in(value)))
		}
		return outer
	case *Aggregate:
		return s.outerSourceOf(n.Input, define(n.keyResults(), n.Keys).in(value))
	case *Compute:
		return s.outerSourceOf(n.Input, inlined(value, define(n.Results, n.Exprs)))
	case *Sort, *Limit:
		return s.outerSourceOf(Inputs(n)[0], value)
	}
	if !setOf(s.outer).covers(value) {
		return nil
	}
	value.Walk(func(part *expr.Expr) {
		if part.Op == expr.OpColumn {
			outer = part
		}
	})
	return outer
}
