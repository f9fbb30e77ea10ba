package table_test

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestHiddenNames(t *testing.T) {
	d := tabletest.NewDisk(t, "t/_source=web/a", "t/_source=web/b._COPYING_", "t/_source=web/c._COPYING_/d", "t/_source=web_$folder$",
		"t/_temporary/_source=app/a", "t/.k=1/a", "t/_delta_log", "t/.hoodie", "t/_spark_metadata")
	if listed := d.WantFiles("t", "_source=web/a"); len(listed.Keys) != 1 || listed.Keys[0].Name != "_source" {
		t.Errorf("the keys are %v", listed.Keys)
	}
	for path, want := range map[string]bool{"_k=1/x": false, "k=1/_x": true, "x._COPYING_": true, "_spark_metadata": true} {
		if table.IsSkipped(path) != want {
			t.Errorf("IsSkipped(%q) is not %v", path, want)
		}
	}
}

func TestOtherFormatsAreRefusedByName(t *testing.T) {
	for format, signs := range map[string][]string{
		"Hudi":          {".hoodie/hoodie.properties"},
		"Delta":         {"_delta_log/00000000000000000000.json"},
		"Paimon":        {"snapshot/snapshot-1", "schema/schema-0"},
		"Iceberg":       {"metadata/v1.metadata.json"},
		"Iceberg table": {"_iceberg/metadata/00001-a.metadata.json"},
	} {
		d := tabletest.NewDisk(t, "w/t/k=1/f", "w/t/data/a=1/b=2/f", "w/t/export/k=1/f")
		for _, sign := range signs {
			d.Write("w/t/"+sign, `{"format-version": 99, "protocol": {"minReaderVersion": 99}}`)
		}
		d.Link("w/t/export/k=1", "link")
		d.Link("w/t/export", "other/linked")
		d.Link("w/t", "whole")
		for _, path := range []string{"w", "w/t", "w/t/k=1", "w/t/data/a=1/b=2", "w/t/export", "w/t/export/k=1", "link", "other", "other/linked/k=1"} {
			d.WantError(path, fault.ErrUnsupported, format, d.Path("w/t"))
		}
		d.WantFiles("w/t/k=1/f", "")
		d.WantError("whole/export/k=1", fault.ErrUnsupported, format)
	}
}

func TestFoldersThatOnlyLookLikeAFormat(t *testing.T) {
	d := tabletest.NewDisk(t, "a/rows/f", "a/metadata/f", "a/schema/f", "a/snapshot/f", "a/_iceberg/f", "b/schema/schema-0")
	d.Write("metadata/library.metadata.json", "{}")
	d.Write("_delta_log", "a file")
	d.Link("nowhere", ".hoodie")
	d.WantFiles("a", "metadata/f", "rows/f", "schema/f", "snapshot/f")
	d.WantFiles("a/rows", "f")
	d.WantFiles("b", "schema/schema-0")
}

func TestLookingUpwards(t *testing.T) {
	d := tabletest.NewDisk(t, "w/t/a/k=1/f")
	var failure error
	d.OnList = func(dir string, _ storage.ListOptions) error {
		if dir == "w/t" {
			return failure
		}
		return nil
	}
	failure = fs.ErrPermission
	d.WantFiles("w/t/a/k=1", "f")
	d.Write("w/_delta_log/0.json", "{}")
	d.WantError("w/t/a/k=1", fault.ErrUnsupported, "Delta")
	failure = errors.New("the disk is failing")
	d.WantError("w/t/a/k=1", failure)
}

func TestPlainAncestorIsLookedIntoAgainOnlyIfItChanges(t *testing.T) {
	d := tabletest.NewDisk(t, "w/a/t/f", "w/b/metadata/notes", "w/b/t/f")
	d.Rest()
	if !storage.FolderTimesMove(d.Root) {
		t.Skip("this file system's folder times are not trusted")
	}
	looks := map[string]int{}
	d.OnList = func(dir string, _ storage.ListOptions) error {
		looks[dir]++
		return nil
	}
	reader := d.Reader(1)
	list := func(path string) error {
		_, err := reader.Open(t.Context(), table.RefAt(d.Path(path)), table.Options{})
		return err
	}
	d.Must(errors.Join(list("w/a/t"), list("w/a/t"), list("w/b/t")))
	if looks["w"] != 1 || looks["w/a"] != 1 {
		t.Errorf("the looks are %v", looks)
	}
	d.Write("w/a/_delta_log/0.json", "{}")
	d.Write("w/b/metadata/v1.metadata.json", "{}")
	d.Rest()
	for _, table := range []string{"w/a/t", "w/b/t"} {
		if err := list(table); !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("%s: %v", table, err)
		}
	}
}
