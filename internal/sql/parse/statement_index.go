package parse

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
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
	if c.accept("USING") {
		s.Kind = c.name("an index type")
	}
	c.expect("ON")
	s.Table = *c.table()
	if s.Kind.Text == "" && c.accept("USING") { // where PostgreSQL has it
		s.Kind = c.name("an index type")
	}
	c.expect("(")
	s.Key = c.keyOrColumns()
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

// columnList is the Name of the Call that stands for the key (a, b, …) or, without Args, (*).
const columnList = "columns of a key"

// IsColumnList reports whether the key of an index is * or several columns.
func (e *Expr) IsColumnList() bool { return e.Kind == Call && e.Name == columnList }

// KeyParts returns the columns that such a key names, or else the key itself.
func (e *Expr) KeyParts() []*Expr {
	if e.IsColumnList() {
		return e.Args
	}
	return []*Expr{e}
}

// AllColumns returns the key (*).
func AllColumns(span fault.Span) *Condition {
	return &Condition{Expr: &Expr{Kind: Call, Name: columnList, Span: span}, Text: "*"}
}

// IndexKey reads the Text of the key of an index.
func IndexKey(text string) (*Expr, error) { return readStored(text, (*cursor).keyOrColumns) }

func (c *cursor) keyOrColumns() *Condition {
	if c.accept("*") {
		return AllColumns(c.previous().span())
	}
	key := c.key()
	if !c.is(c.peek(), ",") {
		return key
	}
	list := &Expr{Kind: Call, Name: columnList, Span: c.ahead(1).span()}
	var texts []string
	for c.err == nil {
		if key.Expr.Kind != Column {
			c.unsupportedBut(list.Span, "an index on several columns or expressions", "USING token takes several plain columns")
		}
		list.Args, texts = append(list.Args, key.Expr), append(texts, key.Text)
		if !c.accept(",") {
			break
		}
		key = c.key()
	}
	return &Condition{Expr: list, Text: strings.Join(texts, ", ")}
}

// key reads the key of an index. A column alone may have a name that is reserved in an expression.
func (c *cursor) key() *Condition {
	start := c.mark()
	if isName(c.peek()) {
		path := c.path("a column")
		if c.is(c.peek(), ")", ",") || c.atEnd() {
			return &Condition{Expr: &Expr{Kind: Column, Path: path, Span: path.Span()}, Text: QuotePath(path.Texts())}
		}
		c.backTo(start)
	}
	return c.expressionUpTo("the key of an index", ")", ",")
}

// QuotePath returns names joined by dots, each in quotes unless it is sure to be read as itself.
func QuotePath(names []string) string {
	quoted := slices.Clone(names)
	for i, name := range names {
		upper := strings.ToUpper(name)
		isPlain := name != "" && name[0] > '9' && strings.Trim(upper, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == "" && len(upper) == len(name)
		if !isPlain || slices.Contains(reserved, upper) || slices.Contains(specialWords, upper) {
			quoted[i] = `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
		}
	}
	return strings.Join(quoted, ".")
}

// specialWords are not reserved, but mean something where an expression starts.
var specialWords = []string{
	"NULL", "TRUE", "FALSE", "EXISTS", "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "ROLLUP", "CUBE", "GROUPING", "INTO", "UNNEST", "TABLE", "LATERAL",
}

func (c *cursor) optionalTable() *Table {
	if !c.accept("ON") {
		return nil
	}
	return c.table()
}

func (c *cursor) createIndexes() *CreateIndexes {
	c.expect("USING")
	s := &CreateIndexes{Kind: c.name("an index type")}
	if c.accept("IN") {
		s.Schema = c.path("a schema")
	}
	return s
}

func (c *cursor) find() *Find {
	s := new(Find)
	if c.accept("(") {
		s.Values = c.queryUpTo(")")
		c.expect(")")
	} else if value, isLiteral := c.literal(); isLiteral {
		s.Value = value
	} else {
		c.expected("a value in quotes, or a query in brackets")
	}
	if !c.accept("IN") {
		return s
	}
	// A schema may be called files.
	if c.is(c.peek(), "FILES") && (c.ahead(1).kind == tokenString || c.is(c.ahead(1), "?")) {
		c.next()
		s.Files = new(c.quoted("a path in quotes"))
	} else if c.atEnd() {
		c.expected("a schema, a table or FILES 'path'")
	} else {
		s.In = c.table()
	}
	return s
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
	if c.is(c.ahead(1), "INDEXES") {
		c.unsupported(c.ahead(1).span(), "a distributed build of several indexes")
	}
	s.Build = c.indexStatement()
	return s
}
