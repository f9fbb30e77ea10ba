package keys

import (
	"cmp"
	"fmt"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// ConditionFor returns SQL that is true of the rows whose key is, or has, a value as a user types it.
// It fails if the key cannot hold that value.
func (k *Key) ConditionFor(typed string) (condition string, canHold bool) {
	key := k.definition.Expression
	if key == "" {
		key = parse.QuotePath(k.definition.Column)
	}
	// One row in which the key fails should not hide the others.
	if !k.Expr.CannotFail() {
		key = "try(" + key + ")"
	} else if k.Expr.IsOperator() {
		key = "(" + key + ")"
	}
	s := index.SubjectOf(k.Expr)
	if s.Of == nil {
		return k.kind.FindCondition(key, s.Value, typed)
	}
	if k.Expr.Type.Kind == types.Map {
		key = "map_values(" + key + ")"
	}
	condition, canHold = k.kind.FindCondition("x", cmp.Or(s.Value, expr.Variable(0, "", k.Type(), k.Expr.Span)), typed)
	return fmt.Sprintf("any_match(%s, x -> %s)", key, condition), canHold
}
