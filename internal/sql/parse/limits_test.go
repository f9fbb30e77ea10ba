package parse

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestLimitOfNesting(t *testing.T) {
	for name, form := range map[string][2]string{
		"brackets": {"(", ")"}, "NOT": {"NOT ", ""}, "calls": {"abs(", ")"}, "sums": {"", "+1"}, "signs": {"- ", ""},
		"subscripts": {"", "[1]"}, "CASE": {"CASE WHEN a THEN ", " END"}, "casts": {"CAST(", " AS int)"},
		"right sums": {"(1+", ")"}, "subqueries": {"a IN (SELECT ", ")"},
	} {
		for levels, want := range map[int]error{1000: nil, 1001: fault.ErrLimit, 30_000: fault.ErrLimit} {
			_, err := Parse("SELECT "+strings.Repeat(form[0], levels)+"a"+strings.Repeat(form[1], levels), nil)
			if !errors.Is(err, want) || err != nil && !strings.Contains(err.Error(), "1000 levels") {
				t.Errorf("%d levels of %s: got %v, want %v", levels, name, err, want)
			}
		}
	}
}

func TestChainIsOneLevel(t *testing.T) {
	const terms = 10_000
	for _, c := range []struct{ link, term, want string }{
		{"or", "a > %d", "(> a %d)"},
		{"and", "NOT a BETWEEN 0 AND %d", "(not (between a 0 %d))"},
		{"or", "b AND a = %d", "(and b (= a %d))"},
	} {
		written, want := make([]string, terms), make([]string, terms)
		for i := range terms {
			written[i], want[i] = fmt.Sprintf(c.term, i), fmt.Sprintf(c.want, i)
		}
		e, err := Expression(strings.Join(written, " "+c.link+" "))
		if err != nil {
			t.Fatal(err)
		}
		if got := render(e); got != "("+c.link+" "+strings.Join(want, " ")+")" {
			t.Errorf("a chain of %q is not flat and in order: %.200s", c.term, got)
		}
	}
}

func TestLongChainOfEqualitiesIsAList(t *testing.T) {
	for term, want := range map[string]string{
		"a = 1":              "(in a 1*)",
		"((-1 = t.a))":       "(in t.a -1*)",
		"lower(a) = 'x'":     "(in (lower a) 'x'*)",
		"a = 1 OR b = 2":     "(in a 1*) (in b 2*)",
		"a = 1 OR a = 'x'":   "(in a 1*) (in a 'x'*)",
		"NOT (a) = 1":        "(not (= a 1))*",
		"a = 1 + 1":          "(= a (+ 1 1))*",
		"a = 1 AND b":        "(and (= a 1) b)*",
		"(a = 1 OR b)":       "(= a 1) b*",
		"a = 1 OR b IS NULL": "(= a 1) (is null b)*",
	} {
		// A * repeats the last member of a list, or else all before it.
		if whole, repeats := strings.CutSuffix(want, "*"); repeats {
			want = whole + strings.Repeat(" "+whole, longChain-1)
		}
		want = regexp.MustCompile(` \S+\*`).ReplaceAllStringFunc(want, func(member string) string {
			return strings.Repeat(strings.TrimSuffix(member, "*"), longChain)
		})
		e, err := Expression("first OR " + strings.Repeat(term+" OR ", longChain) + "a = 0 AND last")
		if err != nil {
			t.Fatal(err)
		}
		if got := render(e); got != "(or first "+want+" (and (= a 0) last))" {
			t.Errorf("%s: %.200s", term, got)
		}
	}
}

func TestLimitOfSize(t *testing.T) {
	largest := "SELECT 1 /*" + strings.Repeat("x", MaxStatementSize-len("SELECT 1 /**/")) + "*/"
	if _, err := Parse(largest, nil); err != nil {
		t.Errorf("64 MiB: %v", err)
	}
	_, parseErr := Parse(largest+"1", nil)
	_, splitErr := new(Splitter).Line(largest + "1")
	for _, err := range []error{parseErr, splitErr} {
		if !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "64 MiB") {
			t.Errorf("a byte more: %v", err)
		}
	}
}

func TestLimitOfNestedQueries(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	for name, build := range map[string]func(levels int) string{
		"joins":  func(n int) string { return "SELECT * FROM t" + strings.Repeat(" JOIN t ON a", n) },
		"commas": func(n int) string { return "SELECT * FROM t" + strings.Repeat(", t", n) },
		"joins to the right": func(n int) string {
			return "SELECT * FROM t" + strings.Repeat(" JOIN t", n) + strings.Repeat(" ON a", n)
		},
		"joins in a subquery": func(n int) string {
			return "SELECT * FROM (SELECT * FROM t" + strings.Repeat(", t", n-501) + ")" + strings.Repeat(", t", 500)
		},
		"subqueries": func(n int) string { return strings.Repeat("SELECT * FROM (", n) + "TABLE t" + strings.Repeat(")", n) },
		"brackets":   func(n int) string { return strings.Repeat("(", n) + "TABLE t" + strings.Repeat(")", n) },
		"changes of operator": func(n int) string {
			return "TABLE t" + strings.Repeat(" UNION TABLE t EXCEPT TABLE t", n/2) + strings.Repeat(" UNION TABLE t", n%2)
		},
		"WITH": func(n int) string {
			var text strings.Builder
			for i := range n {
				fmt.Fprintf(&text, ", t%d AS (TABLE t%d)", i+1, i)
			}
			return fmt.Sprintf("WITH %s TABLE t%d", text.String()[1:], n)
		},
	} {
		for levels, want := range map[int]error{1000: nil, 1001: fault.ErrLimit, 30_000: fault.ErrLimit} {
			_, err := Parse(build(levels), nil)
			if !errors.Is(err, want) || err != nil && !strings.Contains(err.Error(), "1000 levels") {
				t.Errorf("%d levels of %s: got %v, want %v", levels, name, err, want)
			}
		}
	}
}

func TestLongListsAreFlatAndLinear(t *testing.T) {
	rows := func(s *Select) (count int) {
		for _, rows := range s.From.(*Values).Rows {
			count += (len(rows.Exprs) + rows.Literals.Len()) / rows.Width
		}
		return count
	}
	for _, c := range []struct {
		start, member string
		short         int
		length        func(*Select) int
	}{
		{"VALUES (1, 'a')", ", (1, 'a')", 25_000, rows},
		{"VALUES (1, 'a')", ", (1, f('a'))", 2000, rows},
		{"SELECT 1", " UNION ALL SELECT a FROM t", 2000, func(s *Select) int { return len(s.From.(*SetOperation).Queries) }},
	} {
		allocated := func(members int) uint64 {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			statement, err := Parse(c.start+strings.Repeat(c.member, members-1), nil)
			runtime.ReadMemStats(&after)
			if err != nil {
				t.Fatal(err)
			}
			if got := c.length(statement.(*Select)); got != members {
				t.Errorf("%q: got %d members, want %d", c.member, got, members)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if short, long := allocated(c.short), allocated(4*c.short); long > 6*short {
			t.Errorf("%q: %d bytes grow to %d for 4 times as many", c.member, short, long)
		}
	}
}
