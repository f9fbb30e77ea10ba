package engine

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"testing"
)

const hintPath = "metadata/version-hint.text"

// putVersion writes a metadata file whose only column has the given name, so that a query shows which file was read.
func (t *icebergTable) putVersion(file, column string) {
	t.setColumns(icebergField(1, column, "long"))
	t.put("metadata/"+file, t.metadataJSON())
}

func (t *icebergTable) wantVersion(column string) {
	t.Helper()
	t.want("DESCRIBE t", column+"|bigint|")
}

func TestIcebergFolderWithoutHintNeedsTrust(t *testing.T) {
	l := newIceberg(t)
	l.commit(l.ids("a", 1, 1))
	l.commit(l.ids("uncommitted", 1, 2))
	must(t, os.Remove(l.pathOf(hintPath)))
	for _, statement := range []string{"SELECT id FROM t", "SELECT count(*) FROM 's.db/t'", "DESCRIBE t", "CREATE INDEX i USING bloom ON t (id)"} {
		l.wantError(statement, ErrUnsupported, "--catalog", ".metadata.json", "--trust-folders", "s.db/t")
	}
	l.want("SELECT id FROM 's.db/t/metadata/00001-a.metadata.json'", "1")

	l.run("SET SESSION trust_folders = true")
	l.want("SELECT id FROM t", "1", "2")
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.run("RESET SESSION trust_folders")
	l.wantError("SELECT id FROM t WHERE id = 2", ErrUnsupported, "--trust-folders")
	l.run("UPDATE INDEX i")
	l.want("SELECT id FROM 's.db/t/metadata/00001-a.metadata.json' WHERE id IN (1, 2)", "1")

	config := l.config
	config.TrustFolders = true
	trusting := newLake(t, config)
	trusting.want("SELECT id FROM t", "1", "2")
	if note := trusting.warned(); note != "" {
		t.Errorf("the note is %q", note)
	}
}

func TestIcebergHintThatNamesAFileMeansThatFile(t *testing.T) {
	for _, trusts := range []bool{false, true} {
		l := newIcebergTable(newLake(t, Config{Schema: "s", TrustFolders: trusts}))
		l.putVersion("00001-a.metadata.json", "named")
		l.putVersion("00002-b.metadata.json", "failed")
		for _, hint := range []string{"00001-a.metadata.json", "00001-a", "\ufeff00001-a\r\n", "s3://old/t/metadata/00001-a.metadata.json"} {
			l.put(hintPath, []byte(hint))
			l.wantVersion("named")
		}
		l.put(hintPath, []byte("00003-c"))
		l.wantError("SELECT * FROM t", ErrChanged, "version-hint.text", "00003-c")
	}
}

func TestIcebergNumberedHintIsFollowedWhileVersionsExist(t *testing.T) {
	l := newIceberg(t)
	l.put(hintPath, []byte("1\n"))
	l.putVersion("v1.metadata.json", "first")
	l.wantVersion("first")

	l.putVersion("v2.metadata.json", "second")
	l.putVersion("v4.metadata.json", "fourth")
	l.wantVersion("second")

	l.setColumns(icebergField(1, "packed", "long"))
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(l.metadataJSON())
	must(t, errors.Join(err, w.Close()))
	l.put("metadata/v3.gz.metadata.json", packed.Bytes())
	l.wantVersion("fourth")
	must(t, os.Remove(l.pathOf("metadata/v4.metadata.json")))
	l.wantVersion("packed")

	l.put(hintPath, []byte("11"))
	l.wantError("SELECT * FROM t", ErrChanged, "version-hint.text", "version 11")
}

func TestIcebergNumberedHintProvesNothingOfACatalogsFiles(t *testing.T) {
	l := newIceberg(t)
	l.put(hintPath, []byte("1"))
	l.putVersion("00001-a.metadata.json", "first")
	l.wantError("SELECT * FROM t", ErrUnsupported, "--trust-folders")

	l.putVersion("v1.metadata.json", "hinted")
	l.wantVersion("hinted")

	l.metadata["table-uuid"] = "made-again"
	l.putVersion("00000-b.metadata.json", "other")
	l.wantError("SELECT * FROM t", ErrInvalid, "two Iceberg tables", "00000-b.metadata.json")

	l.metadata["table-uuid"] = "u"
	l.metadata["metadata-log"] = []object{{"metadata-file": icebergHome + "/metadata/v1.metadata.json"}}
	l.putVersion("00000-b.metadata.json", "registered")
	l.wantError("SELECT * FROM t", ErrInvalid, "a catalog has gone on", "00000-b.metadata.json")
}

func TestTrustedIcebergFolderMustHoldOneTable(t *testing.T) {
	l := newIcebergTable(newLake(t, Config{Schema: "s", TrustFolders: true}))
	for _, name := range []string{"00000-a", "00001-a", "00002-a", "00003-a"} {
		l.putVersion(name+".metadata.json", "old")
	}
	l.wantVersion("old")

	l.putVersion("00003-b.metadata.json", "rival")
	l.wantError("SELECT * FROM t", ErrInvalid, "00003-a.metadata.json", "00003-b.metadata.json", "tie")
	must(t, os.Remove(l.pathOf("metadata/00003-b.metadata.json")))

	l.metadata["table-uuid"] = "made-again"
	l.putVersion("00001-c.metadata.json", "new")
	l.wantError("SELECT * FROM t", ErrInvalid, "two Iceberg tables", "00001-c.metadata.json", "name its current metadata file")
	l.want("SELECT new FROM 's.db/t/metadata/00001-c.metadata.json'")
}

func TestAcidFolderNeedsTrust(t *testing.T) {
	l := newLake(t, Config{})
	l.writeBelow("t", smallAcidTable())
	l.writeBelow("partitioned/p=1", smallAcidTable())
	l.write("emptied/a", idFile(1))
	must(t, os.MkdirAll(l.warehouse()+"/emptied/base_0000009", 0o755))
	l.run("CREATE TABLE declared (id bigint) WITH (external_location = 't')")
	for _, table := range []string{"t", "'t'", "partitioned", "'partitioned/p=1'", "emptied", "declared"} {
		l.wantError("SELECT count(*) FROM "+table, ErrUnsupported, "ACID", "--catalog", "--trust-folders")
	}
	l.run("SET SESSION trust_folders = true")
	l.want("SELECT id FROM t", "1", "3", "4", "5")
	l.run("CREATE INDEX i USING bloom ON t (id) WITH (freshness = 'folders')")
	l.want("SELECT id FROM t WHERE id = 3", "3")
	l.run("SET SESSION trust_folders = false")
	l.wantError("SELECT id FROM t WHERE id = 3", ErrUnsupported, "--trust-folders")
	l.wantError("FIND 3", ErrUnsupported, "--trust-folders")
}
