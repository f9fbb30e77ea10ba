package engine

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The sample's indexes hold values that its files are no longer read as; testdata/README.md has them.
func TestAnIndexOfAnEarlierReadingChangesNoAnswer(t *testing.T) {
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS("../testdata/old-readings")))
	l := newLake(t, Config{Warehouse: dir, IndexDir: filepath.Join(dir, "_indexes")})
	check := func(wantsStale bool) {
		for condition, ids := range map[string][]string{
			"d = DATE '0001-01-01'":                {"2", "1"},
			"day(d) = 1":                           {"2", "1"},
			"ts = TIMESTAMP '0001-01-01 00:00:00'": {"1"},
			"ts = TIMESTAMP '2024-01-01 12:00:00'": {"2"},
			"tier = 7":                             {"2", "1"},
			"p = 1":                                {"1"},
		} {
			if r := l.want("SELECT id FROM t WHERE "+condition, ids...); (r.FilesUnindexed > 0) != wantsStale {
				t.Errorf("%s: %+v", condition, r.Stats)
			}
		}
		for _, index := range l.run("SHOW INDEX").rows {
			isUnaffected := strings.HasPrefix(index, "by_id|")
			if strings.HasSuffix(index, "|OK") != (isUnaffected || !wantsStale) {
				t.Errorf("SHOW INDEX gives %s", index)
			}
		}
	}
	check(true)
	l.run("UPDATE INDEXES")
	check(false)
}
