package parquetout

import (
	"fmt"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// slot is a place in a leaf's stream of values, with Parquet's levels as far as they are known.
type slot struct {
	row                    int32 // in the vector at hand, or absent
	repetition, definition uint8
}

// absent is the row of a slot under a NULL or an empty list.
const absent = -1

// column takes a vector apart into its leaves. Slots go down the tree: each column that is not NULL
// raises their definition level, and a list or a map turns a slot into one for each element.
type column struct {
	path       string
	node       parquet.Node
	isKey      bool  // of a map, which cannot be NULL
	repetition uint8 // of a list's or a map's elements after the first
	leaf       *leaf
	tag        *column // of a union
	children   []*column

	slots, elements []slot
}

func (c *column) write(v *vector.Vector, above []slot) error {
	c.slots = append(c.slots[:0], above...)
	for i := range c.slots {
		switch s := &c.slots[i]; {
		case s.row == absent:
		case v.IsNull(int(s.row)) && c.isKey:
			return fmt.Errorf("the column %q has a NULL, and a key of a map cannot be NULL in Parquet", c.path)
		case v.IsNull(int(s.row)):
			s.row = absent
		case !c.isKey:
			s.definition++
		}
	}
	if c.leaf != nil {
		return c.leaf.write(v, c.slots)
	}
	if c.tag != nil {
		if err := c.tag.write(&vector.Vector{Type: types.Of(types.Integer), Len: v.Len, Ints: v.Ints}, c.slots); err != nil {
			return err
		}
	}
	below := c.slots
	if c.repetition > 0 {
		below = c.expand(v.Offsets)
	}
	for i, child := range c.children {
		if err := child.write(v.Children[i], below); err != nil {
			return err
		}
	}
	return nil
}

// expand returns a slot for each element, and one for each list that has none.
func (c *column) expand(offsets []int) []slot {
	c.elements = c.elements[:0]
	for _, s := range c.slots {
		if s.row == absent || offsets[s.row] == offsets[s.row+1] {
			c.elements = append(c.elements, slot{absent, s.repetition, s.definition})
			continue
		}
		repetition := s.repetition
		for row := offsets[s.row]; row < offsets[s.row+1]; row++ {
			c.elements = append(c.elements, slot{int32(row), repetition, s.definition + 1})
			repetition = c.repetition
		}
	}
	return c.elements
}
