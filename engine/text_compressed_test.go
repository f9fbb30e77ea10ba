package engine

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCompressedLogIsUnpackedOnce(t *testing.T) {
	t.Parallel()
	var text string
	for n := range 23 {
		text += fmt.Sprintf("line %d %x\n", n, rand.NewPCG(uint64(n), 1).Uint64())
	}
	packed := gzipped(text)
	l := textLake(t, "t/k=1/a.log.gz", gzipped(""), "t/k=1/b.log.gz", packed, "t/k=2/c.log.gz", gzipped("no end"))
	r := l.want("SELECT count(*) FROM t WHERE k = 1 AND value LIKE 'line 2%'", "4")
	if r.BytesRead > int64(len(packed))*3/2 {
		t.Errorf("%d bytes were read of %d", r.BytesRead, len(packed))
	}
	for query, want := range map[string]string{
		"SELECT count(*) FROM t":                             "24",
		"SELECT k, count(*) FROM t GROUP BY k":               "1|23\n2|1",
		`SELECT max("$line"), max(value) FROM t`:             "23|no end",
		"SELECT count(*) FROM (SELECT value FROM t LIMIT 9)": "9",
		"SELECT k FROM t OFFSET 22 LIMIT 5":                  "1\n2",
	} {
		if got := l.inSmallBlocks(query).String(); got != want {
			t.Errorf("%s: got %q", query, got)
		}
	}
	if splits := l.run("SHOW SPLITS FOR SELECT value FROM t"); !strings.HasSuffix(splits.rows[0], "|23") {
		t.Errorf("got %q", splits.rows)
	}
}

func TestGrowingArchiveGivesItsWholeLines(t *testing.T) {
	t.Parallel()
	l := newLake(t, Config{})
	file, err := os.OpenFile(l.write("t/a.log.gz", nil), os.O_APPEND|os.O_WRONLY, 0)
	must(t, err)
	defer file.Close()
	packer := gzip.NewWriter(file)
	add := func() {
		_, _ = packer.Write([]byte("."))
		_ = packer.Flush()
	}
	_, err = packer.Write([]byte("a\nb\nunfinished"))
	must(t, err)
	add()
	done := make(chan struct{})
	go func() {
		defer close(done)
		r, err := collect(t.Context(), l.db, "SELECT value FROM t")
		if err != nil || r.String() != "a\nb" {
			t.Errorf("got %q and %v", r.rows, err)
		}
	}()
	for {
		select {
		case <-done:
			return
		case <-time.After(10 * time.Millisecond):
			add()
		}
	}
}

func TestLongLineInAnArchiveIsRefused(t *testing.T) {
	t.Parallel()
	l := textLake(t, "t/a.log.zst", inZstd("a\n")+strings.Repeat(inZstd(strings.Repeat("x", 1<<20)), 65))
	l.wantError("SELECT count(*) FROM t", ErrLimit, "a.log.zst", "line 2", "64 MiB")
}

// gzippedInBlocks ends deflate blocks and members at random places.
func gzippedInBlocks(random *rand.Rand, text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	for text != "" {
		n := min(len(text), 1+random.IntN(300))
		_, _ = w.Write([]byte(text[:n]))
		text = text[n:]
		if random.IntN(4) > 0 {
			_ = w.Flush()
			continue
		}
		_ = w.Close()
		w.Reset(&packed)
	}
	_ = w.Close()
	return packed.Bytes()
}

func TestLookupEntersAnArchiveNearItsRow(t *testing.T) {
	t.Parallel()
	const rows = 300
	for _, c := range []struct{ name, firstLine, row, key string }{
		{"a.log.gz", "\ufeff", "key %d", "value"},
		{"a.csv.gz", "\ufeffk,n", "key %d,%[1]d", "k"},
		{"a.json.gz", "", `{"k":"key %d"}`, "k"},
	} {
		l := newLake(t, Config{})
		text := c.firstLine + "\n"
		for n := range rows {
			text += fmt.Sprintf(c.row, n) + "\n"
		}
		packed := gzippedInBlocks(rand.New(rand.NewPCG(1, 2)), text)
		data := l.write("t/"+c.name, packed)
		l.inSmallBlocks("CREATE INDEX i ON t (" + c.key + ")")
		lookUp := func(first, second int) (bytesRead int64) {
			r := l.inSmallBlocks(fmt.Sprintf(`SELECT "$line" FROM t WHERE %s IN ('key %d', 'key %d')`, c.key, first, second))
			if want := fmt.Sprintf("%d\n%d", first+2, second+2); r.String() != want {
				t.Fatalf("%s: got %q, want %q", c.name, r.rows, want)
			}
			return r.BytesRead
		}
		for n := 0; n < rows/2; n += 3 {
			lookUp(n, rows-1-n)
		}
		restarts := func() []string {
			found, err := filepath.Glob(filepath.Join(l.config.IndexDir, "*", "*.restarts"))
			must(t, err)
			return found
		}
		entersNearTheEnd := func() bool { return lookUp(rows-2, rows-1) < int64(len(packed))/2 }
		if !entersNearTheEnd() {
			t.Errorf("%s is read from its start", c.name)
		}
		must(t, os.WriteFile(restarts()[0], []byte("damage"), 0o600))
		if entersNearTheEnd() {
			t.Errorf("%s: damaged points were used", c.name)
		}
		l.inSmallBlocks("UPDATE INDEX i")
		if !entersNearTheEnd() {
			t.Errorf("%s: the points were not mended", c.name)
		}
		must(t, os.Rename(data, filepath.Join(filepath.Dir(data), "b"+c.name)))
		old := restarts()[0]
		l.inSmallBlocks("UPDATE INDEX i")
		if left := restarts(); len(left) != 1 || left[0] == old {
			t.Errorf("%s: the text of a file that is gone is still in the index: %q", c.name, left)
		}
		l.run("DROP INDEX i")
		if left := restarts(); left != nil {
			t.Errorf("%s: %q are left", c.name, left)
		}
	}
}
