package bloom_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index/bloom"
	"github.com/minisql/minisql/internal/index/indextest"
)

func TestContract(t *testing.T) {
	bigint, varchar := types.Of(types.BigInt), types.Of(types.Varchar)
	notFlags := []string{"", "yes", "1"}
	indextest.Run{
		Kind: bloom.Default,
		Keys: []indextest.Key{
			{SQL: "c", Type: bigint, Value: "-#", Typed: "-#", Filters: []string{"c = -#", "c IN (-#, 5)", "CAST(c AS double) = -#e0", "CAST(c AS varchar) = '-#'"}},
			{SQL: "c", Type: types.Of(types.Double), Value: "#.5", Typed: "#.5", Filters: []string{"c = #.5"}},
			{SQL: "c", Type: types.DecimalOf(20, 2), Value: "#.10", Typed: "#.1", Filters: []string{"c = #.1", "CAST(c AS decimal(30, 4)) = #.1"}},
			{SQL: "c", Type: types.Of(types.Date), Value: "1#-02-28", Typed: "1#-02-28", Filters: []string{"c = DATE '1#-02-28'"}},
			{SQL: "c", Type: varchar, Value: "É#", Typed: "É#", Filters: []string{"c = 'É#'", "NOT c <> 'É#'", "c IS NOT DISTINCT FROM 'É#'"}},
			{SQL: "lower(c)", Type: varchar, Value: "Ann#", Typed: "ANN#", Filters: []string{"lower(c) = 'ann#'", "c = 'Ann#'"}},
			{SQL: "c", Type: varchar, InArray: true, Value: "a#", Typed: "a#", Filters: []string{"contains(c, 'a#')", "any_match(c, x -> x = 'a#')"}},
		},
		RefusedType: &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "a", Type: bigint}}},
		Valid:       map[string]string{"bloom.fpp": "0.05", "bloom.mmapEnabled": "false", "bloom.rowGroups": "false"},
		Invalid: map[string][]string{
			"bloom.fpp": {"0", "1", "-0.1", "NaN", "few"}, "bloom.mmapEnabled": notFlags, "bloom.rowGroups": notFlags,
			"level": {"partition"}, "autoload": notFlags,
		},
	}.Run(t)
}

// Stored segments are marked with these.
func TestRecipeIsThatOfTheFormat(t *testing.T) {
	for expression, want := range map[string]string{"": "0.001 true", `"f(c)"`: `0.001 true "f(c)" 0`} {
		if got := bloom.Default.Recipe(expression); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
