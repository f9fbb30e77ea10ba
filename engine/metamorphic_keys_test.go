package engine

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// needleDice makes texts of few syllables, so that parts of one are often in another, or nearly so.
type needleDice struct {
	dice
	texts []string // that the table holds
}

var syllables = []string{"ab", "AB", "secret", "ſECRET", "K", "k", "İ", "i", "ı", "Σ", "ς", "é", "É", "語", "\xff", "\xe2\x82", "\ufffd", "-", "7", "%", " "}

func (d *needleDice) text() string {
	var text string
	for range oneOf(d.dice, 0, 1, 6, 12, 30) {
		text += oneOf(d.dice, syllables...)
	}
	d.texts = append(d.texts, text)
	return text
}

func (d *needleDice) file(p int) []byte {
	f := orctest.File{
		StripeRows: oneOf(d.dice, 3, 8), GroupRows: oneOf(d.dice, 1, 2, 0), Dictionary: d.chance(2),
		Columns: []types.Field{
			field("n", oneOf(d.dice, types.BigInt, types.BigInt, types.Integer)), field("doc", types.Varchar),
			{Name: "tags", Type: types.ListOf(types.Of(types.Varchar))}, field("s", types.Varchar),
		},
	}
	if p > 0 && d.chance(5) {
		f.Columns = f.Columns[:3]
	}
	for range 16 {
		var tags []any
		for range d.IntN(4) {
			tags = append(tags, d.orNull(5, d.text()))
		}
		doc := oneOf(d.dice, fmt.Sprintf(`{"a":%d}`, d.IntN(40)), fmt.Sprint(d.IntN(40)), fmt.Sprint(d.IntN(40)))
		row := []any{d.orNull(9, d.IntN(40)), d.orNull(9, doc), d.orNull(7, append([]any{}, tags...)), d.orNull(7, d.text())}
		f.Rows = append(f.Rows, row[:len(f.Columns)])
	}
	return f.Bytes()
}

// literal returns SQL for a text that may be invalid UTF-8.
func literal(text string) string { return fmt.Sprintf("CAST(X'%x' AS varchar)", text) }

func (d *needleDice) stored() string {
	text := oneOf(d.dice, d.texts...)
	return oneOf(d.dice, text, text, strings.ToLower(text), strings.ToUpper(text))
}

// part returns some bytes of a stored text, often from one of its ends.
func (d *needleDice) part() string {
	text := d.stored()
	from := oneOf(d.dice, 0, d.IntN(len(text)/2+1))
	return text[from:oneOf(d.dice, len(text), from+d.IntN(len(text)-from+1))]
}

func (d *needleDice) regexp() string {
	part := func() string { return regexp.QuoteMeta(strings.ToValidUTF8(d.part(), "\ufffd")) }
	forms := []string{"%s(%s)?", "(?i)%s|%s", "(?i)%s.*(%s)*", "^%s|%s$", "(%s)+[-7]?(%s){0,2}"}
	return fmt.Sprintf(oneOf(d.dice, forms...), part(), part())
}

func (d *needleDice) testOfText(operand string) string {
	return oneOf(d.dice,
		operand+" = "+literal(d.stored()),
		operand+" IN ("+literal(d.stored())+", "+literal(d.stored())+", NULL)",
		operand+" IS NOT DISTINCT FROM "+oneOf(d.dice, "NULL", literal(d.stored())),
		operand+" LIKE "+literal("%"+d.part()+oneOf(d.dice, "%", "_%", "")),
		"strpos("+operand+", "+literal(d.part())+") "+oneOf(d.dice, "> 0", "= 0", "<> 1", "< 3"),
		"starts_with("+operand+", "+literal(d.part())+")",
		"regexp_like("+operand+", "+literal(d.regexp())+")",
	)
}

// The forms have %s for a text.
var (
	textForms  = []string{"%s", "%s", "%s", "lower(%s)", "upper(%s)", "trim(%s)", "coalesce(%s, 'ab')", "nullif(%s, 'ab')", "substr(%s, 2)", "%s || doc"}
	numberKeys = []string{"n", "n / 2", "n + p", "CAST(n AS double)", "try(CAST(doc AS bigint))", "CAST(json_extract_scalar(doc, '$.a') AS integer)", "coalesce(length(s), 7)"}
)

func (d *needleDice) form(of string) string { return fmt.Sprintf(oneOf(d.dice, textForms...), of) }

func (d *needleDice) condition(depth int) string {
	if depth > 0 {
		return fmt.Sprintf(oneOf(d.dice, "(%s AND %s)", "(%s OR %s)", "NOT (%s OR NOT %s)"), d.condition(depth-1), d.condition(depth-1))
	}
	return oneOf(d.dice,
		d.testOfText(d.form("s")), d.testOfText(d.form("s")), "NOT ("+d.testOfText(d.form("s"))+")",
		d.testOfText(d.form(oneOf(d.dice, "element_at(tags, 1)", "element_at(tags, -2)"))),
		fmt.Sprintf("%s(tags, x -> %s)", oneOf(d.dice, "any_match", "any_match", "all_match", "NOT none_match", "NOT all_match"), d.testOfText(d.form("x"))),
		fmt.Sprintf("contains(%s, %s)", oneOf(d.dice, "tags", "transform(tags, y -> "+d.form("y")+")"), literal(d.stored())),
		fmt.Sprintf("arrays_overlap(ARRAY[%s, NULL, %s], tags)", literal(d.stored()), literal(d.stored())),
		fmt.Sprintf("%s = %d", oneOf(d.dice, numberKeys...), d.IntN(40)),
		fmt.Sprintf("%s = '%d'", oneOf(d.dice, "doc", "CAST(n AS varchar)"), d.IntN(40)),
	)
}

func (d *needleDice) query() string {
	list := fmt.Sprintf("(VALUES %s, %s, %s) AS v (k)", literal(d.stored()), literal(d.stored()), oneOf(d.dice, "NULL", "'ab'"))
	unnested := oneOf(d.dice, "t CROSS JOIN UNNEST(tags) AS u (x)", "t LEFT JOIN UNNEST(tags) AS u (x) ON TRUE")
	plain := "SELECT n, s FROM t WHERE " + d.condition(d.IntN(2)) + oneOf(d.dice, "", "", " AND p = 1")
	return oneOf(d.dice, plain, plain, plain, plain, plain,
		fmt.Sprintf("SELECT n, x FROM %s WHERE %s", unnested, d.testOfText(d.form("x"))),
		fmt.Sprintf("SELECT n, x FROM %s JOIN %s ON %s %s k", unnested, list, d.form("x"), oneOf(d.dice, "=", "IS NOT DISTINCT FROM")),
		fmt.Sprintf("SELECT k FROM %s WHERE k %s (SELECT %s FROM t)", list, oneOf(d.dice, "IN", "NOT IN"), d.form("s")),
	)
}

func (d *needleDice) definition() string {
	ngram := fmt.Sprintf("ngram ON t (%%s) WITH (ngram.minLength = %d)", oneOf(d.dice, 8, 9, 12))
	kind := oneOf(d.dice, valueKinds...)
	elements := oneOf(d.dice, "tags", "transform(tags, e -> "+d.form("e")+")")
	return oneOf(d.dice,
		fmt.Sprintf(oneOf(d.dice, ngram, kind+" ON t (%s)"), oneOf(d.dice, d.form("s"), elements)),
		fmt.Sprintf(oneOf(d.dice, ngram, kind+" ON t (%s)"), oneOf(d.dice, d.form("s"), elements)),
		kind+" ON t ("+oneOf(d.dice, numberKeys...)+")",
	)
}

func TestKindsOfKeyNeverChangeAnAnswer(t *testing.T) {
	t.Parallel()
	pruned, seeds := 0, 14
	if testing.Short() {
		seeds = 3
	}
	for seed := range uint64(seeds) {
		d := &needleDice{dice: dice{Rand: rand.New(rand.NewPCG(seed, 13))}}
		indexed := newLake(t, Config{Threads: oneOf(d.dice, 1, 3)})
		for p := range 3 {
			indexed.write(fmt.Sprintf("t/p=%d/data", p), d.file(p))
		}
		for i := range 8 {
			statement := fmt.Sprintf("CREATE INDEX i%d USING %s%s", i, d.definition(), oneOf(d.dice, "", "", " WHERE p <> 2"))
			must(t, indexed.db.Exec(d.thresholds(), statement))
		}
		if d.chance(2) {
			indexed.write("t/p=1/later", d.file(1))
			must(t, indexed.db.Exec(d.thresholds(), oneOf(d.dice, "UPDATE INDEXES", "UPDATE INDEX i0")))
		}
		scanned := newLake(t, Config{Warehouse: indexed.config.Warehouse, NoIndex: true})
		for range 80 {
			query := d.query()
			want, got := scanned.run(query), indexed.run(query)
			if got.String() != want.String() {
				t.Fatalf("seed %d: %s\n got %q\nwant %q\n%s", seed, query, got.rows, want.rows, indexed.run("EXPLAIN "+query))
			}
			pruned += int(types.Bool(got.Rows > 0 && got.RowGroupsRead < want.RowGroupsRead))
		}
	}
	if pruned < 4*seeds {
		t.Errorf("only %d queries that have rows were pruned", pruned)
	}
}
