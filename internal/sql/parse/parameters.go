package parse

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
)

// Parameters are the values for the ? marks of a statement. The zero value and nil have none.
type Parameters struct {
	values  Literals
	offsets []int // of each value's entry
}

// Add appends the value of the next ?, and counts its memory in a budget.
func (p *Parameters) Add(budget *memory.Budget, value Literal) error {
	p.offsets = append(p.offsets, len(p.values.packed))
	return p.values.Add(budget, value)
}

func (p *Parameters) len() int {
	if p == nil {
		return 0
	}
	return len(p.offsets)
}

// Slice returns a parameter that stands for any number of the members of an IN.
func Slice(members *Literals) Literal { return Literal{members: members} }

// parameterAt returns the value of the ? at a position among the tokens, and its number from 1.
func (c *cursor) parameterAt(position int) (_ Literal, number int) {
	at, _ := slices.BinarySearch(c.tokens.parameterAt, int32(position))
	if c.lacksValues {
		return Literal{Type: types.Of(types.Varchar), Value: types.Value{Null: true}}, at + 1
	}
	entries := unpacker{&c.parameters.values, c.parameters.offsets[at]}
	return entries.next(), at + 1
}

// parameter reads a ? that stands for one value.
func (c *cursor) parameter() Literal {
	l, number := c.parameterAt(c.at)
	l.Parameter = true
	mark := c.next()
	if l.members != nil {
		c.fail(mark.span(), fault.ErrInvalid, "parameter %d is a slice, which can stand only in IN (?), alone or among literals", number)
	}
	return l
}

// member reads a literal, or a ? that may be a slice.
func (c *cursor) member() (_ Literal, ok bool) {
	if !c.is(c.peek(), "?") {
		return c.literal()
	}
	l, _ := c.parameterAt(c.at)
	l.Span = c.next().span()
	return l, true
}

// restateParameter writes out the value of the ? at a position among the tokens.
func (c *cursor) restateParameter(position int) string {
	l, _ := c.parameterAt(position)
	if l.members == nil {
		return "(" + l.restated() + ")"
	}
	if l.members.Len() == 0 {
		c.unsupported(c.tokens.at(position).span(), "an empty slice in an index's condition")
	}
	var texts []string
	for member := range l.members.All() {
		texts = append(texts, member.restated())
	}
	return strings.Join(texts, ", ")
}

// restated gives a time by its wall clock, as it is compared with the dates by which tables are partitioned.
func (l Literal) restated() string {
	if l.Type.Parameter {
		return types.Literal(types.Of(types.Timestamp), types.Value{Wide: l.Value.Wide.WallClock()})
	}
	return types.Literal(l.Type, l.Value)
}
