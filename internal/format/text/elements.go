package text

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// mostValues bounds one row, in which an empty element stands for a NULL in every field that its type has.
const mostValues = 1 << 26

// elementBudget bounds what the arrays and maps of a batch decode to, which their bytes do not show.
type elementBudget struct {
	// room is that of the batch, and values counts those in the elements of the current row.
	room   *format.Room
	values int
}

// takeElement is called for each element of an array or a map, whose type has so many values.
func (b *elementBudget) takeElement(width int) error {
	const bytesPerValue = 8
	b.values += width
	switch {
	case b.values > mostValues:
		return fault.New(fault.ErrLimit, "the row is over the limit of %d values in its arrays and maps", mostValues)
	case width > 1 && !b.room.Take(width*bytesPerValue):
		return format.ErrNoRoom
	default:
		return nil
	}
}
