package text

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

var fuzzedDialects = []format.Dialect{
	format.HiveTextFile(),
	{Format: format.Delimited, SerDe: format.SerDe{Name: format.LazySimple, Delimiters: [3]byte{',', ';', ':'}, Escape: '\\', HeaderLines: 2}},
	{Format: format.Delimited, Separator: ",", SerDe: format.SerDe{Name: format.OpenCSV, Quote: '"', Escape: '\\'}},
	{Format: format.Delimited, Separator: "||", SerDe: format.SerDe{Name: format.SparkCSV, Quote: '"', Escape: '"', Comment: '#', HeaderLines: 1}},
	{Format: format.JSONLines, SerDe: format.SerDe{Name: format.HiveJSON}},
	{Format: format.JSONLines, SerDe: format.SerDe{Name: format.OpenXJSON, IgnoresMalformed: true}},
	{Format: format.JSONLines, SerDe: format.SerDe{Name: format.SparkJSON}},
}

// readDeclared returns the values of one column.
func readDeclared(dialect format.Dialect, data []byte, position int, column types.Field, blockBytes int) (values []string, err error) {
	f := Delimited
	if dialect.Format == format.JSONLines {
		f = JSONLines
	}
	limits := tuning.Default()
	limits.TextBlockBytes = blockBytes
	file := format.TextFile{File: bytesFile(data), Size: int64(len(data)), Dialect: dialect, IsGrowing: func() bool { return false }}
	tail, err := f.Describe(tuning.With(context.Background(), limits), file)
	if err != nil {
		return nil, err
	}
	schema, err := f.ParseSchema(tail.EncodedSchema)
	if err != nil {
		return nil, err
	}
	stored := schema.ColumnFor(position, column)
	for number, block := range tail.Stripes {
		if stored.Unreadable != nil {
			return nil, stored.Unreadable
		}
		stripe, _ := tail.OpenStripe(file, number, nil)
		reader, _ := stripe.Reader(stored, nil)
		var v vector.Vector
		if err := reader.Read(&v, 0, int(block.Rows), nil); err != nil {
			return nil, err
		}
		for row := range v.Len {
			values = append(values, textOf(&v, row))
		}
	}
	return values, nil
}

func FuzzSerDes(f *testing.F) {
	for i, seed := range []string{
		"1\x01a\x02b\x01k\x031\r\n\\N\r\r2", "h\nh\n1,a;b\\;c,k:1;k:2\n,,\n", "1,\"a\"\"b\",c\n\"open", "#c\nh\n1||\"a\"\"\"||\n\n2",
		`{"n":1,"a":["x"],"m":{"k":1}}` + "\n{}", "{\"n\":\n7\n{\"s\":[1]}", "\n {\"N\":1,\"n\":2}\r",
	} {
		f.Add([]byte(seed), uint8(i), uint8(i))
	}
	text, number := types.Of(types.Varchar), types.Of(types.Integer)
	columns := []types.Field{
		{Name: "n", Type: number}, {Name: "a", Type: types.ListOf(text)}, {Name: "m", Type: &types.Type{Kind: types.Map, Fields: []types.Field{{Type: text}, {Type: number}}}}, {Name: "s", Type: text},
	}
	f.Fuzz(func(t *testing.T, data []byte, chosen, blockBytes uint8) {
		dialect := fuzzedDialects[int(chosen)%len(fuzzedDialects)]
		for position, column := range columns {
			whole, err := readDeclared(dialect, data, position, column, wholeFile)
			inBlocks, errInBlocks := readDeclared(dialect, data, position, column, 1+int(blockBytes))
			if errors.Is(err, fault.ErrChanged) || (err == nil) != (errInBlocks == nil) || !slices.Equal(whole, inBlocks) {
				t.Fatalf("%q gives %q and %v, but in small blocks %q and %v", data, whole, err, inBlocks, errInBlocks)
			}
		}
	})
}
