// Package formattest has the contract test that every format runs.
package formattest

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Row is one of a file with the columns id and name.
type Row struct {
	ID   int64
	Name string
}

// sample is a file of a format, and the rows that it was written with.
type sample struct {
	*testing.T
	format.Format
	data []byte
	rows []Row
}

// Run checks a registered format against format.Columnar, format.Sequential or format.Textual. write returns a file with some rows.
func Run(t *testing.T, f format.Format, write func(rows []Row) []byte) {
	var rows []Row
	for i := range int64(40) {
		rows = append(rows, Row{i * 7 % 40, fmt.Sprint("näme, ", i)})
	}
	tests := map[string]func(sample){
		"RowsComeBack":        testRows,
		"FailedReadIsAnError": testFailedReads,
		"KnownByItsExtension": testExtensions,
	}
	if _, isColumnar := f.(format.Columnar); isColumnar {
		tests["SchemaLeadsBackToItsFormat"] = testSchema
		tests["BoundsHoldEveryValue"] = testBounds
		tests["CutFileIsAnError"] = testCutFiles
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) { test(sample{t, f, write(rows), rows}) })
	}
}

func (s sample) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s sample) tail() (*format.Tail, *format.Schema) {
	s.Helper()
	tail, err := format.ReadTail(&file{data: s.data}, int64(len(s.data)))
	s.must(err)
	schema, err := format.ParseSchema(tail.EncodedSchema)
	s.must(err)
	return tail, schema
}

func testRows(s sample) {
	got, err := s.read(&file{data: s.data})
	if err != nil || !slices.Equal(got, s.rows) {
		s.Errorf("got %v and %v, want %v", got, err, s.rows)
	}
}

func testFailedReads(s sample) {
	sound := &file{data: s.data}
	_, err := s.read(sound)
	s.must(err)
	for turn := 1; turn <= sound.reads; turn++ {
		if rows, err := s.read(&file{data: s.data, failingRead: turn}); !errors.Is(err, errFailedRead) {
			s.Errorf("with read %d failing, there are %d rows and the error %v", turn, len(rows), err)
		}
	}
}

func testExtensions(s sample) {
	for _, extension := range s.Extensions() {
		if name := "FILE" + strings.ToUpper(extension); !format.HasKnownExtension(name) {
			s.Errorf("%s is not known", name)
		}
	}
}

// An index stores a file's schema, and later plans without opening the file.
func testSchema(s sample) {
	tail, schema := s.tail()
	if found := format.OfSchema(tail.EncodedSchema); found.Name() != s.Name() || schema.Encoded != tail.EncodedSchema {
		s.Errorf("the schema %q is taken for one of %s, and encoded as %q", tail.EncodedSchema, found.Name(), schema.Encoded)
	}
	if got := types.Names(schema.Root.Type.Fields); !slices.Equal(got, []string{"id", "name"}) {
		s.Errorf("the columns are %q", got)
	}
}

func testBounds(s sample) {
	tail, schema := s.tail()
	id, rows := schema.Root.Children[0], s.rows
	for number, stripe := range tail.Stripes {
		for _, bounds := range []prune.Bounds{tail.FileBounds(id), tail.StripeBounds(number, id)} {
			isOutside := func(row Row) bool { return row.ID < bounds.Min.Int || row.ID > bounds.Max.Int }
			if bounds.Type != nil && slices.ContainsFunc(rows[:stripe.Rows], isOutside) {
				s.Errorf("stripe %d has values outside %d to %d", number, bounds.Min.Int, bounds.Max.Int)
			}
		}
		rows = rows[stripe.Rows:]
	}
}

func testCutFiles(s sample) {
	for size := 1; size <= len(s.data); size++ {
		isWhole := size == len(s.data)
		if format.IsUnfinished(bytes.NewReader(s.data), int64(size)) == isWhole {
			s.Errorf("%d of %d bytes count as finished: %t", size, len(s.data), !isWhole)
		}
		if rows, err := s.read(&file{data: s.data[:size]}); !isWhole && err == nil {
			s.Errorf("%d of %d bytes have %d rows", size, len(s.data), len(rows))
		}
	}
}
