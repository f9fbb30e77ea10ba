package engine

import (
	"strings"
	"testing"

	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func TestDeltaPartitionValuesComeFromTheLog(t *testing.T) {
	for _, test := range []struct {
		of         string
		text, want any
	}{
		{"string", "a/b %", "a/b %"}, {"string", "", "NULL"}, {"string", nil, "NULL"}, {"string", "007", "007"},
		{"integer", "-7", "-7"}, {"integer", "__HIVE_DEFAULT_PARTITION__", "NULL"}, {"boolean", "true", "true"},
		{"double", "-inf", "-Infinity"}, {"decimal(9,8)", "1E-8", "0.00000001"}, {"date", "2024-02-29", "2024-02-29"}, {"binary", "\x01", "01"},
		{"timestamp_ntz", "2024-01-01 02:03:04.000005", "2024-01-01 02:03:04.000005"},
		{"timestamp", "2024-01-01T02:03:04.000005Z", "2024-01-01 02:03:04.000005"},
	} {
		d := newDelta(t)
		d.Metadata["partitionColumns"] = []string{"p"}
		d.Columns(dt.Field("p", test.of), dt.Field("id", "long"))
		d.Commit(dt.Add(dt.With(d.IDs("p=other/a", 1), "partitionValues", dt.Object{"p": test.text})))
		d.want("SELECT * FROM t", test.want.(string)+"|1")
		d.Checkpoint()
		newLake(t, d.config).want("SELECT * FROM t", test.want.(string)+"|1")
	}
}

func partitionedDelta(t *testing.T) deltaTable {
	d := newDelta(t)
	d.Metadata["partitionColumns"] = []string{"n", "day"}
	d.Columns(dt.Field("day", "date"), dt.Field("id", "long"), dt.Field("n", "integer"))
	in := func(file dt.Object, day, n string) dt.Object {
		return dt.Add(dt.With(file, "partitionValues", dt.Object{"day": day, "n": n}))
	}
	d.Commit(in(d.IDs("a", 0, 1, 9), "2023-05-05", "1"), in(d.IDs("b", 0, 2, 9), "2024-05-05", "1"), in(d.IDs("c", 0, 3, 9), "2024-05-05", "01"))
	return d
}

func TestDeltaPartitionsPruneAndKeepTheirPlaces(t *testing.T) {
	eachKind(t, checkDeltaPartitionsPruneAndKeepTheirPlaces)
}

func checkDeltaPartitionsPruneAndKeepTheirPlaces(t *testing.T, kind string) {
	d := partitionedDelta(t)
	if r := d.want("SELECT * FROM t WHERE year(day) = 2023 AND id = 1", "2023-05-05|1|1"); r.FilesOpened != 1 {
		t.Errorf("opened %d files", r.FilesOpened)
	}
	d.want("SELECT column_name FROM information_schema.columns WHERE table_name = 't' ORDER BY ordinal_position", "day", "id", "n")
	d.want("SHOW PARTITIONS t", "1|2023-05-05", "1|2024-05-05")
	d.want(`SELECT DISTINCT "$file_modified_time" FROM t`, "1970-01-01 00:00:01")

	if r := newLake(t, d.config).run("CREATE INDEX i USING " + kind + " ON t (id) WHERE day > DATE '2024-01-01'"); r.FilesOpened != 2 {
		t.Errorf("a partial index read %d files", r.FilesOpened)
	}
	if r := newLake(t, d.config).want("SELECT day FROM t WHERE id = 3", "2024-05-05"); r.FilesOpened != 2 {
		t.Errorf("the lookup opened %d files", r.FilesOpened)
	}
	d.Commit(dt.Add(dt.With(d.Live["a"], "partitionValues", dt.Object{"n": "x"})))
	d.wantDamage(ErrCorrupt, "entry of a", `"n"`)
}

type mappedPoint struct {
	X int32 `parquet:"col-x,id(3)"`
	Y int32 `parquet:"col-y,id(4)"`
}

type mappedRow struct {
	ID     int64         `parquet:"col-id,id(1)"`
	Point  mappedPoint   `parquet:"col-s,id(2)"`
	Points []mappedPoint `parquet:"col-l,list,id(5)"`
}

func TestDeltaColumnMapping(t *testing.T) { eachKind(t, checkDeltaColumnMapping) }

func checkDeltaColumnMapping(t *testing.T, kind string) {
	for mode, physical := range map[string]string{"name": "col-", "id": "other-"} {
		d := newDelta(t)
		d.Metadata["configuration"] = dt.Object{"delta.columnMapping.mode": mode}
		columns := func(id, x, y string) dt.Object {
			point := dt.Struct(dt.Mapped(y, "integer", physical+"y", 4), dt.Mapped(x, "long", physical+"x", 3), dt.Mapped("z", "string", "col-z", 7))
			return d.Columns(dt.Mapped(id, "long", physical+"id", 1), dt.Mapped("s", point, physical+"s", 2),
				dt.Mapped("l", dt.Object{"type": "array", "elementType": point}, physical+"l", 5))
		}
		columns("id", "x", "y")
		add := func(name string, id int64, x int32) dt.Object {
			file := d.File(name, dt.Parquet(mappedRow{id, mappedPoint{x, -x}, []mappedPoint{{5, 6}}}))
			bound := dt.Object{physical + "s": dt.Object{physical + "x": x}}
			return dt.Add(dt.With(file, "stats", string(dt.JSON(dt.Object{"minValues": bound, "maxValues": bound}))))
		}
		d.Commit(add("a", 1, 10), add("b", 2, 20))
		d.run("CREATE INDEX i USING " + kind + " ON t (id)")
		d.want("SELECT * FROM t WHERE id = 1", `1|{"y":-10,"x":10,"z":null}|[{"y":6,"x":5,"z":null}]`)

		d.Commit(columns("new name", "y", "x"))
		for query, want := range map[string]string{`SELECT s.x FROM t WHERE "new name" = 2`: "-20", `SELECT "new name" FROM t WHERE s.y = 10`: "1"} {
			if r := newLake(t, d.config).want(query, want); r.FilesOpened != 1 {
				t.Errorf("by %s, %s opened %d files", mode, query, r.FilesOpened)
			}
		}
		d.Commit(d.Columns(dt.Mapped("new name", "long", "col-again", 8)))
		d.want(`SELECT count(*), count("new name") FROM t`, "2|0")
		d.want("SELECT id FROM t FOR VERSION AS OF 0 WHERE s.x = 20", "2")
	}
}

func TestDeltaMappingNeedsItsProtocolAndItsIDs(t *testing.T) {
	d := newDelta(t)
	d.Metadata["configuration"] = dt.Object{"delta.columnMapping.mode": "id"}
	d.Columns(dt.Mapped("ID", "long", "col-1", 1))
	d.append("a", 1)
	d.wantError("SELECT id FROM t", ErrUnsupported, "no field IDs")
	d.Commit(dt.Object{"protocol": dt.Object{"minReaderVersion": 1}})
	d.wantIDs("1")
}

func TestDeltaTypesMayWiden(t *testing.T) {
	type row struct {
		Int     int32   `parquet:"int"`
		Float   float32 `parquet:"float"`
		Day     int32   `parquet:"day,date"`
		Decimal int64   `parquet:"decimal,decimal(2:18)"`
		Bytes   []byte  `parquet:"bytes"`
	}
	for _, test := range [][4]string{
		{"int", "long", "7", "7"}, {"int", "double", "7", "7.0"}, {"int", "decimal(12,2)", "7", "7.00"}, {"int", "short", "7", "7"},
		{"float", "double", "0.5", "0.5"}, {"day", "timestamp_ntz", "TIMESTAMP '1970-01-03'", "1970-01-03 00:00:00"},
		{"decimal", "decimal(22,4)", "1.25", "1.2500"}, {"decimal", "decimal(5,2)", "1.25", "1.25"}, {"bytes", "string", "'a'", "a"},
	} {
		d := newDelta(t)
		d.Columns(dt.Field(test[0], test[1]))
		d.Commit(dt.Add(d.File("a", dt.Parquet(row{7, 0.5, 2, 125, []byte("a")}, row{}))))
		lookup := `SELECT * FROM t WHERE "` + test[0] + `" = ` + test[2]
		d.want(lookup, test[3])
		d.run(`CREATE INDEX i USING bloom ON t ("` + test[0] + `")`)
		d.want(lookup, test[3])
	}
}

func TestDeltaNumberThatOutgrowsItsTypeIsAnError(t *testing.T) {
	type row struct {
		Int     int64 `parquet:"i"`
		Decimal int64 `parquet:"d,decimal(2:18)"`
	}
	d := newDelta(t)
	d.Columns(dt.Field("i", "integer"), dt.Field("d", "decimal(4,2)"))
	d.Commit(dt.Add(d.File("a", dt.Parquet(row{1 << 31, 10000}))))
	d.wantError("SELECT i FROM t", ErrValue, "t/a", "2147483648", "as integer")
	d.wantError("SELECT d FROM t", ErrValue, "t/a", "100.00", "as decimal(4,2)")
}

func TestDeltaColumnThatCannotBeReadFailsOnlyItsQueries(t *testing.T) {
	type row struct {
		ID, Variant, Void, Day int64
	}
	d := newDelta(t)
	d.Metadata["partitionColumns"] = []string{"p"}
	d.Columns(dt.Field("id", "long"), dt.Field("variant", "variant"), dt.Field("void", "void"), dt.Field("day", "date"), dt.Field("p", "time"))
	d.Commit(dt.Add(d.File("a", dt.Parquet(row{ID: 1}))))
	d.want("SELECT id, void FROM t", "1|NULL")
	d.wantError("SELECT variant FROM t", ErrUnsupported, "type variant")
	d.wantError("SELECT day FROM t", ErrUnsupported, "as date, but the file as bigint")
	d.wantError("SELECT p FROM t", ErrUnsupported, "type time")
	d.wantError("SELECT id FROM t WHERE p IS NOT NULL", ErrUnsupported, "type time")
}

func TestDeltaBoundsPruneJustOutsideTheRangeThatAllFilesShare(t *testing.T) {
	d := newDelta(t)
	d.Commit(dt.Add(d.IDs("a", 1, 5)), dt.Add(d.IDs("b", 3, 7)))
	for condition, files := range map[string]int64{"id = 2": 1, "id = 3": 2, "id = 5": 2, "id = 6": 1, `id = 3 AND "$path" = 'x'`: 0} {
		if r := newLake(t, d.config).run("SELECT * FROM t WHERE " + condition); r.FilesOpened != files {
			t.Errorf("%s opened %d files", condition, r.FilesOpened)
		}
	}
}

func TestDeltaNullCountsPrune(t *testing.T) {
	type row struct {
		ID *int64 `parquet:"id"`
	}
	d := newDelta(t)
	nulls := dt.With(d.File("nulls", dt.Parquet(row{})), "stats", `{"numRecords":1,"nullCount":{"id":1}}`)
	broken := dt.With(d.IDs("broken", 7), "stats", `{"numRecords":9,"minValues":{"id":8},"maxValues":{"id":8}`)
	d.Commit(dt.Add(nulls), dt.Add(d.IDs("a", 1)), dt.Add(broken))
	for condition, want := range map[string]string{"id IS NULL": "NULL", "id IS NOT NULL": "1 7"} {
		if r := newLake(t, d.config).want("SELECT id FROM t WHERE "+condition, strings.Fields(want)...); r.FilesOpened != 2 {
			t.Errorf("%s opened %d files", condition, r.FilesOpened)
		}
	}
}
