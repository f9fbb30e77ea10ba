package bloom_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/index/bloom"
	"github.com/minisql/minisql/internal/index/indextest"
)

func TestContract(t *testing.T) {
	notFlags := []string{"", "yes", "1"}
	contract := indextest.OfWholeValues(bloom.Default)
	contract.Valid = map[string]string{"bloom.fpp": "0.05", "bloom.mmapEnabled": "false", "bloom.rowGroups": "false"}
	contract.Invalid = map[string][]string{
		"bloom.fpp": {"0", "1", "-0.1", "NaN", "few"}, "bloom.mmapEnabled": notFlags, "bloom.rowGroups": notFlags,
		"level": {"partition"}, "autoload": notFlags,
	}
	contract.Run(t)
}

// Stored segments are marked with these.
func TestRecipeIsThatOfTheFormat(t *testing.T) {
	for expression, want := range map[string]string{"": "0.001 true", `"f(c)"`: `0.001 true "f(c)" 0`} {
		if got := bloom.Default.Recipe(expression); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
