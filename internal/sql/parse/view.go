package parse

import (
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
)

// CreateView is CREATE VIEW.
type CreateView struct {
	Name                   Path
	OrReplace, IfNotExists bool
	Columns                []Name
	Query                  *Select
	Text                   string // of the query, with parameters written out
}

func (c *cursor) createView(orReplace bool) *CreateView {
	s := &CreateView{OrReplace: orReplace, IfNotExists: !orReplace && c.accept("IF", "NOT", "EXISTS")}
	s.Name = c.path("a view's name")
	if c.is(c.peek(), "(") {
		s.Columns = c.columnNames()
	}
	c.expect("AS")
	start := c.at
	s.Query = c.query()
	if c.err == nil && !c.lacksValues {
		s.Text = c.restate(start, c.at)
	}
	return s
}

// String returns a statement that defines the same view.
func (s *CreateView) String() string {
	var columns []string
	for _, column := range s.Columns {
		columns = append(columns, QuotePath([]string{column.Text}))
	}
	head := "CREATE VIEW " + QuotePath(s.Name.Texts())
	if columns != nil {
		head += " (" + strings.Join(columns, ", ") + ")"
	}
	return head + " AS " + s.Text
}

// Source is the text that a query's spans point into: its statement's, and after that those of the views that it reads.
type Source struct {
	size    int
	started time.Time
	views   []viewText
}

// viewText is the place of a view's text, and of the name that has brought it in.
type viewText struct {
	name       string
	start, end int
	namedAt    fault.Span
}

// ReadView reads a stored CREATE VIEW, which the query names at some place. Its clock is the query's.
func (s *Source) ReadView(budget *memory.Budget, statement string, name *Table) (*CommonTable, error) {
	text := strings.Repeat(" ", s.size) + statement
	s.views = append(s.views, viewText{name: name.Path.String(), start: s.size, end: len(text), namedAt: name.Span})
	s.size = len(text)
	c, err := newCursor(text, budget)
	if err != nil {
		return nil, err
	}
	c.started = s.started
	c.expect("CREATE", "VIEW")
	view := c.createView(false)
	return &CommonTable{Name: view.Name[len(view.Name)-1], Columns: view.Columns, Query: view.Query}, c.finish()
}

// Locate moves an error that lies in a view to the name of that view in the statement.
func (s *Source) Locate(err error) error {
	for i := len(s.views) - 1; i >= 0; i-- {
		if view, at := s.views[i], fault.SpanOf(err); at.End > view.start && at.End <= view.end {
			err = fault.Moved(err, view.namedAt, "in the view "+view.name)
		}
	}
	return err
}
