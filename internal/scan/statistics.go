package scan

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// constantIn returns the value of one of a node's columns in a file that does not store it.
func constantIn(node *plan.Scan, f *table.File, column int) types.Value {
	c := &node.Columns[column]
	if c.Kind == plan.Stored {
		return types.Value{Null: true}
	}
	return c.Constant(node.Table, f)
}

func unknownBounds(*format.Column) prune.Bounds { return prune.Bounds{} }

// mayMatch tests a predicate on a node's columns against a file's constants and the given bounds of its stored columns.
func mayMatch(node *plan.Scan, p *prune.Predicate, f *table.File, boundsOf func(*format.Column) prune.Bounds) bool {
	// A long OR tests the same few columns again and again.
	var known []prune.Bounds
	var columns []int
	return p.MayMatch(func(column int) prune.Bounds {
		at := slices.Index(columns, column)
		if at >= 0 {
			return known[at]
		}
		var bounds prune.Bounds
		stored := node.Columns[column].StoredIn(node.Schema, f)
		if stored != nil {
			bounds = boundsOf(stored)
			if node.Columns[column].FitOf(stored) == types.Converted {
				bounds = prune.Bounds{NoNulls: bounds.NoNulls, OnlyNulls: bounds.OnlyNulls}
			}
		} else {
			bounds = prune.Exactly(node.Columns[column].Type, constantIn(node, f, column))
		}
		known = append(known, bounds)
		columns = append(columns, column)
		return bounds
	})
}

// keptByStatistics returns those of some stripes that the file's and their own statistics leave.
func keptByStatistics(node *plan.Scan, f *table.File, stripes []keptStripe, tail *format.Tail) (kept []keptStripe) {
	if node.Prune == nil {
		return stripes
	}
	if !mayMatch(node, node.Prune, f, tail.FileBounds) {
		return nil
	}
	if len(tail.Stripes) == 1 {
		return stripes
	}
	for _, stripe := range stripes {
		boundsOf := func(c *format.Column) prune.Bounds { return tail.StripeBounds(stripe.number, c) }
		if mayMatch(node, node.Prune, f, boundsOf) {
			kept = append(kept, stripe)
		}
	}
	return kept
}

// mayMatchInStripe tests a predicate against the statistics of a file and of one of its stripes. tail may be nil.
func mayMatchInStripe(node *plan.Scan, p *prune.Predicate, f *table.File, tail *format.Tail, stripe int) bool {
	if tail == nil {
		return true
	}
	if !mayMatch(node, p, f, tail.FileBounds) {
		return false
	}
	return len(tail.Stripes) == 1 || mayMatch(node, p, f, func(c *format.Column) prune.Bounds { return tail.StripeBounds(stripe, c) })
}

// checkedTail returns the tail of a file, which must be as it was described.
func (l *Lake) checkedTail(ctx context.Context, t *table.Table, f *table.File) (*format.Tail, error) {
	tail, err := l.Tables.Tail(ctx, t, f)
	if err != nil {
		return nil, err
	}
	if err := checkLayout(f, tail); err != nil {
		return nil, err
	}
	return tail, nil
}

// checkLayout catches a change that the file's identity did not show.
func checkLayout(f *table.File, tail *format.Tail) error {
	if f.Stride != tail.Stride || f.Schema.Encoded != tail.EncodedSchema || !slices.Equal(f.Stripes, tail.Stripes) {
		return format.ErrLayoutChanged
	}
	return nil
}

// sampleStatistics finds out from a few files how much of a table statistics leave to scan, which is little on sorted data.
func (p *Provider) sampleStatistics(node *plan.Scan) (share float64, isKnown bool) {
	const mostFiles = 8
	t := node.Table
	n := min(len(t.Files), mostFiles)
	var rows, left int64
	for i := range n {
		f := t.Files[i*len(t.Files)/n]
		tail, err := p.lake.checkedTail(p.ctx, t, f)
		if err != nil {
			return 0, false // if the file is needed, the scan says what is wrong with it
		}
		all := make([]keptStripe, len(f.Stripes))
		for number := range all {
			all[number].number = number
		}
		if f.IsUncounted() {
			continue
		}
		rows += f.Rows()
		for _, stripe := range keptByStatistics(node, f, all, tail) {
			left += f.Stripes[stripe.number].Rows
		}
	}
	return float64(left) / float64(max(rows, 1)), true
}
