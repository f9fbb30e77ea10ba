package keys

import (
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

// Ask weakens a condition on a scan's columns to tests that indexes can answer. In the result, each leaf is an In
// whose Column is a position in placed, and whose values Sought turns into that index's keys.
func Ask(condition *expr.Expr, placed []*Placed) *prune.Predicate {
	return asker{placed: placed}.reduce(condition, false)
}

type asker struct {
	placed []*Placed
	// element, if set, is what the parameter of the lambda around the condition stands for.
	element *subject
	// noted, if set, is told of each claim that was put to an index, and whether the index can answer it.
	noted func(c claim, answered bool)
}

func (a asker) reduce(condition *expr.Expr, negated bool) *prune.Predicate {
	return plan.Reduce(condition, negated, a.test)
}

func (a asker) test(e *expr.Expr, negated bool) *prune.Predicate {
	never := &prune.Predicate{Op: prune.Or}
	if e.Op == expr.OpConstant && e.Value != (types.Value{Int: types.Bool(!negated)}) {
		return never
	}
	var terms []*prune.Predicate
	if body, bodyNegated := e.OfSomeElement(negated); body != nil && !expr.HasFreeVariable(e) {
		inner := a
		inner.element = new(elementsOf(e.Args[0]))
		terms = append(terms, inner.reduce(body, bodyNegated))
	}
	for _, c := range claimsOf(e, negated) {
		if c.needles == nil && len(c.values) == 0 {
			return never
		}
		terms = a.appendAnswerable(terms, c)
	}
	return prune.Join(prune.And, terms, func(term *prune.Predicate) *prune.Predicate { return term })
}

func (a asker) appendAnswerable(terms []*prune.Predicate, c claim) []*prune.Predicate {
	if a.element != nil && c.of == nil && expr.HasFreeVariable(c.value) {
		c.subject = a.element.then(c.value)
	} else if a.element != nil && c.of != nil && expr.HasFreeVariable(c.of) {
		return terms
	}
	if c.value == nil {
		return terms
	}
	// A long list that an index holds as it is need not be turned into the keys of others too.
	const longList = 1000
	isHeld := func(p *Placed) bool { return p.holds(c.subject) }
	onlyHolders := len(c.values) > longList && slices.ContainsFunc(a.placed, isHeld)
	for number, p := range a.placed {
		if onlyHolders && !isHeld(p) {
			continue
		}
		asked := p.kind.ask(p.subject, c)
		asked.Leaves(func(leaf *prune.Predicate) { leaf.Column = number })
		terms = append(terms, asked)
		if a.noted != nil {
			a.noted(c, asked != nil)
		}
	}
	return terms
}

// Placed is a key on the columns of a scan.
type Placed struct {
	*Key
	subject subject
}

// On returns the key on a scan's columns, or nil if the scan lacks one of its inputs.
func (k *Key) On(scan *plan.Scan) *Placed {
	isComplete := true
	e := k.Expr.Rewrite(func(part *expr.Expr) *expr.Expr {
		if part.Op != expr.OpColumn {
			return nil
		}
		position := slices.IndexFunc(scan.Columns, k.Inputs[part.Column].Is)
		isComplete = isComplete && position >= 0
		return expr.Column(position, part.Name, part.Type, part.Span)
	})
	if !isComplete {
		return nil
	}
	p := &Placed{k, subjectOf(e)}
	if p.subject.value == nil {
		return nil
	}
	return p
}

// IsAskedLike reports whether two indexes take the same tests.
func (p *Placed) IsAskedLike(other *Placed) bool {
	return p.kind == other.kind && p.subject.equals(other.subject)
}

func (p *Placed) holds(s subject) bool { return p.kind == bloom{} && p.subject.equals(s) }

// Holds reports whether the index can look up the values of an expression on the scan's columns as they are.
func (p *Placed) Holds(operand *expr.Expr) bool {
	if array, body := operand.AsSomeElement(); array != nil {
		return p.holds(elementsOf(array).then(body.Operand()))
	}
	return p.holds(subject{value: operand.Operand()})
}

// WhyNoKeys says why a scan's filter gives the index nothing to look up.
func (p *Placed) WhyNoKeys(scan *plan.Scan) string {
	inBranch, hasClaim := false, false
	a := asker{placed: []*Placed{p}, noted: func(c claim, answered bool) {
		inBranch = inBranch || answered
		hasClaim = hasClaim || withoutCase(c.subject).equals(withoutCase(p.subject))
	}}
	if scan.Filter != nil {
		// Each test is put alone, because an OR with one unanswerable branch reduces to nothing.
		plan.Reduce(scan.Filter, false, func(test *expr.Expr, negated bool) *prune.Predicate {
			a.test(test, negated)
			return &prune.Predicate{Op: prune.In}
		})
	}
	switch {
	case inBranch:
		return "another OR branch has no index"
	case p.IsStoredValue:
		return scan.WhyNoKeys(p.subject.value.Column)
	default:
		return p.kind.whyNoKeys(hasClaim)
	}
}
