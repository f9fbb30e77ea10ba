package format

import (
	"math"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/storage"
)

// File is the bytes of a file. It may also be a storage.Prefetcher.
type File interface {
	// ReadAt fills p from the given offset, or fails.
	ReadAt(p []byte, offset int64) error
}

// StripeInfo says where a stripe is and how many rows it has.
type StripeInfo struct {
	storage.Range
	Rows int64
}

// ErrLayoutChanged is about a file that has other stripes or rows than it was described with.
var ErrLayoutChanged = fault.New(fault.ErrChanged, "the file was changed while it was being read")

// Uncounted stands for the rows of a stripe that only a scan will count. It is the file's only stripe, and one row group.
const Uncounted = math.MaxInt64

// EndOfRows is the error of a reader that is asked for rows past the end of an Uncounted stripe.
type EndOfRows struct{ Rows int64 }

func (EndOfRows) Error() string { return "the stripe has no more rows" }

// Groups returns the number of row groups in a stripe. With a stride of 0, the stripe is one.
func Groups(rows, stride int64) int {
	if stride == 0 {
		return int(min(rows, 1))
	}
	return int((rows + stride - 1) / stride)
}

// GroupRows returns the first row of a row group, and the row after its last.
func GroupRows(rows, stride int64, group int) (from, to int64) {
	if stride == 0 {
		return 0, rows
	}
	from = int64(group) * stride
	return from, min(from+stride, rows)
}

// Tail is the parsed end of a file. It is safe for concurrent use.
type Tail struct {
	// EncodedSchema is that of the file's Schema. Files of one table mostly share it.
	EncodedSchema string
	Stripes       []StripeInfo
	// Stride is the number of rows in a row group, or 0 if a stripe cannot be entered in its middle.
	Stride int64
	Contents
}

// Contents is the part of a tail that each format keeps in its own way.
type Contents interface {
	// Size returns about how many bytes the tail takes.
	Size() int
	// FileBounds returns what the statistics say of a column in the whole file.
	FileBounds(c *Column) prune.Bounds
	// StripeBounds is the same for one stripe.
	StripeBounds(stripe int, c *Column) prune.Bounds
	// Distrust says why the bounds of a column in a stripe leave out what its statistics may have.
	Distrust(stripe int, c *Column) Distrust
	// OpenStripe returns a reader of a stripe. It may take the buffers of done, which is nil or a reader of any format that is no longer used.
	OpenStripe(source File, number int, done Stripe) (Stripe, error)
}

// Distrust has the reasons, for people to read, for which a column's range and its count of NULLs are not used. "" is none.
type Distrust struct{ Range, Nulls string }

// Stripe reads one stripe. It is for one goroutine, but each of its column readers may be read by another.
type Stripe interface {
	// GroupBounds returns what the statistics say of a column in one row group.
	GroupBounds(group int, c *Column) (prune.Bounds, error)
	// HasFilters reports whether the file can rule values of a column out without reading its rows, as with sound Bloom filters.
	HasFilters(c *Column) bool
	// GroupsLacking returns those of some row groups, which ascend, that hold none of the values by the filters
	// of a column that has them. The values are of c's type, and neither NULL nor NaN.
	GroupsLacking(c *Column, values []types.Value, groups []int) ([]int, error)
	// Reader returns a reader for c, which is the root or lies below structs only. Its batches count towards room.
	Reader(c *Column, room *Room) (ColumnReader, error)
	// Announce says which row groups the readers will read, so that they can fetch ahead, and decompress no more than that takes.
	Announce(readers []ColumnReader, groups []int) error
}

// ColumnReader reads one column of a stripe. It reads nothing until rows are asked for.
type ColumnReader interface {
	// Read makes v hold n rows from the given one on. If rows is not nil, v gets only those of them,
	// which count from first and ascend. Going back is allowed, but slow.
	Read(v *vector.Vector, first int64, n int, rows []int32) error
	// Approach does what it can to make a later read from the given row quick.
	Approach(row int64) error
}
