package repl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestJoinedHistoryKeepsItsMeaning(t *testing.T) {
	for typed, want := range map[string][]string{
		"SELECT 'a  b',\n   2;":     {"SELECT 'a  b', 2;"},
		"SELECT '--'\n; -- done":    {"SELECT '--' ; -- done"},
		"SELECT 1 -- one\n+ 2;":     {"SELECT 1 -- one", "+ 2;"},
		"SELECT 'two\n  lines';":    {"SELECT 'two", "  lines';"},
		"-- why\nSELECT 1\nFROM t;": {"-- why", "SELECT 1", "FROM t;"},
	} {
		if got := historyEntries(strings.Split(typed, "\n")); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

func TestTrimmedHistoryStaysPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	newest := strings.Repeat("new\n", historyLimit)
	if err := appendLine(path, strings.Repeat("old\n", 2*historyLimit)+newest); err != nil {
		t.Fatal(err)
	}
	entries, err := loadHistory(path)
	if err != nil || !slices.Equal(entries, strings.Fields(newest)) {
		t.Errorf("got %d entries, %v", len(entries), err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 || info.Size() != int64(len(newest)) {
		t.Errorf("the file is %+v, %v", info, err)
	}
}
