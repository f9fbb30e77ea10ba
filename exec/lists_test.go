package exec

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestStandardInputIsReadOnceForAllUses(t *testing.T) {
	f := newFixture(t, Options{Stdin: strings.NewReader("2\n5\n")})
	f.want("SELECT count(*) FROM '-' a, '-' b", "4")
	f.want("SELECT day FROM shop.orders WHERE id IN (SELECT value FROM '-')", "1", "3")
	newFixture(t, Options{}).wantError("SELECT * FROM '-'", fault.ErrInvalid, "standard input")
}

func TestABadCellIsGivenItsLine(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/keys.csv", "id\n1\n\nten\n")
	f.wantError("SELECT * FROM shop.orders JOIN 'keys.csv' USING (id)", fault.ErrValue, `keys.csv: line 4, column "id"`)
}

func TestTheHeaderIsSettledBeforeASubqueryReadsTheList(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/keys.csv", "Days to check\n2023\n3\n")
	o := f.want(`SELECT id FROM shop.orders WHERE day IN (SELECT "2023" FROM 'keys.csv')`, "5", "6")
	if len(o.warnings) != 1 || !strings.Contains(o.warnings[0], "line 1 is taken as a title") || o.StripesRead != 1 {
		t.Errorf("the warnings are %q, and %d stripes are read", o.warnings, o.StripesRead)
	}
}

func TestANameThatAnUnnestHasDoesNotChooseAHeader(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/keys.csv", "id\n1\n2\n")
	f.want("SELECT count(*) FROM 'keys.csv' WHERE 1 IN (SELECT _col0 FROM UNNEST((SELECT ARRAY[1])))", "2")
}

func TestAnEmptyListIsNotBlamedForAnotherFault(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/empty.csv", "")
	f.wantError("SELECT 1 FROM shop.orders WHERE EXISTS (SELECT 1 FROM 'empty.csv' WHERE id = 1) AND id = (SELECT 1 / 0)", fault.ErrValue, "zero")
}
