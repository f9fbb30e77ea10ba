package indextest

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
)

// OfWholeValues returns the contract of a kind that embeds index.WholeValues, without its properties.
func OfWholeValues(kind index.Kind) Run {
	bigint, varchar := types.Of(types.BigInt), types.Of(types.Varchar)
	return Run{
		Kind: kind,
		Keys: []Key{
			{SQL: "c", Type: bigint, Value: "-#", Filters: []string{"c = -#", "c IN (-#, 5)", "has_token(c, '-#')", "CAST(c AS double) = -#e0", "CAST(c AS varchar) = '-#'"}},
			{SQL: "c", Type: types.Of(types.Double), Value: "#.5", Filters: []string{"c = #.5"}},
			{SQL: "c", Type: types.DecimalOf(20, 2), Value: "#.10", Filters: []string{"c = #.1", "CAST(c AS decimal(30, 4)) = #.1"}},
			{SQL: "c", Type: types.Of(types.Date), Value: "1#-02-28", Filters: []string{"c = DATE '1#-02-28'"}},
			{SQL: "c", Type: varchar, Value: "É#", Filters: []string{"c = 'É#'", "NOT c <> 'É#'", "c IS NOT DISTINCT FROM 'É#'"}},
			{SQL: "lower(c)", Type: varchar, Value: "Ann#", Filters: []string{"lower(c) = 'ann#'", "c = 'Ann#'"}},
			{SQL: "c", Type: varchar, InArray: true, Value: "a#", Filters: []string{"contains(c, 'a#')", "any_match(c, x -> x = 'a#')"}},
		},
		RefusedType: &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "a", Type: bigint}}},
	}
}
