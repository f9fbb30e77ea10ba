package plan

import (
	"cmp"
	"slices"

	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// from returns the scope of a relation. r's scope is the one around its query, which it may name too.
func (r resolver) from(relation parse.Relation, predicates []predicate) (s *scope, err error) {
	first := len(r.seen)
	switch relation := relation.(type) {
	case nil:
		s = new(scope)
	case *parse.Table:
		s, err = r.table(relation, "", predicates)
	case *parse.Aliased:
		s, err = r.aliased(relation, predicates)
	case *parse.Join:
		s, err = r.join(relation, predicates)
	case *parse.Select:
		s, err = withoutName(r.query(relation, predicates))
	case *parse.Lateral:
		s, err = withoutName(r.query(relation.Query, nil))
	case *parse.Sampled:
		s, err = r.from(relation.Relation, predicates)
	case *parse.SetOperation:
		s, err = withoutName(r.setOperation(relation, predicates))
	case *parse.Values:
		s, err = withoutName(r.values(relation))
	case *parse.Unnest:
		s, err = r.unnest(relation, nil)
	}
	if err != nil {
		return nil, err
	}
	s.outer, s.tables = r.scope, slices.Clip(r.seen[first:])
	return s, nil
}

func withoutName(columns []scopeColumn, err error) (*scope, error) { return named(nil, columns), err }

func (r resolver) aliased(a *parse.Aliased, predicates []predicate) (*scope, error) {
	if t, isTable := a.Relation.(*parse.Table); isTable && a.Columns == nil {
		return r.table(t, a.Name.Text, predicates)
	}
	if u, isUnnest := a.Relation.(*parse.Unnest); isUnnest {
		return r.unnest(u, a)
	}
	s, err := r.from(a.Relation, through(predicates, intoAlias(a.Name.Text, a.Columns)))
	if err != nil {
		return nil, err
	}
	return renamed(s.visible(nil), a.Name, a.Columns)
}

func (r resolver) table(name *parse.Table, alias string, predicates []predicate) (_ *scope, err error) {
	use := r.useOf(name, r.within)
	if name.Common != nil && name.Common.Step == nil {
		return r.commonTable(name.Common, use, qualifierOf(name, alias)[0], predicates)
	}
	if use.table == nil && use.virtual == nil {
		use.virtual, err = r.findVirtual(name)
		if err != nil {
			return nil, err
		}
	}
	if use.virtual != nil {
		_, s := r.addVirtual(use.virtual, name, alias)
		return s, r.Budget.Take(bytesPerColumn * len(use.virtual.Columns))
	}
	predicates = slices.DeleteFunc(slices.Clone(predicates), use.ignores)
	if use.table == nil {
		if err := r.list(name, use, qualifierOf(name, alias), predicates); err != nil {
			return nil, err
		}
	}
	scan, s := r.addTable(use, name, alias)
	if use.table.IsPruned() {
		noteKeyReferences(predicates, use, scan, qualifierOf(name, alias))
	}
	return s, r.Budget.Take(bytesPerScan + bytesPerColumn*len(use.schema.Columns))
}

func (p *planner) findVirtual(name *parse.Table) (*VirtualTable, error) {
	if name.Common != nil {
		return p.recursive(name.Common)
	}
	virtual, err := p.env.Virtual(name)
	if virtual == nil || err != nil {
		return nil, err
	}
	if virtual.List != nil && !slices.Contains(p.lists, virtual) {
		p.lists = append(p.lists, virtual)
	}
	if name.AsOf != nil {
		return nil, name.RefuseAsOf()
	}
	if virtual.History != nil {
		return virtual, p.Budget.Take(virtual.History.Rows.Size())
	}
	return virtual, nil
}

func (p *planner) list(name *parse.Table, use *tableUse, qualifier []string, predicates []predicate) error {
	asOf, err := p.asOf(name.AsOf)
	if err != nil {
		return err
	}
	where := &parse.Expr{Kind: parse.Call, Name: expr.AndName}
	for _, pushed := range predicates {
		where.Args = append(where.Args, pushed.condition)
	}
	use.filter = p.partitionFilter(predicates, qualifier)
	options := table.Options{Filter: use.filter, Condition: p.partitionCondition(predicates, qualifier), KeepsAll: p.testsNoKey(predicates, qualifier), AsOf: asOf}
	t, err := p.env.Table(name, options, where)
	if err == nil {
		err = use.take(t, p.unpruned, p.wantsField)
	}
	if err != nil {
		use.table = nil
	}
	return err
}

// commonTable resolves one use of a WITH query, so that each use has its own filter and columns.
func (r resolver) commonTable(common *parse.CommonTable, use *tableUse, alias string, predicates []predicate) (*scope, error) {
	r.scope, r.within = r.around[common], use
	columns, err := r.query(common.Query, through(predicates, intoAlias(alias, common.Columns)))
	if err != nil {
		return nil, err
	}
	s, err := renamed(columns, common.Name, common.Columns)
	if err != nil {
		return nil, err
	}
	return named([]string{alias}, s.columns), nil
}

func (r resolver) setOperation(s *parse.SetOperation, predicates []predicate) (columns []scopeColumn, err error) {
	predicates = through(predicates, intoBranches(s.Queries[0]))
	branches := make([][]scopeColumn, len(s.Queries))
	for i, query := range s.Queries {
		branches[i], err = r.query(query, predicates)
		if err != nil {
			return nil, err
		}
		if len(branches[i]) != len(branches[0]) {
			return nil, errUnresolved
		}
	}
	for position, first := range branches[0] {
		var values []*expr.Expr
		for _, branch := range branches {
			values = append(values, branch[position].value)
		}
		columns = append(columns, scopeColumn{name: first.name, value: r.unified(first.name, values)})
	}
	return columns, nil
}

func (r resolver) values(v *parse.Values) ([]scopeColumn, error) {
	for _, rows := range v.Rows {
		if err := r.inside(&scope{outer: r.scope}).expressions(rows.Exprs...); err != nil {
			return nil, err
		}
	}
	return r.lazyColumns(v.Rows[0].Width, func() ([]scopeColumn, error) {
		bound, err := r.typer().values(v)
		return bound.scopeColumns(), err
	}), nil
}

// unnest returns the scope of the new columns. Without names in an alias, they are named by their types.
func (r resolver) unnest(u *parse.Unnest, alias *parse.Aliased) (*scope, error) {
	r.scope = cmp.Or(r.scope, new(scope))
	if err := r.expressions(u.Args...); err != nil {
		return nil, err
	}
	bind := func() ([]scopeColumn, error) {
		_, s, err := r.typer().unnest(oneRow(), u)
		if err != nil {
			return nil, err
		}
		return s.columns, nil
	}
	if alias != nil && alias.Columns != nil {
		return renamed(r.lazyColumns(len(alias.Columns), bind), alias.Name, alias.Columns)
	}
	columns, err := bind()
	if alias != nil {
		return named([]string{alias.Name.Text}, columns), err
	}
	return named(nil, columns), err
}
