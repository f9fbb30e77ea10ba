package repl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minisql/minisql/engine"
)

func TestHistoryStaysOutOfTables(t *testing.T) {
	warehouse := t.TempDir()
	table := filepath.Join(warehouse, "shop.db", "t")
	if err := os.MkdirAll(table, 0o777); err != nil {
		t.Fatal(err)
	}
	db, err := engine.Open(engine.Config{Warehouse: warehouse})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = db.Close() }()
	for path, isKept := range map[string]bool{filepath.Join(table, "history"): false, filepath.Join(warehouse, "history"): true, os.DevNull: true} {
		t.Setenv("MINISQL_HISTORY", path)
		note := ""
		h := openHistory(t.Context(), db, nil, func(message string) { note = message })
		if (h.path == path) != isKept || strings.Contains(note, "is a table") == isKept {
			t.Errorf("%s: saves to %q, and notes %q", path, h.path, note)
		}
	}
}
