package build

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/sql/parse"
)

// withRule returns a scope that also adds or drops the partitions of where; nil is all of them.
func withRule(scope []hindex.Rule, drop bool, where *parse.Condition) []hindex.Rule {
	if where == nil {
		return []hindex.Rule{{}}
	}
	others := slices.DeleteFunc(slices.Clone(scope), func(rule hindex.Rule) bool { return rule.Condition == where.Text })
	return append(others, hindex.Rule{Drop: drop, Condition: where.Text})
}

// describeScope writes a scope for SHOW INDEX.
func describeScope(scope []hindex.Rule) string {
	var described strings.Builder
	if scope[0].Drop {
		described.WriteString("none")
	}
	for i, rule := range scope {
		switch {
		case rule.Drop:
			described.WriteString("; except ")
		case i > 0:
			described.WriteString("; also ")
		}
		described.WriteString(cmp.Or(rule.Condition, "all"))
	}
	return described.String()
}
