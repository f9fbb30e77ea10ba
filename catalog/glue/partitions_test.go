package glue

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

const events = ownAccount + "/crm/events"

// comparison tests a key against some texts of its type.
func comparison(keys []types.Field, key int, op prune.Op, texts ...string) *prune.Predicate {
	p := &prune.Predicate{Op: op, Column: key, Type: keys[key].Type}
	for _, text := range texts {
		value, err := types.Parse(text, p.Type)
		if err != nil {
			panic(err)
		}
		p.Values = append(p.Values, value)
	}
	slices.SortFunc(p.Values, func(a, b types.Value) int { return types.Compare(p.Type, a, b) })
	return p
}

func (m *mock) partitionsOf(ref table.Ref, condition *prune.Predicate) []table.RegisteredPartition {
	m.Helper()
	partitions, err := ref.Registered.Partitions(m.ctx, table.PartitionQuery{Keys: ref.Declared.Keys, Condition: condition})
	m.must(err)
	return partitions
}

func TestLookupAmongManyPartitionsTakesTwoCalls(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "events", "shard int")
	for i := range 10_000 {
		m.addPartition(events, strconv.Itoa(i))
	}
	ref := m.ref("crm", "events")
	found := m.partitionsOf(ref, comparison(ref.Declared.Keys, 0, prune.In, "7777"))
	if len(found) != 1 || found[0].Path != "/elsewhere/7777" || found[0].Refusal != nil || stats.From(m.ctx).CatalogCalls.Load() != 2 {
		t.Errorf("got %v", found)
	}
	if sent := m.wantCalls("GetPartitions")[0]; sent.input["ExcludeColumnSchema"] != true {
		t.Errorf("got %s", sent.body)
	}
	if all := m.partitionsOf(ref, nil); len(all) != 10_000 || len(m.takeCalls()) != 10 {
		t.Errorf("got %d partitions", len(all))
	}
}

func TestRefusedExpressionIsLeftOut(t *testing.T) {
	for key, value := range map[string]string{"k int": "1", "k date": "2024-01-01", "k varchar(9)": "a"} {
		m := newMock(t)
		m.addTable(ownAccount, "crm", "events", key)
		m.addPartition(events, value)
		m.addPartition(events, table.NullPartition)
		ref := m.ref("crm", "events")
		found := m.partitionsOf(ref, comparison(ref.Declared.Keys, 0, prune.In, value))
		if calls := m.wantCalls("GetPartitions", "GetPartitions"); len(found) != 2 || calls[1].text("Expression") != "" {
			t.Errorf("%s: got %v", key, found)
		}
	}
}

func TestDroppedTableHasChanged(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "events", "k int")
	ref := m.ref("crm", "events")
	delete(m.tables, events)
	_, err := ref.Registered.Partitions(m.ctx, table.PartitionQuery{Keys: ref.Declared.Keys})
	m.wantError(err, fault.ErrChanged, "dropped or renamed")
}

func TestExpressions(t *testing.T) {
	text, integer, date := types.Of(types.Varchar), types.Of(types.Integer), types.Of(types.Date)
	for _, c := range []struct {
		recorded    string
		keyType     *types.Type
		op          prune.Op
		value, want string
	}{
		{"k string", text, prune.In, "a b) or (%_", "k = 'a b) or (%_'"},
		{"k string", text, prune.In, "Zoë", "k = 'Zoë'"},
		{"k string", text, prune.GreaterOrEqual, "2024", "k >= '2024'"},
		{"k INT", integer, prune.Less, "-1", "k < -1"},
		{"k date", date, prune.In, "2024-2-9", "k = '2024-02-09'"},
		{"k string", text, prune.Less, "Zoë", ""},
		{"k string", text, prune.In, "it's", ""},
		{"k string", text, prune.In, `a\t`, ""},
		{"k string", text, prune.In, "a\tb", ""},
		{"k string", text, prune.In, "\xff", ""},
		{"k string", text, prune.In, "", ""},
		{"k string", text, prune.In, strings.Repeat("x", 2048), ""},
		{"k string", text, prune.NotIn, "a", ""},
		{"k string", integer, prune.Less, "10", ""},
		{"k string", date, prune.In, "2024-02-09", ""},
		{"k date", date, prune.In, "1582-10-10", ""},
		{"k char(3)", &types.Type{Kind: types.Char, Length: 3}, prune.In, "a", ""},
		{"k decimal(9,2)", types.DecimalOf(9, 2), prune.In, "1.5", ""},
		{"k timestamp", types.Of(types.Timestamp), prune.In, "2024-02-09 00:00:00", ""},
		{"group string", text, prune.In, "a", ""},
		{"true int", integer, prune.In, "0", ""},
		{"a-b int", integer, prune.In, "0", ""},
	} {
		name, recordedType, _ := strings.Cut(c.recorded, " ")
		// Spark's schema may spell a key in its own way.
		keys := []types.Field{{Name: strings.ToUpper(name), Type: c.keyType}}
		dialect := dialectFor(&hivetable.Table{Keys: []hivetable.Column{{Name: name, Type: recordedType}}})
		if got := dialect.Filter(table.PartitionQuery{Keys: keys, Condition: comparison(keys, 0, c.op, c.value)}); got != c.want {
			t.Errorf("%s with %q: got %q, want %q", c.recorded, c.value, got, c.want)
		}
	}
}

var awkwardValues = [][]string{
	{"a", "A", "a ", " a", "it's", "' or '1' = '1", `a\`, `\t`, "\t", "%", "_", "a) or (s", "1", "01", "é", "\uff5e", "😀", "null", `"`, "--", "?"},
	{"0", "1", "01", "+1", "-1", "9", "10", "2147483647", "-2147483648"},
	{"2024-01-02", "2024-1-2", "2024-10-01", "1582-10-10", "0001-01-01", "9999-12-31"},
}

func randomCondition(random *rand.Rand, keys []types.Field, depth int) *prune.Predicate {
	if depth > 0 && random.IntN(3) > 0 {
		p := &prune.Predicate{Op: []prune.Op{prune.And, prune.Or}[random.IntN(2)]}
		for range 2 + random.IntN(2) {
			p.Terms = append(p.Terms, randomCondition(random, keys, depth-1))
		}
		return p
	}
	key := random.IntN(len(keys))
	value := func() string { return awkwardValues[key][random.IntN(len(awkwardValues[key]))] }
	if random.IntN(2) == 0 {
		return comparison(keys, key, prune.In, []string{value(), value(), value()}[random.IntN(3):]...)
	}
	return comparison(keys, key, []prune.Op{prune.Less, prune.LessOrEqual, prune.Greater, prune.GreaterOrEqual}[random.IntN(4)], value())
}

func TestExpressionKeepsEveryWantedPartition(t *testing.T) {
	m := newMock(t)
	m.addTable(ownAccount, "crm", "events", "s string", "n int", "d date")
	for i := range 63 {
		m.addPartition(events, awkwardValues[0][i%21], awkwardValues[1][i/7], awkwardValues[2][i%6])
	}
	m.addPartition(events, table.NullPartition, "1", "2024-01-02")
	ref := m.ref("crm", "events")
	keys, all := ref.Declared.Keys, m.partitionsOf(ref, nil)
	random := rand.New(rand.NewPCG(1, 2))
	narrowed := 0
	for range 150 {
		condition := randomCondition(random, keys, 2)
		kept := m.partitionsOf(ref, condition)
		if len(kept) < len(all) {
			narrowed++
		}
		for _, partition := range all {
			isWanted := condition.MayMatch(func(key int) prune.Bounds {
				value, _ := types.ParseDeclared(partition.Values[key], keys[key].Type)
				value.Null = partition.Values[key] == table.NullPartition
				return prune.Exactly(keys[key].Type, value)
			})
			if isWanted && !slices.ContainsFunc(kept, func(p table.RegisteredPartition) bool { return p.Path == partition.Path }) {
				t.Fatalf("%q is lost by %s", partition.Values, m.calls[len(m.calls)-1].body)
			}
		}
	}
	if narrowed < 50 {
		t.Errorf("only %d conditions left a partition out", narrowed)
	}
}
