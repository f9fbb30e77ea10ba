package parse

import (
	"strings"

	"github.com/minisql/minisql/internal/fault"
)

func (c *cursor) indexStatement() Statement {
	verb := c.next()
	c.expect("INDEX")
	if c.is(verb, "CREATE") {
		return c.createIndex()
	}
	index := IndexName{IfExists: c.accept("IF", "EXISTS")}
	index.Name = c.name("an index's name")
	switch {
	case c.is(verb, "UPDATE"):
		return &UpdateIndex{index}
	case c.is(verb, "ALTER"):
		c.expect("RENAME", "TO")
		return &RenameIndex{index, c.name("the new name")}
	case c.accept("WHERE"):
		return &DropIndex{index, c.condition()}
	default:
		return &DropIndex{IndexName: index}
	}
}

func (c *cursor) createIndex() *CreateIndex {
	s := &CreateIndex{IfNotExists: c.accept("IF", "NOT", "EXISTS")}
	s.Name = c.name("an index's name")
	if !c.accept("USING") {
		c.expected("USING bloom")
	}
	if kind := c.name("an index type"); !strings.EqualFold(kind.Text, "bloom") {
		c.fail(kind.Span, fault.ErrUnsupported, "the index type %q is not supported; the only one is bloom", kind.Text)
	}
	c.expect("ON")
	s.Table = *c.table()
	c.expect("(")
	s.Column = c.path("a column")
	if c.is(c.peek(), ",") {
		c.unsupported(c.ahead(1).span(), "an index on several columns")
	}
	c.expect(")")
	for {
		switch {
		case s.Where == nil && c.accept("WHERE"):
			s.Where = c.condition()
		case s.Properties == nil && c.accept("WITH"):
			c.expect("(")
			for more := true; more; more = c.accept(",") {
				s.Properties = append(s.Properties, c.property())
			}
			c.expect(")")
		default:
			return s
		}
	}
}

func (c *cursor) showShards() *ShowShards {
	first := c.peek()
	s := &ShowShards{Count: c.count("a number of shards")}
	if s.Count < 1 {
		c.fail(first.span(), fault.ErrInvalid, "the number of shards must be at least 1")
	}
	c.expect("FOR")
	if !c.is(c.peek(), "CREATE", "UPDATE") {
		c.expected("CREATE INDEX or UPDATE INDEX")
	}
	s.Build = c.indexStatement()
	return s
}
