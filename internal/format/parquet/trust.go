package parquet

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// writer is what created_by says of a file's statistics.
type writer struct {
	name string
	// isKnown means sound counts of NULLs, and sound ranges of what is compared as signed integers.
	isKnown bool
	// followsOrder adds ranges of text, unsigned integers and long decimals, if the file declares their order.
	followsOrder bool
	isPolars     bool
	// spoilsDictionaries is set for the C++ library before 12. Given an Arrow dictionary of text or
	// bytes, it measured only the first batch, and before 6.0 it counted no NULLs.
	spoilsDictionaries bool
}

// writerOf takes Trino for parquet-mr, with which its name starts. The C++ library got the name
// parquet-cpp-arrow in release 4.0, which also corrected its order of long decimals.
func writerOf(createdBy string) writer {
	is := func(prefix string) bool { return strings.HasPrefix(createdBy, prefix) }
	w := writer{name: createdBy, isPolars: is("Polars")}
	w.followsOrder = is("parquet-mr") || is("parquet-cpp-arrow") || is("DuckDB")
	w.isKnown = w.followsOrder || w.isPolars || is("parquet-cpp") || is("parquet-rs") || is("impala")
	if is("parquet-cpp") {
		release, _, _ := strings.Cut(strings.TrimPrefix(createdBy, "parquet-cpp-arrow version "), ".")
		major, _ := strconv.Atoi(release) // 0 under the older name
		w.spoilsDictionaries = major < 12
	}
	return w
}

// The reasons for which statistics are not used, as EXPLAIN gives them.
const (
	unknownWriter    = "the writer is not known to get them right"
	noLeaf           = "a nested column has none"
	arrowDictionary  = "pyarrow and Arrow C++ before 12 get them wrong for a dictionary column"
	floatRange       = "a range of floats leaves NaN out"
	int96Range       = "INT96 timestamps have no order"
	unknownOrder     = "the writer is not known to order this type as SQL does"
	polarsRange      = "polars has got this type's range wrong"
	polarsStripe     = "polars has got this type's range wrong for whole stripes, so only its page index is used"
	nullsInStruct    = "writers disagree on the NULLs of a field in a struct"
	polarsCodedNulls = "polars has miscounted the NULLs of a column with a dictionary"
)

// distrustOf returns what is not believed of a column in a stripe.
func (t *tail) distrustOf(s *schema, n *node, stripe int) format.Distrust {
	switch {
	case !t.writer.isKnown:
		return format.Distrust{Range: unknownWriter, Nulls: unknownWriter}
	case !n.isReadableLeaf():
		return format.Distrust{Range: noLeaf, Nulls: noLeaf}
	case t.writer.spoilsDictionaries && s.leaves[n.firstLeaf].physical == spec.ByteArray && t.mayBeArrowDictionary(s, n):
		return format.Distrust{Range: arrowDictionary, Nulls: arrowDictionary}
	}
	d := format.Distrust{Range: t.distrustOfRange(s.leaves[n.firstLeaf], n.firstLeaf)}
	switch {
	case n.Parent.Parent != nil: // before 6.0, the C++ library did not count the NULLs of the structs around a leaf
		d.Nulls = nullsInStruct
	case t.writer.isPolars && t.stripes[stripe].chunks[n.firstLeaf].isCoded:
		d.Nulls = polarsCodedNulls
	}
	return d
}

func (t *tail) distrustOfRange(l *leaf, number int) string {
	declaresOrder := number < len(t.typeOrdered) && t.typeOrdered[number]
	switch {
	case l.typ.IsFloat():
		return floatRange
	case l.physical == spec.Int96:
		return int96Range
	case t.writer.isPolars:
		return distrustOfPolars(l)
	case l.isSigned(), t.writer.followsOrder && declaresOrder:
		return ""
	default:
		return unknownOrder
	}
}

// distrustOfPolars holds for every release, since most do not name themselves. In merging the ranges of pages, polars has
// taken a text for equal to its prefix, unsigned integers for signed, and long decimals for unsigned.
func distrustOfPolars(l *leaf) string {
	switch {
	case l.isInteger() && (!l.unsigned || l.bits < int64(8*l.width)):
		return ""
	case l.isInteger(), l.physical == spec.ByteArray && l.logical != logicalDecimal:
		return polarsStripe
	default:
		return polarsRange
	}
}

// isSigned reports whether comparing stored values as signed numbers gives the type's order.
func (l *leaf) isSigned() bool { return l.isInteger() && !l.unsigned || l.physical == spec.Boolean }

func (t *tail) mayBeArrowDictionary(s *schema, n *node) bool {
	columns, isDictionary := s.nodes[0].children, t.arrowDictionaries()
	at := slices.Index(columns, n)
	return at < 0 || len(isDictionary) != len(columns) || isDictionary[at]
}

// Distrust implements format.Contents.
func (t *tail) Distrust(stripe int, c *format.Column) format.Distrust {
	s, err := t.schema()
	if err != nil {
		return format.Distrust{}
	}
	d := t.distrustOf(s, s.nodes[c.ID], stripe)
	if !t.writer.isKnown {
		d.Range = fmt.Sprintf("%s: %q", unknownWriter, fault.Shorten(t.writer.name))
		d.Nulls = d.Range
	}
	return d
}
