package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

// keyedLake has a table t with a folder of the key k for each value, whose one row has its place, from 1, as id.
func keyedLake(t *testing.T, values string) *lake {
	l := newLake(t, Config{})
	for i, value := range strings.Split(values, ",") {
		l.write("t/k="+value+"/f", idFile(i+1))
	}
	return l
}

// wantIDs checks a condition where it prunes partitions, and where it is applied to rows in each way.
func (l *lake) wantIDs(condition, ids string) result {
	l.Helper()
	want := strings.Fields(ids)
	l.want("SELECT id FROM t WHERE ("+condition+") OR id < 0 ORDER BY id", want...)
	l.want("SELECT id FROM (SELECT * FROM t LIMIT 100) WHERE "+condition+" ORDER BY id", want...)
	l.want("SELECT id FROM t GROUP BY id, k HAVING "+condition+" ORDER BY id", want...)
	return l.want("SELECT id FROM t WHERE "+condition+" ORDER BY id", want...)
}

func TestKeyIsReadAsItsPlaceNeeds(t *testing.T) {
	const null = ",__HIVE_DEFAULT_PARTITION__"
	for values, conditions := range map[string]map[string]string{
		"2024-01-05,2024-02-01" + null: {
			"k LIKE '2024-01%'": "1", "substr(k, 1, 7) || '!' = '2024-02!'": "2", "length(k) = 10": "1 2", "month(k) = 2": "2",
			"k < '2024-02'": "1", "'2024-02' <= k": "2", "k > '2024'": "1 2", "k <= '2024-01'": "", "k = '2024-2-1'": "2",
			"k BETWEEN '2024-01' AND '2024-01-31'": "1", "k IN ('2024-02', '2024-01-05')": "1", "k NOT IN ('2024-02')": "1 2",
			"k IS DISTINCT FROM '2024'": "1 2 3", "coalesce(k, DATE '2024-01-05') = k": "1 2",
		},
		"20240105,20240201" + null: {
			"k >= '202402'": "2", "k < '2025'": "1 2", "k LIKE '%05'": "1", "k > 202402": "1 2", "k = '20240105'": "1",
			"nullif(k, 0) >= '202402'": "2",
			// What is computed from a key is a number like any other.
			"k + 0 >= '202402'": "1 2", "k + k >= '5'": "1 2", "abs(k) >= '3'": "1 2", "CAST(k AS bigint) >= '202402'": "1 2",
		},
		"2024010523,2024010600": {"k >= '20240106'": "2", "k < '202402'": "1 2"},
		"12345678,99999999":     {"k > '5'": "1 2", "k LIKE '9%'": "2"},
		"true,false" + null:     {"k": "1", "NOT k": "2", "k = false": "2", "k IS NOT TRUE": "2 3", "if(k, 1, 0) = 1": "1", "k = 'true'": "1"},
		"9.25,10.50" + null: {
			"k > 9.5": "2", "k > 9": "1 2", "k = 9": "", "k IN (10.5, 3)": "2", "k * 2 = 21": "2", "k < 1e1": "1", "k > '9'": "1",
			"9.25 IN (SELECT k FROM t) AND k IN (SELECT 10.5)": "2", "9 NOT IN (SELECT k FROM t WHERE k > 0) AND k > 0": "1 2",
		},
		"1.0E-4,2.5": {"k < 1": "1"},
		"2024-01-01 10%3A00%3A00,2024-01-02 10%3A00%3A00": {
			"k >= TIMESTAMP '2024-01-02 00:00:00'": "2", "k > DATE '2024-01-02'": "2", "k = DATE '2024-01-02'": "",
		},
		"2024-01-05,unknown": {"k <> 'unknown' AND k = DATE '2024-01-05'": "1"},
		"7,none":             {"k <> 'none' AND k / 2 = 3": "1"},
	} {
		l := keyedLake(t, values)
		for condition, ids := range conditions {
			if r := l.wantIDs(condition, ids); int(r.Files) != len(r.rows) && !strings.Contains(condition, "SELECT") {
				t.Errorf("%s on %s: %d files are left for %d rows", condition, values, r.Files, len(r.rows))
			}
		}
	}
}

func TestKeyThatIsNotOfATypeFails(t *testing.T) {
	for _, c := range []struct{ values, condition, named string }{
		{"2024-01-05,unknown", "k = DATE '2024-01-05'", "k=unknown"},
		{"2024-01-05,unknown", "CAST(k AS date) IS NULL", "k=unknown"},
		{"2024-01-05,unknown", "current_date IN (SELECT k FROM t)", "k=unknown"},
		{"1.5,n%2Fa", "k IN (1, 2)", "k=n%2Fa"},
		{"true,maybe", "k", "k=maybe"},
		{"20240105", "k >= '2024-02-01'", "2024-02-01"},
		{"2024-01-05", "k >= '202402'", "202402"},
		{"2024-01-05", "k >= ''", "date"},
	} {
		l := keyedLake(t, c.values)
		l.wantError("SELECT id FROM t WHERE "+c.condition, ErrValue, c.named)
		l.wantError("SELECT id FROM (SELECT * FROM t LIMIT 9) WHERE "+c.condition, ErrValue, c.named)
	}
	l := keyedLake(t, "06")
	l.wantError("SELECT id FROM t WHERE id LIKE '1'", ErrInvalid, "bigint")
	l.wantError("SELECT contains(ARRAY[k], 6) FROM t", ErrInvalid, "contains")
}

func TestFileOutsideTheFoldersOfAKeyGivesItsOwn(t *testing.T) {
	for _, c := range []struct {
		folders    string
		stored     types.Kind
		value      string
		kind       string
		conditions map[string]string
	}{
		{"5,20", types.Integer, "7", "bigint", map[string]string{"k = 7": "3", "k = 5": "1", "k > 6": "2 3", "k IS NULL": "4", "k IS NOT NULL": "1 2 3"}},
		{"5,20", types.Varchar, "x", "varchar", map[string]string{"k = 'x'": "3", "k > '10'": "1 2 3", "k < '3'": "2"}},
		{"5,20", types.Double, "7.5", "double", map[string]string{"k / 2 > 2": "1 2 3"}},
		{"true,false", types.Boolean, "true", "boolean", map[string]string{"k": "1 3", "k = 'TRUE'": "1 3"}},
	} {
		l := keyedLake(t, c.folders)
		l.write("t/other/a", oneRowFile("id", 3, field("k", c.stored), c.value))
		l.write("t/other/b", idFile(4))
		l.run("CREATE INDEX i USING bloom ON t (id)")
		l.want("DESCRIBE t", "id|bigint|", "k|"+c.kind+"|partition key")
		l.want("SELECT k FROM t WHERE id = 3", c.value)
		for condition, ids := range c.conditions {
			l.wantIDs(condition, ids)
		}
		if len(l.run("SHOW SPLITS FOR SELECT k FROM t").rows) == 0 {
			t.Error("no split is listed for a key that is read from a file")
		}
		l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM t", ErrUnsupported, "other/a")
	}

	l := keyedLake(t, "x")
	l.write("t/k=null/f", oneRowFile("id", 2, "k", 8))
	l.write("t/k=__HIVE_DEFAULT_PARTITION__/f", oneRowFile("id", 3, "k", 9))
	l.want("SELECT k FROM t ORDER BY id", "x", "null", "NULL")
	path := l.write("t/other/f", oneRowFile("id", 4, "k", 7))
	l.wantError("SELECT k FROM t", ErrInvalid, "k=null", path)
	l.want("SELECT count(id) FROM t", "4")
}

func TestPlanRefusesAKeyWhoseTextItWouldLose(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/g=1/k=9.250/f", idFile(1))
	l.write("t/g=2/other/f", oneRowFile("id", 2, field("k", types.Double), "7.5"))
	l.want("SELECT id FROM t WHERE g = 1 AND (k = '9.250' OR id = 5)", "1")
	l.wantError("EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE g = 1 AND (k = '9.250' OR id = 5)", ErrUnsupported, `"k"`)
	l.run("EXPLAIN (FORMAT JSON) SELECT * FROM t WHERE g = 1 AND id = 1")
}

func TestLongOrAnswersLikeItsTerms(t *testing.T) {
	l := keyedLake(t, "2024-01-05,2024-02-01,2024-03-01,__HIVE_DEFAULT_PARTITION__")
	var chain strings.Builder
	for i := range 200 {
		fmt.Fprintf(&chain, "id = %d OR '2024-01' = k OR (k = '2024-03-01') OR ", 100+i)
	}
	l.wantIDs(chain.String()+"id = 1", "1 3")
	l.wantIDs("NOT ("+chain.String()+"id = 1)", "2")
}
