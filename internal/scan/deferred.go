package scan

import (
	"cmp"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
)

// findFiles gives a table that is Deferred only the files in which some conditions may hold, if an index can name those.
func (s *Scan) findFiles(conditions ...*expr.Expr) {
	if s.node.Table.Deferred == nil {
		return
	}
	defer timed(&s.byFilter.took)()
	s.node.Table = cmp.Or(s.provider.indexes.FindFiles(s.node, conditions...), s.node.Table)
}

// stopWaiting plans the splits of a scan that waitsForKeys.
func (s *Scan) stopWaiting(keys []Keys) error {
	if !s.waitsForKeys {
		return nil
	}
	s.waitsForKeys = false
	var conditions []*expr.Expr
	for _, k := range keys {
		switch {
		case k.ruleOutAll():
			conditions = append(conditions, expr.Constant(types.Of(types.Boolean), types.Value{}, k.Operand.Span))
		case k.whyUseless() == "" && !k.nullsMatter():
			conditions = append(conditions, k.List.testOf(k.Operand))
		}
	}
	s.findFiles(conditions...)
	return s.planSplits()
}

// unlisted counts what an index covers of a table beyond the Subset that it has found.
func (s *Scan) unlisted() (t tally) {
	if subset := s.node.Table.Subset; subset != nil {
		t = tally{files: subset.Files, stripes: subset.Stripes, groups: subset.Groups}
	}
	return t
}
