package engine

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
)

const (
	lazySerDe    = "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"
	openCSVSerDe = "org.apache.hadoop.hive.serde2.OpenCSVSerde"
	jsonSerDe    = "org.apache.hive.hcatalog.data.JsonSerDe"
	openXSerDe   = "org.openx.data.jsonserde.JsonSerDe"
)

type serDeProperties = map[string]string

// textRecord is that of crm.t. reader is a SerDe, or one of Spark's data sources. Semicolons part the columns.
func (l metastoreLake) textRecord(reader, columns string, properties serDeProperties, keys ...string) hivetable.Table {
	record := metastoretest.Text("crm", "t", l.path("t"), strings.Split(columns, "; "), keys...)
	maps.Copy(record.SerDeParameters, properties)
	if strings.Contains(reader, ".") {
		record.SerDe = reader
	} else {
		record.Parameters["spark.sql.sources.provider"] = reader
	}
	return record
}

func deflated(text string) string {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return packed.String()
}

func TestTextTablesOfACatalog(t *testing.T) {
	t.Parallel()
	const idAndName = "id bigint; name string"
	for _, c := range []struct {
		reader, columns string
		properties      serDeProperties
		file, want      string
	}{
		{lazySerDe, idAndName, nil, "1\x01a,b\n2\x01\\N\nx\x01\x01more\n\n3", "1|a,b\n2|NULL\nNULL|\nNULL|NULL\n3|NULL"},
		{lazySerDe, "d decimal(2,1); b binary", nil, " 1\x01YQ\n1\x011", "NULL|61\n1.0|31"},
		{lazySerDe, "name string", nil, "ORCHARD\nb", "ORCHARD\nb"},
		{lazySerDe, "a array<int>; m map<string,int>; s struct<x:int,y:string>", nil, "1\x022\x01k\x031\x02k\x032\x017\x02z", `[1,2]|[{"key":"k","value":1}]|{"x":7,"y":"z"}`},
		{lazySerDe, "d decimal(4,1); day date; ok boolean; v varchar(2)", nil, "1.25\x012025-01-02\x01TRUE\x01Zoë", "1.3|2025-01-02|true|Zo"},
		{lazySerDe, idAndName, serDeProperties{"field.delim": ",", "escape.delim": `\`, "skip.header.line.count": "2"}, "title\nid,name\n1,a\\,b\r2,c", "1|a,b\n2|c"},
		{lazySerDe, idAndName, serDeProperties{"field.delim": "9", "serialization.null.format": ""}, "1\t\n2\t\\N", "1|NULL\n2|\\N"},
		{openCSVSerDe, idAndName, serDeProperties{"separatorChar": ";", "skip.header.line.count": "1"}, "id;name\n1;\"a;\"\"b\"\n;c", "1|a;\"b\nNULL|c"},
		{jsonSerDe, idAndName, nil, `{"ID":1,"name":"a","x":[]}` + "\n" + `{"id":"2"}`, "1|a\n2|NULL"},
		{openXSerDe, "id int; at timestamp", serDeProperties{"ignore.malformed.json": "true"}, `{"id":1,"at":86400}` + "\n" + `{"id":`, "1|1970-01-02 00:00:00\nNULL|NULL"},
		{"json", idAndName, nil, `{"id":1,"Name":"a"}` + "\n\n" + `{"id":2,"name":{"k":1}}`, "1|NULL\n2|{\"k\":1}"},
		{"csv", idAndName, serDeProperties{"header": "true", "comment": "#"}, "#note\nx,y\n1,\"a\\\"b\"\n\n2,\n3,\"\"", "1|a\"b\n2|NULL\n3|NULL"},
		{"text", "value string", nil, "a,b\x01c\n\nd", "a,b\x01c\n\nd"},
	} {
		l := newMetastoreLake(t)
		l.AddTable(l.textRecord(c.reader, c.columns, c.properties))
		for _, file := range []string{c.file, "\ufeff" + strings.ReplaceAll(c.file, "\n", "\r\n"), gzipped(c.file), deflated(c.file)} {
			l.write("t/000000_0", []byte(file))
			if got := l.inSmallBlocks("SELECT * FROM crm.t").String(); got != c.want {
				t.Errorf("%s, %q\n got %q\nwant %q", c.reader, file, got, c.want)
			}
		}
	}
}

func TestTextThatEnginesReadDifferentlyIsRefused(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		reader, columns string
		properties      serDeProperties
		name, file      string
		kind            error
		words           string
	}{
		{lazySerDe, "id int", serDeProperties{"skip.footer.line.count": "1"}, "a", "1", ErrUnsupported, "skip.footer.line.count"},
		{lazySerDe, "id int", serDeProperties{"serialization.encoding": "latin1"}, "a", "1", ErrUnsupported, "serialization.encoding"},
		{lazySerDe, "id int", nil, "a.snappy", "1", ErrUnsupported, "compressed as .snappy"},
		{lazySerDe, "day date", nil, "a", "2025-01-01\n2025-02-30\n", ErrValue, `line 2, column "day"`},
		{openCSVSerDe, "id int", nil, "a", "1\nx\n", ErrValue, "line 2"},
		{openXSerDe, "id int", serDeProperties{"mapping.id": "key"}, "a", "{}", ErrUnsupported, "mapping.id"},
		{jsonSerDe, "id int", nil, "a", "{}\n{\n}\n", ErrCorrupt, "line 2"},
		{"csv", "id int", serDeProperties{"multiLine": "true"}, "a", "1", ErrUnsupported, "multiLine"},
		{"csv", "name string", nil, "a", `"a""b"`, ErrValue, "option escape"},
		{"org.apache.hadoop.hive.serde2.RegexSerDe", "id int", nil, "a", "1", ErrUnsupported, "RegexSerDe"},
	} {
		l := newMetastoreLake(t)
		l.AddTable(l.textRecord(c.reader, c.columns, c.properties))
		l.write("t/"+c.name, []byte(c.file))
		l.wantError("SELECT * FROM crm.t", c.kind, c.words)
	}
}

func TestPartitionsKeepTheirOwnFormats(t *testing.T) {
	t.Parallel()
	l := newMetastoreLake(t)
	l.AddTable(l.textRecord(lazySerDe, "id bigint; name string", serDeProperties{"field.delim": ","}, "k string"))
	l.write("t/k=comma/a", []byte("1,a;b\n"))
	l.AddPartition("crm", "t", "", "comma")
	l.write("other/a", []byte("2;a,b\n"))
	other := l.textRecord(lazySerDe, "id bigint; name string", serDeProperties{"field.delim": ";"}).Storage
	other.Location = l.path("other")
	l.PutPartition("crm", "t", hivetable.Partition{Values: []string{"semicolon"}, Storage: other})
	l.want("SELECT * FROM crm.t ORDER BY id", "1|a;b|comma", "2|a,b|semicolon")

	l.run("CREATE INDEX i ON crm.t (name)")
	l.wantPruned("SELECT id FROM crm.t WHERE name = 'a,b'", "2")

	// The file stays as it was indexed, but means something else.
	other.SerDeParameters = serDeProperties{"field.delim": ","}
	l.PutPartition("crm", "t", hivetable.Partition{Values: []string{"semicolon"}, Storage: other})
	l.want("SELECT k FROM crm.t WHERE name = 'b'", "semicolon")
}

func TestIndexFollowsTheColumnsOfATextTable(t *testing.T) {
	t.Parallel()
	l := newMetastoreLake(t)
	l.write("t/a", []byte("x\x01y\n"))
	l.AddTable(l.textRecord(lazySerDe, "a string; b string", nil))
	l.run("CREATE INDEX i ON crm.t (a)")
	l.want("SELECT count(*) FROM crm.t WHERE a = 'y'", "0")
	l.AddTable(l.textRecord(lazySerDe, "b string; a string", nil))
	l.want("SELECT b FROM crm.t WHERE a = 'y'", "x")
}

func TestHeaderIsLeftOutOnceInALargeArchive(t *testing.T) {
	t.Parallel()
	text := []byte("id\n")
	for id := range 300_000 {
		text = fmt.Appendf(text, "%d\x01%x\n", id, uint64(id)*0x9e3779b97f4a7c15)
	}
	packed := gzipped(string(text))
	l := newMetastoreLake(t)
	l.write("t/a.gz", []byte(packed))
	l.AddTable(l.textRecord(lazySerDe, "id bigint", serDeProperties{"skip.header.line.count": "1"}))
	l.run("CREATE INDEX i ON crm.t (id)")
	if r := l.want(`SELECT "$line" FROM crm.t WHERE id = 299000`, "299002"); r.BytesRead > int64(len(packed))/2 {
		t.Errorf("%d bytes were read of %d", r.BytesRead, len(packed))
	}
}

func TestDeclaredTextFileWithSeveralColumns(t *testing.T) {
	t.Parallel()
	l := textLake(t, "hive/000000_0", "1\x01a\n", "tabs/000000_0", "2\tb,\"c\n")
	l.run("CREATE TABLE a (id int, name varchar) WITH (external_location = 'hive', format = 'TEXTFILE')")
	l.run(`CREATE TABLE b (id int, name varchar) WITH (external_location = 'tabs', format = 'TEXTFILE', separator = '\t')`)
	l.want("SELECT * FROM a UNION ALL SELECT * FROM b", "1|a", "2|b,\"c")
}
