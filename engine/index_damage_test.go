package engine

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// indexedPair is a table of two small files with an index, and a lookup of every key.
func indexedPair(t *testing.T, kind, properties string) *lake {
	l := newLake(t, Config{})
	l.write("t/0", idFile(span(0, 5)...))
	l.write("t/1", idFile(5, 6))
	l.run("CREATE INDEX i USING " + kind + " ON t (id) " + properties)
	return l
}

const everyKey = "SELECT count(*), sum(id) FROM t WHERE id IN (0, 1, 2, 3, 4, 5, 6, 7)"

// checkDamaged uses a new engine, as the command line would.
func checkDamaged(t *testing.T, config Config, mend bool) {
	t.Helper()
	l := newLake(t, config)
	defer l.db.Close()
	// Stripes that the index would have ruled out are read only if the query met the damage.
	l.want(everyKey, "7|21")
	if got := l.want("SELECT id FROM t WHERE id = 6", "6"); got.StripesRead > 1 && !strings.Contains(l.warned(), "UPDATE INDEX") {
		t.Fatal("the table was scanned without a warning")
	}
	if status := l.status("i"); !strings.HasSuffix(status, "Damaged") {
		t.Fatalf("SHOW INDEX says %q", status)
	}
	if !mend {
		return
	}
	l.run("UPDATE INDEX i")
	l.wantStatus("i", "2 0 0 OK")
	l.wantTidy()
	if l.warned(); l.want("SELECT id FROM t WHERE id = 6", "6").StripesRead != 1 || l.warned() != "" {
		t.Fatal("the mended index is not used")
	}
}

func TestEveryByteOfAnIndexDamaged(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	t.Parallel()
	for _, index := range [][2]string{{"bloom", ""}, {"bloom", "WITH (bloom.mmapEnabled = false)"}, {"hash", ""}} {
		l := indexedPair(t, index[0], index[1])
		for _, path := range l.indexFiles() {
			sound, err := os.ReadFile(path)
			must(t, err)
			// A hash index has more files and bytes, so it gets a sample.
			for at := 0; at < len(sound); at += map[string]int{"bloom": 1, "hash": 5}[index[0]] {
				damaged := bytes.Clone(sound)
				damaged[at] ^= 1 << (at % 8)
				must(t, os.WriteFile(path, damaged, 0o666))
				checkDamaged(t, l.config, false)
			}
			must(t, os.WriteFile(path, sound, 0o666))
		}
		l.wantStatus("i", "2 0 0 OK")
	}
}

func TestUpdateMendsAndDropRemoves(t *testing.T) { eachKind(t, checkUpdateMendsAndDropRemoves) }

func checkUpdateMendsAndDropRemoves(t *testing.T, kind string) {
	harms := map[string]func(path string) error{
		"missing": os.Remove,
		"empty":   func(path string) error { return os.Truncate(path, 0) },
		"cut":     func(path string) error { return os.Truncate(path, 30) },
		"longer":  func(path string) error { return os.Truncate(path, 5000) },
	}
	for name, harm := range harms {
		for file := range len(indexedPair(t, kind, "").indexFiles()) {
			t.Run(name, func(t *testing.T) {
				l := indexedPair(t, kind, "")
				must(t, harm(l.indexFiles()[file]))
				checkDamaged(t, l.config, true)

				must(t, harm(l.indexFiles()[file]))
				if l.run("DROP INDEX i"); len(l.indexFiles()) != 1 {
					t.Errorf("after DROP INDEX: %q", l.indexFiles())
				}
			})
		}
	}
}

func TestEveryFileOfAnIndexDamaged(t *testing.T) { eachKind(t, checkEveryFileOfAnIndexDamaged) }

func checkEveryFileOfAnIndexDamaged(t *testing.T, kind string) {
	l := indexedPair(t, kind, "")
	for _, path := range l.indexFiles() {
		must(t, os.Truncate(path, 20))
	}
	checkDamaged(t, l.config, false)
	l.wantError("UPDATE INDEX i", ErrCorrupt, "drop it and create it again")
	l.run("DROP INDEX i")
	l.run("CREATE INDEX i USING " + kind + " ON t (id)")
	l.wantTidy()
}

func TestSegmentCutUnderItsMapping(t *testing.T) {
	l := indexedPair(t, "bloom", "")
	l.want(everyKey, "7|21")
	for _, path := range l.indexFiles() {
		if strings.HasSuffix(path, ".segment") {
			must(t, os.Truncate(path, 0))
		}
	}
	if l.want(everyKey, "7|21"); !strings.Contains(l.warned(), "damaged") {
		t.Error("no warning")
	}
}

func TestNewerFormatIsNamedAndLeftAlone(t *testing.T) {
	eachKind(t, checkNewerFormatIsNamedAndLeftAlone)
}

func checkNewerFormatIsNamedAndLeftAlone(t *testing.T, kind string) {
	for _, pattern := range []string{"indexes", "*/*.manifest"} {
		config := indexedPair(t, kind, "").config
		paths, err := filepath.Glob(filepath.Join(config.IndexDir, pattern))
		must(t, err)
		data, err := os.ReadFile(paths[0])
		must(t, err)
		body := data[:len(data)-4]
		binary.LittleEndian.PutUint32(body[8:], 99)
		must(t, os.WriteFile(paths[0], binary.LittleEndian.AppendUint32(body, crc32.Checksum(body, crc32.MakeTable(crc32.Castagnoli))), 0o666))

		l := newLake(t, config)
		if got := l.want("SELECT id FROM t WHERE id = 6", "6"); got.StripesRead != 3 || !strings.Contains(l.warned(), "format version 99 is newer") {
			t.Errorf("%s: %+v", pattern, got.Stats)
		}
		l.wantError("UPDATE INDEX i", ErrUnsupported, "format version 99")
	}
}
