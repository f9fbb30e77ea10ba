package engine

import (
	"strings"
	"testing"
	"time"
)

// march returns nine o'clock on a day of March 2025.
func march(day int) time.Time { return time.Date(2025, 3, day, 9, 0, 0, 0, time.UTC) }

func icebergRef(kind string, snapshot int) object {
	return object{"type": kind, "snapshot-id": snapshot}
}

// stageOn adds a snapshot on a day of March, and leaves the current one as it is.
func (t *icebergTable) stageOn(day int, operation string, files ...object) {
	parent := t.metadata["current-snapshot-id"]
	t.commit(files...)
	added := t.snapshots[len(t.snapshots)-1]
	added["timestamp-ms"], added["parent-snapshot-id"] = march(day).UnixMilli(), parent
	added["summary"].(object)["operation"] = operation
	t.metadata["current-snapshot-id"] = parent
	t.publish()
}

func (t *icebergTable) makeCurrentOn(day, snapshot int) {
	log, _ := t.metadata["snapshot-log"].([]object)
	t.metadata["snapshot-log"] = append(log, object{"snapshot-id": snapshot, "timestamp-ms": march(day).UnixMilli()})
	t.metadata["current-snapshot-id"] = snapshot
	t.publish()
}

func (t *icebergTable) commitOn(day int, operation string, files ...object) {
	t.stageOn(day, operation, files...)
	t.makeCurrentOn(day, len(t.snapshots))
}

// threeSnapshots has the ids 1 to N in snapshot N, from the day 2N of March.
func threeSnapshots(t *testing.T) *icebergTable {
	l := newIceberg(t)
	for i, name := range []string{"a", "b", "c"} {
		l.commitOn(2*(i+1), "append", l.ids(name, 1, i+1))
	}
	return l
}

func TestAsOfTakesAnyConstant(t *testing.T) {
	l := threeSnapshots(t)
	for clause, want := range map[string]string{
		"FOR TIMESTAMP AS OF TIMESTAMP '2025-03-04 09:00:00'":                    "2",
		"FOR TIMESTAMP AS OF TIMESTAMP '2025-03-04 08:59:59.999999'":             "1",
		"FOR TIMESTAMP AS OF TIMESTAMP '2025-03-04 09:59:00 Europe/Paris'":       "1",
		"FOR TIMESTAMP AS OF TIMESTAMP '2025-03-04 04:00:00 -05:00'":             "2",
		"FOR TIMESTAMP AS OF TIMESTAMP '2025-03-04 09:00:00' AT TIME ZONE 'CET'": "2",
		"FOR TIMESTAMP AS OF DATE '2025-03-04'":                                  "1",
		"FOR TIMESTAMP AS OF DATE '2025-03-04' + INTERVAL '1' DAY":               "2",
		"FOR TIMESTAMP AS OF now() - INTERVAL '1' DAY":                           "3",
		"FOR TIMESTAMP AS OF CAST('2025-03-05' AS date)":                         "2",
		"FOR TIMESTAMP AS OF '2025-03-05'":                                       "2",
		"TIMESTAMP AS OF '2025-03-04T09:00:00Z'":                                 "2",
		"FOR VERSION AS OF 3 - 1":                                                "2",
		"FOR VERSION AS OF '2'":                                                  "2",
		"FOR VERSION AS OF 'ma' || 'in'":                                         "3",
		"VERSION AS OF 1":                                                        "1",
	} {
		l.want("SELECT count(*) FROM t "+clause, want)
		l.want("SELECT max(old.id) FROM t "+clause+" old JOIN t USING (p)", want)
	}
	for unit, values := range map[string][]any{
		"VERSION":   {2, "2"},
		"TIMESTAMP": {march(4).In(time.FixedZone("", -3600)), "2025-03-05"},
	} {
		for _, value := range values {
			if got := l.run("SELECT count(*) FROM t FOR "+unit+" AS OF ? WHERE id > ?", value, 0).String(); got != "2" {
				t.Errorf("%s rows as of %v", got, value)
			}
		}
	}
	l.want("SELECT id FROM t FOR VERSION AS OF 3 EXCEPT SELECT id FROM t FOR VERSION AS OF 1 ORDER BY 1", "2", "3")
	l.want("SELECT count(*) FROM t FOR VERSION AS OF 2 WHERE t.id IN (SELECT id FROM t FOR VERSION AS OF 1)", "1")
}

func TestAsOfRefusesOtherValuesAndTables(t *testing.T) {
	l := threeSnapshots(t)
	l.wantError("SELECT * FROM t FOR VERSION AS OF NULL", ErrInvalid, "cannot take NULL")
	l.wantError("SELECT * FROM t FOR TIMESTAMP AS OF try_cast('x' AS date)", ErrInvalid, "cannot take NULL")
	l.wantError("SELECT * FROM t FOR VERSION AS OF 1.5", ErrInvalid, "not decimal")
	l.wantError("SELECT * FROM t FOR VERSION AS OF ARRAY[1]", ErrInvalid, "not array")
	l.wantError("SELECT * FROM t FOR VERSION AS OF now()", ErrInvalid, "not timestamp")
	l.wantError("SELECT * FROM t FOR VERSION AS OF max(1)", ErrInvalid, "aggregate")
	l.wantError("SELECT * FROM t FOR VERSION AS OF 1 / 0", ErrValue, "zero")
	l.wantError("SELECT * FROM t FOR TIMESTAMP AS OF 5", ErrInvalid, "needs a timestamp or a date, not integer")
	l.wantError("SELECT * FROM t FOR TIMESTAMP AS OF 'yesterday'", ErrValue, "'yesterday'")
	l.write("s.db/plain/f", idFile(1))
	l.write("ids.txt", []byte("1\n"))
	for _, name := range []string{"plain", "'ids.txt'", "information_schema.tables", "w", `"t$snapshots"`} {
		l.wantError("WITH w AS (SELECT 1) SELECT * FROM "+name+" FOR TIMESTAMP AS OF now()", ErrUnsupported, "FOR TIMESTAMP AS OF", "Iceberg and Delta")
	}
}

func (t *icebergTable) wantRowsOn(day, rows string) {
	t.Helper()
	t.want("SELECT count(*) FROM t FOR TIMESTAMP AS OF DATE '2025-03-"+day+"'", rows)
}

func (t *icebergTable) wantNoSnapshotOn(day string, words ...string) {
	t.Helper()
	t.wantError("SELECT * FROM t FOR TIMESTAMP AS OF DATE '2025-03-"+day+"'", ErrNotFound, append(words, "2025-03-"+day)...)
}

func TestIcebergTimeGoesByTheSnapshotLog(t *testing.T) {
	l := threeSnapshots(t)
	l.makeCurrentOn(8, 1)
	l.stageOn(10, "append", l.ids("d", 1, 4))
	l.makeCurrentOn(12, 4)
	l.wantRowsOn("07", "3")
	l.wantRowsOn("09", "1")
	l.wantRowsOn("11", "1")
	l.wantRowsOn("13", "4")
	l.wantNoSnapshotOn("01", "starts at", "2025-03-02 09:00")

	log := l.metadata["snapshot-log"].([]object)
	l.metadata["snapshots"] = []object{l.snapshots[0], l.snapshots[2], l.snapshots[3]}
	l.publish()
	l.wantRowsOn("03", "1")
	l.wantNoSnapshotOn("05", "which is 2, has expired")

	l.metadata["snapshot-log"] = []object{log[0], log[2], log[3]}
	l.publish()
	l.wantNoSnapshotOn("05", "gap after snapshot 1")
	l.wantRowsOn("07", "3")
	l.wantNoSnapshotOn("13", "gap after snapshot 1")

	delete(l.metadata, "snapshot-log")
	l.publish()
	l.wantNoSnapshotOn("13", "no snapshot-log")
}

func TestIcebergBranchesAndTags(t *testing.T) {
	l := newIceberg(t)
	l.publish()
	l.want("SELECT count(*) FROM t FOR VERSION AS OF 'main'", "0")
	l.want(`SELECT * FROM "t$refs"`)
	l.want(`SELECT * FROM "t$snapshots"`)
	l.commitOn(2, "append", l.ids("a", 1, 1))
	l.setColumns(icebergField(1, "key", "long"), icebergField(2, "p", "int"))
	l.commitOn(4, "append", l.ids("b", 1, 2))
	l.want("SELECT sum(key) FROM t FOR VERSION AS OF 'main'", "3")

	l.metadata["refs"] = object{
		"dev": with(icebergRef("branch", 1), "min-snapshots-to-keep", 5), "v1": icebergRef("tag", 1), "2": icebergRef("tag", 1), "lost": icebergRef("tag", 9),
	}
	l.publish()
	l.want("SELECT key FROM t FOR VERSION AS OF 'dev'", "1")
	for _, clause := range []string{"VERSION AS OF 'v1'", "VERSION AS OF '2'", "VERSION AS OF '1'", "TIMESTAMP AS OF '2025-03-03'"} {
		l.want("SELECT id FROM t FOR "+clause, "1")
	}
	l.want("SELECT sum(key) FROM t FOR VERSION AS OF 2", "3")
	l.wantError("SELECT * FROM t FOR VERSION AS OF 'DEV'", ErrNotFound, "no branch or tag 'DEV'", "'2', 'dev', 'lost', 'main', 'v1'")
	l.wantError("SELECT * FROM t FOR VERSION AS OF 'lost'", ErrCorrupt, "snapshot 9")
	l.want(`SELECT name, type, snapshot_id, min_snapshots_to_keep FROM "t$refs" WHERE type = 'BRANCH'`, "dev|BRANCH|1|5", "main|BRANCH|2|NULL")
}

func TestIcebergSnapshotsTable(t *testing.T) {
	l := threeSnapshots(t)
	for _, name := range []string{`"t$snapshots"`, `hive.s."T$Snapshots"`, `'s.db/t$snapshots'`, `'s.db/t/metadata/00009-a.metadata.json$snapshots'`} {
		l.want("SELECT day(committed_at), snapshot_id, parent_id, operation, summary['total-data-files'], cardinality(summary) FROM "+name,
			"2|1|NULL|append|1|1", "4|2|1|append|2|1", "6|3|2|append|3|1")
	}
	l.want(`SELECT s."t$snapshots".manifest_list FROM "t$snapshots" JOIN t ON id = snapshot_id WHERE id = 2`, icebergHome+"/metadata/list2.avro")
	l.want(`SELECT count(*) FROM "t$snapshots" a JOIN "t$snapshots" b ON a.snapshot_id = b.parent_id`, "2")
	l.want(`DESCRIBE "t$snapshots"`, "committed_at|timestamp with time zone|", "snapshot_id|bigint|", "parent_id|bigint|",
		"operation|varchar|", "manifest_list|varchar|", "summary|map(varchar, varchar)|")
	l.wantError(`SELECT * FROM "t$history"`, ErrUnsupported, "no $history", "$snapshots")
	l.wantError(`SELECT * FROM "u$snapshots"`, ErrNotFound, `unknown table "u"`)
	l.wantError(`SELECT * FROM "t$files"`, ErrNotFound, `unknown table "t$files"`)

	l.write("s.db/plain/f", idFile(1))
	l.wantError(`SELECT * FROM "plain$snapshots"`, ErrUnsupported, "Iceberg and Delta")
	l.write("s.db/t$snapshots/f", idFile(7))
	l.want(`SELECT * FROM "t$snapshots"`, "7")
	l.want(`SELECT * FROM 's.db/t$snapshots'`, "7")
}

func TestIndexOnAnEarlierIcebergSchema(t *testing.T) {
	l := threeSnapshots(t)
	l.setColumns(icebergField(1, "key", "long"), icebergField(2, "p", "int"), icebergField(3, "id", "long"))
	l.commitOn(8, "append", l.ids("d", 1, 4))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.want("SELECT id FROM t WHERE id = 2")
	l.want("SELECT id FROM t FOR VERSION AS OF 3 WHERE id = 2", "2")
	if warning := l.warned(); strings.Contains(warning, "UPDATE INDEX") {
		t.Error(warning)
	}
}

func TestEarlierVersionsThroughARESTCatalog(t *testing.T) {
	v := newVendingLake(t)
	v.metadata["refs"] = object{"first": icebergRef("tag", 1)}
	v.commitOn(2, "append", v.ids("a", 1, 1))
	v.commitOn(4, "append", v.ids("b", 1, 2))
	v.want(`SELECT snapshot_id FROM "t$snapshots"`, "1", "2")
	if v.reads != 0 {
		t.Errorf("listing the snapshots took %d requests to the store", v.reads)
	}
	v.wantRowsOn("03", "1")
	v.want("SELECT a.id, b.id FROM t FOR VERSION AS OF 'first' a JOIN t b ON a.id < b.id", "1|2")
	v.wantError(`SELECT * FROM "t$history"`, ErrUnsupported, "$snapshots")

	v.metadata["snapshots"] = v.snapshots[1:]
	v.wantNoSnapshotOn("03", "has expired")
	v.wantError("SELECT * FROM t FOR VERSION AS OF 1", ErrNotFound, "no snapshot 1")
}
