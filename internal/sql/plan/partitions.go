package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// unansweredError stops a listing whose filter needs the result of a subquery.
type unansweredError struct {
	subquery *parse.Expr
	within   *tableUse
}

func (unansweredError) Error() string { return "a subquery has to run first" }

// partitionFilter prunes by what the predicates imply about the partition columns. It leaves errors to the
// rows' filter, since another part of a condition may guard against them.
func (p *planner) partitionFilter(predicates []predicate, qualifier []string) table.Filter {
	if len(predicates) == 0 {
		return nil
	}
	return func(keys []types.Field, partitions []*table.Partition, _ bool) ([]bool, error) {
		keep := slices.Repeat([]bool{true}, len(partitions))
		if len(keys) == 0 {
			return keep, nil
		}
		before := p.Budget.Used()
		defer p.Budget.ReturnTo(before)
		for _, alike := range byGivenKeys(len(keys), partitions) {
			p.Budget.ReturnTo(before)
			given := keyScope(keys, qualifier)
			// A key that no folder gives may have any value in the files.
			given.columns = slices.DeleteFunc(given.columns, func(c scopeColumn) bool { return alike.partitions[0].Lacks(c.value.Column) })
			condition, err := p.conditionOnKeys(predicates, given, keys)
			if err != nil {
				return nil, err
			}
			if condition == nil {
				continue
			}
			kept, err := testPartitions(condition, keyColumns(keys), alike.partitions)
			for i, position := range alike.positions {
				keep[position] = kept[i] || err != nil
			}
		}
		return keep, nil
	}
}

// partitionCondition is partitionFilter in the form that a catalog can test.
func (p *planner) partitionCondition(predicates []predicate, qualifier []string) func([]types.Field) (*prune.Predicate, error) {
	return func(keys []types.Field) (*prune.Predicate, error) {
		defer p.Budget.ReturnTo(p.Budget.Used())
		condition, err := p.conditionOnKeys(predicates, keyScope(keys, qualifier), keys)
		if condition == nil || err != nil {
			return nil, err
		}
		return Prunable(condition), nil
	}
}

// testsNoKey tells when partitionFilter has nothing to go by.
func (p *planner) testsNoKey(predicates []predicate, qualifier []string) func([]types.Field) bool {
	return func(keys []types.Field) bool {
		defer p.Budget.ReturnTo(p.Budget.Used())
		condition, err := p.conditionOnKeys(predicates, keyScope(keys, qualifier), keys)
		return condition == nil && err == nil
	}
}

// keyScope returns a scope whose columns are numbered by their positions among keys.
func keyScope(keys []types.Field, qualifier []string) *scope {
	columns := make([]scopeColumn, len(keys))
	for i, key := range keys {
		columns[i] = scopeColumn{name: key.Name, value: expr.Column(i, key.Name, key.Type, fault.Span{})}
	}
	return named(qualifier, columns)
}

// keyBinder returns a binder for a keyScope. It lists no table, and knows only the given answers to subqueries.
func keyBinder(keys *scope, answers map[*parse.Select]*answer) binder {
	return binder{planner: &planner{answers: answers}, pass: newPass(), scope: keys}
}

// conditionOnKeys returns what the predicates imply about the given keys, or nil.
func (p *planner) conditionOnKeys(predicates []predicate, given *scope, keys []types.Field) (_ *expr.Expr, err error) {
	var terms []*expr.Expr
	for _, pushed := range predicates {
		b := keyBinder(given, p.answers)
		b.restate, b.Budget = pushed.pathOf, p.Budget
		leaf := func(test *parse.Expr, negated bool) *expr.Expr {
			usable, unanswered := b.isOnKeys(test)
			if usable && unanswered != nil {
				err = unansweredError{unanswered, pushed.within}
			}
			if !usable || err != nil {
				return nil
			}
			bound, failure := b.condition(test, "WHERE")
			if errors.Is(failure, fault.ErrLimit) {
				err = failure // listing more partitions instead could change the table's types
			}
			if failure != nil {
				return nil
			}
			return negatedIf(negated, bound)
		}
		term := reducer[*parse.Expr, expr.Expr]{splitSyntax, leaf, joinExprs}.reduce(pushed.condition, false)
		if term != nil && (!pushed.padded || isFalseOfNulls(term, keys)) {
			terms = append(terms, expr.MergeEqualities(term))
		}
	}
	return expr.And(terms...), err
}

// isOnKeys reports whether a test names only the scope's columns, and returns a subquery in it that has not run.
func (b binder) isOnKeys(test *parse.Expr) (usable bool, unanswered *parse.Expr) {
	usable = true
	namesKey := false
	test.Walk(func(part *parse.Expr) {
		switch {
		case !usable:
		case part.Kind == parse.Call && function.IsRandom(part.Name):
			usable = false
		case part.Kind == parse.Column:
			found, _ := b.scope.find(b.restate(part.Path))
			usable, namesKey = found != nil, true
		case part.Query != nil && b.answerTo(part.Query).values == nil:
			usable, unanswered = !b.answerTo(part.Query).correlated, part
		}
	})
	return usable && (namesKey || unanswered == nil), unanswered
}

func isFalseOfNulls(condition *expr.Expr, keys []types.Field) bool {
	nulls := &table.Partition{Values: slices.Repeat([]types.Value{{Null: true}}, len(keys))}
	keep, err := testPartitions(condition, keyColumns(keys), []*table.Partition{nulls})
	return err == nil && !keep[0]
}

// partitionGroup is some partitions, with their positions among all.
type partitionGroup struct {
	partitions []*table.Partition
	positions  []int
}

// byGivenKeys groups partitions by which keys their folders give. A regular tree is one group.
func byGivenKeys(keys int, partitions []*table.Partition) (groups []*partitionGroup) {
	known := map[string]*partitionGroup{}
	lacks := make([]byte, keys)
	for i, partition := range partitions {
		for key := range lacks {
			lacks[key] = byte(types.Bool(partition.Lacks(key)))
		}
		group := known[string(lacks)]
		if group == nil {
			group = new(partitionGroup)
			known[string(lacks)] = group
			groups = append(groups, group)
		}
		group.partitions = append(group.partitions, partition)
		group.positions = append(group.positions, i)
	}
	return groups
}

// testPartitions evaluates e, which names only those of columns that are partition keys.
func testPartitions(e *expr.Expr, columns []Column, partitions []*table.Partition) ([]bool, error) {
	batch := &vector.Batch{Len: len(partitions), Columns: make([]*vector.Vector, len(columns))}
	for i, column := range columns {
		if column.Kind == PartitionKey {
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
func TestPartitions(condition *parse.Expr, keys []types.Field, partitions []*table.Partition) ([]bool, error) {
	b := keyBinder(keyScope(keys, nil), nil)
	var err error
	condition.Walk(func(part *parse.Expr) {
		if part.Query != nil && err == nil {
			err = fault.At(part.Span, fault.ErrUnsupported, "a subquery is not supported here")
		}
		if part.Kind != parse.Column || err != nil {
			return
		}
		if found, _ := b.scope.find(part.Path); found == nil {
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
	bound, err := b.condition(condition, "WHERE")
	if err != nil {
		return nil, err
	}
	return testPartitions(bound, keyColumns(keys), partitions)
}
