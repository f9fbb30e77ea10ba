package function

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

func TestNoNameIsDefinedTwice(t *testing.T) {
	seen := map[string]bool{}
	for _, f := range slices.Concat(families()...) {
		for _, name := range append(f.aliases, f.name) {
			if seen[name] || expr.IsOperatorName(name) {
				t.Errorf("%s is defined twice", name)
			}
			seen[name] = true
		}
	}
}

func TestCheckNameTellsUnsupportedFromUnknown(t *testing.T) {
	for name, want := range map[string]error{"lower": nil, "pow": nil, "||": nil, "word_stem": fault.ErrUnsupported, "lowr": fault.ErrNotFound} {
		if err := CheckName(name, fault.Span{}); !errors.Is(err, want) {
			t.Errorf("%s gave %v, not %v", name, err, want)
		}
	}
}

var (
	textColumn   = expr.Column(0, "x", varchar, fault.Span{})
	numberColumn = expr.Column(1, "n", double, fault.Span{})
)

func textOf(text string) *expr.Expr {
	return expr.Constant(varchar, types.Value{Text: text}, fault.Span{})
}

// An index that was built with Go's regexp or math has stored no revision, and so is not trusted.
func TestVersionsHaveTheRevisionOfChangedFunctions(t *testing.T) {
	calls := []*expr.Expr{Known("power", numberColumn, numberColumn), Known("pow", numberColumn, numberColumn)}
	for _, name := range []string{"exp", "ln", "log10", "round"} {
		calls = append(calls, Known(name, numberColumn))
	}
	for _, name := range []string{"regexp_like", "regexp_extract", "regexp_extract_all", "regexp_replace", "regexp_split"} {
		calls = append(calls, Known(name, textColumn, textOf("a$")))
	}
	for _, call := range calls {
		if versions := call.Versions(); !strings.Contains(versions, call.Name+" 1") {
			t.Errorf("%s has the versions %q", call, versions)
		}
	}
}

func TestTraitsReachTheExpression(t *testing.T) {
	for _, c := range []struct {
		call                    *expr.Expr
		cannotFail, passesNulls bool
	}{
		{Known("lower", textColumn), true, true},
		{Known("length", textColumn), true, false},
		{Known("position", textOf("a"), textColumn), true, true},
		{Known("from_hex", textColumn), false, false},
		{Known("json_extract_scalar", textColumn, textOf("$.a")), true, true},
		{Known("json_extract_scalar", textColumn, textColumn), false, true},
	} {
		if c.call.CannotFail() != c.cannotFail || c.call.PassesNulls() != c.passesNulls {
			t.Errorf("%s: cannot fail %t, passes NULLs %t", c.call, c.call.CannotFail(), c.call.PassesNulls())
		}
	}
}
