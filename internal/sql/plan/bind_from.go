package plan

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// from binds a relation. b's scope is the one around its query, which it may name too.
func (b binder) from(r parse.Relation) (n Node, s *scope, err error) {
	first := len(b.seen)
	switch r := r.(type) {
	case nil:
		n, s = oneRow(), new(scope)
	case *parse.Table:
		n, s, err = b.table(r, "")
	case *parse.Aliased:
		n, s, err = b.aliased(r)
	case *parse.Join:
		n, s, err = b.join(r)
	case *parse.Select:
		n, s, err = inScope(b.query(r))
	case *parse.Lateral:
		n, s, err = inScope(b.query(r.Query))
	case *parse.Sampled:
		n, s, err = b.sampled(r)
	case *parse.SetOperation:
		n, s, err = inScope(b.setOperation(r))
	case *parse.Values:
		n, s, err = inScope(b.values(r))
	case *parse.Unnest:
		n, s, err = b.unnest(oneRow(), r)
	}
	if err != nil {
		return nil, nil, err
	}
	s.outer, s.tables = b.scope, slices.Clip(b.seen[first:])
	return n, s, nil
}

func inScope(r relation, err error) (Node, *scope, error) {
	return r.node, named(nil, r.scopeColumns()), err
}

func (b binder) aliased(r *parse.Aliased) (Node, *scope, error) {
	if t, isTable := r.Relation.(*parse.Table); isTable && r.Columns == nil {
		return b.table(t, r.Name.Text)
	}
	n, s, err := b.from(r.Relation)
	if err != nil {
		return nil, nil, err
	}
	s, err = renamed(s.visible(nil), r.Name, r.Columns)
	return n, s, err
}

// renamed returns the scope of a relation with an alias, and with names for its columns if there are any.
func renamed(columns []scopeColumn, alias parse.Name, names []parse.Name) (*scope, error) {
	if names != nil && len(names) != len(columns) {
		return nil, fault.At(alias.Span, fault.ErrInvalid, "%q has %s, but %s", alias.Text,
			fault.Counted(len(columns), "column"), fault.Counted(len(names), "column name"))
	}
	for i, name := range names {
		columns[i].name = name.Text
	}
	return named([]string{alias.Text}, columns), nil
}

func (b binder) table(name *parse.Table, alias string) (Node, *scope, error) {
	switch use := b.useOf(name, b.within); {
	case name.Common != nil && name.Common.Step == nil:
		return b.commonTable(name.Common, use, qualifierOf(name, alias)[0])
	case use.virtual != nil:
		n, s := b.addVirtual(use.virtual, name, alias)
		return n, s, b.Budget.Take(bytesPerColumn * len(use.virtual.Columns))
	case use.table != nil:
		n, s := b.addTable(use, name, alias)
		return n, s, b.Budget.Take(bytesPerScan + bytesPerColumn*len(use.schema.Columns))
	default:
		return nil, nil, cmp.Or(b.unresolved, errUnresolved) // resolving has stopped before this table, or at it
	}
}

// commonTable binds one use of a WITH query.
func (b binder) commonTable(common *parse.CommonTable, use *tableUse, alias string) (Node, *scope, error) {
	b.scope, b.within = b.around[common], use
	r, err := b.query(common.Query)
	if err != nil {
		return nil, nil, err
	}
	s, err := renamed(r.scopeColumns(), common.Name, common.Columns)
	if err != nil {
		return nil, nil, err
	}
	return r.node, named([]string{alias}, s.columns), nil
}

func unnamed(position int) string { return "_col" + strconv.Itoa(position) }

// unifyColumns converts the values of each column, in place, to one type, and returns the types.
func unifyColumns(rows [][]*expr.Expr, what string) (common []*types.Type, err error) {
	values := make([]*expr.Expr, len(rows))
	for column := range rows[0] {
		for i, row := range rows {
			values[i] = row[column]
		}
		t, err := expr.Unify(values, what)
		if err != nil {
			return nil, err
		}
		for i, row := range rows {
			row[column] = values[i]
		}
		common = append(common, t)
	}
	return common, nil
}

// unnest binds UNNEST over the rows of input, which b's scope names. The scope returned has only the new columns.
func (b binder) unnest(input Node, u *parse.Unnest) (*Unnest, *scope, error) {
	if b.scope == nil {
		b.scope = new(scope)
	}
	collections, err := b.withoutJoins("UNNEST").scalars(u.Args, "UNNEST")
	if err != nil {
		return nil, nil, err
	}
	var fields []types.Field
	for _, collection := range collections {
		if kind := collection.Type.Kind; kind != types.List && kind != types.Map {
			return nil, nil, fault.At(collection.Span, fault.ErrInvalid, "UNNEST needs an array or a map, not %s", collection.Type)
		}
		fields = append(fields, collection.Type.Unnested()...)
	}
	n := &Unnest{unary: unary{input}, Collections: collections}
	var columns []scopeColumn
	for i, field := range append(fields, types.Field{Type: types.Of(types.BigInt)}) {
		if field.Name == "" {
			field.Name = unnamed(i)
		}
		n.Results = append(n.Results, b.columns.add(field.Name, field.Type, u.Span))
		if i < len(fields) || u.Ordinality {
			columns = append(columns, scopeColumn{name: field.Name, value: n.Results[i]})
		}
	}
	return n, named(nil, columns), nil
}
