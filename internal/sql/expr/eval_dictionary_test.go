package expr

import (
	"errors"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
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

func printed(t *testing.T, e *Expr, b *vector.Batch) (rows []string) {
	t.Helper()
	v, err := new(Evaluator).Eval(e, b)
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

var textColumn = Column(0, "c", varchar, fault.Span{})

func textOf(text string) *Expr { return Constant(varchar, types.Value{Text: text}, fault.Span{}) }

func TestDictionaryChangesNoResult(t *testing.T) {
	b := coded([]string{"0A", "", "0a", "not hexadecimal"}, 0, -1, 2, 1, 0, 2)
	for _, e := range []*Expr{
		Known("lower", textColumn),
		Known("length", Known("upper", textColumn)),
		Known("from_hex", textColumn), // fails for an entry that no row has
		Known("regexp_extract", textColumn, textOf("[a-z]")),
		Known(IsNull, Known("regexp_extract", textColumn, textOf("A"))),
		Known(Equal, Known("lower", textColumn), textOf("0a")),
		Known(IsDistinct, textColumn, textOf("0A")),
		Known("nullif", textOf("0A"), textColumn),
		Known("split", textColumn, textOf("a")),
		Known(arrayName, textColumn),
		Known("concat_ws", textOf("-"), textColumn, textOf("x")),
		Known("typeof", textColumn),
	} {
		if got, want := printed(t, e, b), printed(t, e, b.Clone()); !slices.Equal(got, want) {
			t.Errorf("%s: %q with a dictionary, but %q without", e, got, want)
		}
	}
	_, err := new(Evaluator).Eval(Known("from_hex", textColumn), coded([]string{"00", "x"}, 0, 0, 1))
	if !errors.Is(err, fault.ErrValue) {
		t.Errorf("a bad entry that a row has gave %v", err)
	}
}

func TestCallRunsOnEntriesOrRowsWhicheverAreFewer(t *testing.T) {
	e, computed := Known("lower", textColumn), 0
	lower := e.kernel
	e.kernel = func(out *vector.Vector, args []*vector.Vector) error {
		computed += args[0].Len
		return lower(out, args)
	}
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

func TestNoFunctionOfOursIsCalledMissing(t *testing.T) {
	for _, name := range FunctionNames() {
		if isTrinos(name) {
			t.Errorf("%s is in missing.txt", name)
		}
	}
}
