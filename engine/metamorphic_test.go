package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// dice makes random tables, settings and queries.
type dice struct {
	*rand.Rand
	fileRows []int
	// aliases, if set, are the relations whose columns a condition names. They have no struct.
	aliases []string
}

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) chance(oneIn int) bool { return d.IntN(oneIn) == 0 }

func (d dice) orNull(oneIn int, value any) any {
	if d.chance(oneIn) {
		return nil
	}
	return value
}

// thresholds shrinks each size or not, so that a few hundred rows cross them in all combinations.
func (d dice) thresholds() context.Context {
	t := tuning.Default()
	t.SplitBytes = oneOf(d, 1, 3000, t.SplitBytes)
	t.BatchRows = oneOf(d, 1, 3, 40, t.BatchRows)
	t.BatchBytes = oneOf(d, 64, 900, t.BatchBytes)
	t.PartialBytes = oneOf(d, 1, 600, t.PartialBytes)
	t.DistinctPairs = oneOf(d, 1, t.DistinctPairs)
	t.FreeKeys = oneOf(d, 1, t.FreeKeys)
	t.NegligibleBytes = oneOf(d, 1, t.NegligibleBytes)
	t.StripeKeys = oneOf(d, 3, t.StripeKeys)
	t.FirstSegmentBytes = oneOf(d, 1, 500, t.FirstSegmentBytes)
	t.SegmentPause = time.Nanosecond
	t.MaxSegmentBytes = t.FirstSegmentBytes * oneOf(d, 1, 4, 64)
	t.StripeFilterBytes = oneOf(d, 130, t.StripeFilterBytes, t.StripeFilterBytes)
	t.ListedKeys = oneOf(d, 4, t.ListedKeys, t.ListedKeys)
	t.JoinPartRows = oneOf(d, 2, t.JoinPartRows)
	t.HeldBytes = oneOf(d, 1, 3000, t.HeldBytes, t.HeldBytes)
	t.ChunkBytes = oneOf(d, 1, 300, t.ChunkBytes)
	t.MergedRuns = oneOf(d, 3, t.MergedRuns, t.MergedRuns)
	t.FoundGroups = oneOf(d, 2, t.FoundGroups, t.FoundGroups, t.FoundGroups)
	t.RecentCommits = oneOf(d, 1, t.RecentCommits, t.RecentCommits, t.RecentCommits)
	return tuning.With(context.Background(), t)
}

func (d dice) largestID() int { return 4 * slices.Max(d.fileRows) }

func (d dice) word() string {
	// A few are long, so that batches overflow and dictionaries leave entries in the file.
	number := d.IntN(30)
	return fmt.Sprintf("w%d%s", number, strings.Repeat("x", number%7/6*300))
}

// valueFor returns a value that a column may well hold.
func (d dice) valueFor(column string) any {
	switch column[strings.LastIndex(column, ".")+1:] {
	case "s":
		return d.word()
	case "id", "n":
		return d.IntN(d.largestID())
	default:
		return d.IntN(6) - 1
	}
}

// table writes files that differ in layout, encoding and schema, and returns their rows in order.
func (d dice) table(l *lake, name string) (rows []modelRow) {
	for p := range 3 {
		for number := range 1 + d.IntN(2) {
			file, stored := d.file(p, p+number > 0)
			l.write(fmt.Sprintf("%s/p=%d/%d", name, p, number), file.Bytes())
			rows = append(rows, stored...)
		}
	}
	return rows
}

func (d dice) file(p int, mayBeOld bool) (f orctest.File, rows []modelRow) {
	f = orctest.File{
		Columns: []types.Field{
			field("id", types.BigInt), field("s", types.Varchar),
			{Name: "a", Type: &types.Type{Kind: types.List, Fields: []types.Field{field("", types.BigInt)}}},
			{Name: "r", Type: &types.Type{Kind: types.Struct, Fields: []types.Field{field("n", types.BigInt)}}},
			field("k", types.Integer),
		},
		StripeRows: oneOf(d, 7, 20, 0), GroupRows: oneOf(d, 3, 8, 0),
		NoRowIndex: d.chance(5), Dictionary: d.chance(2), Statistics: !d.chance(3),
	}
	isOld := mayBeOld && d.chance(4)
	if isOld {
		f.Columns[0] = field("id", types.Integer)
		f.Columns = f.Columns[:4]
	}
	// Ids rise, so that statistics prune, and files overlap, so that keys repeat.
	id := d.IntN(d.largestID() / 2)
	for range oneOf(d, d.fileRows...) {
		id += d.IntN(4)
		r := modelRow{"p": p, "id": d.orNull(15, id), "s": d.orNull(8, d.word()), "a": d.orNull(6, d.list())}
		var structure any
		if !d.chance(6) {
			r["r.n"] = d.orNull(6, d.valueFor("r.n"))
			structure = []any{r["r.n"]}
		}
		if !isOld {
			r["k"] = d.orNull(5, d.valueFor("k"))
		}
		rows = append(rows, r)
		f.Rows = append(f.Rows, []any{r["id"], r["s"], r["a"], structure, r["k"]}[:len(f.Columns)])
	}
	return f, rows
}

func (d dice) list() []any {
	list := make([]any, oneOf(d, 0, 1, 2, 12))
	for i := range list {
		list[i] = d.orNull(9, d.IntN(10))
	}
	return list
}

// index makes some indexes, each in one step or in two.
func (d dice) index(l *lake, table string) {
	for i, column := range []string{"id", "s", "r.n", "k"} {
		if d.chance(4) {
			continue
		}
		name := fmt.Sprint(table, i)
		kind, properties := oneOf(d, valueKinds...), ""
		if kind == "bloom" {
			properties = oneOf(d, "", " WITH (bloom.fpp = 0.2)", " WITH (bloom.rowGroups = false, bloom.mmapEnabled = false)")
		}
		statements := []string{fmt.Sprintf("CREATE INDEX %s USING %s ON %s (%s)%s%s", name, kind, table, column, properties,
			oneOf(d, "", "", " WHERE p <> 1"))}
		if d.chance(2) {
			statements = append(statements, "UPDATE INDEX "+name)
		}
		for _, statement := range statements {
			_, err := collect(d.thresholds(), l.db, statement)
			must(l, err)
		}
	}
}

func (d dice) named(column string) term {
	if d.aliases == nil {
		return columnTerm(column)
	}
	return columnTerm(oneOf(d, d.aliases...) + "." + column)
}

func (d dice) column() term {
	if d.aliases == nil && d.chance(7) {
		return columnTerm("r.n")
	}
	return d.named(oneOf(d, "id", "id", "s", "s", "k", "p"))
}

// pairs is a list of keys in two columns, longer than the OR that indexes answer in full.
func (d dice) pairs() term {
	pair := func() term {
		id := compared(d.named("id"), "=", constantTerm(d.valueFor("id")))
		return connected(id, "AND", compared(d.named("k"), "=", constantTerm(d.valueFor("k"))))
	}
	list := pair()
	for range 40 {
		list = connected(list, "OR", pair())
	}
	return list
}

func (d dice) condition(depth int) term {
	if d.chance(40) {
		return d.pairs()
	}
	if depth > 0 && d.chance(2) {
		return connected(d.condition(depth-1), oneOf(d, "AND", "OR"), d.condition(depth-1))
	}
	if depth > 0 && d.chance(6) {
		return negated(d.condition(depth - 1))
	}
	column := d.column()
	constant := constantTerm(d.valueFor(column.sql))
	switch d.IntN(7) {
	case 0:
		return isNull(column)
	case 1, 2:
		list := make([]any, oneOf(d, 1, 3, 40))
		for i := range list {
			list[i] = d.orNull(60, d.valueFor(column.sql))
		}
		return among(column, list)
	case 3:
		return compared(column, "=", constant)
	case 4:
		return compared(constant, oneOf(d, "=", "<", "<=", ">", ">="), column)
	default:
		return compared(column, oneOf(d, "<>", "<", "<=", ">", ">="), constant)
	}
}

func (d dice) summary() summary {
	s := summary{function: oneOf(d, "count", "sum", "min", "max"), argument: d.column(), distinct: d.chance(6)}
	if s.function == "sum" && s.argument.sql == "s" {
		return summary{function: "count", argument: term{"*", func(modelRow) any { return 1 }}}
	}
	s.inFloats = s.function == "sum" && d.chance(2)
	return s
}

func (d dice) query(from string) modelQuery {
	q := modelQuery{from: from, limit: oneOf(d, -1, -1, -1, 0, 1, 5, 70), offset: oneOf(d, 0, 0, 2, 45)}
	if !d.chance(5) {
		q.where = d.condition(2)
	}
	for range d.IntN(3) {
		q.outputs = append(q.outputs, d.column())
	}
	if q.outputs == nil || d.chance(3) {
		for range 1 + d.IntN(3) {
			q.summaries = append(q.summaries, d.summary())
		}
	} else {
		q.distinct = d.chance(4)
	}
	for range d.IntN(3) {
		q.order = append(q.order, ordering{d.IntN(len(q.outputs) + len(q.summaries)), d.chance(2), d.chance(2)})
	}
	if q.summaries == nil && d.chance(3) {
		q.outputs = append(q.outputs, columnTerm("a"), columnTerm("s"), columnTerm("r.n"))
	}
	return q
}

// enginesOver returns one for each combination of threads and indexes, on the tables of l.
func enginesOver(l *lake) (engines []*lake) {
	for _, threads := range []int{1, 2, 7} {
		for _, noIndex := range []bool{false, true} {
			config := l.config
			config.Threads, config.NoIndex = threads, noIndex
			engines = append(engines, newLake(l, config))
		}
	}
	return engines
}

func TestAnswersDoNotDependOnSettings(t *testing.T) {
	t.Parallel()
	var stripes, read, rowsSeen int64
	for seed := range uint64(rounds(12)) {
		d := dice{Rand: rand.New(rand.NewPCG(seed, 10)), fileRows: []int{1, 30, 60, 110}}
		l := newLake(t, Config{})
		rows := d.table(l, "t")
		d.index(l, "t")
		engines := enginesOver(l)
		for range 120 {
			q := d.query("t")
			want := q.answer(rows)
			for range 2 {
				e, ctx := oneOf(d, engines...), d.thresholds()
				got, err := collect(ctx, e.db, q.sql())
				if err != nil || !slices.Equal(got.rows, want) {
					t.Fatalf("seed %d, %d threads, NoIndex %v, %+v\n%s\n got %.60q, %v\nwant %.60q",
						seed, e.config.Threads, e.config.NoIndex, *tuning.From(ctx), q.sql(), got.rows, err, want)
				}
				stripes += got.Stripes
				read += got.StripesRead
				rowsSeen += got.Rows
			}
		}
		for _, e := range engines {
			if warned := e.warned(); strings.Contains(warned, "damaged") {
				t.Error(warned)
			}
		}
	}
	if read > stripes*3/4 || rowsSeen < int64(rounds(20_000)) {
		t.Errorf("the test is too weak: %d of %d stripes were read, for %d rows", read, stripes, rowsSeen)
	}
}

func TestEachStripeHasItsOwnDictionary(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a", orctest.File{
		Columns: []types.Field{field("s", types.Varchar)}, Rows: [][]any{{"a"}, {"b"}, {"c"}, {"b"}}, StripeRows: 2, Dictionary: true,
	}.Bytes())
	l.want("SELECT s, count(*) FROM t GROUP BY s", "a|1", "b|2", "c|1")
}
