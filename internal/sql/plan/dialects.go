package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
)

// foreignFunctions has our way to write some functions of DuckDB, Spark and others.
var foreignFunctions = map[string]string{
	"group_concat":        "string_agg(x, ',')",
	"list":                "array_agg(x)",
	"collect_list":        "array_agg(x)",
	"arg_max":             "max_by(x, y)",
	"arg_min":             "min_by(x, y)",
	"len":                 "length(text) or cardinality(array)",
	"instr":               "strpos(text, part)",
	"string_split":        "split(text, separator)",
	"regexp_matches":      "regexp_like(text, 'pattern')",
	"date_part":           "EXTRACT(YEAR FROM t), or year(t)",
	"quantile_cont":       "median(x) or approx_percentile(x, 0.9)",
	"percentile_cont":     "median(x) or approx_percentile(x, 0.9)",
	"mode":                "map_keys(approx_most_frequent(1, x, 1))[1]",
	"epoch":               "to_unixtime(t)",
	"ifnull":              "coalesce(x, y)",
	"nvl":                 "coalesce(x, y)",
	"list_contains":       "contains(array, x)",
	"array_contains":      "contains(array, x)",
	"explode":             "CROSS JOIN UNNEST(array) in FROM",
	"json_extract_string": "x ->> '$.key'",
	"get_json_object":     "json_extract_scalar(x, '$.key')",
	"columns":             "out the columns that you want",
	"any":                 "each comparison out, with OR between them",
}

// checkFunctionName fails for a function that we lack.
func checkFunctionName(call *parse.Expr) error {
	err := function.CheckName(call.Name, call.Span)
	if instead, isForeign := foreignFunctions[call.Name]; err != nil && isForeign {
		return fault.At(call.Span, fault.ErrUnsupported, "the function %s is not supported; write %s", call.Name, instead)
	}
	return err
}

// orRefuseAll returns the error of an entry of a clause, unless that is the keyword ALL and no column.
func orRefuseAll(err error, entry *parse.Expr, clause string) error {
	if !isAll(entry) || !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	return fault.At(entry.Span, fault.ErrUnsupported, "%s ALL is not supported; list the expressions, or their positions as in %[1]s 1, 2", clause)
}

func isQuoted(name parse.Name) bool { return name.Span.End-name.Span.Start > len(name.Text) }

// isAlias reports whether the select list gives a name.
func (s *scope) isAlias(name parse.Name) bool {
	return slices.ContainsFunc(s.selected, func(item parse.Item) bool {
		isWithin := false // as in lower(name) AS name
		item.Expr.Walk(func(part *parse.Expr) { isWithin = isWithin || slices.Contains(part.Path, name) })
		return strings.EqualFold(item.Alias, name.Text) && !isWithin
	})
}
