package keys

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

// Placed is a key on the columns of a scan.
type Placed struct {
	*Key
	subject index.Subject
}

// On returns the key on a scan's columns, or nil if the scan lacks one that it is computed from.
func (k *Key) On(node *plan.Scan) *Placed {
	if k.SpansColumns() {
		return &Placed{k, index.Subject{Columns: k.spannedIn(node)}}
	}
	isComplete := true
	e := k.Expr.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Op != expr.OpColumn {
			return nil
		}
		position := slices.IndexFunc(node.Columns, k.Inputs[part.Column].Is)
		isComplete = isComplete && position >= 0
		return expr.Column(position, part.Name, part.Type, part.Span)
	})
	if !isComplete {
		return nil
	}
	p := &Placed{k, index.SubjectOf(e)}
	if p.subject.Value == nil {
		return nil
	}
	return p
}

// AnswersLike reports whether two indexes take the same tests.
func (p *Placed) AnswersLike(other *Placed) bool {
	return p.kind.AnswersLike(other.kind) && p.subject.Equals(other.subject)
}

func (p *Placed) holds(s index.Subject) bool {
	return p.subject.Spans(s) || p.kind.HoldsWholeValues() && p.subject.Equals(s)
}

// Holds reports whether the index can look up the values of an expression on the scan's columns as they are.
func (p *Placed) Holds(operand *expr.Expr) bool {
	if array, body := operand.AsSomeElement(); array != nil {
		return p.holds(index.ElementsOf(array).Then(body.Operand()))
	}
	if cells := integerCellsIn(operand.Operand()); cells != nil && p.holds(index.Subject{Value: cells}) {
		return true
	}
	return p.holds(index.Subject{Value: operand.Operand()})
}

// WhyNoKeys says why a scan's filter gives the index nothing to look up.
func (p *Placed) WhyNoKeys(node *plan.Scan) string {
	inBranch := false
	var conditions []index.Condition
	r := reducer{placed: []*Placed{p}, observe: func(c index.Condition, answered bool) {
		inBranch = inBranch || answered
		conditions = append(conditions, c)
	}}
	if node.Filter != nil {
		// Each test is reduced alone, because an OR with one unanswerable branch reduces to nothing.
		plan.Reduce(node.Filter, false, func(test *expr.Expr, negated bool) *prune.Predicate {
			r.test(test, negated)
			return &prune.Predicate{Op: prune.In}
		})
	}
	switch {
	case inBranch:
		return "another OR branch has no index"
	case p.IsStoredValue:
		return node.WhyNoKeys(p.subject.Value.Column)
	default:
		return p.kind.WhyUnanswered(p.subject, conditions)
	}
}
