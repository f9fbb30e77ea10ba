package parse

import "github.com/minisql/minisql/internal/base/fault"

// recursion collects the places at which a query of WITH RECURSIVE reads itself.
type recursion struct {
	apart int // as the converter has it there
	uses  []*Table
}

func (c *converter) noteRecursion(r *recursion, use *Table) {
	r.uses = append(r.uses, use)
	switch {
	case len(r.uses) > 1:
		c.fail(use.Span, fault.ErrUnsupported, "a recursive query can read itself only once")
	case c.apart != r.apart:
		c.fail(use.Span, fault.ErrUnsupported, "a recursive query cannot read itself in a subquery of an expression, or in another WITH; join it instead")
	}
}

// splitRecursive takes the Step out of a query that reads itself.
func (c *converter) splitRecursive(common *CommonTable, uses []*Table) {
	if uses == nil || c.err != nil {
		return
	}
	whole := common.Query
	union, isSet := whole.From.(*SetOperation)
	if !isSet || union.Kind != Union || uses[0].Span.Start < union.Queries[len(union.Queries)-1].Span.Start {
		c.fail(uses[0].Span, fault.ErrInvalid, "a recursive query must be a UNION whose last query alone reads it")
		return
	}
	if whole.OrderBy != nil || whole.Limit != nil || whole.Offset != nil {
		c.fail(common.Name.Span, fault.ErrUnsupported, "a recursive query cannot have ORDER BY or LIMIT; put them where it is read")
	}
	last := len(union.Queries) - 1
	common.Step, common.KeepsRepeats = union.Queries[last], union.All
	union.Queries = union.Queries[:last]
}
