package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/sql/parse"
)

// The partitions that are left decide a table's types. So a condition goes down to the tables by name,
// before anything has a type. It only prunes there: its own query still applies it.
//
// A table takes a name in such a condition for its partition key, though the other tables' columns are not known yet.
// That is checked once the condition's FROM is resolved. If it was wrong, the table is listed again without the condition.

// clause is a WHERE or an ON, with the names in it that tables were pruned by.
type clause struct {
	condition *parse.Expr
	within    *tableUse
	keys      []keyReference
}

// keyReference is a path that a table has taken for its partition key.
type keyReference struct {
	path   parse.Path
	table  *tableUse
	column int
}

// predicate is a clause on its way down: only the rows of a relation are wanted that satisfy it.
type predicate struct {
	*clause
	// restate returns what a path in the clause is called in the relation.
	restate func(parse.Path) address
	// padded says that a join may give NULLs in place of the rows that are left out.
	padded bool
}

// address is a column of a relation, by name, by position or both. The zero value is no column.
type address struct {
	path  parse.Path
	place int // from 1
}

// noPath is the name of no column.
var noPath = parse.Path{{}}

func (pushed predicate) pathOf(written parse.Path) parse.Path {
	if path := pushed.restate(written).path; path != nil {
		return path
	}
	return noPath
}

// newClause returns a clause, and its predicate if there is a condition.
func newClause(condition *parse.Expr, within *tableUse) (*clause, []predicate) {
	c := &clause{condition: condition, within: within}
	if condition == nil {
		return c, nil
	}
	return c, []predicate{{clause: c, restate: func(path parse.Path) address { return address{path: path} }}}
}

// through returns predicates for a relation further down, in which a column has the address that step gives.
func through(predicates []predicate, step func(address) address) []predicate {
	further := slices.Clone(predicates)
	for i, pushed := range predicates {
		further[i].restate = func(path parse.Path) address { return step(pushed.restate(path)) }
	}
	return further
}

func padded(predicates []predicate) []predicate {
	further := slices.Clone(predicates)
	for i := range further {
		further[i].padded = true
	}
	return further
}

func placeAmong(names []parse.Name, name string) int {
	return 1 + slices.IndexFunc(names, func(other parse.Name) bool { return strings.EqualFold(other.Text, name) })
}

// intoAlias is the step into a relation that has been given a name, and perhaps names for its columns.
func intoAlias(alias string, columns []parse.Name) func(address) address {
	return func(a address) address {
		if len(a.path) == 2 && strings.EqualFold(a.path[0].Text, alias) {
			a.path = a.path[1:]
		}
		switch {
		case len(a.path) > 1:
			return address{}
		case a.path != nil && columns != nil:
			return address{place: placeAmong(columns, a.path[0].Text)}
		default:
			return a
		}
	}
}

// intoSelect is the step from a query's result into its FROM.
func intoSelect(s *parse.Select) func(address) address {
	return func(a address) address {
		source := sourceOf(s.Items, a)
		for _, window := range windowsOf(s) {
			isSource := func(e *parse.Expr) bool {
				return e.Kind == parse.Column && strings.EqualFold(e.Path.String(), source.path.String())
			}
			if !slices.ContainsFunc(window.PartitionBy, isSource) {
				return address{}
			}
		}
		return source
	}
}

func windowsOf(s *parse.Select) (windows []*parse.Window) {
	note := func(e *parse.Expr) {
		if e.Over != nil {
			windows = append(windows, e.Over)
		}
	}
	for _, item := range s.Items {
		item.Expr.Walk(note)
	}
	for _, order := range s.OrderBy {
		order.Expr.Walk(note)
	}
	s.Qualify.Walk(note)
	for _, key := range s.DistinctOn {
		key.Walk(note)
	}
	if s.DistinctOn != nil {
		windows = append(windows, windowOfDistinctOn(s))
	}
	return windows
}

// windowOfDistinctOn has those keys that are columns, under the names that they have in FROM.
func windowOfDistinctOn(s *parse.Select) *parse.Window {
	window := new(parse.Window)
	for _, key := range s.DistinctOn {
		if at := itemNamed(s.Items, key.Path); key.Kind == parse.Column && at >= 0 {
			key = s.Items[at].Expr
		}
		window.PartitionBy = append(window.PartitionBy, key)
	}
	return window
}

func isStar(item parse.Item) bool { return item.Expr.Kind == parse.Star }

// sourceOf returns the column that a select list passes on at an address.
func sourceOf(items []parse.Item, a address) address {
	if len(items) == 1 && isStar(items[0]) && items[0].Expr.Path == nil && items[0].Expr.Excluded == nil {
		return a
	}
	at := a.place - 1
	if at < 0 || at >= len(items) || slices.ContainsFunc(items[:at+1], isStar) {
		at = itemNamed(items, a.path)
	}
	switch {
	case at >= 0 && items[at].Expr.Kind == parse.Column:
		return address{path: items[at].Expr.Path}
	case at < 0 && slices.ContainsFunc(items, isStar):
		return address{path: a.path}
	default:
		return address{}
	}
}

func itemNamed(items []parse.Item, path parse.Path) int {
	return slices.IndexFunc(items, func(item parse.Item) bool {
		name := item.Alias
		if own := item.Expr.Path; name == "" && len(own) > 0 {
			name = own[len(own)-1].Text
		}
		return len(path) == 1 && !isStar(item) && strings.EqualFold(name, path[0].Text)
	})
}

// intoBranches is the step into the queries of a set operation, the first of which names the columns.
func intoBranches(first *parse.Select) func(address) address {
	return func(a address) address {
		at := itemNamed(first.Items, a.path)
		if at >= 0 && !slices.ContainsFunc(first.Items[:at], isStar) {
			a.place = at + 1
		}
		return a
	}
}

// without is the step into a side of a join whose values of some columns are not those that their names mean.
func without(names []parse.Name) func(address) address {
	return func(a address) address {
		if len(a.path) != 1 || placeAmong(names, a.path[0].Text) == 0 {
			return address{path: a.path}
		}
		return address{}
	}
}

// noteKeyReferences records which paths of the predicates a table's listing may have taken for its keys.
func noteKeyReferences(predicates []predicate, use *tableUse, scan *Scan, qualifier []string) {
	keys := keyScope(use.table.Keys, qualifier)
	for _, pushed := range predicates {
		seen := map[string]bool{}
		pushed.condition.Walk(func(e *parse.Expr) {
			if e.Kind != parse.Column {
				return
			}
			found, _ := keys.find(pushed.pathOf(e.Path))
			if found == nil || seen[e.Path.String()] {
				return
			}
			seen[e.Path.String()] = true
			key := scan.Results[len(use.schema.Columns)+found[0]]
			pushed.keys = append(pushed.keys, keyReference{e.Path, use, key.Column})
		})
	}
}

// checkKeyReferences returns errTableChanged if a name in a clause does not mean what a listing took it to.
func (r resolver) checkKeyReferences(c *clause) (outcome error) {
	for _, key := range c.keys {
		found, at := r.scope.find(key.path)
		isColumn := len(found) == 1 && at == len(key.path)-1
		if isColumn && r.columns.comesFrom(r.withSources(r.scope.columns[found[0]].value).Column, key.column) {
			continue
		}
		key.table.ignored = append(key.table.ignored, c.condition)
		key.table.table = nil
		outcome = errTableChanged
	}
	return outcome
}
