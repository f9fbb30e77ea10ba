package exec

import (
	"math"
	"strconv"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/find"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/sql/words"
	"github.com/minisql/minisql/internal/table"
)

// find returns its rows also if something could not be searched.
func (d dispatcher) find(s *parse.Find) (*sheet, error) {
	sought, err := d.soughtBy(s)
	if err != nil {
		return nil, err
	}
	search := &find.Search{
		Context: d.ctx, Lake: d.lake, Provider: d.provider, Budget: d.queries.budget, Sought: sought, IsLast: d.Last,
		Progress: func(done, total int64) { d.progress("", done, total) },
	}
	hits, isComplete, failure := search.Run(s)
	if !isComplete {
		return nil, failure
	}
	result := newSheet(textColumn("table"), textColumn("key"), textColumn("index"), numberColumn("rows"), numberColumn("files"), textColumn("query"), textColumn("value"))
	for _, hit := range hits {
		query, err := hit.Query(sought)
		if err != nil {
			return nil, err
		}
		rows := types.Value{Int: hit.Rows, Null: hit.Rows == table.UnknownRows}
		result.add(text(hit.Table), textOrNull(hit.Key), textOrNull(hit.Index), rows, number(hit.Files), textOrNull(query), text(sought.Values()[hit.Value]))
	}
	return result, failure
}

func textOrNull(s string) types.Value { return types.Value{Text: s, Null: s == ""} }

func (d dispatcher) soughtBy(s *parse.Find) (*words.Set, error) {
	if s.Values != nil {
		return d.queries.soughtIn(s.Values)
	}
	sought := words.NewSet(asTyped(s.Value.Type, s.Value.Value))
	if len(sought.Values()) == 0 {
		return nil, fault.At(s.Value.Span, fault.ErrValue, "FIND needs a value that is neither NULL nor blank")
	}
	return sought, nil
}

// asTyped writes a whole number without a fraction, since text has it so. A column of ids becomes one of doubles in many tools.
func asTyped(t *types.Type, value types.Value) string {
	const mostExact = 1 << 53
	switch {
	case value.Null:
		return ""
	case t.IsFloat() && value.Float == math.Trunc(value.Float) && math.Abs(value.Float) <= mostExact:
		return strconv.FormatInt(int64(value.Float), 10)
	default:
		return string(types.AppendText(nil, t, value))
	}
}

// soughtIn runs the query of a FIND.
func (r *queryRunner) soughtIn(s *parse.Select) (*words.Set, error) {
	q, err := r.plan(s, plan.Options{HidesNames: true})
	if err != nil {
		return nil, err
	}
	if len(q.Columns) != 1 {
		return nil, fault.At(s.Span, fault.ErrInvalid, "the query of FIND must give one column, not %d; UNNEST an ARRAY of them to look for all", len(q.Columns))
	}
	t := q.Columns[0].Type
	if t.Layout() == types.Nested {
		return nil, fault.At(s.Span, fault.ErrInvalid, "FIND cannot look for a value of type %s", t)
	}
	j, err := r.prepare(q)
	if err != nil {
		return nil, err
	}
	var values []string
	column := expr.CheckedText(expr.Column(0, "", t, s.Span))
	var evaluator expr.Evaluator
	err = r.produce(j, func(b *vector.Batch) error {
		// Each value goes on to be a needle, a constant of each type and the keys of an index.
		const perValue, copies = 400, 3
		evaluator.Reset()
		checked, err := evaluator.Eval(column, b)
		for row := 0; err == nil && row < b.Len; row++ {
			values = append(values, asTyped(t, checked.Value(row)))
			err = r.budget.Take(perValue + copies*len(values[len(values)-1]))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	sought := words.NewSet(values...)
	if len(sought.Values()) == 0 {
		return nil, fault.At(s.Span, fault.ErrValue, "the query of FIND gives no value to look for")
	}
	return sought, nil
}
