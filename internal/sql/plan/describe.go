package plan

import (
	"fmt"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
)

func listOf[T fmt.Stringer](items []T) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = item.String()
	}
	return strings.Join(parts, ", ")
}

func (q *Query) String() string { return "Output " + listOf(q.Select) }

func (n *Scan) String() string { return "Scan " + n.Table.Name }

func (n *Values) String() string { return "Values: " + fault.Counted(n.rowCount(), "row") }

func (n *Filter) String() string { return "Filter " + expr.And(n.Terms...).String() }

func (n *Compute) String() string { return "Compute " + listOf(n.Exprs) }

func (n *Unnest) String() string { return "Unnest " + listOf(n.Collections) }

func (n *Union) String() string { return "Union of " + fault.Counted(len(n.Branches), "input") }

func (n *Aggregate) String() string {
	if n.Streams {
		return "Distinct " + listOf(n.Keys)
	}
	return fmt.Sprintf("Aggregate [%s] by [%s]", listOf(n.Aggregates), listOf(n.Keys))
}

func (k SortKey) String() string {
	text := k.Column.String()
	if k.Descending {
		text += " DESC"
	}
	if k.NullsFirst {
		text += " NULLS FIRST"
	}
	return text
}

func (n *Sort) String() string {
	if n.Wanted == AllRows {
		return "Sort by " + listOf(n.Keys)
	}
	return fmt.Sprintf("Top %d by %s", n.Wanted, listOf(n.Keys))
}

func (n *Limit) String() string {
	switch {
	case n.End == AllRows:
		return fmt.Sprintf("Offset %d", n.Offset)
	case n.Offset == 0:
		return fmt.Sprintf("Limit %d", n.End)
	default:
		return fmt.Sprintf("Limit %d, offset %d", n.End-n.Offset, n.Offset)
	}
}

func (n *Window) String() string {
	return fmt.Sprintf("Window [%s] by [%s], in the order of [%s]", listOf(n.Calls), listOf(n.PartitionBy), listOf(n.OrderBy))
}

func (k JoinKey) String() string {
	if k.NullsMatch {
		return k.Left.String() + " IS NOT DISTINCT FROM " + k.Right.String()
	}
	return k.Left.String() + " = " + k.Right.String()
}

func (n *Join) String() string {
	text := n.kindName()
	if len(n.Keys) > 0 {
		text += " on " + listOf(n.Keys)
	}
	if len(n.Terms) > 0 {
		text += " where " + expr.And(n.Terms...).String()
	}
	if len(n.Searches) > 0 {
		text += "; finds pairs by " + describeSearches(n.Searches)
	}
	text += "; holds its " + sideName(n.HoldsLeft)
	if n.StreamedFirst {
		text += ", but runs its " + sideName(!n.HoldsLeft) + " first"
	}
	return text
}

func sideName(left bool) string {
	if left {
		return "left side"
	}
	return "right side"
}

func (n *Join) kindName() string {
	switch {
	case n.Kind == InnerJoin:
		return "Join"
	case n.Kind == LeftJoin:
		return "Left join"
	case n.Kind == FullJoin:
		return "Full join"
	case n.Kind == GroupJoin:
		return "Join and aggregate [" + listOf(n.Aggregates) + "]"
	case n.Only == nil:
		return "Mark join"
	case *n.Only:
		return "Semi join"
	case n.NullAware:
		return "Anti join (NOT IN)"
	default:
		return "Anti join"
	}
}

func (r KeyRoute) String() string {
	if r.Key == AllSearches {
		return fmt.Sprintf("keys for %s: what the join searches for", r.Operand)
	}
	key := r.Join.Keys[r.Key]
	source := key.Right
	if r.Join.RunsLeftFirst() {
		source = key.Left
	}
	return fmt.Sprintf("keys for %s: the values of %s", r.Operand, source)
}
