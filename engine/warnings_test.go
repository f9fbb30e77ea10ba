package engine

import (
	"strings"
	"testing"
)

func TestWarningsBelongToTheirStatement(t *testing.T) {
	l := newLake(t, Config{})
	l.write("t/a", idFile(1))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.write("t/b", idFile(2))
	stale, err := l.db.Query(t.Context(), "SELECT id FROM t WHERE id = 2")
	must(t, err)
	defer stale.Close()
	other, err := l.db.Query(t.Context(), "SELECT id FROM t")
	must(t, err)
	must(t, other.Close())
	if got := stale.Warnings(); len(got) != 1 || !strings.Contains(got[0], "UPDATE INDEX i") || got[0] != l.warned() {
		t.Errorf("the lookup has the warnings %q", got)
	}
	if got := other.Warnings(); got != nil {
		t.Errorf("the scan beside it has the warnings %q", got)
	}
}
