package main

import (
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	_ "github.com/minisql/minisql/engine/driver"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func TestCatalogsFromTheEnvironmentOrFlags(t *testing.T) {
	metastore := startGuideMetastore(t)
	for want, flags := range map[string][]string{"a\nb\nhive\n": nil, "c\nhive\n": {"--catalog", "c=" + metastore}} {
		cmd := command(t, append(flags, "--no-header", "-e", "SHOW CATALOGS")...)
		cmd.Env = append(cmd.Environ(), "MINISQL_CATALOG=a="+metastore+" b="+metastore)
		if got, err := cmd.Output(); string(got) != want {
			t.Errorf("got %q and %v, want %q", got, err, want)
		}
	}
	got, err := command(t, "--catalog", metastore, "--stats", "-e", "SELECT count(*) FROM shop.logs").CombinedOutput()
	if !strings.Contains(string(got), `"catalog_calls":1,`) {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestExportStaysOutOfTheTablesOfACatalog(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "crm.db", "users")
	must(t, os.MkdirAll(folder, 0o777))
	server := metastoretest.Start(t, metastoretest.Hive3)
	server.AddTable(metastoretest.ORC("crm", "users", folder, []string{"id bigint"}))
	export := func(dir string) ([]byte, error) {
		return command(t, "--catalog", server.URL(), "-e", "SELECT 1", "-o", filepath.Join(dir, "ids.csv")).CombinedOutput()
	}
	if got, err := export(t.TempDir()); err != nil || len(server.TakeCalls()) > 0 {
		t.Errorf("a plain folder took calls, or gave %s and %v", got, err)
	}
	if got, _ := export(folder); !strings.Contains(string(got), "it would change the table hive.crm.users") {
		t.Errorf("got %s", got)
	}
	wantFiles(t, folder, "")
}

func TestExportStaysOutOfAPartitionThatTheStatementPrunes(t *testing.T) {
	rows := orctest.File{Columns: []types.Field{{Name: "id", Type: types.Of(types.BigInt)}}, Rows: [][]any{{1}}}.Bytes()
	server := metastoretest.Start(t, metastoretest.Hive3)
	server.AddTable(metastoretest.ORC("crm", "visits", t.TempDir(), []string{"id bigint"}, "k int"))
	folders := map[string]string{"1": t.TempDir(), "2": t.TempDir()}
	for k, folder := range folders {
		must(t, os.WriteFile(filepath.Join(folder, "a"), rows, 0o666))
		server.AddPartition("crm", "visits", folder, k)
	}
	got, err := command(t, "--catalog", server.URL(), "-e", "SELECT id FROM crm.visits WHERE k = 1", "-o", filepath.Join(folders["2"], "ids.parquet")).CombinedOutput()
	if err == nil || !strings.Contains(string(got), "it would change") {
		t.Errorf("got %s and %v", got, err)
	}
	wantFiles(t, folders["2"], "a")
}

func TestDriverTakesCatalogs(t *testing.T) {
	idle := metastoretest.Start(t, metastoretest.Hive3)
	options := url.Values{"catalog": {startGuideMetastore(t), "idle=" + idle.URL()}, "catalog_timeout": {"5s"}}
	db, err := sql.Open("minisql", t.TempDir()+"?"+options.Encode())
	must(t, err)
	defer db.Close()
	must(t, db.PingContext(t.Context()))
	var city string
	must(t, db.QueryRowContext(t.Context(), "SELECT city FROM shop.customers WHERE id = ?", 4711).Scan(&city))
	idle.Refuse("closed for the night")
	if err := db.PingContext(t.Context()); city != "Leeds" || err == nil || !strings.Contains(err.Error(), "the catalog idle") {
		t.Errorf("got %s and %v", city, err)
	}
}
