package token_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index/indextest"
	"github.com/minisql/minisql/internal/index/token"
)

func TestContract(t *testing.T) {
	varchar := types.Of(types.Varchar)
	indextest.Run{
		Kind: token.Kind{},
		Keys: []indextest.Key{
			{SQL: "c", Type: varchar, Value: "To Ann#@example.com, é#", Filters: []string{
				"has_token(c, 'ANN#@example.com')", "has_token(c, 'É#')", "c = 'To Ann#@example.com, é#'", "lower(c) IN ('to ann#@example.com, é#', 'x')",
			}},
			{SQL: "*", Type: varchar, Value: "?ip=10.0.#.1&to=a#%40b.c", Filters: []string{"has_token(c, '10.0.#.1')", "has_token(c, 'a#@b.c')"}},
			{SQL: "*", Type: varchar, InArray: true, Value: "a#", Filters: []string{"has_token(c, 'A#')", "contains(c, 'a#')", "any_match(c, x -> has_token(x, 'a#'))"}},
			{SQL: "*", Type: types.Of(types.BigInt), Value: "-#", Filters: []string{"c = -#", "has_token(c, '-#')", "CAST(c AS double) = -#e0"}},
			{SQL: "*", Type: types.Of(types.Double), InArray: true, Value: "#.5", Filters: []string{"has_token(c, '#.50')"}},
			{SQL: "*", Type: types.DecimalOf(20, 2), Value: "#.10", Filters: []string{"c = #.1", "has_token(c, '#.1')"}},
			{SQL: "*", Type: types.Of(types.Date), Value: "1#-02-28", Filters: []string{"c = DATE '1#-02-28'", "has_token(c, '1#-02-28')"}},
			{SQL: "*", Type: types.Of(types.Binary), Value: "id #", Filters: []string{"c = to_utf8('id #')", "has_token(c, '#')", "has_token(c, to_hex(to_utf8('id #')))"}},
		},
	}.Run(t)
}
