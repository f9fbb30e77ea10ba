package parse

import "github.com/minisql/minisql/internal/base/fault"

// A run of literals is one atom, and is packed, so that a long list costs little more than its text.
const (
	longArray = 64   // elements; those of a shorter ARRAY stay expressions
	widestRow = 1024 // values; a wider row of VALUES is no list of keys
)

func (c *cursor) newList() *Literals {
	c.take(bytesPerList)
	return &Literals{statement: c.text}
}

func (c *cursor) keep(list *Literals, l Literal) {
	if err := list.Add(c.budget, l); err != nil {
		c.failWith(fault.Span{}, err)
	}
}

// listBetween reads a list between two signs if read takes each of its entries, and else returns nil.
func (c *cursor) listBetween(opener, closer string, read func() (Literal, bool)) *Literals {
	start := c.mark()
	list := c.newList()
	for more := c.accept(opener); more; more = c.accept(",") {
		l, ok := read()
		if !ok {
			break
		}
		c.keep(list, l)
		if c.accept(closer) {
			return list
		}
	}
	c.backTo(start)
	return nil
}

func (b *bridge) emitList(list *Literals, span fault.Span) {
	b.emit(b.placeholder(list, span), span, endsTest)
}

// array translates ARRAY and its opening bracket or, if it is a long one of literals, all of it.
func (b *bridge) array() {
	start := b.mark()
	span := b.next().span()
	list := b.listBetween("[", "]", b.literal)
	if list.Len() < longArray {
		b.backTo(start)
		b.call("]")
		return
	}
	b.emitAtom(&Expr{Kind: Call, Name: "array", List: list, Span: span}, span)
}

// literalRows takes the rows of VALUES that come next as one atom, for as long as they have only literals,
// are equally wide, and a comma follows each.
func (b *bridge) literalRows() {
	first := b.peek()
	var rows Rows
	var row []Literal
	for {
		start := b.mark()
		row = b.literalRow(row[:0])
		if len(row) == 0 || rows.Literals != nil && len(row) != rows.Width || !b.accept(",") {
			b.backTo(start)
			break
		}
		if rows.Literals == nil {
			rows = Rows{Literals: b.newList(), Width: len(row), Span: row[0].Span}
		}
		for _, l := range row {
			b.keep(rows.Literals, l)
		}
	}
	if rows.Literals != nil {
		b.emit(b.placeholder(rows, first.span())+" ,", first.span(), endsNothing)
	}
}

// literalRow appends the values of the next row to an empty slice, unless one is no literal. The cursor moves anyway.
func (c *cursor) literalRow(row []Literal) []Literal {
	if !c.accept("(") && !c.accept("ROW", "(") {
		if l, ok := c.literal(); ok {
			return append(row, l)
		}
		return row
	}
	for more := true; more && len(row) < widestRow; more = c.accept(",") {
		l, ok := c.literal()
		if !ok {
			break
		}
		row = append(row, l)
		if c.accept(")") {
			return row
		}
	}
	return row[:0]
}
