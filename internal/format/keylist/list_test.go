package keylist

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

func contentOf(text string) format.Content {
	return func(context.Context) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
}

// table returns the titles in brackets, the names and then each row, with ~ for NULL.
func table(ctx context.Context, name string, content format.Content, named ...string) (string, error) {
	head, err := ReadHead(ctx, name, content)
	if err != nil {
		return "", err
	}
	l := head.Infer()
	if named != nil {
		l = head.Naming(named)
	}
	if l == nil {
		return "no such header", nil
	}
	if err := l.Check(ctx); err != nil {
		return "", err
	}
	var lines []string
	for _, title := range l.Titles {
		lines = append(lines, "["+title.String()+"]")
	}
	lines = append(lines, strings.Join(types.Names(l.Columns), "|"))
	var positions []int
	for i := range l.Columns {
		positions = append(positions, i)
	}
	limits := tuning.Default()
	limits.BatchRows = 2
	err = l.Read(tuning.With(ctx, limits), positions, func(b *vector.Batch) error {
		for row := range b.Len {
			cells := slices.Repeat([]string{"~"}, len(b.Columns))
			for i, column := range b.Columns {
				if !column.IsNull(row) {
					cells[i] = string(column.Bytes(row))
				}
			}
			lines = append(lines, strings.Join(cells, "|"))
		}
		return nil
	})
	return strings.Join(lines, " / "), err
}

func utf16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	const clean = "id|name / 007|Zoë / 8|~ / 9|Bo"
	for _, c := range []struct{ name, text, want string }{
		{"a.csv", "id,name\n007,Zoë\n8,\n9,Bo\n", clean},
		{"A.CSV", "\ufeffid;name\r\n007;Zoë\r\n;\r\n8\r\n\r\n9;Bo", clean},
		{"a.csv", "id,name\r007,Zoë\r8,\r9,Bo\r", clean},
		{"a.csv", utf16(t, unicode.LittleEndian, unicode.UseBOM, "id\tname\r\n007\tZoë\r\n8\t\r\n9\tBo\r\n"), clean},
		{"a.tsv", utf16(t, unicode.BigEndian, unicode.UseBOM, "id\tname\n007\tZoë\n8\n9\tBo"), clean},
		{"a.tsv", "id,name\n007,Zoë\n8\n9,Bo", clean},
		{"a.csv", "\n,,\n id , \"name\",,\n\u00a0007\u200b, \"Zoë\",,\n8, ,,,\n9,Bo", clean},
		{"a.csv", "sep=;\nid;name\n007;Zoë\n8\n9;Bo", clean},
		{"a.csv", "\"SEP=|\"\nid|name\n007|Zoë\n8\n9|Bo", clean},
		{"a.csv", "sep=\t\nid\tname\n007\tZoë\n8\n9\tBo", clean},
		{"a.csv", "May,\nBy a@b.c,\n,\nid,name\n007,Zoë\n8\n9,Bo", "[May] / [By a@b.c] / " + clean},
		{"a.csv", "May, June\n\nid;name\n007;Zoë\n8\n9;Bo", "[May, June] / " + clean},
		{"a.tsv", "May\nid\tname\n007\tZoë\n8\n9\tBo", "[May] / " + clean},
		{"a.csv", "id;sum, net\n1;2,5\n", "id|sum, net / 1|2,5"},
		{"a.csv", "id,tags\n1,a;b\n2,c;d\n", "id|tags / 1|a;b / 2|c;d"},
		{"a.csv", "id,note\n1,\"a,\n\"\"b\"\"\"\n", "id|note / 1|a,\n\"b\""},
		{"a.tsv", "a\tb\tc\n1\t\t3\n", "a|b|c / 1|~|3"},
		{"a.csv", "id;\n1;\n2;\n", "id / 1 / 2"},
		{"a.csv", ",id,\n0,1,x\n", "_col0|id|_col2 / 0|1|x"},
		{"a.csv", "1,\n2,x\n", "_col0|_col1 / 1|~ / 2|x"},
		{"a.csv", "Bo,a@b.c\n", "_col0|_col1 / Bo|a@b.c"},
		{"a.csv", "-1.5E+3\n", "_col0 / -1.5E+3"},
		{"a.csv", "NaN\nx\n", "NaN / x"},
		{"a.tsv", "name\nLee, Bo\nWu, Al\n", "name / Lee, Bo / Wu, Al"},
		{"a.csv", "name\nBo\nAl;Jo\nCy\n", "name / Bo / Al;Jo / Cy"},
		{"a.csv", "", "_col0"},
		{"a.txt", "id\r\n\r\n \"a,b\" \nsep=;", "value / id / a,b / sep="},
		{"a.txt", "", "value"},
	} {
		byBytes := func(context.Context) (io.ReadCloser, error) {
			return io.NopCloser(iotest.OneByteReader(strings.NewReader(c.text))), nil
		}
		for _, content := range []format.Content{contentOf(c.text), byBytes} {
			if got, err := table(t.Context(), c.name, content); got != c.want || err != nil {
				t.Errorf("%s %q\n got %q, %v\nwant %q", c.name, c.text, got, err, c.want)
			}
		}
	}
}

func TestFlawsNameTheirLine(t *testing.T) {
	wide := utf16(t, unicode.LittleEndian, unicode.UseBOM, "1\n22")
	for _, c := range []struct {
		name, text string
		kind       error
		want       string
	}{
		{"a.csv", "id,name\r\n1,M\xfcller\r\n", fault.ErrCorrupt, "a.csv: line 2 is not UTF-8"},
		{"a.txt", "\ufeff1\r2\rM\xfcller", fault.ErrCorrupt, "line 3 is not UTF-8"},
		{"a.txt", utf16(t, unicode.LittleEndian, unicode.IgnoreBOM, "1\n"), fault.ErrCorrupt, "save the file as UTF-8"},
		{"a.txt", wide[:len(wide)-1], fault.ErrCorrupt, "line 2 is not UTF-8"},
		{"a.csv", "sep=,\nMay,\nid,name\n\n1,\"a\nb\"\n2,Lee,,Bo\n", fault.ErrCorrupt, "line 7 has the surplus cell 'Bo'"},
		{"a.csv", "id\n1,5\n", fault.ErrCorrupt, "line 2 has the surplus cell '5'"},
		{"a.csv", "id\n1\n2\nx,y\n", fault.ErrCorrupt, "line 4 has the surplus cell 'y'"},
		{"a.csv", "name\nBo\nLee, Al\nCy\n", fault.ErrCorrupt, "line 3 has the surplus cell 'Al'"},
		{"a.csv", strings.Repeat("x\n", mostTitles+1) + "a,b\n", fault.ErrCorrupt, "line 22 has the surplus"},
		{"a.csv", "id\n" + strings.Repeat("1\n", 2*sampleRows) + "1,2\n", fault.ErrCorrupt, "line 202 has the surplus"},
		{"a.csv", "May,\nid,name\n1,\"Bo\n2,Al\n", fault.ErrCorrupt, "line 3: a quote"},
		{"a.tsv", "id\tname\n1\t5\" disk\n", fault.ErrCorrupt, "line 2: a quote"},
		{"a.csv", "id\n\n\"1\n" + strings.Repeat("2\n", maxRowSize), fault.ErrLimit, "line 3: the row is over the limit of 1 MiB"},
		{"a.txt", "1\n" + strings.Repeat("2", 2*maxRowSize), fault.ErrLimit, "line 2: the row is over"},
		{"a.csv", strings.Repeat("1,", mostColumns+1), fault.ErrLimit, "16384 columns"},
	} {
		_, err := table(t.Context(), c.name, contentOf(c.text))
		if !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q\n got %v\nwant %s", c.text, err, c.want)
		}
	}
}

func TestFailedReadIsNoEnd(t *testing.T) {
	failure := errors.New("the disk is gone")
	content := func(context.Context) (io.ReadCloser, error) {
		return io.NopCloser(io.MultiReader(strings.NewReader("id\n1\n2"), iotest.ErrReader(failure))), nil
	}
	for _, name := range []string{"a.csv", "a.txt"} {
		if _, err := table(t.Context(), name, content); !errors.Is(err, failure) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestStreamOutlivesACancelledWait(t *testing.T) {
	source, sink := io.Pipe()
	content := format.StreamContent(source, memory.NewPool(1<<20).NewAccount().Reserve("the list"))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := table(cancelled, "-", content); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, err := io.WriteString(sink, "1\n2\n"); err != nil {
		t.Fatal(err)
	}
	_ = sink.Close()
	if got, err := table(t.Context(), "-", content); got != "value / 1 / 2" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}
