package engine

import (
	"os"
	"strings"
	"testing"
	"time"

	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

// appendAt commits one more row, whose id is the version. The commit's file has the given time.
func (d deltaTable) appendAt(written time.Time, info dt.Object) {
	version := d.Next
	d.Commit(dt.Object{"commitInfo": info}, dt.Add(d.IDs(string(rune('a'+version)), int64(version))))
	must(d, os.Chtimes(d.pathOf(dt.LogPath(version, "json")), written, written))
}

func (d deltaTable) wantVersionAt(at, version string) {
	d.Helper()
	d.want("SELECT max(id) FROM t FOR TIMESTAMP AS OF TIMESTAMP '2025-03-"+at+"'", version)
}

func TestTimeOfADeltaCommit(t *testing.T) {
	for name, commit := range map[string]func(deltaTable, time.Time){
		"that of its file": func(d deltaTable, at time.Time) {
			d.appendAt(at, dt.Object{"timestamp": at.Add(-time.Minute).UnixMilli()})
		},
		"with a note that is no time": func(d deltaTable, at time.Time) { d.appendAt(at, dt.Object{"timestamp": "noon"}) },
		"noted, in a copy":            func(d deltaTable, at time.Time) { d.appendAt(march(20), dt.Object{"timestamp": at.UnixMilli()}) },
		"in the commit": func(d deltaTable, at time.Time) {
			d.appendAt(march(1), dt.Object{"timestamp": 0, "inCommitTimestamp": at.UnixMilli()})
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDelta(t)
			for _, day := range []int{2, 4, 6} {
				commit(d, march(day))
			}
			d.wantVersionAt("02 09:00:00", "0")
			d.wantVersionAt("04 08:59:59.999", "0")
			d.wantVersionAt("04 09:00:00", "1")
			d.wantVersionAt("31 00:00:00", "2")
			d.wantError("SELECT * FROM t FOR TIMESTAMP AS OF DATE '2025-03-02'", ErrNotFound, "no version from", "2025-03-02 00:00")
			d.want(`SELECT version, timestamp FROM "t$history"`, "0|2025-03-02 09:00:00", "1|2025-03-04 09:00:00", "2|2025-03-06 09:00:00")
		})
	}
}

func TestTimesOfDeltaFilesAreMadeToAscend(t *testing.T) {
	d := newDelta(t)
	for _, day := range []int{4, 2, 4} {
		d.appendAt(march(day), nil)
	}
	d.wantVersionAt("04 09:00:00", "0")
	d.wantVersionAt("04 09:00:00.001", "1")
	d.wantVersionAt("04 09:00:00.002", "2")
}

func TestDeltaTimesOnceTheyAreInTheCommits(t *testing.T) {
	d := newDelta(t)
	for _, day := range []int{2, 20, 20, 20, 20} {
		d.appendAt(march(day), nil)
	}
	for _, day := range []int{6, 8} {
		d.appendAt(march(20), dt.Object{"inCommitTimestamp": march(day).UnixMilli()})
	}
	d.wantVersionAt("02 09:00:00", "0")
	d.wantVersionAt("07 00:00:00", "5")
	d.wantVersionAt("09 00:00:00", "6")
}

func TestDeltaVersionsInOneStatement(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1, 2, 3)
	d.Commit(d.Delete("a", dt.Inline(0))...)
	d.Commit(d.Delete("a", dt.Inline(0, 1))...)
	d.want(`SELECT a.id, b.id, c.id FROM t FOR VERSION AS OF 0 a LEFT JOIN t c ON a.id = c.id
		LEFT JOIN t FOR VERSION AS OF 1 b ON a.id = b.id ORDER BY 1`, "1|NULL|NULL", "2|2|NULL", "3|3|3")
}

func TestDeltaTimesInACleanedLog(t *testing.T) {
	d := newDelta(t)
	for version := range 6 {
		d.appendAt(march(2*version+2), nil)
		if version == 2 || version == 5 {
			d.Checkpoint()
		}
	}
	d.lose(dt.LogPath(0, "json"))
	d.want(`SELECT version FROM "t$history"`, "2", "3", "4", "5")
	d.wantError("SELECT * FROM t FOR TIMESTAMP AS OF DATE '2025-03-05'", ErrNotFound, "no version from")
	d.wantVersionAt("09 00:00:00", "3")

	d.lose(dt.LogPath(4, "json"))
	d.wantVersionAt("07 00:00:00", "2")
	d.wantError("SELECT * FROM t FOR TIMESTAMP AS OF DATE '2025-03-11'", ErrCorrupt, "00004.json", "2025-03-11")
	d.wantVersionAt("13 00:00:00", "5")
}

func TestDeltaHistoryTable(t *testing.T) {
	d := newDelta(t)
	d.appendAt(march(2), dt.Object{"operation": 7})
	d.appendAt(march(4), dt.Object{
		"userId": "u", "userName": "n", "operation": "WRITE", "operationParameters": dt.Object{"mode": "Append", "by": []int{1}},
		"clusterId": "c", "readVersion": 0, "isolationLevel": "Serializable", "isBlindAppend": true,
	})
	const columns = "user_id, user_name, operation, operation_parameters['mode'], operation_parameters['by'], cluster_id, read_version, isolation_level, is_blind_append"
	for _, name := range []string{`"t$history"`, "'" + d.pathOf("") + "$history'"} {
		d.want("SELECT "+columns+" FROM "+name, "NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL", "u|n|WRITE|Append|[1]|c|0|Serializable|true")
	}
	d.want("SELECT max(id) FROM t FOR VERSION AS OF '0'", "0")
	d.wantError("SELECT * FROM t FOR VERSION AS OF 'main'", ErrUnsupported, "no branches or tags")
	d.wantError(`SELECT * FROM "t$snapshots"`, ErrUnsupported, "no $snapshots", "$history")
}

func TestIndexServesAnEarlierDeltaVersion(t *testing.T) {
	d := newDelta(t)
	d.Commit(dt.Add(d.IDs("kept", 1, 9)), dt.Add(d.IDs("gone", 2, 5, 8)))
	d.Commit(d.Remove("gone"), dt.Add(d.IDs("new", 2, 8)))
	d.run("CREATE INDEX i USING bloom ON t (id)")
	d.want("SELECT id FROM t WHERE id = 5")
	if r := newLake(t, d.config).want("SELECT id FROM t FOR VERSION AS OF 0 WHERE id = 5", "5"); r.FilesOpened != 1 || r.FilesUnindexed != 1 {
		t.Errorf("%d files were opened, and %d not indexed", r.FilesOpened, r.FilesUnindexed)
	}
	d.want("SELECT id FROM t FOR VERSION AS OF 0 WHERE id IN (5, 9) ORDER BY id", "5", "9")
	if warning := d.warned(); warning != "" {
		t.Error(warning)
	}
	d.append("later", 5)
	d.want("SELECT id FROM t WHERE id = 5", "5")
	if warning := d.warned(); !strings.Contains(warning, "UPDATE INDEX i") {
		t.Errorf("the current version warns of %q", warning)
	}
}
