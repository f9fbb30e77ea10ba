package output

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func exportBatches(ctx context.Context, w io.Writer, format Format, columns []column, batches ...*vector.Batch) error {
	c := &Console{Stderr: io.Discard, NoHeader: true}
	return c.export(ctx, &sink{writer: w, format: format}, columns, func(use func(*vector.Batch) error) error {
		for _, b := range batches {
			lent := b.Clone()
			if err := use(lent); err != nil {
				return err
			}
			for _, v := range lent.Columns {
				clear(v.Ints)
				clear(v.Data)
			}
		}
		return nil
	})
}

// numbered returns rows of a number and a text.
func numbered(from, to int, textOf func(int) string) *vector.Batch {
	b := vector.NewBatch([]*types.Type{types.Of(types.BigInt), types.Of(types.Varchar)})
	for n := from; n < to; n++ {
		b.Columns[0].AppendInt(int64(n))
		b.Columns[1].AppendBytes([]byte(textOf(n)))
		b.Len++
	}
	return b
}

var numberedColumns = []column{{"n", numberClass}, {"t", textClass}}

func TestPiecesOfEverySizeStayInOrder(t *testing.T) {
	textOf := func(n int) string {
		if n%9001 == 0 {
			return strings.Repeat("w", 5*pieceBytes)
		}
		return strings.Repeat("x", n%70) + "y"
	}
	var batches []*vector.Batch
	var want, got bytes.Buffer
	rows := 0
	for _, size := range []int{1, 30_000, 2, 4096, 4096, 1, 100_000, 300} {
		batches = append(batches, numbered(rows, rows+size, textOf))
		rows += size
	}
	for n := range rows {
		fmt.Fprintf(&want, "%d,%s\n", n, textOf(n))
	}
	err := exportBatches(t.Context(), &got, CSV, numberedColumns, batches...)
	if err != nil || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("got %d bytes that differ from the %d expected, and %v", got.Len(), want.Len(), err)
	}
}

func TestOneValueAmongManyGetsItsEscape(t *testing.T) {
	for c := range 256 {
		for _, text := range []string{string([]byte{byte(c), 'a'}), "0123456789" + string([]byte{byte(c)}) + "0123456789"} {
			b := numbered(0, 3, func(n int) string { return []string{"before", text, "after"}[n] })
			for _, format := range []Format{TSV, CSV, RawCSV, JSONL} {
				var got strings.Builder
				err := exportBatches(t.Context(), &got, format, numberedColumns, b)
				want := string(newDialect(&sink{format: format}).appendEscaped(nil, textClass, []byte(text)))
				if !strings.Contains(got.String(), want) || err != nil {
					t.Errorf("%s: %q lacks %q; %v", format, got.String(), want, err)
				}
			}
		}
	}
}

func TestTypedColumns(t *testing.T) {
	b := &vector.Batch{Len: 3}
	var columns []column
	add := func(name string, class class, t *types.Type, first, last types.Value) {
		v := vector.New(t)
		for _, value := range []types.Value{first, {Null: true}, last} {
			v.AppendValue(value)
		}
		b.Columns, columns = append(b.Columns, v), append(columns, column{name, class})
	}
	add("i", numberClass, types.Of(types.BigInt), types.Value{Int: math.MinInt64}, types.Value{})
	add("m", numberClass, types.DecimalOf(9, 2), types.Value{Wide: types.Wide(-5)}, types.Value{Wide: types.Wide(1200)})
	add("f", numberClass, types.Of(types.Double), types.Value{Float: 0.3}, types.Value{Float: math.Inf(-1)})
	add("b", booleanClass, types.Of(types.Boolean), types.Value{Int: 1}, types.Value{})
	add("d", plainClass, types.Of(types.Date), types.Value{Int: 19782}, types.Value{Int: -1})
	add("s", plainClass, types.Of(types.Timestamp), types.Value{Wide: types.Time(-1, 5e8)}, types.Value{})
	add("x", bytesClass, types.Of(types.Binary), types.Value{Text: ",\n"}, types.Value{})
	add("t", textClass, types.Of(types.Varchar), types.Value{Text: "a,b"}, types.Value{Text: "c"})
	coded := &vector.Vector{Type: types.Of(types.Varchar), Len: 3, Dict: b.Columns[7], Ints: []int64{2, 2, 0}, Nulls: []bool{false, true, false}}
	b.Columns[7] = coded
	for format, want := range map[Format]string{
		CSV: "-9223372036854775808,-0.05,0.3,true,2024-02-29,1969-12-31 23:59:59.5,2c0a,c\n,,,,,,,\n" +
			"0,12.00,-Infinity,false,1969-12-31,1970-01-01 00:00:00,\"\",\"a,b\"\n",
		JSONL: `{"i":-9223372036854775808,"m":-0.05,"f":0.3,"b":true,"d":"2024-02-29","s":"1969-12-31 23:59:59.5","x":"2c0a","t":"c"}
{"i":null,"m":null,"f":null,"b":null,"d":null,"s":null,"x":null,"t":null}
{"i":0,"m":12.00,"f":"-Infinity","b":false,"d":"1969-12-31","s":"1970-01-01 00:00:00","x":"","t":"a,b"}
`,
	} {
		var got strings.Builder
		if err := exportBatches(t.Context(), &got, format, columns, b); got.String() != want || err != nil {
			t.Errorf("%s: error %v, got\n%s\nwant\n%s", format, err, got.String(), want)
		}
	}
}

type writerFunc func([]byte)

func (w writerFunc) Write(p []byte) (int, error) {
	w(p)
	return len(p), nil
}

func TestRowsAreWrittenWhileTheStatementRuns(t *testing.T) {
	written := make(chan string, 1)
	to := &sink{writer: writerFunc(func(p []byte) { written <- string(p) }), format: TSV}
	err := new(Console).export(t.Context(), to, numberedColumns, func(use func(*vector.Batch) error) error {
		err := use(numbered(7, 8, func(int) string { return "a" }))
		if got := <-written; got != "n\tt\n7\ta\n" {
			t.Errorf("got %q", got)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestNothingIsWrittenAfterAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	writes := 0
	w := writerFunc(func([]byte) {
		writes++
		interrupt()
	})
	err := exportBatches(ctx, w, CSV, numberedColumns, numbered(0, 200_000, func(int) string { return "a" }))
	if !errors.Is(err, context.Canceled) || writes != 1 {
		t.Errorf("%d writes, and then %v", writes, err)
	}
}
