package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

func isAll(entry *parse.Expr) bool {
	return entry.Kind == parse.Column && strings.EqualFold(entry.Path.String(), "all") && !isQuoted(entry.Path[0])
}

// groupsByAll is true of GROUP BY ALL, unless a column has that name.
func (s *scope) groupsByAll(query *parse.Select) bool {
	return len(query.GroupBy) == 1 && query.GroupingSets == nil && isAll(query.GroupBy[0]) && s.matching(nil, "all") == nil
}

func (b binder) groupBy(q *selection, s *parse.Select) error {
	if b.scope.groupsByAll(s) {
		for _, value := range q.values {
			if b.refuseSummaries(value, "GROUP BY") == nil && (value.Op != expr.OpConstant || !slices.ContainsFunc(q.values, hasAggregate)) {
				q.keys = append(q.keys, value)
			}
		}
		return nil
	}
	var known exprFinder
	positions := make([]int, len(s.GroupBy))
	for i, syntax := range s.GroupBy {
		key, err := b.positional(q, syntax)
		if err == nil {
			err = b.refuseSummaries(key, "GROUP BY")
		}
		if err != nil {
			return err
		}
		if positions[i] = known.find(q.keys, key); positions[i] < 0 {
			positions[i], q.keys = len(q.keys), append(q.keys, key)
		}
	}
	for _, written := range s.GroupingSets {
		set := make([]int, len(written))
		for i, at := range written {
			set[i] = positions[at]
		}
		q.sets = append(q.sets, set)
	}
	return nil
}

// withSummaryAliases lets the name of a selected aggregate hide a column that is no key, as in sum(n) AS n. That column could only be an error.
func (b binder) withSummaryAliases(q *selection) binder {
	var hiding []scopeColumn
	inKeys := setOf(q.keys)
	isKey := func(at int) bool { return inKeys.has(b.scope.columns[at].value) }
	for _, alias := range b.aliases.columns {
		if hasAggregate(alias.value) && !slices.ContainsFunc(b.scope.matching(nil, alias.name), isKey) {
			hiding = append(hiding, alias)
		}
	}
	b.outputs = named(nil, hiding)
	return b
}

// With grouping sets, each row is repeated for each set, with that set's number as one more key and NULL in the keys that the set lacks.

var setNumber = types.Of(types.Integer)

func numberedSet(number int, span fault.Span) *expr.Expr {
	return expr.Constant(setNumber, types.Value{Int: int64(number)}, span)
}

// repeatForSets takes the grouping once its keys are attached. The last of those is the column for the numbers.
func (g *grouping) repeatForSets() {
	number := g.Keys[len(g.Keys)-1]
	var numbers []*expr.Expr
	inSets := make([][]types.Value, len(g.Keys)-1)
	for i, set := range g.sets {
		numbers = append(numbers, numberedSet(i, number.Span))
		for _, key := range set {
			inSets[key] = append(inSets[key], numbers[i].Value)
		}
		if len(set) == 0 {
			g.TotalSets = append(g.TotalSets, i)
		}
	}
	ordinal := g.columns.add("ordinal", types.Of(types.BigInt), number.Span)
	g.Input = &Unnest{unary: unary{g.Input}, results: results{[]*expr.Expr{number, ordinal}}, Collections: []*expr.Expr{expr.Known(expr.ArrayName, numbers...)}}
	for key, sets := range inSets {
		if sets = slices.Compact(sets); len(sets) < len(g.sets) {
			value := g.Keys[key]
			g.Keys[key] = expr.KnownCase(expr.Among(number, sets), value, expr.NullOf(value.Type, value.Span))
		}
	}
}

// groupingOf has a bit for each argument of grouping(), which is set where the row's set lacks that key.
func (g *grouping) groupingOf(call *expr.Expr) *expr.Expr {
	bits := make([]int, len(g.sets))
	for _, arg := range call.Args {
		key := g.keyFinder.find(g.Keys, arg)
		if key < 0 {
			g.fail(fault.At(arg.Span, fault.ErrInvalid, "the arguments of grouping must be keys of GROUP BY"))
		}
		for i, set := range g.sets {
			bits[i] = bits[i]<<1 | int(types.Bool(!slices.Contains(set, key)))
		}
	}
	if g.sets == nil {
		return numberedSet(0, call.Span)
	}
	bySet := make([]*expr.Expr, len(bits))
	for i := range bits {
		bySet[i] = numberedSet(bits[i], call.Span)
	}
	position := expr.Known("+", g.result(len(g.Keys)-1, call.Span), numberedSet(1, call.Span))
	return function.Known("element_at", expr.Known(expr.ArrayName, bySet...), position)
}
