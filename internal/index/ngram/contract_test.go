package ngram_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index/indextest"
	"github.com/minisql/minisql/internal/index/ngram"
)

func TestContract(t *testing.T) {
	varchar := types.Of(types.Varchar)
	// Each piece of the ID has a part of the number, and so is rare.
	const line = "Straße 1: ID-#-#-#-#é, done"
	indextest.Run{
		Kind: ngram.Default,
		Keys: []indextest.Key{
			{SQL: "c", Type: varchar, Value: line, Filters: []string{
				"c LIKE '%ID-#-#-#-#é%'", "lower(c) LIKE 'straße%id-#-#-#-#_, done'", "regexp_like(c, '(?i)iD-#-#-#-#É')", "c = '" + line + "'",
			}},
			{SQL: "trim(c)", Type: varchar, Value: "  #+#+#+# ", Filters: []string{"starts_with(trim(c), '#+#+#+#')"}},
			{SQL: "c", Type: varchar, InArray: true, Value: line, Filters: []string{"any_match(c, x -> x LIKE '%#-#-#-#%')"}},
		},
		RefusedType: types.Of(types.BigInt),
		Valid:       map[string]string{"ngram.minLength": "17"},
		Invalid:     map[string][]string{"ngram.minLength": {"7", "65", "0", "12.5", "long"}},
	}.Run(t)
}

// Stored segments are marked with these.
func TestRecipeIsThatOfTheFormat(t *testing.T) {
	for expression, want := range map[string]string{"": `0.001 true "" 12`, `"f(c)"`: `0.001 true "f(c)" 12`} {
		if got := ngram.Default.Recipe(expression); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
