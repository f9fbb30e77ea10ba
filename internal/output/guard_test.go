package output

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/engine"
)

// guardedLake makes the current folder one with the warehouse lake, and with tables around it.
func guardedLake(t *testing.T) session {
	t.Chdir(t.TempDir())
	var file bytes.Buffer
	must(t, parquet.Write(&file, []struct{ ID int }{{1}}))
	data := file.String()
	for path, content := range map[string]string{
		"lake/shop.db/t/day=1/0": data, "lake/shop.db/t/sub/deep/": "", "lake/shop.db/t/_tmp/": "", "lake/shop.db/empty/": "", "lake/shop.db/_out/": "",
		"lake/top/0": data, "lake/top/sub/": "", "lake/orc/0": "ORC...\x03", "lake/acid/delta_0000001_0000001/bucket_00000": data,
		"lake/plain/t/2024/0": data, "lake/exports/may/": "", "lake/code/app/README": "text", "lake/code/app/testdata/0": data,
		"outside/0": data, "outside/sub/": "", "linked/2024/0": data, "cold/0": data, "far/0": data, "away/day=3/0": data, "indexed/0": data, "declared/": "", "bare/": "",
		"ice/metadata/v1.metadata.json": "{}", "ice/data/": "", "delta/_delta_log/0.json": "{}", "hudi/.hoodie/hoodie.properties": "a", "hudi/p/": "",
		"sink/_spark_metadata/0": "v1", "paimon/schema/schema-0": "{}", "paimon/snapshot/LATEST": "1",
		"moved/00001-a.metadata.json": "{}", "moved/snap-1.avro": "Obj\x01", "moved/_committed_1": "{}", "moved/cut": "PAR1\x15\x00",
		"keys.csv": "id\n1\n", "orcid.csv": "ORC\n",
	} {
		must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		if content != "" {
			must(t, os.WriteFile(path, []byte(content), 0o666))
		}
	}
	for link, target := range map[string]string{
		"lake/shop.db/linked": "../../linked", "lake/shop.db/t/day=2": "../../../cold", "outside/more": "../far", "lake/shop.db/t/bare": "../../../bare",
		"shortcut": "lake/shop.db/t/sub", "log.csv": "delta/_delta_log/0.json", "lake/exports/may/loop": "..",
	} {
		must(t, os.Symlink(target, link))
	}
	s := newSession(t, engine.Config{Warehouse: "lake", IndexDir: "index"})
	declared, err := filepath.Abs("declared")
	must(t, err)
	s.printed(TSV, "CREATE TABLE d (id bigint) WITH (external_location = '"+declared+"')")
	s.printed(TSV, "CREATE INDEX i USING bloom ON 'indexed' (id)")
	return s
}

func (s session) exportCSV(name, statement string) error {
	file, err := CheckFile(s.Context(), s.db, name, CSV, true)
	if err != nil {
		return err
	}
	return s.ToFile(s.Context(), file, func() error { return s.Console.Run(s.Context(), s.db, statement) })
}

// changeTimes has each file and folder, so that a temporary file shows too.
func changeTimes(t *testing.T) map[string]int64 {
	times := map[string]int64{}
	must(t, filepath.Walk(".", func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			times[path] = info.ModTime().UnixNano()
		}
		return err
	}))
	return times
}

func TestExportChangesNoTable(t *testing.T) {
	s := guardedLake(t)
	before := changeTimes(t)
	refused := func(name, statement, words string) {
		if err := s.exportCSV(name, statement); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("%s: got %v, want %s", name, err, words)
		}
	}
	for words, names := range map[string]string{
		"table of the warehouse": `lake/shop.db/t/a lake/shop.db/t/day=1/a lake/shop.db/t/sub/deep/a lake/shop.db/t/_tmp/a lake/shop.db/t/.a
			lake/shop.db/empty/a lake/top/sub/a lake/orc/a lake/acid/a lake/plain/a lake/plain/t/a lake/exports/../top/a
			shortcut/a shortcut/../a linked/a lake/shop.db/linked/a cold/a lake/shop.db/t/day=2/a lake/shop.db/t/bare/a`,
		"the table hive.default.d": "declared/a",
		"the table '":              "indexed/a",
		"part of a table":          "away/day=3/a",
		"Iceberg table":            "ice/a ice/data/a ice/metadata/version-hint.text",
		"Delta table":              "delta/_delta_log/0.json delta/_delta_log/1.json log.csv",
		"Hudi table":               "hudi/p/a hudi/.hoodie/hoodie.properties",
		"Paimon table":             "paimon/snapshot/LATEST",
		"Spark streaming table":    "sink/_spark_metadata/0 sink/a",
		"metadata or a part":       "ice/metadata/v1.metadata.json moved/00001-a.metadata.json moved/snap-1.avro moved/_committed_1 index/indexes",
		"data files are never":     "outside/0 lake/orc/0 moved/cut",
		"index folder":             "index/lock index/i-1.index/a index/a.table",
	} {
		for name := range strings.FieldsSeq(names) {
			refused(name, "SELECT 1", words)
		}
	}
	for name, statement := range map[string]string{
		"outside/a": "SELECT * FROM 'outside'", "outside/sub/a": "SELECT (SELECT count(*) FROM 'outside')",
		"far/a": "SELECT * FROM 'outside' LIMIT 0", "keys.csv": "SELECT id FROM 'keys.csv'",
	} {
		refused(name, statement, "which the statement reads")
	}
	if !maps.Equal(changeTimes(t), before) {
		t.Error("a file or a folder has changed")
	}
}

func TestExportBesideTheTables(t *testing.T) {
	s := guardedLake(t)
	for name := range strings.FieldsSeq(`a.csv orcid.csv lake/a.csv lake/shop.db/a.csv lake/shop.db/_out/a.csv lake/top/../b.csv
		lake/exports/a.parquet lake/exports/b.parquet lake/exports/may/a.parquet lake/code/app/a.csv outside/a.csv index/a.csv`) {
		for range 2 {
			if err := s.export(name, "SELECT id FROM shop.t UNION ALL SELECT id FROM 'outside/0'"); err != nil {
				t.Error(err)
			}
		}
	}
	must(t, os.Symlink("../lake/exports/a.parquet", "far/1"))
	for _, table := range []string{"lake/exports/a.parquet", "far"} {
		err := s.export("lake/exports/a.parquet", "SELECT * FROM '"+table+"'")
		if err == nil || !strings.Contains(err.Error(), "which the statement reads") {
			t.Errorf("replacing a file of %s: %v", table, err)
		}
	}
}

func TestLaterStatementKeepsTheExportOutOfItsTable(t *testing.T) {
	s := guardedLake(t)
	outside, err := filepath.Abs("outside")
	must(t, err)
	for _, later := range []string{"SELECT * FROM 'outside'", "CREATE TABLE e (id bigint) WITH (external_location = '" + outside + "')"} {
		file, err := CheckFile(t.Context(), s.db, "outside/sub/a.csv", "", false)
		must(t, err)
		err = s.ToFile(t.Context(), file, func() error {
			must(t, s.Console.Run(t.Context(), s.db, "SELECT 1"))
			return s.Console.Run(t.Context(), s.db, later)
		})
		if left, _ := os.ReadDir("outside/sub"); err == nil || len(left) > 0 {
			t.Errorf("%s: left %v, and then %v", later, left, err)
		}
	}
}

func TestExportNeedsToKnowTheDeclaredTables(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.Symlink("index", "index"))
	err := newSession(t, engine.Config{IndexDir: "index"}).export("a.csv", "SELECT 1")
	if err == nil || !strings.Contains(err.Error(), "may lie in a declared table") {
		t.Errorf("got %v", err)
	}
}
