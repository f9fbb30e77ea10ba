package plan

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
)

// subquery is one that becomes a join. Its stand-in has the outer columns, and then what an IN looks for.
type subquery struct {
	kind parse.Kind
	root Node
	// value is what a scalar subquery gives, or what an IN compares with.
	value *expr.Expr
	// outer are the columns of the queries around it that it names.
	outer []*expr.Expr
}

func (s *subquery) isOfRows() bool { return s.kind == parse.In && s.value.Type.Kind == types.Struct }

func truth(value bool, span fault.Span) *expr.Expr {
	return expr.Constant(boolean, types.Value{Int: types.Bool(value)}, span)
}

// subquery binds a scalar subquery, an EXISTS, or an IN that looks for sought.
func (b binder) subquery(e *parse.Expr, sought *expr.Expr) (*expr.Expr, error) {
	if rows := b.answerTo(e.Query).values; rows != nil {
		return answered(e, sought, rows)
	}
	s, err := b.bindSubquery(e)
	if err != nil {
		return nil, err
	}
	name, of := "EXISTS (subquery)", boolean
	if e.Kind == parse.Scalar {
		name, of = "(subquery)", s.value.Type
	}
	isList := b.ListsFirst || b.joinless != "" || b.branches[e] || b.readsInformationSchema()
	switch {
	case s.isOfRows() && b.joinless != "":
		return nil, fault.At(e.Span, fault.ErrUnsupported, "a row in IN (subquery) is not supported in %s; write a join", b.joinless)
	case s.isOfRows():
	case s.outer == nil && (e.Kind != parse.In || isList):
		if err := b.run(e, s); err != nil {
			return nil, err
		}
		return answered(e, sought, b.answerTo(e.Query).values)
	case b.joinless != "":
		return nil, unsupportedCorrelation(s.outer[0], "the subquery stands in "+b.joinless)
	}
	args := s.outer
	if e.Kind == parse.In {
		if s.isOfRows() {
			_, err = expr.Operator(expr.Equal, e.Span, sought, s.value)
		} else {
			sought, s.value, err = expr.Comparable(sought, s.value, e.Span)
		}
		if err != nil {
			return nil, err
		}
		name = sought.String() + " IN (subquery)"
		args = append(args[:len(args):len(args)], sought)
	}
	b.deferred = append(b.deferred, deferred{subquery: s})
	return expr.Deferred(len(b.deferred)-1, name, of, e.Span, args), nil
}

func (b binder) bindSubquery(e *parse.Expr) (*subquery, error) {
	first := len(b.seen)
	r, err := b.inside(b.scope).query(e.Query)
	if err != nil {
		return nil, err
	}
	b.seen = b.seen[:first:first] // its tables give no column to the FROM that it may stand in
	s := &subquery{kind: e.Kind, root: r.node, value: r.columns[0], outer: outerColumns(r.node)}
	b.noteSought(e, s.value)
	if err := s.checkSelectsFromList(); err != nil {
		return nil, err
	}
	switch {
	case e.Kind == parse.Exists:
		s.value = truth(true, e.Span)
	case e.Kind == parse.In && len(r.columns) > 1:
		s.value = expr.Known(expr.RowName, r.columns...)
		if sought := e.Args[0]; sought.Kind != parse.Call || sought.Name != expr.RowName {
			return nil, fault.At(e.Span, fault.ErrInvalid, "the subquery of an IN must have one column, or as many as a row before the IN")
		}
	case e.Kind == parse.In && s.value.Type.Layout() == types.Nested && !s.isOfRows():
		return nil, fault.At(e.Span, fault.ErrInvalid, "the subquery of an IN cannot give values of type %s", s.value.Type.Kind)
	case len(r.columns) != 1:
		return nil, fault.At(e.Span, fault.ErrInvalid, "the subquery stands for one value, but has %d columns", len(r.columns))
	}
	return s, b.checkReadable(s.value, s.value.Span)
}

// outerColumns returns the columns that the nodes from root down name, but do not make.
func outerColumns(root Node) (outer []*expr.Expr) {
	known := madeIn(root)
	note := func(part *expr.Expr) {
		if known.lacks(part) {
			known.add(part)
			outer = append(outer, part)
		}
	}
	walk(root, func(n Node) {
		for _, e := range expressionsOf(n) {
			e.Walk(note)
		}
	})
	return outer
}

// run answers a subquery that names no outer column.
func (b binder) run(e *parse.Expr, s *subquery) error {
	if b.failedRun != nil {
		return b.failedRun
	}
	r := relation{names: []string{unnamed(0)}}
	r.node, r.columns = b.inside(nil).compute(s.root, []*expr.Expr{s.value})
	switch e.Kind {
	case parse.In:
		r.node, r.columns = b.distinct(r.node, r.columns)
	case parse.Exists:
		r.node = &Limit{unary: unary{r.node}, End: 1}
	default:
		r.node = &Limit{unary: unary{r.node}, End: 2} // the second row is an error
	}
	q, err := b.finish(r)
	if err != nil {
		return err
	}
	planned := &Subquery{Query: q, IsList: e.Kind == parse.In}
	values, err := b.env.Run(planned)
	if err != nil {
		b.failedRun = err
		return err
	}
	b.answerTo(e.Query).values = values
	b.ran = append(b.ran, planned)
	return nil
}

// runAlone binds and runs a subquery that has no scope around it.
func (b binder) runAlone(e *parse.Expr) error {
	s, err := b.bindSubquery(e)
	if err != nil {
		return err
	}
	if s.isOfRows() {
		return errUnresolved // it stays a join
	}
	return b.run(e, s)
}

// answered binds a subquery that has run, so that its values prune like literals.
func answered(e *parse.Expr, sought *expr.Expr, rows *vector.Vector) (*expr.Expr, error) {
	switch e.Kind {
	case parse.Scalar:
		return expr.OnlyValue(rows, e.Span)
	case parse.Exists:
		return truth(rows.Len > 0, e.Span), nil
	}
	// A literal would be read as the type beside it, but a column is not.
	if _, _, err := expr.Comparable(sought, expr.Column(0, "", rows.Type, e.Span), e.Span); err != nil {
		return nil, err
	}
	values := expr.MembersAt(rows.Len, func(i int) expr.Member {
		return expr.Member{Type: rows.Type, Value: rows.Value(i), Span: e.Span}
	})
	return expr.In(sought, values, nil, e.Span) // their memory was counted as the subquery ran
}
