package hivetable

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

func TestFilterLeavesOutOnlyWhatWidensIt(t *testing.T) {
	const a, small, spaced, unwritable = 0, 1, 2, 13
	bigint := types.Of(types.BigInt)
	keys := []types.Field{{Name: "a", Type: bigint}, {Name: "small", Type: types.Of(types.TinyInt)}, {Name: "a b", Type: bigint}}
	dialect := Dialect{MostBytes: len("(a=1 or a=2 or a=3)"), Test: func(key types.Field, operator string, value types.Value) string {
		if value.Int == unwritable {
			return ""
		}
		return fmt.Sprint(key.Name, operator, value.Int)
	}}
	test := func(key int, op prune.Op, numbers ...int64) *prune.Predicate {
		p := &prune.Predicate{Op: op, Column: key, Type: bigint}
		for _, number := range numbers {
			p.Values = append(p.Values, types.Value{Int: number})
		}
		return p
	}
	and := func(terms ...*prune.Predicate) *prune.Predicate { return &prune.Predicate{Op: prune.And, Terms: terms} }
	or := func(terms ...*prune.Predicate) *prune.Predicate { return &prune.Predicate{Op: prune.Or, Terms: terms} }
	for name, c := range map[string]struct {
		condition *prune.Predicate
		want      string
	}{
		"none":                      {nil, ""},
		"true of no row":            {or(), ""},
		"a list that just fits":     {test(a, prune.In, 1, 2, 3), "(a=1 or a=2 or a=3)"},
		"a list that is too long":   {test(a, prune.In, 1, 2, 30), ""},
		"a list with a gap":         {test(a, prune.In, 1, unwritable), ""},
		"a range":                   {and(test(a, prune.GreaterOrEqual, 1), test(a, prune.Less, 9)), "(a>=1 and a<9)"},
		"and drops a term":          {and(test(a, prune.NotIn, 1), test(a, prune.LessOrEqual, 9)), "a<=9"},
		"and drops what is too big": {and(test(a, prune.Greater, 0), test(a, prune.In, 1, 2), test(a, prune.Less, 9)), "(a>0 and a<9)"},
		"or needs every term":       {or(test(a, prune.In, 1), test(a, prune.IsNull)), ""},
		"or of a widened term":      {or(test(a, prune.In, 1), and(test(a, prune.IsNotNull), test(small, prune.In, 2))), "(a=1 or small=2)"},
		"beyond the key's type":     {test(small, prune.Less, 300), ""},
		"a name that needs quotes":  {test(spaced, prune.In, 1), ""},
		"compared in another type":  {&prune.Predicate{Op: prune.In, Type: types.Of(types.Double), Values: []types.Value{{Float: 1}}}, ""},
	} {
		if got := dialect.Filter(table.PartitionQuery{Keys: keys, Condition: c.condition}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
