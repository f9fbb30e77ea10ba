package plan

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// relation is a bound query: some columns of a node, with their names.
type relation struct {
	node    Node
	columns []*expr.Expr
	names   []string
}

func (r relation) scopeColumns() []scopeColumn {
	columns := make([]scopeColumn, len(r.columns))
	for i, column := range r.columns {
		columns[i] = scopeColumn{name: r.names[i], value: column}
	}
	return columns
}

// selection is the clauses of a query from GROUP BY to ORDER BY.
type selection struct {
	// values has an expression for each of names, and then those that only order needs.
	values []*expr.Expr
	names  []string
	keys   []*expr.Expr
	// sets has positions among keys. It is nil for the one set of them all.
	sets            [][]int
	having, qualify *expr.Expr
	order           []ordering
	// distinctOn has positions among values.
	distinctOn []int
}

// ordering is an entry of ORDER BY, with its position among the values.
type ordering struct {
	parse.Order
	position int
}

// query binds a query. b's scope is the one around it, or nil.
func (b binder) query(s *parse.Select) (relation, error) {
	if err := b.countQuery(s); err != nil {
		return relation{}, err
	}
	if err := b.Budget.Take(bytesPerQuery + bytesPerItem*len(s.Items)); err != nil {
		return relation{}, err
	}
	for _, common := range s.With {
		b.around[common] = b.scope
	}
	n, input, err := b.from(s.From)
	if err != nil {
		return relation{}, err
	}
	input.selected = s.Items
	b = b.inside(input)
	if n, err = b.where(n, s.Where, "WHERE"); err != nil {
		return relation{}, err
	}
	q, err := b.selection(s)
	if err != nil {
		return relation{}, err
	}
	if n, err = b.group(n, q); err != nil {
		return relation{}, err
	}
	if n, err = b.qualified(n, q); err != nil {
		return relation{}, err
	}
	n, columns := b.compute(n, q.values)
	if q.distinctOn != nil {
		n = b.firstOfEach(n, columns, q)
	}
	if s.Distinct {
		n, columns = b.distinct(n, columns)
	}
	n, err = limited(sorted(n, columns, q.order), s)
	return relation{n, columns[:len(q.names)], q.names}, err
}

func (b binder) selection(s *parse.Select) (q *selection, err error) {
	q = new(selection)
	for _, item := range s.Items {
		if err := b.selectItem(q, item); err != nil {
			return nil, err
		}
	}
	b.aliases = named(nil, relation{columns: q.values, names: q.names}.scopeColumns())
	if err := b.groupBy(q, s); err != nil {
		return nil, err
	}
	if q.having, err = b.withSummaryAliases(q).having(s.Having); err != nil {
		return nil, err
	}
	if q.qualify, err = b.withSummaryAliases(q).qualify(s.Qualify); err != nil {
		return nil, err
	}
	b.outputs = b.aliases
	if err := b.orderBy(q, s); err != nil {
		return nil, err
	}
	return q, b.distinctOn(q, s.DistinctOn)
}

func (b binder) selectItem(q *selection, item parse.Item) error {
	if isStar(item) && item.Alias == "" {
		return b.star(q, item.Expr)
	}
	e, err := b.bind(item.Expr)
	if err != nil {
		return err
	}
	q.names = append(q.names, nameOfItem(item, e, len(q.values)))
	q.values = append(q.values, e)
	return nil
}

func nameOfItem(item parse.Item, value *expr.Expr, position int) string {
	switch path := item.Expr.Path; {
	case item.Alias != "":
		return item.Alias
	case len(path) > 0:
		return ownSpelling(path[len(path)-1].Text, value)
	default:
		return unnamed(position)
	}
}

// ownSpelling returns the name of a column or field as e spells it, which may take other bytes than written.
func ownSpelling(written string, e *expr.Expr) string {
	letters := []rune(e.Name)
	own := string(letters[max(0, len(letters)-utf8.RuneCountInString(written)):])
	if strings.EqualFold(own, written) {
		return own
	}
	return written
}

func (b binder) star(q *selection, star *parse.Expr) error {
	columns, err := b.scope.starred(star)
	switch {
	case err != nil && (star.Path == nil || b.scope.hasRelation(star.Path)):
		return err
	case star.Path != nil && !b.scope.hasRelation(star.Path):
		return fault.At(star.Span, fault.ErrNotFound, "unknown table %q before .*", star.Path)
	case b.scope.qualifiers == nil:
		return fault.At(star.Span, fault.ErrInvalid, "* needs a FROM")
	case columns == nil && b.scope.emptyTable() != "":
		return fault.At(star.Span, fault.ErrNotFound, "%s has no data files with columns", b.scope.emptyTable())
	case columns == nil:
		return fault.At(star.Span, fault.ErrInvalid, "%q has no columns but those that USING names", star.Path)
	}
	for _, column := range columns {
		q.values = append(q.values, b.scope.reference(column, star.Span))
		q.names = append(q.names, column.name)
	}
	return b.Budget.Take(bytesPerColumn * len(columns))
}

// positional binds an entry of GROUP BY or ORDER BY, where a whole number is a position in the select list.
func (b binder) positional(q *selection, e *parse.Expr) (*expr.Expr, error) {
	if e.Kind != parse.Constant || !e.Literal.Type.IsInteger() || e.Literal.Parameter {
		return b.bind(e)
	}
	position := e.Literal.Value.Int
	if position < 1 || position > int64(len(q.names)) {
		return nil, fault.At(e.Span, fault.ErrInvalid, "position %d is not in the select list", position)
	}
	return q.values[position-1], nil
}

func (b binder) orderBy(q *selection, s *parse.Select) error {
	var selected exprFinder
	for _, item := range s.OrderBy {
		key, err := b.positional(q, item.Expr)
		if err == nil {
			err = checkOrdered(key, item.Expr.Span)
		}
		if err != nil {
			return orRefuseAll(err, item.Expr, "ORDER BY")
		}
		at := selected.find(q.values, key)
		if at < 0 && s.Distinct {
			return fault.At(item.Expr.Span, fault.ErrInvalid, "with DISTINCT, ORDER BY can use only what is selected")
		}
		if at < 0 {
			at = len(q.values)
			q.values = append(q.values, key)
		}
		q.order = append(q.order, ordering{item, at})
	}
	return nil
}

func checkOrdered(key *expr.Expr, span fault.Span) error {
	if key.Type.Kind == types.Map {
		return fault.At(span, fault.ErrInvalid, "maps have no order")
	}
	return nil
}

// compute returns a node with a column for each value.
func (b binder) compute(input Node, values []*expr.Expr) (Node, []*expr.Expr) {
	n := &Compute{unary: unary{input}}
	columns := b.computeIn(n, values)
	if n.Exprs == nil {
		return input, columns
	}
	return n, columns
}

// computeIn returns a column for each value, which it adds to n unless it is one of n's input.
func (b binder) computeIn(n *Compute, values []*expr.Expr) []*expr.Expr {
	isOuter := func(*expr.Expr) bool { return false }
	if b.scope != nil && b.scope.outer != nil {
		isOuter = madeIn(n.Input).lacks
	}
	columns := slices.Clone(values)
	for i, value := range values {
		if value.Op != expr.OpColumn || isOuter(value) {
			columns[i] = b.columns.addFor(value)[0]
			n.Exprs = append(n.Exprs, value)
			n.Results = append(n.Results, columns[i])
		}
	}
	return columns
}

func sorted(input Node, columns []*expr.Expr, order []ordering) Node {
	if order == nil {
		return input
	}
	return &Sort{unary: unary{input}, Keys: sortKeysOf(columns, order), Wanted: AllRows}
}

func sortKeysOf(columns []*expr.Expr, order []ordering) (keys []SortKey) {
	for _, item := range order {
		keys = append(keys, SortKey{columns[item.position], item.Descending, item.NullsFirst})
	}
	return keys
}

func limited(input Node, s *parse.Select) (Node, error) {
	count, err := rowCount(s.Limit, AllRows)
	if err != nil {
		return nil, err
	}
	offset, err := rowCount(s.Offset, 0)
	if err != nil || offset == 0 && count == AllRows {
		return input, err
	}
	return &Limit{unary: unary{input}, Offset: offset, End: offset + min(count, AllRows-offset)}, nil
}

func rowCount(l *parse.Literal, absent int64) (int64, error) {
	if l == nil {
		return absent, nil
	}
	if !l.Type.IsInteger() || l.Value.Null || l.Value.Int < 0 {
		return 0, fault.At(l.Span, fault.ErrInvalid, "a number of rows must be a whole number, 0 or more")
	}
	return l.Value.Int, nil
}
