package engine

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// sqlCase is a statement in a text file, with the lines that follow it. Those are its rows, each
// after "> ", or its error as "! kind message". Lines that start with # are comments.
type sqlCase struct {
	line      int
	statement string
	want      []string
}

func readSQLCases(t *testing.T, path string) (cases []sqlCase) {
	text, err := os.ReadFile(path)
	must(t, err)
	for i, line := range strings.Split(string(text), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '>' || line[0] == '!':
			cases[len(cases)-1].want = append(cases[len(cases)-1].want, line)
		case line[0] == ' ':
			cases[len(cases)-1].statement += "\n" + line
		default:
			cases = append(cases, sqlCase{line: i + 1, statement: line})
		}
	}
	return cases
}

var sqlErrorKinds = map[string]error{
	"syntax": ErrSyntax, "not-found": ErrNotFound, "unsupported": ErrUnsupported,
	"invalid": ErrInvalid, "value": ErrValue, "limit": ErrLimit,
}

// sqlOutcome runs a statement and returns what a case has after it.
func sqlOutcome(l *lake, statement string) (lines []string) {
	r, err := l.try(statement)
	if err == nil {
		for _, row := range r.rows {
			lines = append(lines, "> "+row)
		}
		return lines
	}
	for name, kind := range sqlErrorKinds {
		if errors.Is(err, kind) {
			return []string{"! " + name + " " + err.Error()}
		}
	}
	return []string{"! " + err.Error()}
}

func TestSQLCases(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("testdata/sql/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	threadCounts := []int{4, 1}
	if testing.Short() {
		threadCounts = threadCounts[:1] // one thread shows the race detector nothing more
	}
	for _, path := range paths {
		for _, threads := range threadCounts {
			t.Run(fmt.Sprintf("%s/threads=%d", filepath.Base(path), threads), func(t *testing.T) {
				l := newLake(t, Config{Warehouse: fixtures, Threads: threads})
				for _, c := range readSQLCases(t, path) {
					if got := sqlOutcome(l, c.statement); !slices.Equal(got, c.want) {
						t.Errorf("%s:%d: %s\n got %q\nwant %q", path, c.line, c.statement, got, c.want)
					}
				}
			})
		}
	}
}

func TestSQLCasesCallEveryFunction(t *testing.T) {
	var statements strings.Builder
	paths, err := filepath.Glob("testdata/sql/*.txt")
	must(t, err)
	for _, path := range paths {
		for _, c := range readSQLCases(t, path) {
			statements.WriteString(c.statement)
		}
	}
	for _, name := range sqlFunctionNames(t) {
		if !strings.Contains(statements.String(), " "+name+"(") {
			t.Errorf("no case calls %s", name)
		}
	}
}

func sqlFunctionNames(t *testing.T) []string {
	names := newLake(t, Config{}).run("SHOW FUNCTIONS").rows
	if len(names) == 0 {
		t.Fatal("SHOW FUNCTIONS lists nothing")
	}
	for i, row := range names {
		names[i], _, _ = strings.Cut(row, "|")
	}
	return names
}

func TestTopNIsTheStartOfTheFullSort(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures, Threads: 4})
	for _, query := range []string{
		"SELECT n FROM typed ORDER BY c_tinyint",
		"SELECT n FROM typed ORDER BY c_boolean DESC NULLS FIRST, c_varchar",
		"SELECT n FROM typed ORDER BY c_double / (n % 3) * (n % 2) NULLS FIRST, c_decimal DESC",
		"SELECT id FROM users ORDER BY phone % 10 DESC",
		"SELECT id FROM users ORDER BY regionkey DESC, name",
		"SELECT id % 2000, count(*) FROM users GROUP BY 1 ORDER BY max(phone)",
	} {
		all := l.run(query).rows
		for _, window := range [][2]int{{0, 1}, {0, 10}, {7, 3}, {1, 600}, {1500, 100}, {len(all) - 2, 5}} {
			offset, limit := window[0], window[1]
			l.want(fmt.Sprintf("%s OFFSET %d LIMIT %d", query, offset, limit), all[offset:min(offset+limit, len(all))]...)
		}
	}
}

func TestIndexOnAStructFieldPrunes(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	// The key lies between the field's bounds, so statistics cannot rule it out.
	const absent = "SELECT n FROM nested WHERE person.address.city = 'city1x'"
	if r := l.want(absent); r.StripesRead == 0 {
		t.Fatal("no stripe is read even without an index")
	}
	l.run("CREATE INDEX by_city USING bloom ON nested (person.address.city)")
	if r := l.want(absent); r.StripesRead != 0 {
		t.Errorf("read %d stripes for a key that is absent", r.StripesRead)
	}
	l.want("SELECT n FROM nested WHERE person.address.city = 'city0' AND n < 7", "2", "4", "6")
}

func TestCurrentDateIsToday(t *testing.T) {
	l := newLake(t, Config{})
	before := time.Now().Format(time.DateOnly)
	got := l.run("SELECT current_date").String()
	if got != before && got != time.Now().Format(time.DateOnly) {
		t.Errorf("current_date is %s on %s", got, before)
	}
}
