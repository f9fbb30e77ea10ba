package lookup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

// Serves reports whether an index can look up the values of an expression on a node's columns. It reads only the registry.
func (x *Indexes) Serves(node *plan.Scan, operand *expr.Expr) bool {
	if x.options.NoIndex {
		return false
	}
	return slices.ContainsFunc(x.entriesOn(node.Table), func(entry *hindex.Entry) bool {
		placed := x.place(entry, node)
		return placed != nil && placed.Holds(operand)
	})
}

// placement is an index on one scan. Copies of a node share its columns.
type placement struct {
	entry   *hindex.Entry
	columns *plan.Column
}

// place returns the key of an index on a node's columns, or nil if the node lacks one of them or gives it an unfit type.
func (x *Indexes) place(entry *hindex.Entry, node *plan.Scan) *keys.Placed {
	if len(node.Columns) == 0 {
		return nil
	}
	at := placement{entry, &node.Columns[0]}
	placed, known := x.placed[at]
	if known {
		return placed
	}
	if key := keyOf(entry, node); key != nil {
		placed = key.On(node)
	}
	if x.placed == nil {
		x.placed = map[placement]*keys.Placed{}
	}
	x.placed[at] = placed
	return placed
}

func keyOf(entry *hindex.Entry, node *plan.Scan) *keys.Key {
	d, err := Follow(entry.Definition, node.Table)
	if err != nil {
		return nil
	}
	spansColumns := index.KindOf(&d).SpansColumns()
	if d.Expression == "" && !spansColumns {
		at := slices.IndexFunc(node.Columns, func(c plan.Column) bool {
			return c.Kind == plan.Stored && slices.EqualFunc(d.Column, pathOf(node, c), strings.EqualFold)
		})
		if at < 0 {
			return nil
		}
		return keys.OfColumn(&d, node.Columns[at])
	}
	// Parsing takes longer than a probe, and most keys are of columns that the query does not read.
	mayBeFirst := func(c plan.Column) bool {
		return slices.ContainsFunc(d.Column, func(name string) bool { return strings.EqualFold(name, pathOf(node, c)[0]) })
	}
	if !spansColumns && !slices.ContainsFunc(node.Columns, mayBeFirst) {
		return nil
	}
	syntax, err := keys.Syntax(&d)
	if err != nil {
		return nil
	}
	key, _ := keys.Bind(&d, syntax, node.Table, node.Schema)
	return key
}

func pathOf(node *plan.Scan, c plan.Column) []string {
	if c.Kind != plan.Stored {
		return []string{c.Name}
	}
	return append([]string{node.Schema.Columns[c.Position].Name}, c.Fields...)
}

// namedIn returns, in lower case, the names of the columns and fields that some conditions use.
func namedIn(node *plan.Scan, conditions []*expr.Expr) map[string]bool {
	named := map[string]bool{}
	for _, condition := range conditions {
		condition.Walk(func(e *expr.Expr) {
			if e.Op == expr.OpColumn {
				named[strings.ToLower(pathOf(node, node.Columns[e.Column])[0])] = true
			}
		})
	}
	return named
}

// mayBeNamed reports whether the key of an index may be on one of some columns, whose names are in lower case.
func mayBeNamed(d *hindex.Definition, named map[string]bool) bool {
	// The key may have the table's name before the column's.
	isNamed := func(name string) bool { return named[strings.ToLower(name)] }
	return slices.ContainsFunc(d.Column, isNamed) || d.Expression != "" && index.KindOf(d).SpansColumns()
}

// Serving returns the name of an index that can answer a test on a node's columns, or "". One that spans columns comes first.
// It reads only the registry.
func (x *Indexes) Serving(node *plan.Scan, test *expr.Expr) (name string) {
	if x.options.NoIndex {
		return ""
	}
	for _, entry := range x.entriesOn(node.Table) {
		placed := x.place(entry, node)
		if placed == nil || keys.Predicate(test, []*keys.Placed{placed}) == nil {
			continue
		}
		if placed.SpansColumns() {
			return entry.Name
		}
		name = cmp.Or(name, entry.Name)
	}
	return name
}
