package text

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/minisql/minisql/internal/format"
)

// span is a part of some bytes.
type span struct{ start, end int }

func (s span) in(data []byte) []byte { return data[s.start:s.end] }

// splitter finds the first row from a position on, and where to go on. isLast says that no more bytes will come.
type splitter func(data []byte, at int, isLast bool) (row span, next int, isWhole bool)

// window holds the bytes of one batch of rows, and moves forward through a block.
type window struct {
	source io.Reader
	split  splitter
	// size is how much is read at a time.
	size   int
	data   []byte
	isLast bool
	// rows are those of the batch and any after it, from the one with the number first. Splitting goes on at next.
	rows  []span
	first int64
	next  int
	// lines is how many have ended before the position counted.
	lines   int64
	counted int
	// isGrowing is set if no pass has counted the rows, which are then lines.
	isGrowing func() bool
}

func (w *window) reset(source io.Reader, size int, split splitter) {
	const mostKept = 8 << 20
	if cap(w.data) > mostKept {
		w.data = nil
	}
	*w = window{source: source, split: split, size: size, data: w.data[:0], rows: w.rows[:0]}
}

func (w *window) row(inBatch int32) []byte { return w.rows[inBatch].in(w.data) }

func (w *window) load(first int64, n int, room *format.Room) error {
	passed := int(min(first-w.first, int64(len(w.rows))))
	w.rows = slices.Delete(w.rows, 0, passed)
	w.first += int64(passed)
	for len(w.rows) < n {
		row, next, isWhole := w.split(w.data, w.next, w.isLast)
		w.next = next
		switch {
		case isWhole && w.first < first:
			w.first++
		case isWhole:
			w.rows = append(w.rows, row)
		case w.isLast || len(w.data)-next > mostRowBytes:
			return w.whyNoRow()
		case len(w.rows) > 0 && !room.Has(next-w.rows[0].start):
			return format.ErrNoRoom
		default:
			if err := w.readMore(); err != nil {
				return err
			}
		}
	}
	if !room.Take(w.rows[n-1].end - w.rows[0].start) {
		return format.ErrNoRoom
	}
	return nil
}

func (w *window) whyNoRow() error {
	rows := w.first + int64(len(w.rows))
	switch {
	case w.isGrowing == nil:
		return format.ErrLayoutChanged
	case w.isLast:
		return format.EndOfRows{Rows: rows}
	default:
		return errLongRow(rows + 1)
	}
}

// readMore first drops the bytes before the batch.
func (w *window) readMore() error {
	dropped := w.next
	if len(w.rows) > 0 {
		dropped = w.rows[0].start
	}
	w.countTo(dropped)
	w.data = w.data[:copy(w.data, w.data[dropped:])]
	w.next -= dropped
	w.counted = 0
	for i := range w.rows {
		w.rows[i].start -= dropped
		w.rows[i].end -= dropped
	}
	var err error
	// A long row doubles, so that it is not split again for each small part.
	partial := len(w.data) - w.next
	w.data, w.isLast, err = appendRead(w.data, w.source, max(w.size, min(partial, mostRowBytes+1-partial)))
	isCut := errors.Is(err, errCut)
	if w.isGrowing == nil && isCut {
		w.isLast = true // the rows that were counted while it grew may all be there
		return nil
	}
	endsInLine := w.isLast && len(w.data) > w.next && w.data[len(w.data)-1] != '\n'
	if w.isGrowing != nil && (isCut || endsInLine) && w.isGrowing() {
		w.data, w.isLast = w.data[:bytes.LastIndexByte(w.data, '\n')+1], true
		return nil
	}
	return err
}

// appendRead reads some more bytes, or as many as there are.
func appendRead(data []byte, source io.Reader, more int) (_ []byte, isLast bool, err error) {
	data = slices.Grow(data, more)
	n, err := io.ReadFull(source, data[len(data):len(data)+more])
	data = data[:len(data)+n]
	if err == io.EOF || err == io.ErrUnexpectedEOF { //nolint:errorlint // a store's failure may wrap either
		return data, true, nil
	}
	return data, false, err
}

func (w *window) countTo(position int) {
	if position >= w.counted {
		w.lines += countLines(w.data[w.counted:position])
	} else {
		w.lines -= countLines(w.data[position:w.counted])
	}
	w.counted = position
}

func (w *window) linesBefore(inBatch int32) int64 {
	w.countTo(w.rows[inBatch].start)
	return w.lines
}

// whole returns all the bytes of a block that is read at once. It must come before any load.
func (w *window) whole() (_ []byte, err error) {
	if len(w.data) == 0 && !w.isLast {
		err = w.readMore()
	}
	return w.data, err
}
