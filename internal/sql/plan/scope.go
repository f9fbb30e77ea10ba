package plan

import (
	"slices"
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// scope is the columns that an expression can name.
type scope struct {
	columns    []scopeColumn
	qualifiers [][]string  // of each of its relations
	tables     []*tableUse // that its relations read
	// outer is the scope around a subquery.
	outer *scope
	// selected is the select list of its query, for messages.
	selected []parse.Item

	// byName has the positions of the columns under their folded names, once a wide scope has been searched often.
	byName   map[string][]int
	searches int
}

type scopeColumn struct {
	name  string
	value *expr.Expr
	// relation tells apart the relations of its scope, which may have no names.
	relation int
	// qualifier is the full name of its table, or its alias.
	qualifier []string
	// hidden leaves it out of *. needsQualifier leaves its bare name to the column that USING makes of it.
	hidden, needsQualifier bool
}

// named returns a scope in which all the columns are those of one relation, which may have no name.
func named(qualifier []string, columns []scopeColumn) *scope {
	for i := range columns {
		columns[i].qualifier = qualifier
		columns[i].relation = 0
	}
	return &scope{columns: columns, qualifiers: [][]string{qualifier}}
}

// beside returns the columns of s and then those of right.
func (s *scope) beside(right *scope) *scope {
	columns := slices.Concat(s.columns, right.columns)
	for i := len(s.columns); i < len(columns); i++ {
		columns[i].relation += len(s.qualifiers)
	}
	return &scope{
		columns:    columns,
		qualifiers: slices.Concat(s.qualifiers, right.qualifiers),
		tables:     slices.Concat(s.tables, right.tables),
		outer:      s.outer,
	}
}

// addMerged puts the columns that USING makes first. They belong to neither side.
func (s *scope) addMerged(names []parse.Name, values []*expr.Expr) {
	merged := make([]scopeColumn, len(values))
	for i, name := range names {
		merged[i] = scopeColumn{name: name.Text, value: values[i], relation: len(s.qualifiers)}
	}
	s.columns = append(merged, s.columns...)
	s.qualifiers = append(s.qualifiers, nil)
}

// endsWith reports whether names are the end of a qualifier.
func endsWith(qualifier []string, names parse.Path) bool {
	skipped := len(qualifier) - len(names)
	return skipped >= 0 && slices.EqualFunc(names, qualifier[skipped:], func(name parse.Name, text string) bool {
		return strings.EqualFold(name.Text, text)
	})
}

func (s *scope) hasRelation(names parse.Path) bool {
	return slices.ContainsFunc(s.qualifiers, func(qualifier []string) bool { return endsWith(qualifier, names) })
}

// visible returns the columns that * stands for, after an optional qualifier.
func (s *scope) visible(qualifier parse.Path) (columns []scopeColumn) {
	for _, column := range s.columns {
		if !column.hidden && endsWith(column.qualifier, qualifier) {
			columns = append(columns, column)
		}
	}
	return columns
}

// starred returns the columns of a *, less those that it excludes.
func (s *scope) starred(star *parse.Expr) ([]scopeColumn, error) {
	columns := s.visible(star.Path)
	for _, name := range star.Excluded {
		count := len(columns)
		columns = slices.DeleteFunc(columns, func(c scopeColumn) bool { return strings.EqualFold(c.name, name.Text) })
		switch len(columns) {
		case count:
			return nil, s.unknown(name)
		case 0:
			return nil, fault.At(name.Span, fault.ErrInvalid, "EXCLUDE leaves no column")
		}
	}
	return columns, nil
}

// matching returns the positions of the columns with a name: those spelled exactly so or, if there
// are none, in any letter case. The spelling does not choose between two relations.
func (s *scope) matching(qualifier parse.Path, name string) (found []int) {
	var exact []int
	inSeveral := false
	for _, i := range s.positionsNamed(name) {
		column := s.columns[i]
		if !endsWith(column.qualifier, qualifier) || column.needsQualifier && len(qualifier) == 0 {
			continue
		}
		found = append(found, i)
		inSeveral = inSeveral || column.relation != s.columns[found[0]].relation
		if column.name == name {
			exact = append(exact, i)
		}
	}
	if exact == nil || inSeveral {
		return found
	}
	return exact
}

// positionsNamed returns the positions of the columns with a name in any letter case.
func (s *scope) positionsNamed(name string) (positions []int) {
	const wide, often = 64, 32
	s.searches++
	if len(s.columns) < wide || s.searches < often {
		for i, column := range s.columns {
			if strings.EqualFold(column.name, name) {
				positions = append(positions, i)
			}
		}
		return positions
	}
	if s.byName == nil {
		s.byName = make(map[string][]int, len(s.columns))
		for i, column := range s.columns {
			key := folded(column.name)
			s.byName[key] = append(s.byName[key], i)
		}
	}
	return s.byName[folded(name)]
}

// folded gives one text for all the names that strings.EqualFold takes as equal.
func folded(name string) string {
	return strings.Map(func(r rune) rune {
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, name)
}

// find returns the columns that a path can start with, and where in the path their name stands.
// If there are none, that is past the qualifier of one of the scope's relations, or else 0.
func (s *scope) find(path parse.Path) (found []int, at int) {
	const longestQualifier = 3
	for n := min(len(path)-1, longestQualifier); n > 0; n-- {
		if !s.hasRelation(path[:n]) {
			continue
		}
		if found := s.matching(path[:n], path[n].Text); found != nil {
			return found, n
		}
		at = max(at, n)
	}
	if found := s.matching(nil, path[0].Text); found != nil {
		return found, 0
	}
	return nil, at
}

// only returns the one column that find found for a name.
func (s *scope) only(found []int, name parse.Name) (scopeColumn, error) {
	first := s.columns[found[0]]
	if len(found) == 1 {
		return first, nil
	}
	hint := ""
	switch second := s.columns[found[1]]; {
	case first.qualifier != nil && second.qualifier != nil && first.qualified() != second.qualified():
		hint = "; write " + first.qualified() + " or " + second.qualified()
	case first.relation != second.relation:
		hint = "; give each table an alias of its own, and write that before the column"
	}
	return first, fault.At(name.Span, fault.ErrInvalid, "the column %q is ambiguous%s", name.Text, hint)
}

func (c scopeColumn) qualified() string {
	if c.qualifier == nil {
		return c.name
	}
	return c.qualifier[len(c.qualifier)-1] + "." + c.name
}

// reference returns a column as it is named at a place.
func (s *scope) reference(c scopeColumn, span fault.Span) *expr.Expr {
	name := c.name
	if len(s.qualifiers) > 1 || s.outer != nil {
		name = c.qualified()
	}
	return expr.Column(c.value.Column, name, c.value.Type, span)
}

// bareFunctions are Trino's functions without brackets that we lack. A column may have such a name.
var bareFunctions = []string{"localtime", "localtimestamp", "current_user", "current_catalog", "current_schema", "current_path"}

func (s *scope) unknown(name parse.Name) error {
	if !isQuoted(name) && slices.Contains(bareFunctions, strings.ToLower(name.Text)) {
		return fault.At(name.Span, fault.ErrUnsupported, "%s is not supported, and is no column here", strings.ToUpper(name.Text))
	}
	var names, inLists []string
	for within := s; within != nil; within = within.outer {
		for _, column := range within.columns {
			if !strings.EqualFold(column.name, name.Text) { // or its qualifier is another's
				names = append(names, column.name)
			}
			if column.value.Type.IsCell() && column.value.Type.Key.Lists[0].Name == "" {
				inLists = append(inLists, column.name)
			}
		}
	}
	hint := fault.Suggest(name.Text, names)
	switch empty := s.emptyTable(); {
	case empty != "":
		hint = ": " + empty + " has no data files with columns"
	case s.isAlias(name):
		hint = ": a name from the select list is not supported here, only from GROUP BY on; repeat its expression"
	case hint == "" && inLists != nil:
		hint = "; the list has " + quotedNames(inLists)
	case hint == "" && isQuoted(name):
		hint = "; text goes in single quotes"
	}
	return fault.At(name.Span, fault.ErrNotFound, "unknown column %q%s", name.Text, hint)
}

// emptyTable returns the path of a table that has no columns, or "".
func (s *scope) emptyTable() string {
	for _, use := range s.tables {
		if len(use.schema.Columns) == 0 {
			return use.table.Path
		}
	}
	return ""
}
