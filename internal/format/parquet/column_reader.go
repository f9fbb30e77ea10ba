package parquet

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// columnReader implements format.ColumnReader. Its leaves read their values straight into the
// vector, and their levels then give it its NULLs and its lists.
type columnReader struct {
	root   *node
	leaves []*leafReader
	gaps   []bool
}

func (r *columnReader) leafOf(n *node) *leafReader { return r.leaves[n.firstLeaf-r.root.firstLeaf] }

// Read implements format.ColumnReader.
func (r *columnReader) Read(v *vector.Vector, first int64, n int, rows []int32) error {
	v.Reset(r.root.Type)
	r.begin(r.root, v, rows != nil)
	for _, l := range r.leaves {
		if err := readRows(l, first, n, rows); err != nil {
			return err
		}
		if c := &l.stripe.tail.calendar; c.changes(l.leaf) {
			if err := c.rebase(l.values); err != nil {
				return err
			}
		}
	}
	return r.assemble(r.root, v, 0)
}

func (r *columnReader) begin(n *node, v *vector.Vector, sparse bool) {
	if len(n.children) == 0 {
		r.leafOf(n).begin(v, sparse)
	}
	for i, child := range n.children {
		r.begin(child, v.Children[i], sparse)
	}
}

func readRows(l *leafReader, first int64, n int, rows []int32) error {
	if rows == nil {
		return l.read(first, n)
	}
	for len(rows) > 0 {
		run := 1
		for run < len(rows) && rows[run] == rows[0]+int32(run) {
			run++
		}
		if err := l.read(first+int64(rows[0]), run); err != nil {
			return err
		}
		rows = rows[run:]
	}
	return nil
}

// Approach implements format.ColumnReader.
func (r *columnReader) Approach(row int64) error {
	for _, l := range r.leaves {
		if err := l.approach(row); err != nil {
			return err
		}
	}
	return nil
}

var errBadLevels = corrupt("the parts of a nested column do not agree")

// assemble completes v, whose node has a row for each entry that reaches the definition level reach.
func (r *columnReader) assemble(n *node, v *vector.Vector, reach int32) error {
	l := r.leafOf(n)
	isList := n.Type.Kind == types.List || n.Type.Kind == types.Map
	childReach := n.definition
	if isList {
		childReach++
	}
	for i, child := range n.children {
		if err := r.assemble(child, v.Children[i], childReach); err != nil {
			return err
		}
	}
	present := r.findGaps(n, l, reach)
	childRows := present
	switch {
	case isList:
		childRows = appendLists(v, n, l)
	case len(n.children) > 0:
		v.Extend(present)
	}
	for _, child := range v.Children {
		if child.Len != childRows {
			return errBadLevels
		}
	}
	if v.Len != present {
		return errBadLevels
	}
	if len(r.gaps) > present {
		v.Spread(0, r.gaps)
	}
	return nil
}

// findGaps flags the rows of a node that are NULL, and returns the number of the others.
func (r *columnReader) findGaps(n *node, l *leafReader, reach int32) (present int) {
	r.gaps = r.gaps[:0]
	if len(l.definitions) == 0 {
		return l.entries
	}
	for i, level := range l.definitions {
		if level < reach || len(l.repetitions) > 0 && l.repetitions[i] > n.repetition {
			continue
		}
		r.gaps = append(r.gaps, level < n.definition)
		if level >= n.definition {
			present++
		}
	}
	return present
}

// appendLists adds the lists of a node that are not NULL, and returns the number of their elements.
func appendLists(v *vector.Vector, n *node, l *leafReader) (elements int) {
	for i, level := range l.definitions {
		repetition := l.repetitions[i]
		if repetition > n.repetition+1 || level < n.definition {
			continue
		}
		if repetition <= n.repetition {
			v.Offsets = append(v.Offsets, elements)
			v.Len++
		}
		if level > n.definition && v.Len > 0 {
			elements++
			v.Offsets[v.Len] = elements
		}
	}
	return elements
}
