package format

import (
	"errors"
	"sync/atomic"
)

// Room bounds the decoded bytes of one batch, over all the column readers that share it.
// Stored sizes say nothing about those: 25 KB of a file can stand for 4 GB of text.
//
// Lengths are stored apart from what they measure, so a reader sees that a batch is too large before
// it has decoded it. The batch is then read again with fewer rows. Rows of usual sizes pay nothing.
type Room struct {
	// Bytes is the bound. A single row may take more.
	Bytes int

	single bool
	used   atomic.Int64
}

// ErrNoRoom is what a reader returns when Take has refused.
var ErrNoRoom = errors.New("the batch is too large")

// Take reports whether the batch has room for more bytes. The nil Room is endless.
func (r *Room) Take(bytes int) bool {
	return r == nil || r.single || r.used.Add(int64(bytes)) <= int64(r.Bytes)
}

// Has reports whether Take would, and takes nothing.
func (r *Room) Has(bytes int) bool {
	return r == nil || r.single || r.used.Load()+int64(bytes) <= int64(r.Bytes)
}

// Batches calls read for consecutive batches of the rows from to to-1, each of at most the given number.
// read must pass on the error of a reader before it uses any of the batch, which may come again, shorter.
func (r *Room) Batches(from, to int64, most int, read func(first int64, n int) error) error {
	// Batches never grow again, since every failed try sends the readers back to the row group's start.
	for first := from; first < to; {
		n := int(min(to-first, int64(most)))
		r.single = n == 1
		r.used.Store(0)
		err := read(first, n)
		if errors.Is(err, ErrNoRoom) {
			most = max(1, n/4)
			continue
		}
		if end, isPastEnd := errors.AsType[EndOfRows](err); isPastEnd {
			to = end.Rows
			continue
		}
		if err != nil {
			return err
		}
		first += int64(n)
	}
	return nil
}
