package catalog

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"
)

// writeManifest lists files of a partition spec, in Iceberg's version 1.
func (d *disk) writeManifest(path string, spec int, files ...string) {
	schema := avro.MustParse(`{"type": "record", "name": "entry", "fields": [{"name": "status", "type": "int"},
		{"name": "data_file", "type": {"type": "record", "name": "file", "fields": [
			{"name": "file_path", "type": "string"}, {"name": "file_format", "type": "string"}, {"name": "record_count", "type": "long"}]}}]}`)
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, schema, ocf.WithMetadata(map[string][]byte{"partition-spec-id": []byte(strconv.Itoa(spec))}))
	d.must(err)
	for _, file := range files {
		d.must(w.Encode(map[string]any{"status": 1, "data_file": map[string]any{"file_path": file, "file_format": "ORC", "record_count": 1}}))
	}
	d.must(w.Close())
	d.write(path, out.String())
}

// icebergOfTwoSpecs has a file outside its folder and then data/a, both of one spec, and data/b of another.
func icebergOfTwoSpecs(d *disk) *Table {
	d.writeManifest("t/metadata/0.avro", 0, d.path("outside"), "/old/data/a")
	d.writeManifest("t/metadata/1.avro", 1, "/old/data/b")
	d.write("t/metadata/v1.metadata.json", `{"format-version": 1, "location": "/old", "schema": {"type": "struct", "fields": []},
		"partition-specs": [{"spec-id": 0}, {"spec-id": 1}], "current-snapshot-id": 1,
		"snapshots": [{"snapshot-id": 1, "manifests": ["/old/metadata/0.avro", "/old/metadata/1.avro"]}]}`)
	return d.wantFiles("t/metadata/v1.metadata.json", d.path("outside"), "data/a", "data/b")
}

func TestAnIcebergFileMayLieOutsideItsTable(t *testing.T) {
	d := newDisk(t)
	table := icebergOfTwoSpecs(d)
	for i, want := range []string{"outside", "t/data/a", "t/data/b"} {
		if got := table.PathOf(table.Files[i]); got != d.path(want) {
			t.Errorf("got %s, want %s", got, d.path(want))
		}
	}
}

func TestIcebergFilesShareColumnsOnlyWithinASpec(t *testing.T) {
	files := icebergOfTwoSpecs(newDisk(t)).Files
	if within, across := files[0].SharesColumns(files[1]), files[1].SharesColumns(files[2]); !within || across {
		t.Errorf("within a spec: %t, across two: %t", within, across)
	}
}

func TestALayoutCarriesOverToANewListingOnlyIfItsFileIsUnchanged(t *testing.T) {
	d := newDisk(t, "t/changed", "t/same")
	table := d.wantFiles("t", "changed", "same")
	for _, f := range table.Files {
		f.Stride = 7
	}
	d.replace("t/changed", "other rows")
	all, err := New(d, d.root, 1).Unpruned(d.Context(), table)
	d.must(err)
	var got []string
	for _, f := range all.Files {
		got = append(got, fmt.Sprint(f.Path, " ", f.Stride))
	}
	if want := []string{"changed 0", "same 7"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
