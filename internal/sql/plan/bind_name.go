package plan

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// column resolves a path in the innermost scope that has its column or its table.
func (b binder) column(path parse.Path) (*expr.Expr, error) {
	if b.restate != nil {
		path = b.restate(path)
	}
	if b.outputs != nil && len(path) == 1 {
		if found := b.outputs.matching(nil, path[0].Text); found != nil {
			return b.output(b.outputs, found, path[0])
		}
	}
	for s := b.scope; s != nil; s = s.outer {
		found, at := s.find(path)
		switch {
		case found != nil:
			return b.columnOf(s, found, path, at)
		case at > 0:
			return nil, s.unknown(path[at])
		}
	}
	if b.aliases != nil && len(path) == 1 {
		if found := b.aliases.matching(nil, path[0].Text); found != nil {
			return b.output(b.aliases, found, path[0])
		}
	}
	return nil, b.scope.unknown(path[0])
}

// columnOf returns the column that was found for the name at a position in path, or a field within it.
func (b binder) columnOf(s *scope, found []int, path parse.Path, at int) (*expr.Expr, error) {
	column, err := s.only(found, path[at])
	if err == nil {
		err = b.settleType(column.value)
	}
	if err == nil {
		err = b.checkReadable(column.value, path[at].Span)
	}
	if err != nil {
		return nil, err
	}
	reference := s.reference(column, path.Span())
	if s != b.scope {
		reference.Name = column.qualified()
	}
	return b.columns.fieldsOf(reference, path[at+1:])
}

// checkReadable fails for a column that no one type holds in all files.
func (b binder) checkReadable(column *expr.Expr, span fault.Span) error {
	o, _ := b.columns.originOf(column)
	return fault.Place(o.clash, span)
}

// output returns the entry of the select list that a later clause names.
func (b binder) output(selected *scope, found []int, name parse.Name) (*expr.Expr, error) {
	first := selected.columns[found[0]].value
	for _, at := range found[1:] {
		if !first.Equal(selected.columns[at].value) {
			return nil, fault.At(name.Span, fault.ErrInvalid, "the column %q is ambiguous", name.Text)
		}
	}
	return first, b.settleType(first)
}
