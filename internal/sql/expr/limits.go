package expr

import (
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/vector"
)

// The bounds on what a function adds to its arguments, so that no short statement takes all memory.
const (
	maxBatchBytes = 16 << 20
	MaxValueBytes = 64 << 20
)

// valuesAtOnce bounds the values, over all rows, that the arguments of a call have at one time.
const valuesAtOnce = 1 << 19

var (
	errManyValues    = errors.New("the values made for a batch of rows are too large")
	errBatchTooLarge = fault.New(fault.ErrLimit, "%w", errManyValues)
)

// ErrValueTooLarge is the error for a value that outgrows MaxValueBytes.
var ErrValueTooLarge = fault.New(fault.ErrLimit, "the value would grow past the limit of %d MiB", MaxValueBytes>>20)

// NeedsFewerRows reports whether an evaluation that failed may succeed on a part of its batch.
func NeedsFewerRows(err error) bool { return errors.Is(err, errManyValues) }

// CheckGrowth fails unless out, which has the results of the rows before this one, may grow by some bytes.
func CheckGrowth(out *vector.Vector, growth int) error {
	switch size := out.Size() + growth; {
	case out.Len > 0 && size > maxBatchBytes:
		return errBatchTooLarge
	case size > MaxValueBytes:
		return ErrValueTooLarge
	default:
		return nil
	}
}

// checkRepeats fails unless a batch has room for a value of some size in each of its rows.
func checkRepeats(size, rows int) error {
	if rows > 1 && size*rows > maxBatchBytes {
		return errBatchTooLarge
	}
	return nil
}

// maxTextSize keeps functions that multiply text from taking all memory with one batch.
const maxTextSize = 1 << 30

var errTextTooLong = fault.New(fault.ErrLimit, "the texts made for a batch of rows are over the limit of %d MiB", maxTextSize>>20)

// CheckTextSize fails once the texts in out have outgrown any batch.
func CheckTextSize(out *vector.Vector) error {
	if len(out.Data) > maxTextSize {
		return errTextTooLong
	}
	return nil
}
