package orctest_test

import (
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

type source []byte

func (s source) ReadAt(p []byte, offset int64) error {
	copy(p, s[offset:])
	return nil
}

var columns = []types.Field{
	{Name: "b", Type: types.Of(types.Boolean)}, {Name: "t", Type: types.Of(types.TinyInt)},
	{Name: "i", Type: types.Of(types.BigInt)}, {Name: "r", Type: types.Of(types.Real)},
	{Name: "f", Type: types.Of(types.Double)}, {Name: "d", Type: types.DecimalOf(38, 2)},
	{Name: "day", Type: types.Of(types.Date)}, {Name: "c", Type: &types.Type{Kind: types.Char, Length: 3}},
	{Name: "s", Type: &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: "l", Type: types.ListOf(types.Of(types.Varchar))}}}},
}

func TestReaderSeeksToWhatWasWritten(t *testing.T) {
	rows := [][]any{
		{true, -3, int64(1) << 60, float32(0.1), 2, "-1.5", "2024-02-29", "é", []any{[]any{"x", nil}}},
		make([]any, len(columns)),
		{false, 4, -1, 1.5, "NaN", 7, "0001-01-01", "abc", []any{nil}},
	}
	want := []string{
		`{"b":true,"t":-3,"i":1152921504606846976,"r":0.1,"f":2.0,"d":-1.50,"day":"2024-02-29","c":"é","s":{"l":["x",null]}}`,
		`{"b":null,"t":null,"i":null,"r":null,"f":null,"d":null,"day":null,"c":null,"s":null}`,
		`{"b":false,"t":4,"i":-1,"r":1.5,"f":"NaN","d":7.00,"day":"0001-01-01","c":"abc","s":{"l":null}}`,
	}
	data := orctest.File{Columns: columns, Rows: slices.Repeat(rows, 1000), StripeRows: 1500, GroupRows: 101}.Bytes()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	tail, err := orc.ReadTail(source(data), int64(len(data)))
	check(err)
	schema, err := orc.ParseSchema(tail.EncodedSchema)
	check(err)
	var stripe orc.Stripe
	check(stripe.Open(source(data), tail, 1))
	reader, err := stripe.Column(schema.Root)
	check(err)
	var v vector.Vector
	for row := 0; row < 1500; row += 101 {
		check(reader.Read(&v, int64(row), 1, nil))
		if got := string(v.AppendText(nil, 0)); got != want[row%3] {
			t.Fatalf("row %d: got %s, want %s", row, got, want[row%3])
		}
	}
}

func TestValuesDoNotChangeTheSize(t *testing.T) {
	size := func(row ...any) int {
		return len(orctest.File{Columns: columns[:8], Rows: [][]any{row}, Statistics: true}.Bytes())
	}
	if a, b := size(true, 1, 1, 1, 1, "10.00", "1970-01-01", "a"), size(false, -99, 1<<50, 0.5, 1e9, "99.99", "2024-01-01", "b"); a != b {
		t.Errorf("got %d and %d bytes", a, b)
	}
}
