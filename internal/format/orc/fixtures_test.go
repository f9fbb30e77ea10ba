package orc

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

func floatText(f float64) string {
	if f == float64(int(f)) {
		return fmt.Sprintf("%.1f", f)
	}
	return fmt.Sprint(f)
}

// formulas restates testdata/README.md: the text of each column for a key.
var formulas = map[string]func(k int) any{
	"c_boolean":  func(k int) any { return k%2 == 1 },
	"c_tinyint":  func(k int) any { return k%256 - 128 },
	"c_smallint": func(k int) any { return 10*k - 15000 },
	"c_integer":  func(k int) any { return 1000 * k },
	"c_bigint":   func(k int) any { return k * 1e10 },
	"c_real":     func(k int) any { return floatText(float64(k) / 4) },
	"c_double":   func(k int) any { return floatText(float64(k) / 8) },
	"c_decimal":  func(k int) any { return fmt.Sprintf("%d.%02d", 101*k/100, 101*k%100) },
	"c_date":     func(k int) any { return time.Date(2020, 1, 1+k, 0, 0, 0, 0, time.UTC).Format(time.DateOnly) },
	"c_varchar":  func(k int) any { return fmt.Sprint("v", k) },
	"c_char":     func(k int) any { return fmt.Sprint("c", k) },
	"c_binary":   func(k int) any { return fmt.Sprintf("%04x", k) },
	"c_timestamp": func(k int) any {
		return time.Date(2024, 1, 1, k, 0, 0, k%4*1e6, time.UTC).Format("2006-01-02 15:04:05.999")
	},
	"person": func(k int) any {
		if k%5 == 0 {
			return fmt.Sprintf(`{"name":"p%d","address":null}`, k)
		}
		return fmt.Sprintf(`{"name":"p%d","address":{"city":"city%d","zip":%d}}`, k, k%7, 10000+k)
	},
	"person.name": func(k int) any { return fmt.Sprint("p", k) },
	"person.address.zip": func(k int) any {
		if k%5 == 0 {
			return "null"
		}
		return 10000 + k
	},
	"tags": func(k int) any {
		return "[" + strings.Join([]string{fmt.Sprint(k), fmt.Sprint(k + 1), "null"}[:k%4], ",") + "]"
	},
	"scores": func(k int) any {
		entries := []string{fmt.Sprintf(`{"key":"s0","value":%d.0}`, k), fmt.Sprintf(`{"key":"s1","value":%d.5}`, k)}
		return "[" + strings.Join(entries[:k%3], ",") + "]"
	},
	"either": func(k int) any {
		if k%2 == 0 {
			return fmt.Sprintf(`{"tag":0,"value":%d}`, k)
		}
		return fmt.Sprintf(`{"tag":1,"value":"u%d"}`, k)
	},
}

var formulaFiles = map[string]int{
	"orc/none.orc": 240, "orc/zlib.orc": 240, "orc/snappy.orc": 240, "orc/lz4.orc": 240, "orc/zstd.orc": 240,
	"orc/dictionary.orc": 240, "orc/format_0_11.orc": 240, "orc/no_row_index.orc": 240, "orc/small.orc": 12,
	"warehouse/sample.db/typed/000000_0": 3000, "warehouse/sample.db/nested/000000_0": 60,
}

// expected returns what the formulas give for a column or a field.
func (f *testFile) expected(path string, rows int) []string {
	top, _, _ := strings.Cut(path, ".")
	position := slices.Index(f.root.Children, f.column(top))
	texts := make([]string, rows)
	for n := range texts {
		switch {
		case path == "n":
			texts[n] = fmt.Sprint(n)
		case path != "either" && n%19 == position, path == "either" && n == rows-1:
			texts[n] = "null"
		case path == "c_char" && f.column(path).Type.Length == 0:
			texts[n] = fmt.Sprintf("%-6s", formulas[path](n*1237%rows))
		default:
			texts[n] = fmt.Sprint(formulas[path](n * 1237 % rows))
		}
	}
	return texts
}

func eachFormulaColumn(t *testing.T, check func(t *testing.T, f *testFile, c *Column, want []string)) {
	for name, rows := range formulaFiles {
		t.Run(name, func(t *testing.T) {
			f := mustOpen(t, fixture(t, name))
			for _, field := range f.root.Type.Fields {
				paths := []string{field.Name}
				if field.Name == "person" {
					paths = append(paths, "person.name", "person.address.zip")
				}
				for _, path := range paths {
					check(t, f, f.column(path), f.expected(path, rows))
				}
			}
		})
	}
}

func TestFixturesWhole(t *testing.T) {
	eachFormulaColumn(t, func(t *testing.T, f *testFile, c *Column, want []string) {
		for _, batch := range []int{1, 7, vector.BatchRows} {
			f.expect(t, c, batch, nil, want)
		}
	})
}

func TestFixturesSparsely(t *testing.T) {
	eachFormulaColumn(t, func(t *testing.T, f *testFile, c *Column, want []string) {
		for _, oneIn := range []int{2, 9, 70} {
			order := rand.New(rand.NewPCG(uint64(c.ID), uint64(oneIn))).Perm(len(want))
			f.expect(t, c, 100, func(row int) bool { return order[row]%oneIn == 0 }, want)
		}
	})
}

func TestFixturesFromEachRowGroup(t *testing.T) {
	eachFormulaColumn(t, func(t *testing.T, f *testFile, c *Column, want []string) {
		for stripe, info := range f.Stripes {
			for group := range format.Groups(info.Rows, f.Stride) {
				r, err := f.reader(stripe, c)
				if err != nil {
					t.Fatal(err)
				}
				from, to := f.stripe.GroupRows(group)
				if group > 0 {
					if err := r.seek(group, 1); err != nil || r.row != from {
						t.Fatalf("column %d does not seek to group %d: %v", c.ID, group, err)
					}
				}
				var v vector.Vector
				if err := r.Read(&v, from, int(to-from), nil); err != nil {
					t.Fatal(err)
				}
				if got := appendTexts(nil, &v); !slices.Equal(got, want[from:to]) {
					t.Fatalf("column %d, group %d: got %v, want %v", c.ID, group, got, want[from:to])
				}
			}
			want = want[info.Rows:]
		}
	})
}

func TestReadingBackwards(t *testing.T) {
	f := mustOpen(t, fixture(t, "orc/small.orc"))
	r, err := f.reader(0, f.column("n"))
	if err != nil {
		t.Fatal(err)
	}
	var v vector.Vector
	if err := r.Read(&v, 0, 5, nil); err != nil {
		t.Fatal(err)
	}
	want := string(v.AppendText(nil, 3))
	if err := r.Read(&v, 3, 1, nil); err != nil || string(v.AppendText(nil, 0)) != want {
		t.Errorf("got %s, %v, want %s", v.AppendText(nil, 0), err, want)
	}
}

func TestFileWithoutRows(t *testing.T) {
	f := mustOpen(t, fixture(t, "orc/no_rows.orc"))
	if got := f.root.Type.String(); got != "row(n integer, name varchar)" || len(f.Stripes) != 0 {
		t.Errorf("got %s and %d stripes", got, len(f.Stripes))
	}
}

func TestRootThatIsNoStruct(t *testing.T) {
	f := mustOpen(t, fixture(t, "orc/bigint_root.orc"))
	f.expect(t, f.root, 4, nil, strings.Fields("0 1 4 null 16 25 36 49 64 81"))
}

func TestDemoTables(t *testing.T) {
	animals := mustOpen(t, fixture(t, "warehouse/database.db/animals/000000_0"))
	name := animals.column("name")
	animals.expect(t, name, 10, nil, strings.Fields("Ant Crab Whale Ape Monkey Tiger Bear Lion Zebra Cat Otter Wolf"))
	for stripe := range 4 {
		if b := animals.StripeBounds(stripe, name); b.Min.Text >= "Monkey" || b.Max.Text <= "Monkey" {
			t.Errorf("stripe %d has the range %q to %q", stripe, b.Min.Text, b.Max.Text)
		}
	}
	for region := range 5 {
		rows, err := readAll(fixture(t, fmt.Sprintf("warehouse/hindex.db/users/regionkey=%d/000000_0", region)))
		if err != nil || len(rows) != 1200 {
			t.Fatalf("got %d rows and %v", len(rows), err)
		}
		for _, row := range rows {
			var id int
			_, err := fmt.Sscanf(row, `{"id":%d`, &id)
			phone := 100_000_000 + ((23_456_789+(id-4242)*7_654_321)%50_000_000+50_000_000)%50_000_000
			if err != nil || row != fmt.Sprintf(`{"id":%d,"name":"user%[1]d","phone":%d}`, id, phone) {
				t.Fatalf("got the row %s", row)
			}
		}
	}
}
