package engine

import (
	"fmt"
	"strings"
	"testing"

	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func TestTheHashIndexWithTheFewestFilesNamesThem(t *testing.T) {
	d := newDelta(t)
	for n := range int64(3) {
		d.append(fmt.Sprint(n, deltaUUID), 0, 2*n+2, 99)
	}
	d.run("CREATE INDEX a ON t (id % 2)")
	d.run("CREATE INDEX b ON t (id)")
	if plan := d.run("EXPLAIN SELECT * FROM t WHERE id % 2 = 0 AND id = 4").String(); !strings.Contains(plan, "listed: 1 file,") {
		t.Error(plan)
	}
}

func TestAFileThatComesBackWithAVectorIsNewToAHashIndex(t *testing.T) {
	d := newDelta(t)
	d.append("a", 1, 2)
	gone, removal := d.Live["a"], d.Remove("a")
	d.Commit(removal, dt.Add(d.IDs("b", 0, 9)))
	d.run("CREATE INDEX i ON t (id)")
	d.Commit(removal)
	d.Commit(dt.Add(dt.With(gone, "deletionVector", dt.Inline(0))))
	d.want("SELECT id FROM t WHERE id IN (1, 2)", "2")
}

func TestAnUpdateAfterAnAppendSeesWhoCanReadTheOlderFiles(t *testing.T) {
	d := deltaIn(sharedLake(t))
	d.lose(d.run(`SELECT DISTINCT substr("$path", length('` + d.pathOf("") + `') + 2) FROM t`).rows...)
	for n := range int64(2) {
		d.append(fmt.Sprint(n, deltaUUID), n)
		d.chmod(fmt.Sprint("t/", n, deltaUUID), 0o644)
	}
	d.run("CREATE INDEX i ON t (id)")
	d.wantModes("i-1.index", 0o755)
	d.chmod("t/1"+deltaUUID, 0o600)
	d.append("2"+deltaUUID, 2)
	d.chmod("t/2"+deltaUUID, 0o644)
	d.run("UPDATE INDEX i")
	d.wantModes("i-1.index", 0o700)
}
