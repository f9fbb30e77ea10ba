package engine

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// smallLimit keeps lists of over 16,384 members as bare keys.
const smallLimit = 8 << 20

// repeatForm joins count copies of a form, in which # stands for the copy's number.
func repeatForm(form string, count int, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.ReplaceAll(form, "#", fmt.Sprint(i))
	}
	return strings.Join(parts, separator)
}

func TestLongListsFitASmallLimit(t *testing.T) {
	l := newLake(t, Config{MemoryLimit: smallLimit})
	l.write("t/p=1/0", idFile(-1, 5, 99_999))
	l.write("t/p=100000/0", idFile(100_000))
	const size = 100_000
	numbers := repeatForm("#", size, ", ")
	l.want("SELECT count(*), sum(a), max(b) FROM (VALUES "+repeatForm("(#, 'u#')", size, ",\n")+") AS v (a, b)", "100000|4999950000|u99999")
	l.want("SELECT id FROM t WHERE id IN ("+numbers+")", "5", "99999")
	l.want("SELECT id FROM t WHERE id IN (VALUES "+numbers+")", "5", "99999")
	l.want("SELECT id FROM t WHERE "+repeatForm("id = #", size, " OR "), "5", "99999")
	if r := l.want("SELECT max(id) FROM t WHERE p IN ("+numbers+")", "99999"); r.FilesOpened != 1 {
		t.Errorf("%d files were opened, of which one is in a listed partition", r.FilesOpened)
	}

	keys := span(0, size)
	args := make([]any, size)
	for i, key := range keys {
		args[i] = key
	}
	bySlice := l.run("SELECT id FROM t WHERE id IN (-1, ?)", keys)
	byMarks := l.run("SELECT id FROM t WHERE id IN (-1, "+repeatForm("?", size, ",")+")", args...)
	if want := "-1\n5\n99999"; bySlice.String() != want || byMarks.String() != want {
		t.Errorf("got %q and %q", bySlice, byMarks)
	}
	l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE id IN ("+numbers+")", ErrLimit, "--memory-limit")
}

func TestBareKeysAnswerLikeAnOrdinaryList(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	tight, roomy := newLake(t, Config{MemoryLimit: smallLimit}), newLake(t, Config{})
	for _, c := range []struct{ rows, member, want string }{
		{"-1, 0, 10, 15, 199990, 200000, NULL", "#0", "false true true false true false NULL"},
		{"1, 2", "#.5", "false false"},
		{"-0e0, 1e0, 0.5e0, DOUBLE 'NaN', NULL", "#", "true true false false NULL"},
		{"1.50, 1.51, -1.50", "#.5", "true false false"},
		{"'', 'u7', 'u07', 'v', NULL", "'u#'", "false true false false NULL"},
		{"CHAR 'u7  ', CHAR 'u'", "'u# '", "true false"},
		{"TIMESTAMP '2024-01-01 00:00:00 UTC' AT TIME ZONE 'Asia/Tokyo', TIMESTAMP '2024-01-01 09:00:00 UTC'",
			"TIMESTAMP '2024-01-01 01:00:00.# +01:00'", "true false"},
	} {
		list := repeatForm(c.member, 20_000, ", ")
		for _, operand := range []string{"x", "coalesce(x, x)"} {
			query := func(members string) string {
				return "SELECT " + operand + " IN (" + members + ") FROM (VALUES " + c.rows + ") AS v (x)"
			}
			for _, l := range []*lake{tight, roomy} {
				l.want(query(list), strings.Fields(c.want)...)
				l.want(query(list+", NULL"), strings.Fields(strings.ReplaceAll(c.want, "false", "NULL"))...)
			}
		}
	}
}

func TestBareKeysPruneByTheirRange(t *testing.T) {
	l := newLake(t, Config{MemoryLimit: smallLimit})
	file := orctest.File{Columns: []types.Field{field("id", types.BigInt)}, StripeRows: 1, Statistics: true}
	file.Rows = [][]any{{-10}, {10}, {15}, {900_000}}
	l.write("t/0", file.Bytes())
	for members, stripes := range map[int]int64{1000: 1, 20_000: 2} {
		if r := l.want("SELECT id FROM t WHERE id IN ("+repeatForm("#0", members, ", ")+")", "10"); r.StripesRead != stripes {
			t.Errorf("%d members: %d stripes were read, want %d", members, r.StripesRead, stripes)
		}
	}
}

func TestLiteralRowsComeToTheTypeOfTheirColumn(t *testing.T) {
	l := newLake(t, Config{})
	for rows, want := range map[string]string{
		"1.5, 2.50, '3.125', NULL, 1 + 3, 5": "1.500 2.500 3.125 NULL 4.000 5.000",
		"'7', NULL, 2, 3000000000, 1e0, 0":   "7.0 NULL 2.0 3000000000.0 1.0 0.0",
		"'a ', CHAR 'b', 'c'":                "a b c",
		"NULL, NULL, ARRAY[1]":               "NULL NULL [1]",
	} {
		l.want("VALUES "+rows, strings.Fields(want)...)
	}
	l.want("VALUES DATE '2024-01-02', '2024-01-03', TIMESTAMP '2024-01-04 05:00'", "2024-01-02 00:00:00", "2024-01-03 00:00:00", "2024-01-04 05:00:00")
	l.wantError("VALUES 1, 2, TRUE, 3", ErrInvalid, "1:14", "cannot combine integer with boolean")
	l.wantError("VALUES 1, 'x', 3", ErrValue, "1:11")
	l.wantError("VALUES "+strings.Repeat("9", 38)+", 0.5, 1", ErrValue, "1:8")
}

func TestStatementPastTheLimitIsRefusedAndGivesAllBack(t *testing.T) {
	l := newLake(t, Config{MemoryLimit: smallLimit})
	l.write("t/0", idFile(1))
	wide := "(SELECT " + repeatForm("# AS c#", 100, ", ") + ")"
	for _, statement := range []string{
		"SELECT 1 /*" + strings.Repeat(" ", 2*smallLimit) + "*/",
		"SELECT '" + strings.Repeat("x", smallLimit/2) + "'",
		"VALUES '" + strings.Repeat("x", smallLimit/2) + "', ''",
		"VALUES " + strings.Repeat("1,", smallLimit/4) + "1",
		"SELECT " + repeatForm("id + #", 20_000, ", ") + " FROM t",
		"SELECT CASE id " + repeatForm("WHEN # THEN #", 20_000, " ") + " END FROM t",
		"SELECT 1 FROM t WHERE " + repeatForm("id > #", 20_000, " OR "),
		"SELECT ARRAY[" + repeatForm("#", 100_000, ", ") + "]",
		"SELECT a" + strings.Repeat(".a", 1_000_000),
		repeatForm("TABLE t", 5000, " UNION ALL "),
		// These are short, but their plans are not.
		"SELECT " + repeatForm("*", 200, ", ") + " FROM " + wide,
		"WITH w AS " + wide + repeatForm("TABLE w", 200, " UNION ALL "),
		"SELECT * FROM (" + repeatForm("TABLE t", 200, " UNION ALL ") + ") WHERE " + repeatForm("id > #", 200, " OR "),
		"SELECT " + repeatForm("rank() OVER (ORDER BY id + #)", 400, ", ") + " FROM t",
	} {
		l.wantError(statement, ErrLimit, "the statement needs more memory", "--memory-limit")
	}
	if _, err := l.try("SELECT 1 IN (?)", span(0, smallLimit/2)); !errors.Is(err, ErrLimit) {
		t.Errorf("a long slice: %v", err)
	}
	for range 3 {
		l.want("SELECT 1 /*"+strings.Repeat(" ", smallLimit)+"*/", "1")
	}
}

func TestWideExpressionsAreEvaluatedInSmallBatches(t *testing.T) {
	l := newLake(t, Config{})
	const from = " FROM UNNEST(sequence(1, 4000)) AS u (id)"
	rows, err := l.db.Query(t.Context(), "SELECT "+repeatForm("id + #", 1000, ", ")+from)
	must(t, err)
	defer rows.Close()
	var count, sum int64
	for more := true; more; more = rows.advance() {
		if size := rows.lent.Size(); size > 5<<20 {
			t.Fatalf("a batch has %d bytes", size)
		}
		for _, value := range rows.lent.Columns[999].Ints {
			count, sum = count+1, sum+value
		}
	}
	if want := int64(4000*4001/2 + 4000*999); count != 4000 || sum != want {
		t.Errorf("%d rows with the sum %d, want %d", count, sum, want)
	}
	l.want("SELECT sum(if(id > 1, greatest("+repeatForm("id + #", 1000, ", ")+")))"+from, fmt.Sprint(sum-1000))
}

func TestManyKeysAndTermsKeepTheirMeaning(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/0", idFile(1, 70, 1, 200))
	sums := repeatForm("id + #", 100, ", ")
	l.want("SELECT id + 99, id + 3, count(*) FROM t GROUP BY "+sums+" ORDER BY id + 99 DESC, "+sums, "299|203|1", "169|73|1", "100|4|2")
	l.wantError("SELECT id - 1 FROM t GROUP BY "+sums, ErrInvalid, "must be in GROUP BY")
	l.want("SELECT "+repeatForm("max(id + #)", 100, " + ")+" - max(id + 99) FROM t", "24651")
	l.want("SELECT id FROM t WHERE "+repeatForm("id <> 2 + #", 100, " AND "), "1", "1", "200")
	l.want("SELECT contains(a, 99), contains(a, 100), a[100] FROM (SELECT ARRAY["+repeatForm("#", 100, ", ")+"] AS a)", "true|false|99")
}
