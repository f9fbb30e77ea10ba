package parse

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

var tableProperties = []string{"external_location", "partitioned_by", "format", "header", "separator"}

func (c *cursor) createTable() *CreateTable {
	s := &CreateTable{IfNotExists: c.accept("IF", "NOT", "EXISTS")}
	s.Name = c.path("a table's name")
	if c.is(c.peek(), "WITH") {
		c.tableProperties(s)
		c.refuseTableClause()
		c.fail(s.Name.Span(), fault.ErrSyntax, "CREATE TABLE needs a list of columns; SHOW CREATE TABLE 'path' prints one")
	}
	c.refuseTableClause()
	c.expect("(")
	for more := true; more; more = c.accept(",") {
		s.Columns = append(s.Columns, c.columnDefinition())
	}
	c.expect(")")
	c.refuseTableClause()
	if c.is(c.peek(), "WITH") {
		c.tableProperties(s)
	}
	c.refuseTableClause()
	if s.Location == nil && c.atEnd() {
		c.fail(s.Name.Span(), fault.ErrUnsupported, "CREATE TABLE needs WITH (external_location = 'path'): minisql declares tables, and writes no data")
	}
	return s
}

func (c *cursor) refuseTableClause() {
	switch next := c.peek(); {
	case c.is(next, "AS"):
		c.fail(next.span(), fault.ErrUnsupported, "CREATE TABLE AS is not supported: minisql declares tables, and writes no data")
	case c.is(next, "LIKE", "COMMENT", "PARTITIONED", "CLUSTERED", "STORED", "LOCATION", "USING", "TBLPROPERTIES"):
		c.fail(next.span(), fault.ErrUnsupported, "%s is not supported in CREATE TABLE, which takes columns and WITH (%s)",
			c.upper(next), strings.Join(tableProperties, ", "))
	}
}

func (c *cursor) columnDefinition() ColumnDefinition {
	if c.is(c.peek(), "LIKE") {
		c.refuseTableClause()
	}
	column := ColumnDefinition{Name: c.name("a column"), Type: c.declaredType(0)}
	if next := c.peek(); c.is(next, "NOT", "COMMENT", "DEFAULT", "PRIMARY", "WITH") {
		c.unsupported(next.span(), strings.Replace(c.upper(next), "NOT", "NOT NULL", 1)+" on a column")
	}
	return column
}

func (c *cursor) tableProperties(s *CreateTable) {
	c.expect("WITH", "(")
	seen := map[string]bool{}
	for more := true; more; more = c.accept(",") {
		key := c.propertyPart("a property")
		name := strings.ToLower(key.Text)
		if seen[name] {
			c.fail(key.Span, fault.ErrInvalid, "the property %s is given twice", name)
		}
		seen[name] = true
		c.expect("=")
		switch name {
		case "external_location":
			s.Location = new(c.quoted("a path in quotes"))
		case "format":
			s.Format = new(c.quoted("a format in quotes"))
		case "header":
			s.Header = new(c.truth())
		case "separator":
			s.Separator = new(c.quoted("a separator in quotes"))
		case "partitioned_by":
			s.Keys = c.quotedList()
		default:
			hint := cmp.Or(fault.Suggest(name, tableProperties), "; the properties of a table are "+strings.Join(tableProperties, ", "))
			c.fail(key.Span, fault.ErrNotFound, "unknown property %q%s", key.Text, hint)
		}
	}
	c.expect(")")
}

func (c *cursor) truth() bool {
	isTrue := c.accept("TRUE")
	if !isTrue && !c.accept("FALSE") {
		c.expected("true or false")
	}
	return isTrue
}

func (c *cursor) quotedList() (names []Name) {
	c.expect("ARRAY", "[")
	for more := !c.is(c.peek(), "]"); more; more = c.accept(",") {
		names = append(names, c.quoted("a column's name in single quotes"))
	}
	c.expect("]")
	return names
}

// String returns a text that parses as the same statement, without IF NOT EXISTS.
// It is one line, since most output formats would escape a line break.
func (s *CreateTable) String() string {
	literal := func(name Name) string { return types.Literal(types.Of(types.Varchar), types.Value{Text: name.Text}) }
	var columns, keys []string
	for _, column := range s.Columns {
		columns = append(columns, quoteColumn(column.Name.Text)+" "+spellType(column.Type))
	}
	for _, key := range s.Keys {
		keys = append(keys, literal(key))
	}
	properties := []string{"external_location = " + literal(*s.Location)}
	if s.Format != nil {
		properties = append(properties, "format = "+literal(*s.Format))
	}
	if s.Header != nil {
		properties = append(properties, "header = "+strconv.FormatBool(*s.Header))
	}
	if s.Separator != nil {
		properties = append(properties, "separator = "+literal(*s.Separator))
	}
	if keys != nil {
		properties = append(properties, "partitioned_by = ARRAY["+strings.Join(keys, ", ")+"]")
	}
	return "CREATE TABLE " + QuotePath(s.Name.Texts()) + " (" + strings.Join(columns, ", ") + ") WITH (" + strings.Join(properties, ", ") + ")"
}

func quoteColumn(name string) string { return QuotePath([]string{name}) }
