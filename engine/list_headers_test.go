package engine

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// lakeOfLogins has the table t, in which n is 1 for user1, and so on.
func lakeOfLogins(t *testing.T) *lake {
	l := newLake(t, Config{})
	logins := orctest.File{
		Columns: []types.Field{field("n", types.BigInt), field("login", types.Varchar)},
		Rows:    [][]any{{1, "user1"}, {2, "user2"}, {3, "user3"}},
	}
	l.write("t/0", logins.Bytes())
	return l
}

func TestNamedCellIsTheHeader(t *testing.T) {
	l := lakeOfLogins(t)
	for _, list := range []string{
		"login\nuser1\nuser2\n",
		"login,\nuser1,\nuser2,urgent\n",
		"login,2023\nuser1,1\nuser2,2\n",
		"@timestamp;Login\n1;user1\n2;user2\n",
		"Requests for May\nlogin\nuser1\nuser2\n",
		"Requests, May\n\nlogin\nuser1\nuser2\n",
		"Requests\nYear,2024\nBy,a@b.c\n\nlogin,2023,why\nuser1,1,a\nuser2,2,b\n",
		"Full name,\nlogin,\nuser1,\nuser2,urgent\n",
	} {
		l.write("k.csv", []byte(list))
		for _, statement := range []string{
			"SELECT n FROM t WHERE login IN (SELECT login FROM 'k.csv')",
			"SELECT n FROM t WHERE n = 0 OR login IN (SELECT login FROM 'k.csv')",
			"SELECT n FROM t JOIN 'k.csv' USING (login)",
			"SELECT n FROM t JOIN 'k.csv' k ON t.login = k.login",
			"SELECT n FROM t WHERE EXISTS (SELECT 1 FROM 'k.csv' WHERE login = t.login)",
			"WITH k AS (SELECT DISTINCT * FROM 'k.csv') SELECT n FROM t, k WHERE k.login = t.login",
			"SELECT n FROM t WHERE n <= (SELECT count(*) FROM 'k.csv') AND n <= (SELECT count(login) FROM 'k.csv')",
		} {
			if r, err := l.try(statement + " ORDER BY n"); r.String() != "1\n2" || err != nil {
				t.Errorf("%q\n%s\ngot %q, %v", list, statement, r.rows, err)
			}
			if notes := l.warned(); strings.Contains(notes, "user") || strings.Contains(notes, "header") {
				t.Errorf("%q\n%s\nnoted %s", list, statement, notes)
			}
		}
	}
	l.write("k.csv", []byte("May\nlogin,2023\nuser1,7\n"))
	l.want(`SELECT "2023" FROM 'k.csv'`, "7")
	if notes := l.warned(); !strings.HasSuffix(notes, "line 1 is taken as a title, and skipped: May") {
		t.Errorf("noted %q", notes)
	}
	l.wantError(`SELECT login, user1 FROM 'k.csv'`, ErrNotFound, "user1")
}

func TestWordsAboveWordsAreAmbiguous(t *testing.T) {
	l := lakeOfLogins(t)
	l.write("k.csv", []byte("user1\nuser2\n"))
	l.write("other.csv", []byte("login\nuser3\n"))
	for _, statement := range []string{
		"SELECT n FROM t WHERE login IN (SELECT * FROM 'k.csv')",
		"SELECT n FROM t WHERE n = 0 OR login IN (SELECT * FROM 'k.csv')",
		"SELECT n FROM t JOIN 'k.csv' AS k (key) ON key = login",
		"SELECT * FROM 'k.csv' AS k (key)",
		"SELECT count(*) FROM 'k.csv'",
		"SELECT * FROM 'k.csv' INTERSECT SELECT login FROM t",
		"SELECT * FROM 'k.csv' EXCEPT SELECT login FROM 'other.csv'",
		"SELECT login FROM 'other.csv' UNION ALL SELECT * FROM 'k.csv'",
	} {
		l.wantError(statement, ErrInvalid, "k.csv: line 1", "'user1'", `"user1"`, "_col0")
	}
	l.want("SELECT * FROM 'k.csv'", "user2")
	l.want("SELECT DISTINCT * FROM (SELECT * FROM 'k.csv') ORDER BY 1", "user2")
	l.want("DESCRIBE 'k.csv'", "user1|varchar|")
	l.want("SELECT n FROM t WHERE login IN (SELECT _col0 FROM 'k.csv')", "1", "2")
	l.want("SELECT n FROM t JOIN 'k.csv' AS k (_col0) ON _col0 = login", "1", "2")
	l.want("SELECT n FROM t WHERE login IN (SELECT * FROM 'other.csv')", "3")
	l.want("SELECT count(*) FROM 'k.csv' k JOIN 'other.csv' o ON k._col0 < o.login", "2")

	l.write("k.csv", []byte("user1,\nuser2,urgent\n"))
	l.want("SELECT _col0 FROM 'k.csv'", "user1", "user2")
	l.want("SELECT _col1 FROM 'k.csv'", "NULL", "urgent")
	l.want("SELECT * FROM 'k.csv'", "user2|urgent")
	l.write("k.csv", []byte("Ann Lee,\nBo Wu,urgent\nCy Ng,\n"))
	l.wantError("SELECT * FROM 'k.csv'", ErrInvalid, "'Ann Lee'", "title")
	l.write("k.csv", []byte("Requests for May,\n,\nlogin,why\nuser1,a\n"))
	l.want("SELECT * FROM 'k.csv'", "user1|a")
	l.write("k.csv", []byte("A123\n456\n"))
	l.wantError("SELECT count(*) FROM 'k.csv'", ErrInvalid, "'A123'")
}

func TestKeyThatIsAColumnsNameStaysAKey(t *testing.T) {
	l := lakeOfLogins(t)
	l.write("k.csv", []byte("user1\nlogin\nn\nuser2\n"))
	l.want("SELECT n FROM t WHERE EXISTS (SELECT 1 FROM 'k.csv' WHERE login = _col0)", "1", "2")
	l.wantError("SELECT n FROM t WHERE login IN (SELECT * FROM 'k.csv')", ErrInvalid, "'user1'")
	l.write("k.csv", []byte("key,why\nuser1,a\nkey,login\nuser2,b\n"))
	l.want("SELECT n FROM t WHERE EXISTS (SELECT 1 FROM 'k.csv' WHERE login = key)", "1", "2")
}

func TestFirstRowOfNumbersOrAddressesIsData(t *testing.T) {
	l := newLake(t, Config{})
	for _, key := range []string{"7", "a@b.c", "192.0.2.1", "2001:db8::a", "+49 30 123", "2024-05-01", "550e8400-e29b-41d4-a716-446655440000"} {
		l.write("k.csv", fmt.Appendf(nil, "%s\n%[1]s\n", key))
		l.want("SELECT count(*) FROM 'k.csv'", "2")
		l.write("k.csv", fmt.Appendf(nil, "key\n%s\n", key))
		l.want("SELECT count(*) FROM 'k.csv'", "1")
	}
}

func TestHeaderSortedAmongItsKeysIsRefused(t *testing.T) {
	l := newLake(t, Config{})
	l.write("k.csv", []byte("ann@example.com\nemail\nzoe@example.com\n"))
	l.wantError("SELECT email FROM 'k.csv'", ErrCorrupt, "line 1", "ann@example.com")
	l.write("k.csv", []byte("1\n2\nid\n"))
	l.wantError("SELECT id FROM 'k.csv'", ErrCorrupt, "line 2")
	l.write("k.csv", []byte("1\n2\n\nid\n3\n"))
	l.wantError("SELECT id FROM 'k.csv'", ErrCorrupt, "line 2")
	l.write("k.csv", []byte("2024\n\nid\n3\n"))
	l.want("SELECT id FROM 'k.csv'", "3")
}

func TestFlawOfAListComesBeforeWhatItCauses(t *testing.T) {
	l := newLake(t, Config{})
	l.write("k.csv", []byte("id,M\xfcller\n1,2\n"))
	for _, statement := range []string{"SELECT id FROM 'k.csv'", "DESCRIBE 'k.csv'", "SELECT (SELECT count(*) FROM 'k.csv')"} {
		l.wantError(statement, ErrCorrupt, "line 1 is not UTF-8")
	}
	l.write("k.csv", nil)
	l.wantError("SELECT id FROM 'k.csv'", ErrNotFound, `k.csv: the list is empty, so it has no column "id"`)
}

func TestRoundedCellIsNoText(t *testing.T) {
	l := lakeOfLogins(t)
	l.write("good.txt", []byte("user1\n"))
	for _, cell := range []string{"1.23457E+11", "1,23457E+11", "1E+15"} {
		l.write("k.csv", []byte("key;why\nuser1;a\n"+cell+";b\n"))
		for _, statement := range []string{
			"SELECT n FROM t WHERE login IN (SELECT key FROM 'k.csv')",
			"SELECT n FROM t WHERE n = 0 OR login IN (SELECT key FROM 'k.csv')",
			"SELECT n FROM t WHERE login = (SELECT key FROM 'k.csv' OFFSET 1)",
			"SELECT n FROM t JOIN 'k.csv' ON login = key",
			"SELECT n FROM t JOIN 'k.csv' ON login IS NOT DISTINCT FROM key",
			"SELECT n FROM t JOIN 'k.csv' ON lower(login) = lower(key)",
			"SELECT n FROM t JOIN 'k.csv' ON login LIKE '%' || key",
			"SELECT n FROM t JOIN 'k.csv' ON login = CAST(key AS varchar)",
			"SELECT why FROM 'k.csv' WHERE key NOT IN (SELECT login FROM t)",
			"SELECT why FROM 'k.csv' WHERE key IN ('123456789012', 'x')",
			"SELECT why FROM 'k.csv' WHERE key IN (SELECT value FROM 'good.txt')",
			"SELECT why FROM 'k.csv' JOIN 'good.txt' ON key = value",
			"SELECT key FROM 'k.csv' EXCEPT SELECT login FROM t",
			"SELECT n FROM t WHERE login IN (SELECT value FROM 'good.txt' UNION SELECT key FROM 'k.csv')",
		} {
			l.wantError(statement, ErrValue, `k.csv: line 3, column "key": '`+cell, "rounded by a spreadsheet")
		}
		l.want("SELECT key FROM 'k.csv' WHERE why = 'b' AND key IS NOT NULL", cell)
		l.want("SELECT n FROM t JOIN 'k.csv' ON login = TRY_CAST(key AS varchar)", "1")
	}
	l.write("k.txt", []byte("12e45678\n1E5\nuser2\n"))
	l.want("SELECT n FROM t JOIN 'k.txt' ON login = value", "2")
}

func TestValueThatIsMistakenForAColumnIsNoHeader(t *testing.T) {
	l := lakeOfLogins(t)
	for _, list := range []string{"address,kind\na@example.com,login\nc@example.com,post\n", "who,kind\nuser1,login\nuser2,login\n"} {
		l.write("k.csv", []byte(list))
		l.wantError("SELECT n FROM t WHERE login NOT IN (SELECT login FROM 'k.csv')", ErrInvalid, "k.csv", "line 2", "header in line 1")
	}
	l.write("k.csv", []byte("Requests,May\nlogin,2023\nuser1,5\n"))
	l.want("SELECT n FROM t WHERE login IN (SELECT login FROM 'k.csv')", "1")
}

func TestRowWithOnlyItsKeyIsNoTitle(t *testing.T) {
	l := lakeOfLogins(t)
	l.write("k.csv", []byte("user1,\nuser2,pending\nuser3,2024-05-01\n"))
	l.wantError("SELECT n FROM t JOIN 'k.csv' AS k (a, b) ON login = a", ErrInvalid, "'user1'", "_col0")
	l.want("SELECT n FROM t JOIN 'k.csv' ON login = _col0", "1", "2", "3")
}
