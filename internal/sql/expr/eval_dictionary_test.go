package expr_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
)

// coded returns a batch of texts with a dictionary. A negative code is NULL.
func coded(entries []string, codes ...int64) *vector.Batch {
	v := &vector.Vector{Type: varchar, Dict: vector.New(varchar), Len: len(codes)}
	for _, entry := range entries {
		v.Dict.AppendBytes([]byte(entry))
	}
	for _, code := range codes {
		v.Ints = append(v.Ints, max(code, 0))
		v.Nulls = append(v.Nulls, code < 0)
	}
	return &vector.Batch{Len: v.Len, Columns: []*vector.Vector{v}}
}

func printed(t *testing.T, e *expr.Expr, b *vector.Batch) (rows []string) {
	t.Helper()
	v, err := new(expr.Evaluator).Eval(e, b)
	if err != nil {
		t.Fatalf("%s: %v", e, err)
	}
	for i := range v.Len {
		if v.IsNull(i) {
			rows = append(rows, "NULL")
		} else {
			rows = append(rows, string(v.AppendText(nil, i)))
		}
	}
	return rows
}

var (
	varchar    = types.Of(types.Varchar)
	textColumn = expr.Column(0, "c", varchar, fault.Span{})
)

func textOf(text string) *expr.Expr {
	return expr.Constant(varchar, types.Value{Text: text}, fault.Span{})
}

func TestDictionaryChangesNoResult(t *testing.T) {
	b := coded([]string{"0A", "", "0a", "not hexadecimal"}, 0, -1, 2, 1, 0, 2)
	for _, e := range []*expr.Expr{
		function.Known("lower", textColumn),
		function.Known("length", function.Known("upper", textColumn)),
		function.Known("from_hex", textColumn), // fails for an entry that no row has
		function.Known("regexp_extract", textColumn, textOf("[a-z]")),
		function.Known(expr.IsNull, function.Known("regexp_extract", textColumn, textOf("A"))),
		function.Known(expr.Equal, function.Known("lower", textColumn), textOf("0a")),
		function.Known(expr.IsDistinct, textColumn, textOf("0A")),
		function.Known("nullif", textOf("0A"), textColumn),
		function.Known("split", textColumn, textOf("a")),
		function.Known(expr.ArrayName, textColumn),
		function.Known("concat_ws", textOf("-"), textColumn, textOf("x")),
		function.Known("typeof", textColumn),
	} {
		if got, want := printed(t, e, b), printed(t, e, b.Clone()); !slices.Equal(got, want) {
			t.Errorf("%s: %q with a dictionary, but %q without", e, got, want)
		}
	}
	_, err := new(expr.Evaluator).Eval(function.Known("from_hex", textColumn), coded([]string{"00", "x"}, 0, 0, 1))
	if !errors.Is(err, fault.ErrValue) {
		t.Errorf("a bad entry that a row has gave %v", err)
	}
}

func TestCallRunsOnEntriesOrRowsWhicheverAreFewer(t *testing.T) {
	computed := 0
	call := &expr.Call{Name: "same", Args: []*expr.Expr{textColumn}}
	e, _ := call.Returns(varchar, func(out *vector.Vector, args []*vector.Vector) error {
		computed += args[0].Len
		out.AppendRange(args[0], 0, args[0].Len)
		return nil
	})
	entries := []string{"A", "B", "C"}
	printed(t, e, coded(entries, make([]int64, 1000)...))
	if computed != len(entries) {
		t.Errorf("computed %d values for 1000 rows with %d entries", computed, len(entries))
	}
	computed = 0
	printed(t, e, coded(entries, 2))
	if computed != 1 {
		t.Errorf("computed %d values for one row", computed)
	}
}
