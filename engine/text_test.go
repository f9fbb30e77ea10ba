package engine

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/klauspost/compress/zstd"

	"github.com/minisql/minisql/internal/base/tuning"
)

func gzipped(members ...string) string {
	var packed bytes.Buffer
	for _, member := range members {
		w := gzip.NewWriter(&packed)
		_, _ = w.Write([]byte(member))
		_ = w.Close()
	}
	return packed.String()
}

func inZstd(text string) string {
	encoder, _ := zstd.NewWriter(nil)
	return string(encoder.EncodeAll([]byte(text), nil))
}

func inUTF16(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = append(data, byte(unit), byte(unit>>8))
	}
	return string(data)
}

// textLake has files with the given paths and contents, in turn.
func textLake(t *testing.T, pathsAndContents ...string) *lake {
	l := newLake(t, Config{})
	for i := 0; i < len(pathsAndContents); i += 2 {
		l.write(pathsAndContents[i], []byte(pathsAndContents[i+1]))
	}
	return l
}

func TestTextAsItIsSavedGivesTheSameRows(t *testing.T) {
	const json, csv, log = "{\"id\":1,\"name\":\"Zoë\"}\n{\"id\":2,\"name\":\"a,b\"}\n", "id,name\n1,Zoë\n2,\"a,b\"\n", "1|Zoë\n2|a,b\n"
	files := [][2]string{
		{"a.json", "[\n  {\n    \"id\": 1,\n    \"name\": \"Zo\\u00eb\"\n  },\n  {\"name\": \"a,b\", \"ID\": 2}\n]"},
		{"a.ndjson", strings.ReplaceAll(json, "\n", "")},
		{"a.jsonl", "\n" + strings.ReplaceAll(json, "\n", "\n\n\ufeff")},
		{"a.csv", "id;name\n\n1;Zoë\n2;a,b\n;\n"},
		{"a.csv", "sep=|\nid|name\n1|Zoë\n2|a,b\n"},
		{"a.tsv.gz", gzipped("id\tname\n1\tZoë\n2\ta,b\n")},
		{"a.log.2025-01-01", log},
	}
	for name, clean := range map[string]string{"a.json": json, "a.csv": csv, "a.log": log} {
		files = append(files, [][2]string{
			{name, clean}, {name, "\ufeff" + clean}, {name, strings.ReplaceAll(clean, "\n", "\r\n")}, {name, strings.TrimSpace(clean)}, {name, inUTF16(clean)},
			{name + ".gz", gzipped("\ufeff"+clean[:9], "", clean[9:])}, {name + ".zst", inZstd(clean[:9]) + inZstd(clean[9:])},
		}...)
	}
	l := newLake(t, Config{})
	for i, file := range files {
		l.write(fmt.Sprintf("t%d/%s", i, file[0]), []byte(file[1]))
		l.want(fmt.Sprintf("SELECT * FROM t%d", i), "1|Zoë", "2|a,b")
	}
}

func TestBzip2(t *testing.T) {
	packed, err := hex.DecodeString("425a68393141592653593c854112000001410000103000200030cc0c7a8271772453850903c8541120")
	must(t, err)
	textLake(t, "t/a.log.bz2", string(packed)+string(packed)).want(`SELECT "$line", value FROM t`, "1|a", "2|b", "3|a", "4|b")
}

func TestTypesOfJSONHoldAllValuesInOneFileOrSeveral(t *testing.T) {
	l := newLake(t, Config{})
	for i, c := range []struct{ first, second, wantType, wantFirst, wantSecond string }{
		{"9223372036854775807", "null", "bigint", "9223372036854775807", "NULL"},
		{"1", "9223372036854775808", "decimal(38,0)", "1", "9223372036854775808"},
		{"1", "1" + strings.Repeat("0", 38), "varchar", "1", "1" + strings.Repeat("0", 38)},
		{"1", "2.50", "double", "1.0", "2.5"},
		{"9007199254740993", "2.50", "varchar", "9007199254740993", "2.50"},
		{"1.5", "1e999", "varchar", "1.5", "1e999"},
		{"true", `"x"`, "varchar", "true", "x"},
		{`{ "a" : [1, "x y"] }`, "[ ]", "varchar", `{"a":[1,"x y"]}`, "[]"},
		{"[]", "[null,1]", "array(bigint)", "[]", "[null,1]"},
		{`{"a":1}`, `{"b":true,"A":"x"}`, "row(a varchar, b boolean)", `{"a":"1","b":null}`, `{"a":"x","b":true}`},
	} {
		first, second := `{"v":`+c.first+"}\n", `{"v":`+c.second+"}\n"
		l.write(fmt.Sprintf("one%d/a.json", i), []byte(first+second))
		l.write(fmt.Sprintf("two%d/a.json", i), []byte(first))
		l.write(fmt.Sprintf("two%d/b.json", i), []byte(second))
		for _, table := range []string{"one", "two"} {
			l.want(fmt.Sprintf("SELECT typeof(v), v FROM %s%d", table, i), c.wantType+"|"+c.wantFirst, c.wantType+"|"+c.wantSecond)
		}
	}
}

func TestObjectWithManyKeysIsAMap(t *testing.T) {
	rows := func(from, to int) (text string) {
		for i := from; i < to; i++ {
			text += fmt.Sprintf(`{"v":{"K%d":%[1]d}}`, i)
		}
		return text
	}
	l := textLake(t, "few/a.json", rows(0, 500), "one/a.json", rows(0, 501), "two/a.json", rows(0, 300), "two/b.json", rows(300, 501))
	l.want("SELECT sum(v.k7) FROM few", "7")
	for _, table := range []string{"one", "two"} {
		l.want("SELECT min(typeof(v)), sum(element_at(v, 'K7')), sum(element_at(v, 'K500')) FROM "+table, "map(varchar, bigint)|7|500")
	}
}

func TestGeneratedNamesInTextAreNames(t *testing.T) {
	l := textLake(t, "t/a.json", `{"_col0":1}`, "t/b.json", `{"id":2}`)
	l.want("SELECT _col0, id FROM t", "1|NULL", "NULL|2")
}

func TestWideElementsShrinkTheBatch(t *testing.T) {
	l := textLake(t, "t/a.json", strings.Repeat(`{"v":[{"a":1,"b":2},{},{},{}]}`, 9))
	if got := l.inSmallBlocks("SELECT count(*), sum(a + b) FROM t CROSS JOIN UNNEST(v)").String(); got != "36|27" {
		t.Errorf("got %s", got)
	}
}

func TestRepeatedKeyFailsOnlyItsQueries(t *testing.T) {
	l := textLake(t, "t/a.json", `{"n":0,"o":{"k":0}}`, "t/b.json", "{\"n\":1,\"n\":1}\n"+`{"n":2,"o":{"k":1,"K":2,"j":3}}`)
	l.want("SELECT sum(n), sum(o.j) FROM t", "3|3")
	l.wantError("SELECT o.k FROM t", ErrUnsupported, "b.json", "line 2", "twice")
	l.wantError("SELECT * FROM t WHERE n = 0", ErrUnsupported, "b.json", "line 2", "twice")
}

func TestBadTextNamesItsPlace(t *testing.T) {
	packed := gzipped("a\nb\n")
	l := newLake(t, Config{})
	for i, c := range [][3]string{
		{"a.json", "{\"a\":1}\n\n{\"a\":\n'x'}\n", "line 4: this is not JSON"},
		{"a.json", "{\"a\":1}\nstarting up\n", "line 2: this is not JSON: expected an object"},
		{"a.json", "[1]", "expected an object"},
		{"a.csv", "a,b\n1,2\n1,2,3\n", "line 3 has the surplus cell"},
		{"a.csv", "Report,\nid,name\n1,Ada\n", "line 1 looks like a title"},
		{"a.csv", "1,Ada\n2,Ben\n", "header = false"},
		{"a.csv", "a,b\n1,2\na,b\n3,4\n", "line 3 repeats the header"},
		{"a.log.gz", packed[:len(packed)-1], "cut"},
		{"a.csv.gz", packed[:len(packed)-1], "cut"},
		{"a.log.gz", packed[:len(packed)-8] + "12345678", "checksum"},
		{"a.log.gz", packed[:1], "not in gzip"},
		{"a.log.zst", inZstd("a\nb\n")[:12], "cut"},
	} {
		l.write(fmt.Sprintf("t%d/%s", i, c[0]), []byte(c[1]))
		l.wantError(fmt.Sprintf("SELECT count(*) FROM t%d", i), ErrCorrupt, c[0], c[2])
	}
}

func TestStrayTextAddsNoRows(t *testing.T) {
	l := textLake(t, "orc/0", string(idFile(1)), "orc/notes.txt", "hello\n", "json/a.json", "{}", "json/b.csv", "a\nx\n", "named/0.json", string(idFile(1)))
	l.wantError("SELECT count(*) FROM orc", ErrCorrupt, "notes.txt", "TEXTFILE", "ORC")
	l.wantError("SELECT count(*) FROM json", ErrCorrupt, "b.csv", "CSV", "JSON")
	l.want("SELECT id FROM named", "1")
	l.wantError(`SELECT "$line" FROM named`, ErrNotFound, "$line")
}

func TestCellsOfCSVTablesAreReadBesideOtherTypes(t *testing.T) {
	l := textLake(t, "t/a.csv", "id,day\n007,2024/02/29\n", "t/b.csv", "Day,id,extra\n2024-03-01,7.5,x\n", "bad/a.csv", "id\n1\nx\n")
	l.want("SELECT * FROM t WHERE id = 7", "007|2024/02/29|NULL")
	l.want("SELECT id FROM t WHERE id > 7 AND day > DATE '2024-02-29'", "7.5")
	l.wantError("SELECT * FROM bad WHERE id = 1", ErrValue, "bad/a.csv", `line 3, column "id"`, "'x' is not a number")
}

func TestIndexServesNumbersWhileAllCellsAreIntegers(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		l := textLake(t, "t/a.csv", "id,n\n7,a\n,b\n", "t/b.csv", "id,n\n-8,c\n0,d\n", "wanted/0", string(idFile(7)), "long/a.csv", "id\n7030595994712656201\n", "long/b.csv", "id\n1\n")
		l.run("CREATE INDEX i USING " + kind + " ON t (id)")
		l.run(`CREATE INDEX j USING ` + kind + ` ON "long" (id)`)
		for query, want := range map[string]string{
			"SELECT n FROM t WHERE id = 7":                               "a",
			"SELECT n FROM t WHERE id IN (-8, 9)":                        "c",
			`SELECT count(*) FROM "long" WHERE id = 7030595994712656201`: "1",
		} {
			if r := l.want(query, want); r.StripesRead != 1 {
				t.Errorf("%s: %+v", query, r.Stats)
			}
		}
		if r := l.want("SELECT n FROM t JOIN wanted w ON t.id = w.id", "a"); r.StripesRead != 2 {
			t.Errorf("a join: %+v", r.Stats)
		}
		l.want("SELECT n FROM t WHERE id = 7.0", "a")
		l.want("SELECT n FROM t WHERE CAST(coalesce(id, '07') AS bigint) = 7", "a", "b")
		for _, spelling := range []string{"07", "+7", "7.0"} {
			l.write("t/c.csv", []byte("id,n\n"+spelling+",e\n"))
			l.run("UPDATE INDEX i")
			l.want("SELECT n FROM t WHERE id = 7", "a", "e")
		}
	})
}

func TestDeclaredText(t *testing.T) {
	l := textLake(t, "csv/0", "1|a,b\n\n300|\n", "json/0", `{"n":"5","o":{"k":1},"t":"2024-01-02T03:04:05Z"}`+"\n"+`{"n":6,"o":7}`, "both/a.csv", "k\nx\n")
	l.run("CREATE TABLE c (id tinyint, name varchar) WITH (external_location = 'csv', format = 'CSV', header = false, separator = '|')")
	l.want(`SELECT "$line", id, name FROM c WHERE name IS NOT NULL`, "1|1|a,b")
	l.wantError("SELECT id FROM c", ErrValue, "line 3", "'300' does not fit")
	l.run("CREATE TABLE j (n integer, o row(k varchar), t timestamp) WITH (external_location = 'json', format = 'JSON')")
	l.want("SELECT n, t FROM j", "5|2024-01-02 03:04:05", "6|NULL")
	l.wantError("SELECT o.k FROM j", ErrValue, "line 2", "'7' does not fit")
	l.wantError("CREATE TABLE x (a varchar) WITH (external_location = 'csv', header = true)", ErrInvalid, "format = 'CSV'")

	// What an index or the engine knows of a file under one declaration does not hold under another.
	l.run(`CREATE INDEX i ON "both" (k)`)
	l.run("CREATE TABLE headless (k varchar) WITH (external_location = 'both', format = 'CSV', header = false)")
	l.run("CREATE TABLE lines (k varchar) WITH (external_location = 'both', format = 'TEXTFILE')")
	l.want("SELECT k FROM headless WHERE k = 'k'", "k")
	l.want("SELECT k FROM lines WHERE k = 'k'", "k")
	l.want(`SELECT k FROM "both"`, "x")
}

// inSmallBlocks runs a statement with sizes that a few rows cross.
func (l *lake) inSmallBlocks(statement string) result {
	l.Helper()
	limits := tuning.Default()
	limits.TextBlockBytes, limits.TextGroupRows, limits.BatchRows, limits.BatchBytes = 200, 10, 4, 100
	limits.RestartBytes, limits.GrowthPause = 60, time.Millisecond
	r, err := collect(tuning.With(context.Background(), limits), l.db, statement)
	must(l, err)
	return r
}

func TestLookupInTextOpensOneBlock(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		for name, row := range map[string]string{"json": `{"key":"k%d","n":%[1]d}`, "csv": "k%d,%[1]d", "json.gz": `{"n":%d,"key":"k%[1]d"}`, "csv.gz": "k%d,%[1]d"} {
			l := newLake(t, Config{})
			for file := range 3 {
				text := "\n"
				if strings.HasPrefix(name, "csv") {
					text = "key,n\n"
				}
				for _, n := range span(100*file, 100) {
					text += fmt.Sprintf(row, n) + "\n"
				}
				if strings.HasSuffix(name, ".gz") {
					text = gzipped(text)
				}
				l.write(fmt.Sprintf("t/%d.%s", file, name), []byte(text))
			}
			l.inSmallBlocks("CREATE INDEX i USING " + kind + " ON t (key)")
			l = newLake(t, l.config)
			r := l.want(`SELECT n, "$line" FROM t WHERE key = 'k187'`, "187|89")
			if r.FilesOpened != 1 || r.StripesRead != 1 || r.RowGroupsRead != 1 {
				t.Errorf("%s: %+v", name, r.Stats)
			}
			if got := l.inSmallBlocks(`SELECT count(DISTINCT key), sum(n), sum("$line") FROM t`).String(); got != "300|44850|15450" {
				t.Errorf("%s: got %s", name, got)
			}
		}
	})
}

func TestIndexFollowsTheTypesOfJSON(t *testing.T) {
	eachKind(t, func(t *testing.T, kind string) {
		l := textLake(t, "t/b.json", `{"u":{"id":7}}`, "t/c.json", `{"u":{"id":8}}`)
		l.run("CREATE INDEX i USING " + kind + " ON t (u.id)")
		l.write("t/a.json", []byte(`{"first":1,"u":{"other":2}}`))
		if r := l.want("SELECT u.id FROM t WHERE u.id = 7", "7"); r.FilesUnindexed != 1 {
			t.Errorf("a new column leaves %d files unindexed", r.FilesUnindexed)
		}
		l.write("t/a.json", []byte(`{"u":{"id":"x"}}`))
		l.want("SELECT u.id FROM t WHERE u.id = '7'", "7")
		l.run("UPDATE INDEX i")
		if r := l.want("SELECT u.id FROM t WHERE u.id = '7'", "7"); r.FilesUnindexed != 0 || r.StripesRead != 1 {
			t.Errorf("%+v", r.Stats)
		}
	})
}

func TestSearchOfRawBytesMissesNoSpelling(t *testing.T) {
	l := textLake(t, "t/0.json", `{"v":"a/b"}`, "t/1.json", `{"v":"a\/b"}`, "t/2.json", `{"v":"\u0061/b"}`, "t/3.json", `{"v":"a\"b"}`, "t/4.json", `{"v":[1, 2]}`)
	if r := l.want("SELECT count(*) FROM t WHERE v = 'a/b'", "3"); r.StripesRead != 3 {
		t.Errorf("%d stripes were parsed", r.StripesRead)
	}
	l.want(`SELECT count(*) FROM t WHERE v = 'a"b'`, "1")
	l.want("SELECT count(*) FROM t WHERE v = '[1,2]'", "1")
}

func TestBytesOfALogAreKept(t *testing.T) {
	l := textLake(t, "t/a.log", "caf\xe9 \x00 key\n")
	l.want("SELECT value FROM t WHERE value LIKE '%key' AND regexp_like(value, 'k.y') AND lower(value) LIKE '%key'", "caf\xe9 \x00 key")
}

func TestLogsMayGrowDuringQueries(t *testing.T) {
	const logs, line = 3, "a whole line of a log"
	l := newLake(t, Config{})
	var files []*os.File
	for i := range logs {
		file, err := os.OpenFile(l.write(fmt.Sprintf("t/%d.log", i), []byte(line+"\n")), os.O_APPEND|os.O_WRONLY, 0)
		must(t, err)
		defer file.Close()
		files = append(files, file)
	}
	l.run("CREATE INDEX i USING ngram ON t (value)")
	l.wantError("CREATE INDEX f ON t (value) WITH (freshness = 'folders')", ErrUnsupported, "lines that are added")
	writing, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for written := 0; writing.Err() == nil && written < 100_000; written++ {
			_, _ = files[written%logs].WriteString(line[:5])
			_, _ = files[written%logs].WriteString(line[5:] + "\n")
		}
	})
	for range 10 {
		r, err := collect(t.Context(), l.db, "SELECT DISTINCT value FROM t")
		if err != nil || r.String() != line {
			t.Fatalf("got %q and %v", r.rows, err)
		}
	}
	stop()
	writer.Wait()
	_, err := files[1].WriteString("the last word has no end")
	must(t, err)
	l.want("SELECT count(*) FROM t WHERE value LIKE '%the last word has%'", "1")
}
