package text

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// rowReader moves forward through the rows of a block, a batch at a time. It keeps its buffers for the next block.
type rowReader interface {
	// open starts on a block or, if d.IsStream, on a whole file. size is how much to read at a time.
	open(source io.Reader, d *description, size int) error
	// load makes n rows the batch. first is not before that of the last call.
	load(first int64, n int, room *format.Room) error
	// read appends a field's value in some of the batch's n rows.
	read(v *vector.Vector, f *field, n int, rows []int32) (failedRow int32, err error)
	// linesBefore counts the lines that end in the block before a row of the batch.
	linesBefore(row int32) int64
}

// stripe implements format.Stripe. Its columns share one batch of rows, so they take turns.
type stripe struct {
	*contents
	file   format.File
	number int

	turn sync.Mutex
	rows rowReader
	// first and n are those of the batch. n is 0 unless it is loaded.
	first int64
	n     int
	all   []int32

	// entered is the point from which rows reads a stream. It is zero at the stream's start.
	entered     restartHead
	restarts    []restart
	hasRestarts bool
}

const unopened = -1

// streamSize is how much of a stream is unpacked at a time.
const streamSize = 256 << 10

func (s *stripe) open() error {
	block := s.blocks[s.number]
	s.first, s.n, s.entered = 0, 0, restartHead{}
	if !s.IsStream {
		// One byte more shows the end in the same read.
		return s.rows.open(&fileReader{file: s.file, offset: block.Offset, end: block.End()}, s.description, int(block.Length)+1)
	}
	content, err := openContent(s.file, block.Length)
	if err != nil {
		s.first = unopened
		return err
	}
	err = s.rows.open(content, s.description, streamSize)
	if block.Rows == format.Uncounted {
		s.rows.(*lineRows).isGrowing = s.file.(format.TextSource).IsGrowing
	}
	return err
}

// enter goes on from a restart point.
func (s *stripe) enter(point *restart) error {
	s.first, s.n, s.entered = unopened, 0, point.restartHead
	content, err := point.open(s.file, s.blocks[s.number].Length)
	if err != nil {
		return err
	}
	asBlock := *s.description
	asBlock.IsStream = false
	return s.rows.open(content, &asBlock, streamSize)
}

// restartBetween returns the last point after one row and not after another, or nil.
func (s *stripe) restartBetween(from, to int64) *restart {
	source, isSource := s.file.(format.TextSource)
	if from >= to || !s.IsStream || !isSource {
		return nil
	}
	if !s.hasRestarts {
		s.restarts, s.hasRestarts = decodeRestarts(source.Restarts()), true
	}
	after := sort.Search(len(s.restarts), func(i int) bool { return s.restarts[i].Rows > to })
	if after == 0 || s.restarts[after-1].Rows <= from {
		return nil
	}
	return &s.restarts[after-1]
}

// seek brings the reader to a row, or to one before it.
func (s *stripe) seek(row int64) error {
	mustOpen := s.first == unopened || row < s.first
	reached := s.first + int64(s.n)
	if mustOpen {
		reached = 0
	}
	if point := s.restartBetween(reached, row); point != nil {
		return s.enter(point)
	}
	if mustOpen {
		return s.open()
	}
	return nil
}

func (s *stripe) load(first int64, n int, room *format.Room) error {
	if first == s.first && n == s.n {
		return nil
	}
	if err := s.seek(first); err != nil {
		return err
	}
	s.first, s.n = first, 0
	if err := s.rows.load(first-s.entered.Rows, n, room); err != nil {
		return err
	}
	s.n = n
	return nil
}

func (s *stripe) lineOf(row int32) (int64, error) {
	before, err := s.linesBeforeBlock(s.file, s.number)
	return 1 + before + s.entered.Lines + s.rows.linesBefore(row), err
}

func (*stripe) GroupBounds(int, *format.Column) (prune.Bounds, error) { return prune.Bounds{}, nil }

// HasFilters is true of text in a block of JSON, whose bytes can be searched far faster than they can be parsed.
func (s *stripe) HasFilters(c *format.Column) bool {
	_, isJSON := s.rows.(*jsonRows)
	return isJSON && !s.IsStream && c.Type.Equal(types.Of(types.Varchar))
}

func (s *stripe) GroupsLacking(_ *format.Column, values []types.Value, groups []int) ([]int, error) {
	const mostSought = 8
	if len(values) > mostSought || slices.ContainsFunc(values, mayBeSpelledOtherwise) {
		return nil, nil
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	data, err := s.rows.(*jsonRows).whole()
	if err != nil {
		return nil, err
	}
	for _, value := range values {
		if bytes.Contains(data, []byte(value.Text)) || strings.Contains(value.Text, "/") && bytes.Contains(data, []byte(`\/`)) {
			return nil, nil
		}
	}
	if bytes.Contains(data, []byte(`\u`)) {
		return nil, nil
	}
	return groups, nil
}

// mayBeSpelledOtherwise is true of a text that needs an escape, or that may be an object or an array with spaces in it.
func mayBeSpelledOtherwise(value types.Value) bool {
	return strings.ContainsFunc(value.Text, func(r rune) bool { return r < ' ' || r == utf8.RuneError || strings.ContainsRune(`"\{[`, r) })
}

func (s *stripe) Reader(c *format.Column, room *format.Room) (format.ColumnReader, error) {
	return &columnReader{stripe: s, column: c, room: room}, nil
}

func (*stripe) Announce([]format.ColumnReader, []int) error { return nil }

type columnReader struct {
	*stripe
	column *format.Column
	room   *format.Room
}

func (*columnReader) Approach(int64) error { return nil }

func (r *columnReader) Read(v *vector.Vector, first int64, n int, rows []int32) error {
	r.turn.Lock()
	defer r.turn.Unlock()
	if err := r.load(first, n, r.room); err != nil {
		return err
	}
	if rows == nil {
		for len(r.all) < n {
			r.all = append(r.all, int32(len(r.all)))
		}
		rows = r.all[:n]
	}
	v.Reset(r.column.Type)
	f, isField := r.column.Text.(*field)
	if !isField {
		return r.readLines(v, rows)
	}
	row, failure := r.rows.read(v, f, n, rows)
	if failure == nil || errors.Is(failure, format.ErrNoRoom) {
		return failure
	}
	line, err := r.lineOf(row)
	if err != nil {
		return err
	}
	kind := fault.ErrValue
	if errors.Is(failure, fault.ErrLimit) {
		kind = fault.ErrLimit
	}
	return fault.New(kind, "line %d, column %q: %v", line, f.name, failure)
}

func (r *columnReader) readLines(v *vector.Vector, rows []int32) error {
	for _, row := range rows {
		line, err := r.lineOf(row)
		if err != nil {
			return err
		}
		v.AppendInt(line)
	}
	return nil
}
