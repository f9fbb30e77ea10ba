// Package orctest writes small ORC files for tests: uncompressed, in literal runs of run-length version 1.
//
// Numbers are padded to one width, so two files have the same size if they have NULLs in the same
// places and texts of the same lengths. (Statistics hold decimals as text.)
package orctest

import (
	"cmp"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// File describes an ORC file. A value in Rows is nil for NULL, or by the type of its column:
//
//	boolean               bool
//	integers              int or int64
//	real, double          float64, float32 or int
//	varchar, char, binary string
//	struct, list          []any
//
// A string also stands for a value of any type that is not nested, as in CAST: "1.50", "2024-02-29".
// So does a types.Value.
type File struct {
	Columns []types.Field
	Rows    [][]any

	StripeRows int  // 0 is one stripe
	GroupRows  int  // 0 is 10,000
	NoRowIndex bool // leaves out the row index
	Dictionary bool // stores varchar and char columns as codes
	Statistics bool // adds minima, maxima and counts for the file, its stripes and its row groups

	// These are appended to the messages of the same names, and so override their fields.
	StripeFooter, Footer, Postscript Message
	// So are these, for the column with a given ID.
	Type, ColumnEncoding map[int]Message
}

// Bytes returns the file. It panics on a value that does not suit its column.
func (f File) Bytes() []byte {
	const uncompressed, writerCpp, prolepticGregorian, writerVersion = 0, 1, 2, 6
	f.GroupRows = cmp.Or(f.GroupRows, 10_000)
	root := &types.Type{Kind: types.Struct, Fields: f.Columns}
	rows := make([]any, len(f.Rows))
	for i, row := range f.Rows {
		rows[i] = row
	}

	file := []byte("ORC")
	var footer, metadata Message
	for part := range slices.Chunk(rows, cmp.Or(f.StripeRows, len(rows)+1)) {
		columns := flatten(root, slices.Collect(slices.Chunk(part, f.GroupRows)))
		index, data, stripeFooter := f.stripe(columns)
		footer = footer.Bytes(3, Message{}.Int(1, len(file)).
			Int(2, len(index)).Int(3, len(data)).Int(4, len(stripeFooter)).Int(5, len(part)))
		file = append(file, slices.Concat(index, data, stripeFooter)...)
		if f.Statistics {
			metadata = metadata.Bytes(1, appendStatistics(nil, 1, columns))
		}
	}

	footer = f.appendTypes(footer.Int(1, len("ORC")).Int(2, len(file)), root, new(int)).Int(6, len(rows))
	if f.Statistics {
		footer = appendStatistics(footer, 7, flatten(root, [][]any{rows}))
	}
	if !f.NoRowIndex {
		footer = footer.Int(8, f.GroupRows)
	}
	footer = append(footer.Int(9, writerCpp).Int(11, prolepticGregorian).Bytes(12, []byte("2.0.0")), f.Footer...)
	script := Message{}.Int(1, len(footer)).Int(2, uncompressed).Bytes(4, []byte{0, 11}).Int(5, len(metadata)).Int(6, writerVersion)
	script = append(script, f.Postscript...).Bytes(8000, []byte("ORC"))
	return slices.Concat(file, metadata, footer, script, []byte{byte(len(script))})
}

func (f File) stripe(columns []column) (index, data []byte, footer Message) {
	const rowIndex = 6
	var dataStreams Message
	for id, c := range columns {
		streams, encoding := c.streams(f.Dictionary)
		for _, s := range streams {
			dataStreams = dataStreams.Bytes(1, Message{}.Int(1, s.kind).Int(2, id).Int(3, len(s.bytes)))
			data = append(data, s.bytes...)
		}
		if !f.NoRowIndex {
			entries := c.rowIndex(streams, f.Statistics)
			footer = footer.Bytes(1, Message{}.Int(1, rowIndex).Int(2, id).Int(3, len(entries)))
			index = append(index, entries...)
		}
		dataStreams = dataStreams.Bytes(2, append(encoding, f.ColumnEncoding[id]...))
	}
	return index, data, slices.Concat(footer, dataStreams.Bytes(3, []byte("UTC")), f.StripeFooter)
}

var typeKinds = map[types.Kind]int{
	types.Boolean: 0, types.TinyInt: 1, types.SmallInt: 2, types.Integer: 3, types.BigInt: 4, types.Real: 5,
	types.Double: 6, types.Varchar: 16, types.Binary: 8, types.Timestamp: 9, types.List: 10, types.Struct: 12,
	types.Decimal: 14, types.Date: 15, types.Char: 17,
}

// SparkType returns the attribute with which Spark marks a type that ORC lacks, for File.Type.
func SparkType(name string) Message {
	return Message{}.Bytes(7, Message{}.Bytes(1, []byte("spark.sql.catalyst.type")).Bytes(2, []byte(name)))
}

// appendTypes appends t and the types in it, and counts them in lastID.
func (f File) appendTypes(footer Message, t *types.Type, lastID *int) Message {
	const kindString = 7
	kind, ok := typeKinds[t.Kind]
	if !ok {
		panic("orctest: cannot write " + t.String())
	}
	if t.Kind == types.Varchar && t.Length == 0 {
		kind = kindString
	}
	own := Message{}.Int(1, kind).Int(4, t.Length).Int(5, t.Precision).Int(6, t.Scale)
	own = append(own, f.Type[*lastID]...)
	var inner Message
	for _, field := range t.Fields {
		*lastID++
		own = own.Int(2, *lastID)
		if t.Kind == types.Struct {
			own = own.Bytes(3, []byte(field.Name))
		}
		inner = f.appendTypes(inner, field.Type, lastID)
	}
	return append(footer.Bytes(4, own), inner...)
}
