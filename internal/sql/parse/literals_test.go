package parse

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
)

const allKindsOfLiteral = `1, -9223372036854775808, NULL, TRUE, 0, -0e0, 1.5e300, REAL '0.1', 1.50, -99999999999999999999999999999999999999,
	'', 'é', 'it''s', U&'\0041', X'00ff', CHAR 'a ', DATE '0001-01-01', TIMESTAMP '1969-01-01 01:02:03.5', INTERVAL '1' DAY`

func TestListKeepsEachLiteral(t *testing.T) {
	const copies = 200 // past a few blocks of tokens
	list := strings.Repeat(allKindsOfLiteral+", /* , */ ", copies) + "7"
	packed, err := Expression("a IN (" + list + ")")
	if err != nil {
		t.Fatal(err)
	}
	plain, err := Expression("a IN (" + list + ", b)")
	if err != nil {
		t.Fatal(err)
	}
	got := slices.Collect(packed.List.All())
	if len(got) != len(plain.Args)-2 || len(got) != packed.List.Len() {
		t.Fatalf("%d literals, counted as %d, for %d", len(got), packed.List.Len(), len(plain.Args)-2)
	}
	for i, l := range got {
		want := plain.Args[1+i].Literal
		if !reflect.DeepEqual(l, want) || renderLiteral(l) != renderLiteral(want) {
			t.Fatalf("literal %d: got %+v, want %+v", i, l, want)
		}
	}
}

func TestErrorsKeepTheirPlaceInALongStatement(t *testing.T) {
	for _, rows := range []int{blockTokens/4 - 1, blockTokens / 4, 3 * blockTokens} {
		start := "VALUES " + strings.Repeat("(1),\n", rows)
		checkErrors(t, map[error]map[string]string{
			fault.ErrInvalid: {start + "(»1, 2), (3, 4), (5)": "has 2 values, but the first has 1"},
			fault.ErrValue:   {start + "(DATE »'x'), (1)": "date"},
			fault.ErrSyntax:  {start + "(1»": "ends too early", start + "(1)»; VALUES 2": "one statement"},
		})
	}
}

func TestListsTakeLittleMoreThanTheirText(t *testing.T) {
	const members = 50_000
	for _, c := range []struct{ start, member, end string }{
		{"SELECT a IN (0", ", %d", ")"},
		{"SELECT a IN (''", ", 'user%d'", ")"},
		{"SELECT a IN (0", ", %d.5", ")"},
		{"SELECT a = 0", " OR a = %d", ""},
		{"SELECT ARRAY[0", ", %d", "]"},
		{"VALUES (0)", ", (%d)", ""},
		{"VALUES 0", ", ROW(%d)", ""},
	} {
		var text strings.Builder
		for i := range members {
			fmt.Fprintf(&text, c.member, i)
		}
		statement := c.start + text.String() + c.end
		budget := memory.NewPool(1 << 30).NewBudget()
		if _, err := ParseWithin(budget, statement, nil); err != nil {
			t.Fatal(err)
		}
		if each := (budget.Used() - len(statement)) / members; each < 4 || each > 16 {
			t.Errorf("%q takes %d bytes beside its text", c.member, each)
		}
	}
}

func TestSplitterRefusesWhatTheEngineCouldNotHold(t *testing.T) {
	const limit = 4 << 20
	line := strings.Repeat("1,", 500)
	s := Splitter{MemoryLimit: limit}
	for size := 0; size < limit; size += len(line) + 1 {
		if _, err := s.Line(line); err != nil {
			if !errors.Is(err, fault.ErrLimit) || size < limit/2 {
				t.Errorf("after %d bytes: %v", size, err)
			}
			return
		}
	}
	t.Error("a statement as long as the limit was taken")
}

func TestSplitterKeepsALongStatementWhole(t *testing.T) {
	statement := "a" + strings.Repeat(" 'b;'\n", 30_000) + strings.Repeat("c", 100_000) + "\nd"
	want := []Piece{{statement, 1, 1}, {"e", 30_002, 3}}
	if got := split(t, statement+";e"); !slices.Equal(got, want) {
		t.Errorf("got %d statements, or other text", len(got))
	}
}
