package metastore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// compared is a test of a key against texts, which queryOf parses.
func compared(key int, op prune.Op, texts ...string) *prune.Predicate {
	p := &prune.Predicate{Op: op, Column: key}
	for _, text := range texts {
		p.Values = append(p.Values, types.Value{Text: text})
	}
	return p
}

func equals(key int, texts ...string) *prune.Predicate { return compared(key, prune.In, texts...) }

func joined(op prune.Op, terms ...*prune.Predicate) *prune.Predicate {
	return &prune.Predicate{Op: op, Terms: terms}
}

func queryOf(t *testing.T, record *hivetable.Table, condition *prune.Predicate) table.PartitionQuery {
	keys := record.Ref(nil).Declared.Keys
	condition.Leaves(func(p *prune.Predicate) {
		p.Type = keys[p.Column].Type
		for i, value := range p.Values {
			var err error
			p.Values[i], err = types.Parse(value.Text, p.Type)
			must(t, err)
		}
	})
	keep := func(partitions [][]string) (isKept []bool, _ error) {
		for _, texts := range partitions {
			isKept = append(isKept, condition.MayMatch(func(key int) prune.Bounds {
				value, err := types.Parse(texts[key], keys[key].Type)
				value.Null = err != nil || texts[key] == table.NullPartition
				return prune.Exactly(keys[key].Type, value)
			}))
		}
		return isKept, nil
	}
	return table.PartitionQuery{Keys: keys, Condition: condition, Keep: keep}
}

// wanted returns the values of those partitions in the answer that the query keeps.
func wanted(t *testing.T, c *client, record *hivetable.Table, query table.PartitionQuery) (values []string) {
	t.Helper()
	partitions, err := c.Partitions(t.Context(), record, query)
	must(t, err)
	for _, partition := range partitions {
		if isKept, _ := query.Keep([][]string{partition.Values}); isKept[0] {
			values = append(values, strings.Join(partition.Values, "/"))
		}
	}
	slices.Sort(values)
	return values
}

// lake is a server with crm.users, and its client.
type lake struct {
	*testing.T
	server *metastoretest.Server
	client *client
	users  *hivetable.Table
}

func newLake(t *testing.T, keys ...string) lake {
	server := metastoretest.Start(t, metastoretest.Hive3)
	return lake{t, server, clientOf(t, server.URL()), addUsers(server, keys...)}
}

func (l lake) add(values ...string) { l.server.AddPartition("crm", "users", "", values...) }

func (l lake) addNumbered(count int) {
	for i := range count {
		l.add(slices.Repeat([]string{fmt.Sprint(i)}, len(l.users.Keys))...)
	}
}

func (l lake) wanted(condition *prune.Predicate) []string {
	l.Helper()
	return wanted(l.T, l.client, l.users, queryOf(l.T, l.users, condition))
}

func (l lake) want(condition *prune.Predicate, count int, want calls) {
	l.Helper()
	if got := l.wanted(condition); len(got) != count || len(slices.Compact(got)) != count {
		l.Errorf("got %d partitions, want %d", len(got), count)
	}
	wantCalls(l.T, l.server, want)
}

const (
	countCall  = "get_num_partitions_by_filter"
	filterCall = "get_partitions_by_filter"
	namesCall  = "get_partition_names"
	batchCall  = "get_partitions_by_names"
)

func TestLookupAmongTenThousandPartitionsMakesAFixedNumberOfCalls(t *testing.T) {
	l := newLake(t, "text string", "number int")
	l.addNumbered(10_000)
	for condition, want := range map[*prune.Predicate]calls{
		joined(prune.And, equals(0, "7777"), equals(1, "7777")): {filterCall: 1},
		equals(1, "7777"): {countCall: 1, filterCall: 1},
		joined(prune.And, compared(0, prune.Greater, "7776"), compared(0, prune.LessOrEqual, "7777")): {namesCall: 1, batchCall: 1},
		joined(prune.And, equals(0, "7777", "it's"), compared(1, prune.Greater, "0")):                 {countCall: 1, namesCall: 1, batchCall: 1},
	} {
		counters := new(stats.Counters)
		ctx := stats.With(t.Context(), counters)
		ref, err := l.client.Table(ctx, "crm", "users")
		must(t, err)
		partitions, err := ref.Registered.Partitions(ctx, queryOf(t, l.users, condition))
		if err != nil || len(partitions) != 1 || partitions[0].Path != "/lake/users/text=7777/number=7777" {
			t.Errorf("got %v and %v", partitions, err)
		}
		want["get_table_req"] = 1
		wantCalls(t, l.server, want)
		if counted := counters.CatalogCalls.Load(); counted != int64(len(want)) {
			t.Errorf("%d calls were counted of %v", counted, want)
		}
	}
	if l.server.Connections() != 1 {
		t.Errorf("it took %d connections", l.server.Connections())
	}
}

func TestLongAnswersArePaged(t *testing.T) {
	l := newLake(t, "k int")
	l.addNumbered(2*partitionsInBatch + 1)
	below := func(n int) *prune.Predicate { return compared(0, prune.Less, fmt.Sprint(n)) }
	l.want(below(0), 0, calls{countCall: 1, filterCall: 1})
	l.want(below(partitionsInBatch), partitionsInBatch, calls{countCall: 1, filterCall: 1})
	l.want(below(partitionsInBatch+1), partitionsInBatch+1, calls{countCall: 1, namesCall: 1, batchCall: 2})
	l.want(nil, 2*partitionsInBatch+1, calls{namesCall: 1, batchCall: 3})
}

func TestPartitionsAddedAfterTheCountAreNotCutOff(t *testing.T) {
	l := newLake(t, "k int")
	l.server.BeforeCall(func(method string) {
		if method == filterCall {
			l.addNumbered(2 * partitionsInBatch)
		}
	})
	l.want(compared(0, prune.Greater, "-1"), 2*partitionsInBatch, calls{countCall: 1, filterCall: 1})
}

func TestFilterThatMayLeaveManyIsCountedFirst(t *testing.T) {
	l := newLake(t, "a string", "b string")
	l.addNumbered(1)
	twenty := strings.Split("0123456789abcdefghij", "")
	long := strings.Repeat("x", mostFilterBytes/2)
	l.want(joined(prune.And, equals(0, twenty...), equals(1, "0")), 1, calls{filterCall: 1})
	l.want(joined(prune.And, equals(0, twenty...), equals(1, twenty...)), 1, calls{countCall: 1, filterCall: 1})
	l.want(joined(prune.And, equals(0, "0"), equals(1, "0", "it's")), 1, calls{countCall: 1, filterCall: 1})
	l.want(joined(prune.And, equals(0, "0", long), equals(1, "0", long)), 1, calls{countCall: 1, filterCall: 1})
	l.want(joined(prune.Or, equals(0, "0"), equals(1, "0")), 1, calls{countCall: 1, filterCall: 1})
}

func TestTheOnlyPartitionThatTextsAllowIsAskedForByItself(t *testing.T) {
	l := newLake(t, "a string", "b string")
	l.addNumbered(2)
	l.want(joined(prune.And, equals(1, "1"), equals(0, "1")), 1, calls{"get_partition": 1})
	l.want(joined(prune.And, equals(0, "1"), equals(1, "0")), 0, calls{"get_partition": 1, filterCall: 1})
	l.want(equals(0, "1"), 1, calls{countCall: 1, filterCall: 1})
}

func TestServersLimitLosesNothing(t *testing.T) {
	l := newLake(t, "k int")
	l.addNumbered(100)
	l.server.LimitPartitions(30)
	l.want(compared(0, prune.GreaterOrEqual, "0"), 100, calls{countCall: 1, filterCall: 1, namesCall: 1, batchCall: 7})
	l.want(equals(0, "7"), 1, calls{filterCall: 1})
}

func TestRefusedFilterIsNotSentAgain(t *testing.T) {
	l := newLake(t, "number int", "text string")
	l.addNumbered(3)
	l.server.UseJDO()
	both := func() *prune.Predicate { return joined(prune.And, equals(0, "1"), equals(1, "1")) }
	l.want(both(), 1, calls{filterCall: 1, namesCall: 1, batchCall: 1})
	l.want(both(), 1, calls{countCall: 1, filterCall: 1})
	l.want(equals(0, "1"), 1, calls{namesCall: 1, batchCall: 1})

	l.server.BeforeCall(func(method string) {
		l.server.Resume()
		if method == countCall {
			l.server.Refuse("no filters")
		}
	})
	l.want(both(), 1, calls{countCall: 1, namesCall: 1, batchCall: 1})
	l.want(both(), 1, calls{namesCall: 1, batchCall: 1})
}

func TestRefusedTableDoesNotSwitchOffFilters(t *testing.T) {
	l := newLake(t, "k int")
	l.add("1")
	l.server.Refuse("denied")
	_, err := l.client.Partitions(t.Context(), l.users, queryOf(t, l.users, equals(0, "1")))
	wantError(t, err, fault.ErrStorage, "denied")
	l.server.Resume()
	l.server.TakeCalls()
	l.want(equals(0, "1"), 1, calls{filterCall: 1})
}

// awkwardValues are by the type of their key.
var awkwardValues = map[string][]string{
	"string": {
		"a", "A", "B", "c ", "a_b", "axb", "a%b", "a%25b", "a.b", "a/b", "a=b", "a'b", `a"b`, `a\b`, `a\`, "é", "日本",
		"2024-01-05", "10:00", "a+b", "[a]", ".*", "1", "01", "or", `x" or k = "a`,
	},
	"bigint": {"1", "01", "+1", "-1", "0", "-0", "2", "10", "9223372036854775807", "-9223372036854775808"},
	"date":   {"2024-01-05", "2024-1-5", "2024-01-06"},
}

func TestFilterKeepsWhatAListingDoes(t *testing.T) {
	for keyType, values := range awkwardValues {
		for _, usesJDO := range []bool{false, true} {
			l := newLake(t, "k "+keyType)
			if usesJDO {
				l.server.UseJDO()
			}
			for _, value := range append(values, table.NullPartition) {
				l.add(value)
			}
			for op := prune.In; op <= prune.IsNotNull; op++ {
				for _, value := range values {
					query := queryOf(t, l.users, compared(0, op, value))
					got := wanted(t, l.client, l.users, query)
					query.Condition = nil
					if want := wanted(t, l.client, l.users, query); !slices.Equal(got, want) || op == prune.In && !slices.Contains(got, value) {
						t.Errorf("test %d of %q keeps %q, want %q", op, value, got, want)
					}
				}
			}
		}
	}
}

func TestFilterText(t *testing.T) {
	users := metastoretest.ORC("crm", "users", "/lake", []string{"id int"}, "Region string", "hour int", "date string", "day date", "code char(2)", "tag varchar(9)")
	for want, condition := range map[string]*prune.Predicate{
		`(region = "eu-1" or region = "us")`:            equals(0, "eu-1", "us"),
		`(region = "eu" and (hour >= 7 and hour <= 7))`: joined(prune.And, equals(0, "eu"), equals(1, "7"), equals(3, "2024-01-05")),
		`hour > -1`: compared(1, prune.Greater, "-1"),
		``:          joined(prune.And, equals(0, ""), equals(0, "a b"), compared(0, prune.Less, "a"), equals(2, "a"), equals(4, "a"), equals(5, "a")),
	} {
		if got := dialect(&users, byTextAndIntegers).Filter(queryOf(t, &users, condition)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestPartitionRenamedBetweenTwoCallsIsFound(t *testing.T) {
	l := newLake(t, "k string")
	l.add("kept")
	l.add("old")
	l.server.BeforeCall(func(method string) {
		if method == batchCall {
			l.server.DropPartition("crm", "users", "old")
			l.add("renamed")
		}
	})
	if got := l.wanted(nil); fmt.Sprint(got) != "[kept renamed]" {
		t.Errorf("got %q", got)
	}
}

func TestPartitionThatIsListedButNeverGivenIsAnError(t *testing.T) {
	l := newLake(t, "k string")
	l.add("kept")
	l.server.BeforeCall(func(method string) {
		l.add("elusive")
		if method == batchCall {
			l.server.DropPartition("crm", "users", "elusive")
		}
	})
	_, err := l.client.Partitions(t.Context(), l.users, queryOf(t, l.users, nil))
	wantError(t, err, fault.ErrChanged, "listed 2 partitions of crm.users, but then had only 1")
}

func TestDroppedTableIsNotAnEmptyOne(t *testing.T) {
	l := newLake(t, "k string")
	l.want(nil, 0, calls{namesCall: 1, "get_table_req": 1})
	l.server.RenameTable("crm", "users", "crm", "people")
	for _, condition := range []*prune.Predicate{nil, equals(0, "a"), joined(prune.Or, equals(0, "a"), equals(0, "b"))} {
		_, err := l.client.Partitions(t.Context(), l.users, queryOf(t, l.users, condition))
		wantError(t, err, fault.ErrNotFound)
	}
}

func TestTableMadeAgainWithOtherKeysHasChanged(t *testing.T) {
	l := newLake(t, "k string")
	addUsers(l.server, "k string", "more string")
	l.add("a", "b")
	for _, condition := range []*prune.Predicate{nil, equals(0, "a")} {
		_, err := l.client.Partitions(t.Context(), l.users, queryOf(t, l.users, condition))
		wantError(t, err, fault.ErrChanged, "has 1 partition key")
	}
}

func TestPartitionHasItsOwnStorage(t *testing.T) {
	l := newLake(t, "k string")
	storage := hivetable.Storage{Location: "s3://elsewhere/a", InputFormat: "Text", SerDe: "Lazy", SerDeParameters: map[string]string{"field.delim": ","}, InSubfolders: true}
	want := hivetable.Partition{Values: []string{"a"}, Storage: storage}
	l.server.PutPartition("crm", "users", want)
	got, err := l.client.Partitions(t.Context(), l.users, table.PartitionQuery{})
	if err != nil || fmt.Sprint(got) != fmt.Sprint([]hivetable.Partition{want}) {
		t.Errorf("got %v and %v", got, err)
	}
}
