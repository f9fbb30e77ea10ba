package parse

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func renderLiteral(l Literal) string {
	switch {
	case l.Value.Null:
		return "NULL"
	case l.Type.Kind == types.Integer:
		return fmt.Sprint(l.Value.Int)
	case l.Type.Kind == types.Varchar:
		return "'" + l.Value.Text + "'"
	}
	return fmt.Sprintf("%s:%s", types.AppendText(nil, l.Type, l.Value), l.Type)
}

// render writes an expression in prefix form, so that its shape shows.
func render(e *Expr) string {
	parts := []string{e.Name}
	switch e.Kind {
	case Column:
		return e.Path.String()
	case Variable:
		return "$" + e.Path.String()
	case Lambda:
		parts[0] = strings.Join(e.Path.Texts(), ",") + "->"
	case Constant:
		return renderLiteral(e.Literal)
	case Star:
		return strings.Join(append(e.Path.Texts(), "*"), ".")
	case Cast:
		parts = append(parts, e.Literal.Type.String())
	case Case, Switch, In, Field:
		parts[0] = map[Kind]string{Case: "case", Switch: "switch", In: "in", Field: "."}[e.Kind] + e.Path.String()
	case Scalar:
		parts[0] = "scalar"
	case Exists:
		parts[0] = "exists"
	case Call:
		if e.Distinct {
			parts = append(parts, "distinct")
		}
	}
	for _, arg := range e.Args {
		parts = append(parts, render(arg))
	}
	for l := range e.List.All() {
		parts = append(parts, renderLiteral(l))
	}
	if e.Query != nil {
		parts = append(parts, "{"+renderQuery(e.Query)+"}")
	}
	parts = append(parts, renderOrder(e.OrderBy)...)
	if e.Filter != nil {
		parts = append(parts, "filter "+render(e.Filter))
	}
	if e.Over != nil {
		parts = append(parts, renderWindow(e.Over))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

func renderAll(exprs []*Expr) string {
	var parts []string
	for _, e := range exprs {
		parts = append(parts, render(e))
	}
	return strings.Join(parts, " ")
}

func renderOrder(orders []Order) (parts []string) {
	for _, order := range orders {
		parts = append(parts, "order "+render(order.Expr))
		if order.Descending {
			parts = append(parts, "desc")
		}
		if order.NullsFirst {
			parts = append(parts, "nulls-first")
		}
	}
	return parts
}

// renderWindow leaves out the default frame, and a bound that is none.
func renderWindow(w *Window) string {
	var parts []string
	if w.PartitionBy != nil {
		parts = append(parts, "partition "+renderAll(w.PartitionBy))
	}
	parts = append(parts, renderOrder(w.OrderBy)...)
	if w.Frame != (Frame{Range: true, From: math.MinInt64}) {
		unit := map[bool]string{true: "range", false: "rows"}[w.Frame.Range]
		unbounded := strings.NewReplacer(fmt.Sprint(math.MinInt64), "", fmt.Sprint(math.MaxInt64), "")
		parts = append(parts, unbounded.Replace(fmt.Sprintf("%s %d..%d", unit, w.Frame.From, w.Frame.To)))
	}
	return "over[" + strings.Join(parts, " ") + "]"
}

func renderNames(names []Name) string {
	if names == nil {
		return ""
	}
	return "(" + strings.Join(Path(names).Texts(), " ") + ")"
}

// renderRelation follows the name of a WITH query with that query's first item.
func renderRelation(relation Relation) string {
	var parts []string
	switch r := relation.(type) {
	case *Table:
		if r.Common != nil {
			return r.Path.String() + "=" + render(r.Common.Query.Items[0].Expr)
		}
		if r.AsOf != nil {
			return r.Path.String() + r.Location + "<" + r.AsOf.String() + " " + render(r.AsOf.Value) + ">"
		}
		return r.Path.String() + r.Location
	case *Aliased:
		return renderRelation(r.Relation) + " as " + r.Name.Text + renderNames(r.Columns)
	case *Select:
		return "{" + renderQuery(r) + "}"
	case *Join:
		kind := map[JoinKind]string{InnerJoin: "join", LeftJoin: "left", RightJoin: "right", FullJoin: "full"}[r.Kind]
		parts = []string{renderRelation(r.Left), kind, renderRelation(r.Right)}
		if r.On != nil {
			parts = append(parts, "on", render(r.On))
		}
		if r.Using != nil {
			parts = append(parts, "using"+renderNames(r.Using))
		}
	case *SetOperation:
		parts = []string{r.Kind.String()}
		if r.All {
			parts = append(parts, "ALL")
		}
		for _, query := range r.Queries {
			parts = append(parts, renderRelation(query))
		}
	case *Values:
		parts = []string{"values"}
		for _, rows := range r.Rows {
			values := rows.Exprs
			for l := range rows.Literals.All() {
				values = append(values, constant(l))
			}
			for row := range slices.Chunk(values, rows.Width) {
				parts = append(parts, "<"+renderAll(row)+">")
			}
		}
	case *Unnest:
		parts = []string{"unnest", renderAll(r.Args)}
		if r.Ordinality {
			parts = append(parts, "ordinality")
		}
	}
	return "[" + strings.Join(parts, " ") + "]"
}

func renderQuery(s *Select) string {
	var parts []string
	add := func(present bool, text func() string) {
		if present {
			parts = append(parts, text())
		}
	}
	for _, common := range s.With {
		parts = append(parts, "with "+common.Name.Text+renderNames(common.Columns)+" "+renderRelation(common.Query))
	}
	add(s.Distinct, func() string { return "distinct" })
	for _, item := range s.Items {
		parts = append(parts, strings.TrimSuffix(render(item.Expr)+"→"+item.Alias, "→"))
	}
	add(s.From != nil, func() string { return "from " + renderRelation(s.From) })
	add(s.Where != nil, func() string { return "where " + render(s.Where) })
	for _, e := range s.GroupBy {
		parts = append(parts, "group "+render(e))
	}
	add(s.Having != nil, func() string { return "having " + render(s.Having) })
	parts = append(parts, renderOrder(s.OrderBy)...)
	add(s.Limit != nil, func() string { return "limit " + renderLiteral(*s.Limit) })
	add(s.Offset != nil, func() string { return "offset " + renderLiteral(*s.Offset) })
	return strings.Join(parts, " ")
}

// checkTrees parses each text after a prefix, and compares its tree.
func checkTrees(t *testing.T, prefix string, trees map[string]string) {
	t.Helper()
	for text, want := range trees {
		statement, err := Parse(prefix+text, nil)
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := renderQuery(statement.(*Select)); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func parametersOf(values ...Literal) *Parameters {
	parameters := new(Parameters)
	for _, value := range values {
		_ = parameters.Add(nil, value) // only a budget can fail it
	}
	return parameters
}
