package engine

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func sqlReference(t *testing.T) string { return docPage(t, "sql.md") + docPage(t, "functions.md") }

func docPage(t *testing.T, name string) string {
	text, err := os.ReadFile("../docs/" + name)
	must(t, err)
	return string(text)
}

// In a block of SQL, each statement ends with a semicolon, and the comments after it are its rows or its error.
func TestSQLReferenceStatements(t *testing.T) {
	for _, page := range []string{"sql.md", "functions.md", "joins.md", "tables.md", "indexes.md"} {
		t.Run(page, func(t *testing.T) { runExamples(t, fixtures, docPage(t, page)) })
	}
}

func TestFilesPage(t *testing.T) {
	runExamples(t, "../testdata", docPage(t, "files.md"))
}

func TestAcidPage(t *testing.T) {
	l := newLake(t, Config{})
	l.writeBelow("crm.db/users", smallAcidTable())
	runExamples(t, l.warehouse(), docPage(t, "acid.md"))
}

func TestIcebergPage(t *testing.T) {
	events := newIcebergTable(newLake(t, Config{}))
	events.put = func(path string, data []byte) { events.write("shop.db/events/"+path, data) }
	events.metadata["refs"] = object{"audit": icebergRef("tag", 1)}
	events.commitOn(1, "append", events.ids("rows", 1, 1, 2, 3))
	events.commitOn(8, "delete", events.deletes("deletes", 1, "rows", 0))
	runExamples(t, events.warehouse(), docPage(t, "iceberg.md"))
}

func TestDeltaPage(t *testing.T) {
	l := newLake(t, Config{})
	users := dt.New(func(path string, data []byte) { l.write("crm.db/users/"+path, data) })
	info := func(operation string, day int) dt.Object {
		return dt.Object{"commitInfo": dt.Object{"operation": operation, "inCommitTimestamp": time.Date(2025, 3, day, 9, 0, 0, 0, time.UTC).UnixMilli()}}
	}
	users.Commit(info("WRITE", 1), dt.Add(users.IDs("rows", 1, 2, 3)))
	users.Commit(append(users.Delete("rows", dt.Inline(0)), info("DELETE", 8))...)
	runExamples(t, l.warehouse(), docPage(t, "delta.md"))
}

func TestListsAndRecipes(t *testing.T) {
	ofShop, ofText, _ := strings.Cut(docPage(t, "recipes.md"), "-w testdata/raw")
	runExamples(t, "../testdata/shop", docPage(t, "lists.md")+docPage(t, "find.md")+ofShop)
	runExamples(t, "../testdata/raw", docPage(t, "text.md")+ofText)
}

func runExamples(t *testing.T, warehouse, pages string) {
	blocks := regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllStringSubmatch(pages, -1)
	if len(blocks) == 0 {
		t.Fatal("no examples")
	}
	example := regexp.MustCompile(`(?s:(.*?));\n((?:-- .*\n)*)`)
	for _, block := range blocks {
		if rest := example.ReplaceAllString(block[1], ""); rest != "" {
			t.Errorf("not an example: %q", rest)
		}
		l := newLake(t, Config{Warehouse: warehouse})
		for _, parts := range example.FindAllStringSubmatch(block[1], -1) {
			statement, got := strings.TrimSpace(parts[1]), ""
			r, err := l.try(statement)
			for _, row := range r.rows {
				got += "-- " + strings.ReplaceAll(row, "|", " | ") + "\n"
			}
			if err != nil {
				got = "-- error: " + err.Error() + "\n"
			}
			got = strings.ReplaceAll(got, l.warehouse()+"/", "…/")
			if withoutTimings(got) != withoutTimings(parts[2]) {
				t.Errorf("%s\ngot\n%swant\n%s", statement, got, parts[2])
			}
		}
	}
}

// withoutTimings hides the figures of EXPLAIN ANALYZE that differ from run to run.
func withoutTimings(output string) string {
	return regexp.MustCompile(`\d+\.\d+ ms\b`).ReplaceAllString(output, "… ms")
}

// Elsewhere, an example is `expression` → `value`.
func TestSQLReferenceExpressions(t *testing.T) {
	text := sqlReference(t)
	examples := regexp.MustCompile("`([^`]+)` → (?:`([^`]+)`|an error)").FindAllStringSubmatch(text, -1)
	if arrows := strings.Count(text, "→"); len(examples) == 0 || len(examples) != arrows {
		t.Fatalf("%d examples for %d arrows", len(examples), arrows)
	}
	l := newLake(t, Config{})
	for _, parts := range examples {
		statement, want := "SELECT "+strings.ReplaceAll(parts[1], `\|`, "|"), parts[2]
		if want == "" {
			l.wantError(statement, ErrValue)
		} else if r, err := l.try(statement); err != nil || !slices.Equal(r.rows, []string{want}) {
			t.Errorf("%s\n got %q, %v\nwant %s", statement, r.rows, err, want)
		}
	}
}

func TestSQLReferenceListsEveryFunction(t *testing.T) {
	var documented []string
	for _, cell := range regexp.MustCompile("(?m)^\\| `[^|]*").FindAllString(docPage(t, "functions.md"), -1) {
		for _, name := range regexp.MustCompile("`(\\w+)").FindAllStringSubmatch(cell, -1) {
			documented = append(documented, name[1])
		}
	}
	slices.Sort(documented)
	if documented, listed := slices.Compact(documented), sqlFunctionNames(t); !slices.Equal(documented, listed) {
		t.Errorf("documented: %v\nlisted: %v", documented, listed)
	}
}
