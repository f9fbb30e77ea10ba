package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/expr"
	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/parse"
	"github.com/minisql/minisql/internal/types"
	"github.com/minisql/minisql/internal/vector"
)

func (p *planner) overTable(s *parse.Select) (q *Query, err error) {
	qualifier := s.Table.Path.Texts()
	if s.Alias != "" {
		qualifier = []string{s.Alias}
	}
	var filter catalog.Filter
	if s.Where != nil {
		filter = p.partitionFilter(s.Where, qualifier)
	}
	t, err := p.environment.Table(s.Table, filter, s.Where)
	if err != nil {
		return nil, err
	}
	if s.Alias == "" && s.Table.Path != nil {
		qualifier = append(strings.SplitN(t.Name, ".", 3)[:2], qualifier[len(qualifier)-1])
	}
	err = WithSchema(t, filter, p.environment.Unpruned, func(t *catalog.Table, schema *catalog.Schema) (err error) {
		input := tableScope(t, schema)
		input.qualifier = qualifier
		q, err = p.clauses(s, input)
		return err
	})
	return q, err
}

// WithSchema calls bind with the schema of the files that filter left in t. If there are none, or
// bind misses a name, it does so with the schema of all files, and a table of those that are left.
func WithSchema(t *catalog.Table, filter catalog.Filter, unpruned func(*catalog.Table) (*catalog.Table, error),
	bind func(*catalog.Table, *catalog.Schema) error,
) error {
	if len(t.Files) > 0 || t.Excluded == 0 {
		schema, err := t.Schema()
		if err == nil {
			err = bind(t, schema)
		}
		if !errors.Is(err, fault.ErrNotFound) || t.Excluded == 0 {
			return err
		}
	}
	all, err := unpruned(t)
	if err != nil {
		return err
	}
	schema, err := all.Schema()
	if err != nil {
		return err
	}
	if t, err = all.Pruned(filter); err != nil {
		return err
	}
	return bind(t, schema)
}

// partitionFilter prunes by what where implies about the partition columns. It leaves errors to the
// rows' filter, since another part of where may guard against them.
func (p *planner) partitionFilter(where *parse.Expr, qualifier []string) catalog.Filter {
	return func(keys []types.Field, partitions []*catalog.Partition, _ bool) ([]bool, error) {
		b := binder{planner: p, scope: newScope(PartitionKey, keys)}
		b.scope.qualifier = qualifier
		if implied := b.implied(where, false); implied != nil && len(keys) > 0 {
			if keep, err := b.testPartitions(implied, keys, partitions); err == nil {
				return keep, nil
			}
		}
		return slices.Repeat([]bool{true}, len(partitions)), nil
	}
}

// implied returns a condition on the scope's columns that is true wherever e, or NOT e, is; or nil.
func (b binder) implied(e *parse.Expr, negated bool) *parse.Expr {
	if e.Kind == parse.Call && e.Name == "not" && len(e.Args) == 1 {
		return b.implied(e.Args[0], !negated)
	}
	if e.Kind == parse.Call && (e.Name == "and" || e.Name == "or") {
		joined := &parse.Expr{Kind: parse.Call, Name: "or", Span: e.Span}
		if (e.Name == "and") != negated {
			joined.Name = "and"
		}
		for _, arg := range e.Args {
			if term := b.implied(arg, negated); term != nil {
				joined.Args = append(joined.Args, term)
			} else if joined.Name == "or" {
				return nil
			}
		}
		if joined.Args == nil {
			return nil
		}
		return joined
	}
	inScope := true
	e.Walk(func(part *parse.Expr) {
		if part.Kind == parse.Column && inScope {
			_, inScope = b.scope.split(part.Path)
		}
	})
	switch {
	case !inScope:
		return nil
	case negated:
		return &parse.Expr{Kind: parse.Call, Name: "not", Span: e.Span, Args: []*parse.Expr{e}}
	default:
		return e
	}
}

func (b binder) testPartitions(condition *parse.Expr, keys []types.Field, partitions []*catalog.Partition) ([]bool, error) {
	e, err := b.condition(condition, "WHERE")
	if err != nil {
		return nil, err
	}
	return testPartitions(e, newScope(PartitionKey, keys).columns, partitions)
}

// testPartitions evaluates e, which names only those of columns that are partition keys.
func testPartitions(e *expr.Expr, columns []Column, partitions []*catalog.Partition) ([]bool, error) {
	batch := &vector.Batch{Len: len(partitions), Columns: make([]*vector.Vector, len(columns))}
	for i, column := range columns {
		if column.Source == PartitionKey {
			batch.Columns[i] = vector.New(column.Type)
			for _, partition := range partitions {
				batch.Columns[i].AppendValue(partition.Values[column.Position])
			}
		}
	}
	rows, err := new(expr.Evaluator).Select(e, batch, nil)
	keep := make([]bool, len(partitions))
	for _, row := range rows {
		keep[row] = true
	}
	return keep, err
}

// TestPartitions evaluates the WHERE of an index statement, which may name only partition columns.
func TestPartitions(condition *parse.Expr, keys []types.Field, partitions []*catalog.Partition) ([]bool, error) {
	b := binder{planner: &planner{subqueries: map[*parse.Select]subqueryResult{}}, scope: newScope(PartitionKey, keys)}
	var err error
	condition.Walk(func(part *parse.Expr) {
		if part.Kind != parse.Column || err != nil {
			return
		}
		if _, known := b.scope.split(part.Path); !known {
			have := "the table has none"
			if len(keys) > 0 {
				have = "the table's are " + strings.Join(types.Names(keys), ", ")
			}
			err = fault.At(part.Span, fault.ErrInvalid, "%q is not a partition column; %s", part.Path, have)
		}
	})
	if err != nil {
		return nil, err
	}
	return b.testPartitions(condition, keys, partitions)
}

// addFilter adds a condition, less the terms that all of the table's partitions satisfy.
func (s *Scan) addFilter(condition *expr.Expr) (err error) {
	terms := slices.Clone(s.Filter.Conjuncts())
	for _, term := range condition.Conjuncts() {
		if !term.Any(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && s.Columns[e.Column].Source != PartitionKey }) {
			if keep, err := testPartitions(term, s.Columns, s.Table.Partitions); err == nil && !slices.Contains(keep, false) {
				continue
			}
		}
		terms = append(terms, term)
	}
	if len(terms) > 0 {
		s.Filter, err = expr.Call("and", terms[0].Span, terms...)
	}
	if err == nil && s.Filter != nil {
		s.Prune = prunable(s.Filter, false)
	}
	return err
}
