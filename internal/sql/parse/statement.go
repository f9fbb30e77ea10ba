package parse

import (
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
)

// Parse is ParseWithin without a limit on memory.
func Parse(text string, parameters *Parameters) (Statement, error) {
	return ParseWithin(nil, text, parameters)
}

// ParseWithin reads one statement, with a value for each ? in it. Errors have a span in text.
// The text and the tree are counted in budget.
func ParseWithin(budget *memory.Budget, text string, parameters *Parameters) (Statement, error) {
	c, err := newCursor(text, budget)
	if err != nil {
		return nil, err
	}
	if marks, given := c.tokens.parameterAt, parameters.len(); given != len(marks) {
		var span fault.Span
		if given < len(marks) {
			span = c.tokens.at(int(marks[given])).span()
		}
		return nil, fault.At(span, fault.ErrInvalid, "the statement has %d parameters, but %d values were given", len(marks), given)
	}
	c.parameters = parameters
	statement := c.statement()
	return statement, c.finish()
}

// Check reads a statement whose parameters have no values yet, and returns their number.
func Check(budget *memory.Budget, text string) (parameters int, err error) {
	c, err := newCursor(text, budget)
	if err != nil {
		return 0, err
	}
	c.lacksValues = true
	c.statement()
	return len(c.tokens.parameterAt), c.finish()
}

// Expression reads the Text of a Condition.
func Expression(text string) (*Expr, error) { return readStored(text, (*cursor).condition) }

func readStored(text string, read func(*cursor) *Condition) (*Expr, error) {
	c, err := newCursor(text, nil)
	if err != nil {
		return nil, err
	}
	if len(c.tokens.parameterAt) > 0 {
		return nil, fault.New(fault.ErrSyntax, "a stored condition has a parameter")
	}
	condition := read(c)
	if err := c.finish(); err != nil {
		return nil, err
	}
	return condition.Expr, nil
}

func newCursor(text string, budget *memory.Budget) (*cursor, error) {
	if len(text) > MaxStatementSize {
		return nil, ErrTooLong
	}
	if err := budget.Take(len(text)); err != nil {
		return nil, err
	}
	tokens, err := lex(text, budget)
	if err != nil {
		return nil, err
	}
	return &cursor{text: text, tokens: tokens, started: time.Now(), budget: budget}, nil
}

func (c *cursor) finish() error {
	if !c.atEnd() {
		c.expected("the end of the statement")
	}
	c.nameForeignForm()
	return c.err
}

var statementWords = []string{"SELECT", "WITH", "VALUES", "EXPLAIN", "SHOW", "DESCRIBE", "USE", "SET", "RESET", "CREATE", "UPDATE", "DROP", "ALTER", "FIND", "CHECK"}

func (c *cursor) statement() Statement {
	first := c.peek()
	switch {
	case c.is(first, "SELECT", "(", "WITH", "VALUES", "TABLE"):
		return c.query()
	case c.accept("EXPLAIN"):
		return c.explain()
	case c.accept("SHOW"):
		return c.show()
	case c.accept("DESCRIBE") || c.accept("DESC"):
		return &Show{Subject: Columns, From: c.table()}
	case c.accept("USE"):
		return &Use{c.path("a schema")}
	case c.accept("SET"):
		c.expect("SESSION")
		return &SetSession{Property: c.property()}
	case c.accept("RESET"):
		c.expect("SESSION")
		return &SetSession{Property: Property{Key: c.name("a property")}, Reset: true}
	case c.accept("FIND"):
		return c.find()
	case c.accept("CREATE", "INDEXES"):
		return c.createIndexes()
	case c.accept("UPDATE", "INDEXES"):
		return &UpdateIndexes{c.optionalTable()}
	case c.accept("CHECK"):
		c.expect("INDEXES")
		return &CheckIndexes{c.optionalTable()}
	case c.accept("BUILD", "SHARD"):
		return &BuildShard{c.quoted("a shard in quotes")}
	case c.is(first, "CREATE", "UPDATE", "DROP", "ALTER") && c.is(c.ahead(1), "INDEX"):
		return c.indexStatement()
	case c.accept("CREATE", "TABLE"):
		return c.createTable()
	case c.accept("DROP", "TABLE"):
		return &DropTable{IfExists: c.accept("IF", "EXISTS"), Name: c.path("a table's name")}
	case c.accept("CREATE", "VIEW"):
		return c.createView(false)
	case c.accept("CREATE", "OR", "REPLACE", "VIEW"):
		return c.createView(true)
	case c.accept("DROP", "VIEW"):
		return &DropTable{IsView: true, IfExists: c.accept("IF", "EXISTS"), Name: c.path("a view's name")}
	case c.is(first, "CREATE", "DROP", "ALTER"):
		what := strings.ToUpper(c.source(c.next()) + " " + c.source(c.next()))
		c.fail(c.since(first), fault.ErrUnsupported, "%s is not supported: minisql writes only indexes, views and declarations of tables", fault.Shorten(what))
	case c.is(first, "INSERT", "UPDATE", "DELETE", "MERGE", "TRUNCATE", "REPLACE", "LOAD", "GRANT", "REVOKE", "CALL",
		"ANALYZE", "BEGIN", "START", "COMMIT", "ROLLBACK", "PREPARE", "EXECUTE", "MSCK"):
		c.fail(first.span(), fault.ErrUnsupported, "%s is not supported: minisql only reads tables", strings.ToUpper(c.source(first)))
	case c.is(first, "FROM"):
		c.unsupportedBut(first.span(), fromFirst, startWithSelect)
	case c.is(first, "COPY"):
		c.unsupportedBut(first.span(), "COPY", "run the query with -o FILE")
	case c.is(first, "SUMMARIZE", "PIVOT", "UNPIVOT"):
		c.unsupportedBut(first.span(), c.upper(first), "write a SELECT with the aggregates or the UNNEST that you want")
	default:
		c.expected("a statement", statementWords...)
	}
	return nil
}

func (c *cursor) explain() *Explain {
	e := &Explain{Analyze: c.accept("ANALYZE")}
	if !e.Analyze && c.accept("(", "FORMAT") {
		e.JSON = c.accept("JSON")
		if !e.JSON {
			c.expect("TEXT")
		}
		c.expect(")")
	}
	e.Query = c.query()
	return e
}

func (c *cursor) show() Statement {
	s := new(Show)
	switch {
	case c.accept("INDEX") || c.accept("INDEXES"):
		if c.atEnd() {
			return &ShowIndex{}
		}
		if c.ahead(1).kind != tokenEnd && c.acceptOneOf("FROM", "IN", "ON") {
			return &ShowIndex{Table: c.table()}
		}
		return &ShowIndex{Name: c.name("an index's name")}
	case c.accept("SPLITS"):
		c.expect("FOR")
		return &ShowSplits{c.query()}
	case c.accept("SHARDS"):
		return c.showShards()
	case c.accept("CREATE"):
		if !c.accept("VIEW") {
			c.expect("TABLE")
		}
		return &Show{Subject: CreateStatement, From: c.table()}
	case c.accept("CATALOGS"):
		s.Subject = Catalogs
	case c.accept("SCHEMAS") || c.accept("DATABASES"):
		s.Subject = Schemas
		if c.acceptOneOf("FROM", "IN") {
			name := c.name("a catalog")
			s.From = &Table{Path: Path{name}, Span: name.Span}
		}
	case c.accept("TABLES"):
		s.Subject = Tables
		if c.acceptOneOf("FROM", "IN") {
			path := c.path("a schema")
			s.From = &Table{Path: path, Span: path.Span()}
		}
	case c.accept("COLUMNS"):
		c.acceptOneOf("FROM", "IN")
		s.Subject, s.From = Columns, c.table()
	case c.accept("PARTITIONS"):
		c.acceptOneOf("FROM", "IN")
		return &Show{Subject: Partitions, From: c.table()}
	case c.accept("FUNCTIONS"):
		s.Subject = Functions
	case c.accept("SESSION"):
		s.Subject = Session
	default:
		subjects := []string{"SCHEMAS", "TABLES", "COLUMNS", "PARTITIONS", "CREATE TABLE", "INDEX", "SPLITS", "FUNCTIONS", "SESSION"}
		c.expected("one of "+strings.Join(subjects, ", "), subjects...)
	}
	if c.accept("LIKE") {
		pattern := c.quoted("a pattern in quotes")
		s.Like = &pattern
	}
	return s
}

// quoted reads a string, or a parameter that is one.
func (c *cursor) quoted(what string) Name {
	start := c.at
	l, ok := c.literal()
	if c.err == nil && (!ok || l.Type.Kind != types.Varchar) {
		c.at = start
		c.expected(what)
	}
	return Name{l.Value.Text, l.Span}
}

func (c *cursor) table() *Table {
	if isName(c.peek()) {
		path := c.path("a table")
		return &Table{Path: path, Span: path.Span()}
	}
	location := c.quoted("a table")
	return &Table{Location: location.Text, Span: location.Span}
}

// property reads key = value, each of which may be quoted or bare.
func (c *cursor) property() Property {
	key := c.propertyPart("a property")
	c.expect("=")
	return Property{key, c.propertyPart("a value")}
}

func (c *cursor) propertyPart(what string) Name {
	if isName(c.peek()) {
		path := c.path(what)
		return Name{path.String(), path.Span()}
	}
	l, ok := c.literal()
	if !ok {
		c.expected(what)
		return Name{}
	}
	return Name{string(types.AppendText(nil, l.Type, l.Value)), l.Span}
}
