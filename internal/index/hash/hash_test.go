package hash_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/index/hash"
	"github.com/minisql/minisql/internal/index/indextest"
)

func TestContract(t *testing.T) { indextest.OfWholeValues(hash.Kind{}).Run(t) }

// Stored runs are marked with these.
func TestRecipeIsThatOfTheFormat(t *testing.T) {
	for expression, want := range map[string]string{"": "hash ", `"f(c)"`: `hash "f(c)"`} {
		if got := (hash.Kind{}).Recipe(expression); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
