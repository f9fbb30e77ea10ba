package function

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func aggregateFunctions() []Function {
	return []Function{
		aggregate("count", "* | [DISTINCT] value", "bigint", "rows, or values that are not NULL", bindCount),
		aggregate("count_if", "condition", "bigint", "rows in which it is true", bindCountIf),
		aggregate("sum", "number", "bigint, decimal(38,s), real or double", "the sum", bindSum),
		aggregate("avg", "number", "double, decimal or real", "the mean", bindSum),

		aggregate("min", "value", "the same", "the least value", firstValueIn(leastFirst, anOrdered)),
		aggregate("max", "value", "the same", "the greatest value", firstValueIn(greatestFirst, anOrdered)),
		aggregate("min_by", "value, key", "the value's type", "the value beside the least key", firstByKeyIn(leastFirst)),
		aggregate("max_by", "value, key", "the value's type", "the value beside the greatest key", firstByKeyIn(greatestFirst)),
		aggregate("bool_and", "condition", "boolean", "whether it is true in all rows", firstValueIn(leastFirst, expr.ABoolean)).
			alias("every"),
		aggregate("bool_or", "condition", "boolean", "whether it is true in any row", firstValueIn(greatestFirst, expr.ABoolean)),
		aggregate("arbitrary", "value", "the same", "the first value that is not NULL", bindArbitrary).
			alias("any_value"),
		aggregate("array_agg", "value", "array", "all values, NULLs too", bindArrayAgg),
		aggregate("listagg", "text [, separator]", "varchar", "the texts joined", joinsTexts("")),
		aggregate("string_agg", "value [, separator]", "varchar", "the values joined, by default with commas", joinsTexts(",")),
		aggregate("histogram", "value", "map", "how often each value occurs", bindHistogram),
		aggregate("approx_most_frequent", "count, value, capacity", "map", "the same, for that many of the most frequent values", bindMostFrequent),
		aggregate("map_agg", "key, value", "map", "the first value of each key", bindMapAgg),
		aggregate("multimap_agg", "key, value", "map", "an array of the values of each key", bindMultimapAgg),
		aggregate("map_union", "map", "the same", "the first value of each key in the maps", bindMapUnion),
		aggregate(Grouping, "key, ...", "integer", "a bit for each key, set where the row is not grouped by it", bindGrouping),

		aggregate("approx_distinct", "value [, standard error]", "bigint", "about how many values differ", bindApproxDistinct),
		aggregate("approx_percentile", "number, share | array of shares", "bigint, real or double, or an array of those", "about the value that so many lie below", bindApproxPercentile).
			with(expr.NeedsRowsInOrder),

		aggregate("stddev", "number", "double", "the standard deviation of a sample", spreadOf(1, true)).
			alias("stddev_samp"),
		aggregate("stddev_pop", "number", "double", "the standard deviation of a population", spreadOf(0, true)),
		aggregate("variance", "number", "double", "the variance of a sample", spreadOf(1, false)).
			alias("var_samp"),
		aggregate("var_pop", "number", "double", "the variance of a population", spreadOf(0, false)),
		aggregate("median", "number", "double", "the middle value, or the mean of the two", bindMedian),
		aggregate("corr", "y, x", "double", "the correlation", ofPairs(coMoments.correlation)),
		aggregate("covar_pop", "y, x", "double", "the covariance of a population", ofPairs(coMoments.populationCovariance)),
		aggregate("covar_samp", "y, x", "double", "the covariance of a sample", ofPairs(coMoments.sampleCovariance)),
		aggregate("regr_slope", "y, x", "double", "the slope of the line that fits best", ofPairs(coMoments.slope)),
		aggregate("regr_intercept", "y, x", "double", "that line's y where x is 0", ofPairs(coMoments.intercept)),
	}
}

// Grouping is bound as an aggregate, but has no accumulator: planning replaces it.
const Grouping = "grouping"

func bindGrouping(c *expr.Call) (*expr.Expr, error) {
	const mostKeys = 31
	if len(c.Args) == 0 || len(c.Args) > mostKeys {
		return nil, fault.At(c.Span, fault.ErrInvalid, "grouping takes from 1 to %d keys", mostKeys)
	}
	return c.Aggregates(integer, nil)
}

// An aggregate has at most one argument, and skips the rows in which that is NULL. So FILTER is a CASE around
// the argument, and an aggregate of several values, or one that keeps NULLs, takes them packed in a struct.

// AggregateOptions are the optional clauses of an aggregate's call.
type AggregateOptions struct {
	Distinct bool
	OrderBy  []expr.SortKey
	Filter   *expr.Expr
}

// Aggregate is Call for an aggregate, or for a window function without options.
func Aggregate(name string, span fault.Span, args []*expr.Expr, options AggregateOptions) (*expr.Expr, error) {
	for _, key := range options.OrderBy {
		if options.Distinct && !slices.ContainsFunc(args, key.Value.Equal) {
			return nil, fault.At(key.Value.Span, fault.ErrInvalid, "with DISTINCT, an aggregate can be ordered only by its argument")
		}
	}
	e, err := lookup(name).call(name, span, args, options.OrderBy)
	if err != nil {
		return nil, err
	}
	e.Distinct = options.Distinct
	if options.Filter == nil {
		return e, nil
	}
	condition, err := expr.Condition(options.Filter, "FILTER")
	if err != nil {
		return nil, err
	}
	if len(e.Args) == 0 {
		e.Args = []*expr.Expr{expr.Constant(boolean, types.Value{Int: 1}, span)}
	}
	e.Args = []*expr.Expr{onlyWhere(condition, e.Args[0])}
	return e, nil
}

func onlyWhere(condition, value *expr.Expr) *expr.Expr {
	null := expr.NullOf(value.Type, value.Span)
	return &expr.Expr{Op: expr.OpCase, Name: "case", Type: value.Type, Args: []*expr.Expr{condition, value, null}, Span: value.Span}
}

// rowOrder compares two rows of an aggregate's argument.
type rowOrder func(a *vector.Vector, i int, b *vector.Vector, j int) int

// byPackedKeys orders the rows that expr.Pack has made.
func byPackedKeys(keys []expr.SortKey) rowOrder {
	return func(a *vector.Vector, i int, b *vector.Vector, j int) int {
		for k, key := range keys {
			if order := key.Compare(a.Children[1+k], i, b.Children[1+k], j); order != 0 {
				return order
			}
		}
		return 0
	}
}

// grown returns s with zeros added up to length n.
func grown[T any](s []T, n int) []T { return append(s, make([]T, n-len(s))...) }
