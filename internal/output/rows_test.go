package output

import (
	"bytes"
	"context"
	"database/sql"
	stdcsv "encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

const null = "\x00null"

// fakeRows returns its rows, times over, and then err.
type fakeRows struct {
	types []engine.ColumnType
	rows  [][]sql.RawBytes
	times int
	err   error
	read  int
}

// result takes columns as "name kind".
func result(columns []string, rows ...[]string) *fakeRows {
	r := &fakeRows{times: 1}
	for _, c := range columns {
		at := strings.LastIndexByte(c, ' ')
		r.types = append(r.types, engine.ColumnType{Name: c[:at], Kind: c[at+1:]})
	}
	for _, row := range rows {
		cells := make([]sql.RawBytes, len(row))
		for i, text := range row {
			if text != null {
				cells[i] = append(sql.RawBytes{}, text...)
			}
		}
		r.rows = append(r.rows, cells)
	}
	return r
}

func (r *fakeRows) ColumnTypes() []engine.ColumnType { return r.types }
func (r *fakeRows) Err() error                       { return r.err }

func (r *fakeRows) Next() bool {
	r.read++
	return r.read <= r.times*len(r.rows)
}

func (r *fakeRows) Scan(targets ...any) error {
	for i, cell := range r.rows[(r.read-1)%len(r.rows)] {
		*targets[i].(*sql.RawBytes) = cell
	}
	return nil
}

const fakeBatchRows = 500

// each gives the rows in batches. The values are text, whatever the kind of their column.
func (r *fakeRows) each(use func(*vector.Batch) error) error {
	batch := vector.NewBatch(slices.Repeat([]*types.Type{types.Of(types.Varchar)}, len(r.types)))
	for r.Next() {
		for i, cell := range r.rows[(r.read-1)%len(r.rows)] {
			if cell == nil {
				batch.Columns[i].AppendValue(types.Value{Null: true})
			} else {
				batch.Columns[i].AppendBytes(cell)
			}
		}
		batch.Len++
		if batch.Len < fakeBatchRows && batch.Size() < pageBytes && r.read < r.times*len(r.rows) {
			continue
		}
		if err := use(batch); err != nil {
			return err
		}
		batch.Clear()
	}
	return r.err
}

func (r *fakeRows) writeTo(ctx context.Context, c *Console, to *sink) error {
	if to.format.isLines() && len(r.types) > 0 {
		return c.export(ctx, to, classify(r.types), r.each)
	}
	return c.writeRows(ctx, to, r)
}

func render(c *Console, rows *fakeRows) (stdout, stderr string, err error) {
	var out, notes strings.Builder
	c.Stdout, c.Stderr = &out, &notes
	err = rows.writeTo(context.Background(), c, stdoutOf(c))
	return out.String(), notes.String(), err
}

func stdoutOf(c *Console) *sink {
	return &sink{writer: c.Stdout, format: c.Format, terminal: c.StdoutIsTerminal}
}

var allFormats = []Format{Table, Vertical, TSV, CSV, RawCSV, JSONL}

func mixed() *fakeRows {
	return result([]string{"n double", "名前 varchar", "ok boolean", "day date", "tags array"},
		[]string{"-1.5", "日本語", "true", "2024-02-29", `["a\"b",null]`},
		[]string{"NaN", "a\tb\r\n\\\x1b", "false", null, "[]"},
		[]string{null, "", null, "0001-01-01", null},
		[]string{"-Infinity", "=e\u0301,", "true", null, null})
}

func TestFormats(t *testing.T) {
	const csvStart = "n,名前,ok,day,tags\n" + `-1.5,日本語,true,2024-02-29,"[""a\""b"",null]"` + "\n" +
		"NaN,\"a\tb\r\n\\\x1b\",false,,[]\n" + `,"",,0001-01-01,` + "\n"
	for format, want := range map[Format]string{
		Table: `+-----------+---------------+-------+------------+---------------+
|         n | 名前          | ok    | day        | tags          |
+-----------+---------------+-------+------------+---------------+
|      -1.5 | 日本語        | true  | 2024-02-29 | ["a\"b",null] |
|       NaN | a\tb\r\n\\x1b | false | NULL       | []            |
|      NULL |               | NULL  | 0001-01-01 | NULL          |
| -Infinity | =e` + "\u0301" + `,           | true  | NULL       | NULL          |
+-----------+---------------+-------+------------+---------------+
`,
		TSV: "n\t名前\tok\tday\ttags\n-1.5\t日本語\ttrue\t2024-02-29\t" + `["a\\"b",null]` + "\n" +
			"NaN\ta\\tb\\r\\n\\\\\x1b\tfalse\t\\N\t[]\n\\N\t\t\\N\t0001-01-01\t\\N\n-Infinity\t=e\u0301,\ttrue\t\\N\t\\N\n",
		CSV:    csvStart + "-Infinity,\"'=e\u0301,\",true,,\n",
		RawCSV: csvStart + "-Infinity,\"=e\u0301,\",true,,\n",
		JSONL: `{"n":-1.5,"名前":"日本語","ok":true,"day":"2024-02-29","tags":["a\"b",null]}
{"n":"NaN","名前":"a\tb\u000d\n\\\u001b","ok":false,"day":null,"tags":[]}
{"n":null,"名前":"","ok":null,"day":"0001-01-01","tags":null}
{"n":"-Infinity","名前":"=e` + "\u0301" + `,","ok":true,"day":null,"tags":null}
`,
	} {
		if got, _, err := render(&Console{Format: format}, mixed()); got != want || err != nil {
			t.Errorf("%s: error %v, got\n%s\nwant\n%s", format, err, got, want)
		}
	}
}

func TestVertical(t *testing.T) {
	rows := result([]string{"n bigint", "名前 varchar"}, []string{"1", "a\nb"}, []string{"2", null})
	const want = "-[ RECORD 1 ]-\nn    | 1\n名前 | a\\nb\n-[ RECORD 2 ]-\nn    | 2\n名前 | NULL\n"
	if got, _, _ := render(&Console{Format: Vertical}, rows); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoRows(t *testing.T) {
	headers := map[Format]string{Table: "+---+\n| n |\n+---+\n", TSV: "n\n", CSV: "n\n", RawCSV: "n\n"}
	for _, format := range allFormats {
		if got, _, _ := render(&Console{Format: format}, result([]string{"n bigint"})); got != headers[format] {
			t.Errorf("%s: got %q, want %q", format, got, headers[format])
		}
		if got, _, _ := render(&Console{Format: format}, result(nil)); got != "" {
			t.Errorf("%s: got %q for a statement without a result", format, got)
		}
	}
}

func TestNothingReachesATerminalRaw(t *testing.T) {
	const text = "\x1b]0;title\x07\r\u009b2J\x9b\x7f\u2028"
	for _, format := range allFormats {
		rows := result([]string{text + " varchar"}, []string{text})
		got, _, _ := render(&Console{Format: format, StdoutIsTerminal: true}, rows)
		if lines := strings.ReplaceAll(got, "\n", ""); Visible(lines) != lines || strings.Count(got, "title") != 2 {
			t.Errorf("%s: got %q", format, got)
		}
	}
	if got, want := Visible(text+"\u202eé"), `\x1b]0;title\x07\r\u009b2J\x9b\x7f\u2028\u202eé`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFormulas(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+A1": "'+A1", "-2+3": "'-2+3", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1", "＝1": "'＝1",
		"\n=1": "\"'\n=1\"", "\tx": "\"'\tx\"", "a;=1": `"a;=1"`, "a=1": "a=1", "-12.5": "-12.5", "+4930123": "+4930123", "-": "-",
	} {
		got, notes, _ := render(&Console{Format: CSV}, result([]string{text + " varchar"}, []string{text}, []string{text}))
		if got != strings.Repeat(want+"\n", 3) || strings.Count(notes, "csv-raw") != strings.Count(want, "'") {
			t.Errorf("%q: got %q with the notes %q, want %q", text, got, notes, want)
		}
	}
}

func TestRepeatedNames(t *testing.T) {
	rows := result([]string{"a bigint", "a bigint", "a_2 bigint", "a bigint"}, []string{"1", "2", "3", "4"})
	if got, _, _ := render(&Console{Format: JSONL}, rows); got != `{"a":1,"a_3":2,"a_2":3,"a_4":4}`+"\n" {
		t.Errorf("got %s", got)
	}
}

func TestOtherReadersGetTheTextBack(t *testing.T) {
	letters := rapid.StringOf(rapid.SampledFrom([]rune("a ,;\"'\\\n\t\x00\x1b=é日😀\u2028")))
	for seed := range 300 {
		cells := rapid.SliceOfN(letters, 2, 2).Example(seed)
		write := func(format Format) []byte {
			text, _, _ := render(&Console{Format: format, NoHeader: true}, result([]string{"a varchar", "b char"}, cells))
			return []byte(text)
		}
		if got, err := stdcsv.NewReader(bytes.NewReader(write(RawCSV))).Read(); err != nil || !slices.Equal(got, cells) {
			t.Fatalf("csv: %q came back as %q, %v", cells, got, err)
		}
		var got struct{ A, B string }
		if err := json.Unmarshal(write(JSONL), &got); err != nil || got.A != cells[0] || got.B != cells[1] {
			t.Fatalf("jsonl: %q came back as %q, %v", cells, got, err)
		}
	}
}

func TestFailedResultNeverLooksWhole(t *testing.T) {
	broken := errors.New("broken")
	for format, want := range map[Format]string{
		Table: "+---+\n| n |\n+---+\n| 1 |\n" + incomplete, Vertical: "-[ RECORD 1 ]-\nn | 1\n" + incomplete, TSV: "n\n1\n",
	} {
		rows := result([]string{"n bigint"}, []string{"1"})
		rows.err = broken
		if got, _, err := render(&Console{Format: format}, rows); got != want || !errors.Is(err, broken) {
			t.Errorf("%s: got %q, %v; want %q", format, got, err, want)
		}
		rows.rows = nil
		if got, _, err := render(&Console{Format: format}, rows); got != "" || !errors.Is(err, broken) {
			t.Errorf("%s: got %q, %v before the first row", format, got, err)
		}
	}
}

func TestTablePages(t *testing.T) {
	rows := slices.Repeat([][]string{{"a"}}, 2*pageRows)
	got, _, _ := render(&Console{Format: Table}, result([]string{"t varchar"}, append(rows, []string{"wide"})...))
	want := "+---+\n| t |\n+---+\n" + strings.Repeat("| a |\n", 2*pageRows) + "+------+\n| t    |\n+------+\n| wide |\n+------+\n"
	if got != want {
		t.Errorf("the table ends with\n%s", got[len(got)-80:])
	}
	huge := strings.Repeat("x", 100_000)
	got, _, _ = render(&Console{Format: Table}, result([]string{"t varchar"}, []string{huge}, []string{"a"}))
	if !strings.Contains(got, huge) || len(got) > len(huge)+6*widestColumn {
		t.Errorf("one value of %d bytes gave a table of %d", len(huge), len(got))
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestEveryFormatStreams(t *testing.T) {
	for _, format := range allFormats {
		for text, most := range map[string]int{"short": 20_000, strings.Repeat("x", pageBytes): 1} {
			rows := result([]string{"t varchar"}, []string{text})
			rows.times = 100 * most
			err := rows.writeTo(t.Context(), new(Console), &sink{writer: closedPipe{}, format: format})
			if format.isLines() && most > 1 {
				most += mostPieces * fakeBatchRows
			}
			if !errors.Is(err, syscall.EPIPE) || rows.read > most {
				t.Errorf("%s: read %d rows of %d bytes, then %v", format, rows.read, len(text), err)
			}
		}
	}
}

func exportRows(times int) *fakeRows {
	rows := result([]string{"id bigint", "name varchar", "note varchar", "price decimal", "day date", "tags array"},
		[]string{"12345678", "user12345678", `a "quoted", longer	note, café`, "199.99", null, `["a","b"]`})
	rows.times = times
	return rows
}

func TestExportAllocatesNothingPerRow(t *testing.T) {
	for _, format := range []Format{TSV, CSV, RawCSV, JSONL} {
		c := &Console{Format: format, Stdout: io.Discard}
		allocations := testing.AllocsPerRun(1, func() {
			if err := exportRows(200_000).writeTo(t.Context(), c, stdoutOf(c)); err != nil {
				t.Error(err)
			}
		})
		if allocations > 2000 {
			t.Errorf("%s: %.0f allocations for 200,000 rows", format, allocations)
		}
	}
}

func BenchmarkRow(b *testing.B) {
	for _, format := range allFormats {
		b.Run(string(format), func(b *testing.B) {
			b.ReportAllocs()
			if err := exportRows(b.N).writeTo(b.Context(), new(Console), &sink{writer: io.Discard, format: format}); err != nil {
				b.Fatal(err)
			}
		})
	}
}
