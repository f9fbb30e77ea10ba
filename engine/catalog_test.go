package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/table"
)

// metastoreLake has a metastore as its catalog hive. The locations of its tables are given relative to the warehouse.
type metastoreLake struct {
	*lake
	*metastoretest.Server
}

func newMetastoreLake(t *testing.T) metastoreLake {
	server := metastoretest.Start(t, metastoretest.Hive3)
	return metastoreLake{newLake(t, Config{Catalogs: []string{server.URL()}}), server}
}

func (l metastoreLake) path(relative string) string { return filepath.Join(l.warehouse(), relative) }

// record is that of a table in the schema crm, with the column id.
func (l metastoreLake) record(name, location string, keys ...string) hivetable.Table {
	return metastoretest.ORC("crm", name, "file:"+l.path(location), []string{"id bigint"}, keys...)
}

// addVisits adds a table with a partition in its folder, one elsewhere, and a folder that is no partition.
func (l metastoreLake) addVisits() {
	l.write("crm.db/visits/day=2025-01-01/a", idFile(span(0, 8)...))
	l.write("archive/second/a", idFile(span(100, 8)...))
	l.write("crm.db/visits/day=2025-01-03/a", idFile(span(200, 8)...))
	l.AddTable(l.record("visits", "crm.db/visits", "day date"))
	l.AddPartition("crm", "visits", "", "2025-01-01")
	l.AddPartition("crm", "visits", l.path("archive/second"), "2025-01-02")
}

func (l *lake) wantWarning(words string) {
	l.Helper()
	if got := l.warned(); !strings.Contains(got, words) || words == "" && got != "" {
		l.Fatalf("got the warnings %q, want %q", got, words)
	}
}

func TestCatalogDecidesPartitionsAndTheirLocations(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.want("SELECT day, min(id), count(*) FROM crm.visits GROUP BY day ORDER BY day", "2025-01-01|0|8", "2025-01-02|100|8")
	l.want(`SELECT "$path" FROM hive.crm.visits WHERE day > DATE '2025-01-01' AND visits.id = 101`, l.path("archive/second/a"))
	l.want("SELECT count(*) FROM crm.visits WHERE day = DATE '2025-01-03'", "0")
	l.want("SHOW PARTITIONS FROM crm.visits", "2025-01-01", "2025-01-02")
	l.want("DESCRIBE crm.visits", "id|bigint|", "day|date|partition key")

	l.DropPartition("crm", "visits", "2025-01-01")
	l.want("SELECT min(id) FROM crm.visits", "100")
	l.wantWarning("")
}

func TestPartitionValuesComeFromTheCatalog(t *testing.T) {
	l := newMetastoreLake(t)
	l.AddTable(l.record("t", "t", "k string", "n int"))
	for i, values := range [][]string{{"a/b=c%20", "01"}, {table.NullPartition, "2"}, {"it's", table.NullPartition}} {
		l.write(fmt.Sprintf("t/k=other/n=%d/a", i), idFile(i))
		l.AddPartition("crm", "t", l.path(fmt.Sprintf("t/k=other/n=%d", i)), values...)
	}
	l.want("SELECT * FROM crm.t ORDER BY id", "0|a/b=c%20|1", "1|NULL|2", "2|it's|NULL")
	for condition, id := range map[string]string{"k = 'a/b=c%20'": "0", "n = 1": "0", "k IS NULL": "1", "k = 'it''s'": "2", "n IS NULL": "2", "n > 1": "1"} {
		l.want("SELECT id FROM crm.t WHERE "+condition, id)
	}

	l.AddPartition("crm", "t", l.path("t"), "x", "many")
	l.wantError("SELECT * FROM crm.t", ErrUnsupported, "the partition k=x/n=many of hive.crm.t", "many")
}

func TestNameThatOnlyLooksLikeAKeyRulesOutNoRegisteredPartition(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.want(`SELECT count(*) FROM (SELECT r.* FROM (SELECT DATE '2025-01-02' AS day) r, crm.visits) u WHERE day = DATE '2025-01-02'`, "16")
	l.want(`SELECT count(*) FROM crm.visits WHERE day IN (SELECT max(day) FROM crm.visits)`, "8")
}

func TestLookupInTenThousandPartitionsMakesAFixedNumberOfCalls(t *testing.T) {
	l := newMetastoreLake(t)
	l.AddTable(l.record("t", "t", "shard string"))
	for shard := range 10_000 {
		l.AddPartition("crm", "t", "", strconv.Itoa(shard))
	}
	l.write("t/shard=7001/a", idFile(1, 2))
	for condition, calls := range map[string]int64{"shard = '7001'": 2, "reverse(shard) = '1007'": 3} {
		l.TakeCalls()
		r := l.want("SELECT id FROM crm.t WHERE id = 2 AND "+condition, "2")
		var received int64
		for _, count := range l.TakeCalls() {
			received += int64(count)
		}
		if r.CatalogCalls != calls || received != calls || r.Files != 1 {
			t.Errorf("%s: %d calls counted, %d received, and %d files", condition, r.CatalogCalls, received, r.Files)
		}
	}
}

func TestOneStatementSeesOneRecordOfATable(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/a", idFile(1))
	l.AddTable(l.record("t", "t"))
	if r := l.want("SELECT count(*) FROM crm.t a JOIN crm.t b USING (id)", "1"); r.CatalogCalls != 1 {
		t.Errorf("%d calls", r.CatalogCalls)
	}
}

func TestSubfoldersOfARegisteredLocation(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/a", idFile(1))
	l.write("t/HIVE_UNION_SUBDIR_1/a", idFile(2))
	l.write("t/backup/deep/a", idFile(3))
	record := l.record("t", "t")
	l.AddTable(record)
	l.want("SELECT id FROM crm.t ORDER BY id", "1", "2")
	l.wantWarning("t/backup is not read")

	record.InSubfolders = true
	l.AddTable(record)
	l.want("SELECT id FROM crm.t ORDER BY id", "1", "2", "3")

	l.AddTable(l.record("nested", "t/backup"))
	l.wantError("SELECT * FROM crm.nested", ErrUnsupported, "only in subfolders", "t/backup/deep")
	must(t, os.Remove(l.path("t/backup/deep/a")))
	l.want("SELECT count(*) FROM crm.nested", "0")
}

func TestRegisteredLocationThatIsAFileOrMissing(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("one.orc", idFile(1))
	l.AddTable(l.record("file", "one.orc"))
	l.want("SELECT id FROM crm.file", "1")

	l.AddTable(l.record("lost", "unmounted"))
	l.wantError("SELECT count(*) FROM crm.lost", ErrChanged, "unmounted", "not there")

	l.write("delta/_delta_log/0.json", []byte("{}"))
	l.write("delta/k=1/a", idFile(1))
	l.AddTable(l.record("crawled", "delta", "k int"))
	l.AddPartition("crm", "crawled", "", "1")
	l.wantError("SELECT * FROM crm.crawled", ErrUnsupported, "inside the Delta table")
}

func TestCatalogDecidesColumns(t *testing.T) {
	l := newMetastoreLake(t)
	columns := []types.Field{field("id", types.Integer), field("mail", types.Varchar)}
	l.write("t/a", orctest.File{Columns: columns, Rows: [][]any{{1, "a@b.c"}}}.Bytes())
	declare := func(columns ...string) hivetable.Table {
		record := metastoretest.ORC("crm", "t", l.path("t"), columns)
		l.AddTable(record)
		return record
	}
	declare("mail string", "id bigint", "added array<int>", "later geometry")
	l.want("SELECT mail, id, added FROM crm.t", "a@b.c|1|NULL")
	declare("id int", "mail varchar(9)")
	l.run("EXPLAIN (FORMAT JSON) SELECT * FROM crm.t")
	declare("id geometry", "mail string")
	l.want("SELECT mail FROM crm.t", "a@b.c")
	l.wantError("SELECT id FROM crm.t", ErrInvalid, `"id" is declared as unknown`)

	renamed := declare("id int", "email string")
	l.want("SELECT id FROM crm.t", "1")
	l.wantError("SELECT id FROM crm.t WHERE email = 'a@b.c'", ErrUnsupported, `renamed from "mail"`, "orc.force.positional.evolution")
	renamed.Parameters = map[string]string{"orc.force.positional.evolution": "true"}
	l.AddTable(renamed)
	l.want("SELECT id FROM crm.t WHERE email = 'a@b.c'", "1")
	renamed.Parameters, renamed.SerDeParameters = nil, map[string]string{"orc.column.index.access": "false"}
	l.AddTable(renamed)
	l.want("SELECT * FROM crm.t", "1|NULL")
}

func TestWhatACatalogHasButWeCannotReadIsRefusedByName(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/a", idFile(1))
	view, text, delta := l.record("a_view", "t"), l.record("text", "t"), l.record("delta", "t")
	view.Type = "VIRTUAL_VIEW"
	ofTrino := l.record("of_trino", "t")
	ofTrino.Parameters = map[string]string{"presto_view": "true"}
	text.SerDe = "org.apache.hadoop.hive.serde2.RegexSerDe"
	delta.Parameters = map[string]string{"spark.sql.sources.provider": "delta"}
	for _, record := range []hivetable.Table{view, ofTrino, text, delta} {
		l.AddTable(record)
	}
	l.wantError("SELECT * FROM crm.a_view", ErrUnsupported, "hive.crm.a_view", "view")
	l.wantError("SELECT count(*) FROM crm.text", ErrUnsupported, "RegexSerDe")
	l.wantError("SELECT * FROM crm.delta", ErrCorrupt, "Delta")
	l.want("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'crm' AND table_name <> 'delta'", "a_view|id", "text|id")

	l.AddTable(l.record("mixed", "t", "k int"))
	l.AddPartition("crm", "mixed", l.path("t"), "1")
	l.PutPartition("crm", "mixed", hivetable.Partition{Values: []string{"2"}, Storage: text.Storage})
	l.want("SELECT id FROM crm.mixed WHERE k % 2 = 1", "1")
	l.wantError("SELECT id FROM crm.mixed", ErrUnsupported, "k=2", "RegexSerDe")
	l.AddPartition("crm", "mixed", l.path("unmounted"), "3")
	l.want("SHOW PARTITIONS FROM crm.mixed", "1", "2", "3")
}

func TestCatalogThatFailsIsNeverReplacedByTheFolder(t *testing.T) {
	server := metastoretest.Start(t, metastoretest.Hive3)
	l := newLake(t, Config{Catalogs: []string{server.URL()}, CatalogTimeout: 200 * time.Millisecond})
	l.write("crm.db/users/a", idFile(1))
	l.wantError("SELECT * FROM crm.users", ErrNotFound, `unknown schema "crm" in the catalog hive`)
	server.Hang()
	l.wantError("SELECT * FROM crm.users", ErrStorage, "the catalog hive did not answer within 200ms")
	server.Stop()
	l.wantError("SELECT * FROM crm.users", ErrStorage, "the catalog hive")
	l.want("SELECT * FROM 'crm.db/users'", "1")
}

func TestSeveralCatalogs(t *testing.T) {
	server := metastoretest.Start(t, metastoretest.Hive4)
	config := Config{Warehouse: t.TempDir(), Catalogs: []string{"Prod=" + server.URL()}}
	l := metastoreLake{newLake(t, config), server}
	l.addVisits()
	l.want("SHOW CATALOGS", "hive", "prod")
	l.want("SHOW SCHEMAS FROM prod", "crm", "default")
	l.want("SHOW TABLES FROM prod.crm", "visits")
	l.want("SELECT count(*) FROM prod.crm.visits JOIN hive.crm.visits USING (id) JOIN 'crm.db/visits/day=2025-01-01' USING (id)", "8")
	l.want("SELECT max(prod.crm.visits.id) FROM prod.crm.visits", "107")
	l.want("SELECT table_catalog, column_name FROM prod.information_schema.columns WHERE table_name = 'visits'", "prod|id", "prod|day")
	l.wantError("SELECT * FROM test.crm.visits", ErrNotFound, `unknown catalog "test"; there are hive and prod`)
	l.wantError("SELECT * FROM test.information_schema.tables", ErrNotFound, "unknown catalog")
	l.wantError("SELECT * FROM shop.orders", ErrNotFound, `unknown schema "shop"`, "prod.SCHEMA.TABLE")
	l.wantError("USE prod", ErrNotFound, "SHOW SCHEMAS FROM prod")

	l.want("SELECT max(id) FROM crm.visits", "207")
	l.run("USE prod.default")
	l.want("SELECT max(id) FROM crm.visits", "107")
	l.run("USE crm")
	l.want("SELECT max(id) FROM visits", "107")

	config.Schema = "prod.crm"
	newLake(t, config).want("SHOW TABLES", "visits")
}

func TestNothingIsWrittenToACatalog(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	const columns = " (id bigint) WITH (external_location = 'archive/second')"
	l.wantError("CREATE TABLE crm.visits"+columns, ErrExists, "the catalog already has")
	named := newLake(t, Config{Catalogs: []string{"prod=" + l.URL()}})
	named.wantError("CREATE TABLE prod.crm.t"+columns, ErrInvalid, "only in the catalog hive")
	l.wantError("DROP TABLE IF EXISTS crm.visits", ErrInvalid, "never writes")
	l.wantError("SHOW CREATE TABLE crm.visits", ErrUnsupported, "from its catalog")
	l.run("DROP TABLE IF EXISTS crm.absent")

	l.run("CREATE TABLE crm.second" + columns)
	l.want("SELECT min(id) FROM crm.second", "100")
	l.want("SHOW TABLES FROM crm", "second", "visits")
	l.AddTable(l.record("second", "crm.db/visits/day=2025-01-03"))
	l.wantError("SELECT min(id) FROM crm.second", ErrInvalid, "both a table of the catalog and declared")
	l.run("DROP TABLE crm.second")
	l.want("SELECT min(id) FROM crm.second", "200")
}

func TestCatalogSettingsThatAreRefused(t *testing.T) {
	for words, catalogs := range map[string][]string{
		"must begin with":        {"metastore:9083"},
		"two catalogs":           {"thrift://127.0.0.1", "HIVE=thrift://127.0.0.1"},
		"only letters":           {"my lake=thrift://127.0.0.1"},
		"MINISQL_CATALOG_TOKEN ": {"https://127.0.0.1/?warehouse=w&token=hunter2"},
		"a user or a secret":     {"lake=https://ada:hunter2@127.0.0.1/"},
	} {
		_, err := Open(Config{Catalogs: catalogs})
		if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q", catalogs, err, words)
		}
	}
}

func TestEachSecretGoesToOneCatalog(t *testing.T) {
	t.Setenv("MINISQL_CATALOG_TOKEN", "general\n")
	t.Setenv("MINISQL_CATALOG_B_TOKEN", "of b")
	for want, config := range map[string]Config{
		"general":     {Catalogs: []string{"a=https://127.0.0.1"}},
		"general,":    {Catalogs: []string{"https://127.0.0.1", "a=glue://"}},
		",of b":       {Catalogs: []string{"https://127.0.0.1", "b=http://127.0.0.1"}},
		"given,":      {Catalogs: []string{"b=https://127.0.0.1", "a=http://127.0.0.1"}, CatalogSecrets: map[string]CatalogSecret{"B": {Token: "given"}}},
		"not for any": {CatalogSecrets: map[string]CatalogSecret{"b": {Token: "given"}}},
	} {
		addresses, err := catalogAddresses(config)
		var tokens []string
		for _, address := range addresses {
			tokens = append(tokens, address.Token)
		}
		if got := strings.Join(tokens, ","); err == nil && got != want || (err != nil) != (config.Catalogs == nil) {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
}

func TestDefaultOfASparkColumnIsNotTakenForNull(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/a", idFile(1))
	record := l.record("t", "t")
	record.Parameters = map[string]string{"spark.sql.sources.provider": "orc", "spark.sql.sources.schema": `{"type": "struct", "fields": [
		{"name": "id", "type": "long", "metadata": {"EXISTS_DEFAULT": "7"}},
		{"name": "none", "type": "string", "metadata": {"EXISTS_DEFAULT": "NULL"}},
		{"name": "added", "type": "string", "metadata": {"EXISTS_DEFAULT": "'x'"}}]}`}
	l.AddTable(record)
	l.want("SELECT id, none FROM crm.t", "1|NULL")
	l.wantError("SELECT id FROM crm.t WHERE added = 'x'", ErrUnsupported, `"added" takes its DEFAULT`, "t/a")
}
