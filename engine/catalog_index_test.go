package engine

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/hivetable"
)

// wantPruned checks that a query gives one row from one stripe, with every file covered.
func (l *lake) wantPruned(query, row string) {
	l.Helper()
	if r := l.want(query, row); r.StripesRead != 1 || r.FilesUnindexed != 0 {
		l.Fatalf("%s: %d stripes read, and %d files unindexed", query, r.StripesRead, r.FilesUnindexed)
	}
}

// wantIndex checks the table and the status of the index i.
func (l *lake) wantIndex(table, status string) {
	l.Helper()
	row := strings.Split(l.run("SHOW INDEX i").rows[0], "|")
	if row[1] != table || row[len(row)-1] != status {
		l.Fatalf("got %q, want %s and %s", row, table, status)
	}
}

func (l metastoreLake) withoutCatalog() *lake {
	config := l.config
	config.Catalogs = nil
	return newLake(l.TB, config)
}

func TestIndexOnARegisteredTable(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.run("CREATE INDEX i USING bloom ON crm.visits (id) WITH (freshness = 'folders')")
	l.wantPruned("SELECT day FROM crm.visits WHERE id = 105", "2025-01-02")
	l.want("SELECT count(*) FROM crm.visits WHERE id = 205", "0")
	l.wantIndex("hive.crm.visits", "OK")
	l.want("FIND '105'", `hive.crm.visits|id|i|1|1|SELECT * FROM crm.visits WHERE has_token(id, '105')|105`)

	l.AddPartition("crm", "visits", "", "2025-01-03")
	l.want("SELECT count(*) FROM crm.visits WHERE id = 205", "1")
	l.wantIndex("hive.crm.visits", "Out-of-sync")
	if r := l.run("UPDATE INDEXES"); r.FilesOpened != 1 {
		t.Errorf("the update opened %d files", r.FilesOpened)
	}
	l.wantPruned("SELECT day FROM crm.visits WHERE id = 205", "2025-01-03")

	byFolders := l.withoutCatalog()
	byFolders.wantPruned("SELECT day FROM crm.visits WHERE id = 205", "2025-01-03")
	byFolders.wantError("UPDATE INDEX i", ErrInvalid, "--catalog hive=URL")
	byFolders.wantError("FIND '105'", ErrInvalid, "--catalog hive=URL")

	l.DropTable("crm", "visits")
	l.wantIndex("hive.crm.visits", "Table Deleted")
}

func TestIndexBuiltByPathServesTheCatalogsNames(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.withoutCatalog().run("CREATE INDEX i USING bloom ON 'crm.db/visits' (id)")
	l.RenameTable("crm", "visits", "default", "calls")
	l.wantPruned("SELECT id FROM calls WHERE id = 5 AND day < DATE '2025-01-02'", "5")

	l.run("UPDATE INDEX i")
	l.wantPruned("SELECT id FROM calls WHERE id = 105", "105")
	l.wantIndex("hive.default.calls", "OK")
	l.wantFound("105", "hive.default.calls 1")
	l.wantFound("205")
}

func (l metastoreLake) managed(name string) hivetable.Table {
	record := l.record(name, "crm.db/"+name)
	record.Type, record.Parameters = "MANAGED_TABLE", nil
	return record
}

func TestIndexFollowsAManagedTableWhoseFolderMoves(t *testing.T) {
	for _, indexed := range []string{"crm.users", "'crm.db/users'"} {
		l := newMetastoreLake(t)
		l.write("crm.db/users/a", idFile(span(0, 16)...))
		l.write("crm.db/other/a", idFile(span(50, 16)...))
		l.AddTable(l.managed("users"))
		l.AddTable(l.managed("other"))
		l.run("CREATE INDEX i USING bloom ON " + indexed + " (id)")

		for _, names := range [][2]string{{"users", "people"}, {"people", "persons"}} {
			must(t, os.Rename(l.path("crm.db/"+names[0]), l.path("crm.db/"+names[1])))
			l.DropTable("crm", names[0])
			l.AddTable(l.managed(names[1]))
			l.wantPruned("SELECT id FROM crm."+names[1]+" WHERE id = 9", "9")
			l.want("SELECT id FROM crm.other WHERE id = 59", "59")
			l.wantWarning("")
			l.wantIndex("hive.crm."+names[1], "OK")
			if r := l.run("UPDATE INDEXES"); r.FilesOpened != 0 {
				t.Errorf("the update opened %d files", r.FilesOpened)
			}
			l.withoutCatalog().wantPruned("SELECT id FROM crm."+names[1]+" WHERE id = 9", "9")
		}
	}
}

func TestTableThatIsMadeAgainIsAnotherTable(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("first/a", idFile(span(0, 16)...))
	l.AddTable(l.record("users", "first"))
	l.run("CREATE INDEX i USING bloom ON crm.users (id)")

	l.write("second/a", idFile(span(50, 16)...))
	l.AddTable(l.record("users", "second"))
	l.want("SELECT id FROM crm.users WHERE id IN (9, 59)", "59")
	l.wantIndex("hive.crm.users", "Table Deleted")
	l.wantError("UPDATE INDEX i", ErrNotFound, "no longer exists")
}

func TestKeyWithAPartitionValueThatTheCatalogChanges(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/n=1/a", idFile(span(0, 16)...))
	l.AddTable(l.record("t", "t", "n bigint"))
	l.AddPartition("crm", "t", "", "1")
	l.run("CREATE INDEX i USING bloom ON crm.t (id + n)")
	l.wantPruned("SELECT id FROM crm.t WHERE id + n = 10", "9")

	for _, n := range []string{"100", "200"} {
		l.AddPartition("crm", "t", l.path("t/n=1"), n)
		for range 2 {
			l.want("SELECT id FROM crm.t WHERE n = "+n+" AND id + n = 9 + "+n, "9")
			l.want("SELECT id FROM crm.t WHERE id + n = 9 + "+n, "9")
			l.run("UPDATE INDEX i")
		}
		l.DropPartition("crm", "t", "1")
	}
}

func TestDistributedBuildOnARegisteredTable(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	const create = "CREATE INDEX i USING bloom ON crm.visits (id + day_of_month(day))"
	for _, row := range l.run("SHOW SHARDS 2 FOR " + create).rows {
		l.withoutCatalog().run("BUILD SHARD '" + strings.SplitN(row, "|", 3)[2] + "'")
	}
	if r := l.run(create); r.StripesRead != 0 {
		t.Errorf("the commit read %d stripes", r.StripesRead)
	}
	l.wantPruned("SELECT id FROM crm.visits WHERE id + day_of_month(day) = 107", "105")
}

func TestUpdateGivesAnIndexToTheCatalogsTableOrBackToItsFolder(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.run("CREATE INDEX i USING bloom ON 'crm.db/visits' (id)")
	l.run("UPDATE INDEX i")
	l.withoutCatalog().wantError("FIND '105'", ErrInvalid, "--catalog")

	elsewhere := l.config
	elsewhere.Warehouse = t.TempDir()
	newLake(t, elsewhere).wantPruned("SELECT id FROM crm.visits WHERE id = 105", "105")

	l.Refuse("closed")
	l.wantError("UPDATE INDEX i", ErrStorage, "closed")
	l.run("UPDATE INDEXES ON 'crm.db/visits'")
	l.withoutCatalog().wantPruned("SELECT id FROM crm.visits WHERE id = 205", "205")
	l.withoutCatalog().run("CHECK INDEXES")
}

func TestIndexStaysWithAFolderOfWhichTheCatalogShowsNothing(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/k=1/a", idFile(span(0, 16)...))
	projected := l.record("projected", "t", "k int")
	projected.Parameters = map[string]string{"projection.enabled": "true"}
	l.AddTable(projected)
	l.AddTable(l.record("unrepaired", "t", "k int"))
	l.run("CREATE INDEX i USING bloom ON 't' (id)")
	l.run("UPDATE INDEXES")
	l.wantPruned("SELECT id FROM 't' WHERE id = 3", "3")
	if r, err := l.try("FIND 3"); !strings.HasPrefix(r.String(), "'"+l.path("t")+"'|id|i|1|") || !strings.Contains(fmt.Sprint(err), "crm.projected") {
		t.Errorf("FIND gave %s and %v", r, err)
	}
}

// wantFound checks FIND's tables, each with its rows.
func (l *lake) wantFound(value string, want ...string) {
	l.Helper()
	var got []string
	for _, row := range l.run("FIND '" + value + "'").rows {
		cells := strings.Split(row, "|")
		got = append(got, cells[0]+" "+cells[3])
	}
	if !slices.Equal(got, want) {
		l.Fatalf("got %q, want %q", got, want)
	}
}

func TestFindSearchesEachTableThatACatalogHasOnAFolder(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	l.run("CREATE TABLE crm.later (id bigint) WITH (external_location = 'archive/second')")
	l.AddTable(l.record("recent", "crm.db/visits", "day date"))
	l.AddPartition("crm", "recent", "", "2025-01-03")
	l.run("CREATE INDEX i USING bloom ON crm.recent (id)")
	l.wantFound("105", "hive.crm.later 1", "hive.crm.visits 1")

	l.AddTable(l.record("later", "crm.db/visits", "day date"))
	l.AddPartition("crm", "later", "", "2025-01-01")
	l.wantError("FIND '105'", ErrInvalid, "both a table of the catalog and declared")
}

func TestIndexStaysWithARenamedTableWhoseNameIsTakenAgain(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("crm.db/users/a", idFile(span(0, 16)...))
	l.AddTable(l.managed("users"))
	l.run("CREATE INDEX i USING bloom ON crm.users (id)")

	must(t, os.Rename(l.path("crm.db/users"), l.path("crm.db/old")))
	l.write("crm.db/users/a", idFile(span(50, 16)...))
	l.AddTable(l.managed("old"))
	l.wantPruned("SELECT id FROM crm.old WHERE id = 9", "9")
	l.want("SELECT id FROM crm.users WHERE id IN (9, 59)", "59")
	l.run("UPDATE INDEXES")
	l.wantIndex("hive.crm.old", "OK")
}

func TestIndexIsUpToDateOnPartitionsThatShareAFolder(t *testing.T) {
	l := newMetastoreLake(t)
	l.write("t/a", idFile(span(0, 16)...))
	l.AddTable(l.record("t", "t", "k int"))
	l.AddPartition("crm", "t", l.path("t"), "1")
	l.AddPartition("crm", "t", l.path("t"), "2")
	l.run("CREATE INDEX i USING bloom ON crm.t (id)")
	l.want("SELECT k FROM crm.t WHERE id = 9 ORDER BY k", "1", "2")
	l.wantIndex("hive.crm.t", "OK")
	l.wantWarning("")
}

func TestFailedUpdateProtectsAnIndexByThePartitionsElsewhereToo(t *testing.T) {
	l := newMetastoreLake(t)
	l.addVisits()
	must(t, os.Chmod(filepath.Dir(l.warehouse()), 0o755))
	l.run("CREATE INDEX i USING bloom ON crm.visits (id)")
	isPublic := func() bool {
		info, err := os.Stat(filepath.Join(l.config.IndexDir, "i-1.index"))
		must(t, err)
		return info.Mode()&0o005 != 0
	}
	wasPublic := isPublic()
	must(t, os.Chmod(l.path("archive/second/a"), 0o600))
	l.Refuse("closed")
	l.wantError("UPDATE INDEX i", ErrStorage, "closed")
	if !wasPublic || isPublic() {
		t.Errorf("others could read it before: %t, and after: %t", wasPublic, isPublic())
	}
}
