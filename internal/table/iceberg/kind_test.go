package iceberg_test

import (
	"bytes"
	"strconv"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// writeManifest lists files of a partition spec, in Iceberg's version 1.
func writeManifest(d *tabletest.Disk, path string, spec int, files ...string) {
	schema := avro.MustParse(`{"type": "record", "name": "entry", "fields": [{"name": "status", "type": "int"},
		{"name": "data_file", "type": {"type": "record", "name": "file", "fields": [
			{"name": "file_path", "type": "string"}, {"name": "file_format", "type": "string"}, {"name": "record_count", "type": "long"}]}}]}`)
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, schema, ocf.WithMetadata(map[string][]byte{"partition-spec-id": []byte(strconv.Itoa(spec))}))
	d.Must(err)
	for _, file := range files {
		d.Must(w.Encode(map[string]any{"status": 1, "data_file": map[string]any{"file_path": file, "file_format": "ORC", "record_count": 1}}))
	}
	d.Must(w.Close())
	d.Write(path, out.String())
}

// icebergOfTwoSpecs has a file outside its folder and then data/a, both of one spec, and data/b of another.
func icebergOfTwoSpecs(d *tabletest.Disk) *table.Table {
	writeManifest(d, "t/metadata/0.avro", 0, d.Path("outside"), "/old/data/a")
	writeManifest(d, "t/metadata/1.avro", 1, "/old/data/b")
	d.Write("t/metadata/v1.metadata.json", `{"format-version": 1, "location": "/old", "schema": {"type": "struct", "fields": []},
		"partition-specs": [{"spec-id": 0}, {"spec-id": 1}], "current-snapshot-id": 1,
		"snapshots": [{"snapshot-id": 1, "manifests": ["/old/metadata/0.avro", "/old/metadata/1.avro"]}]}`)
	return d.WantFiles("t/metadata/v1.metadata.json", d.Path("outside"), "data/a", "data/b")
}

func TestAnIcebergFileMayLieOutsideItsTable(t *testing.T) {
	d := tabletest.NewDisk(t)
	listed := icebergOfTwoSpecs(d)
	for i, want := range []string{"outside", "t/data/a", "t/data/b"} {
		if got := listed.PathOf(listed.Files[i]); got != d.Path(want) {
			t.Errorf("got %s, want %s", got, d.Path(want))
		}
	}
}

func TestIcebergFilesShareColumnsOnlyWithinASpec(t *testing.T) {
	listed := icebergOfTwoSpecs(tabletest.NewDisk(t))
	files, schema := listed.Files, listed.Schema()
	if within, across := schema.SharesColumns(files[0], files[1]), schema.SharesColumns(files[1], files[2]); !within || across {
		t.Errorf("within a spec: %t, across two: %t", within, across)
	}
}
