package scan

import (
	"context"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// NewPatternList returns the list of the texts that one of some patterns may match.
func NewPatternList(ctx context.Context, patterns *expr.PatternSet) *KeyList {
	switch {
	case len(patterns.Unfiltered) > 0:
		return &KeyList{summary: "a pattern requires no text"}
	case patterns.Len() > tuning.From(ctx).ListedKeys:
		return &KeyList{summary: "the patterns are too many"}
	}
	text := expr.Column(0, "", types.Of(types.Varchar), fault.Span{})
	return &KeyList{test: patterns.Test(text), isEmpty: patterns.Len() == 0, summary: fault.Counted(patterns.Len(), "pattern")}
}

// AnyOf returns the Keys of a join that needs only the rows that have all the keys of at least one group.
func AnyOf(operands *expr.Expr, groups [][]Keys) Keys {
	var branches []*expr.Expr
	var summaries []string
	isRange := false
	for _, group := range groups {
		var tests []*expr.Expr
		var parts []string
		for _, k := range group {
			if k.whyUseless() == "" && !k.nullsMatter() {
				tests = append(tests, k.List.testOf(k.Operand))
				parts = append(parts, k.String())
				isRange = isRange || k.List.isRange
			}
		}
		if tests == nil {
			return Keys{Operand: operands, List: &KeyList{summary: whyNoneServes(group[0])}}
		}
		branches = append(branches, expr.And(tests...))
		summaries = append(summaries, strings.Join(parts, " and "))
	}
	// The operand is the whole condition, and the list's test passes it on.
	condition := expr.Known(expr.OrName, branches...)
	list := &KeyList{test: expr.Column(0, "", condition.Type, condition.Span), isRange: isRange, summary: strings.Join(summaries, ", or ")}
	return Keys{Operand: condition, List: list, shown: operands}
}

func whyNoneServes(k Keys) string {
	if why := k.whyUseless(); why != "" {
		return why
	}
	return "one is NULL"
}
