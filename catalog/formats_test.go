package catalog

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

func TestHiddenNames(t *testing.T) {
	d := newDisk(t, "t/_source=web/a", "t/_source=web/b._COPYING_", "t/_source=web/c._COPYING_/d", "t/_source=web_$folder$",
		"t/_temporary/_source=app/a", "t/.k=1/a", "t/_delta_log", "t/.hoodie", "t/_spark_metadata")
	if table := d.wantFiles("t", "_source=web/a"); len(table.Keys) != 1 || table.Keys[0].Name != "_source" {
		t.Errorf("the keys are %v", table.Keys)
	}
	for path, want := range map[string]bool{"_k=1/x": false, "k=1/_x": true, "x._COPYING_": true, "_spark_metadata": true} {
		if IsSkipped(path) != want {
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
		d := newDisk(t, "w/t/k=1/f", "w/t/data/a=1/b=2/f", "w/t/export/k=1/f")
		for _, sign := range signs {
			d.write("w/t/"+sign, `{"format-version": 3}`)
		}
		d.link("w/t/export/k=1", "link")
		d.link("w/t/export", "other/linked")
		d.link("w/t", "whole")
		for _, path := range []string{"w", "w/t", "w/t/k=1", "w/t/data/a=1/b=2", "w/t/export", "w/t/export/k=1", "link", "other"} {
			d.wantError(path, fault.ErrUnsupported, format, d.path("w/t"))
		}
		d.wantFiles("w/t/k=1/f", "")
		d.wantError("whole/export/k=1", fault.ErrUnsupported, format)
	}
}

func TestFoldersThatOnlyLookLikeAFormat(t *testing.T) {
	d := newDisk(t, "a/rows/f", "a/metadata/f", "a/schema/f", "a/snapshot/f", "a/_iceberg/f", "b/schema/schema-0")
	d.write("metadata/library.metadata.json", "{}")
	d.write("_delta_log", "a file")
	d.link("nowhere", ".hoodie")
	d.wantFiles("a", "metadata/f", "rows/f", "schema/f", "snapshot/f")
	d.wantFiles("a/rows", "f")
	d.wantFiles("b", "schema/schema-0")
}

func TestLookingUpwards(t *testing.T) {
	d := newDisk(t, "w/t/a/k=1/f")
	var failure error
	d.listed = func(dir string, _ storage.ListOptions) error {
		if dir == "w/t" {
			return failure
		}
		return nil
	}
	failure = fs.ErrPermission
	d.wantFiles("w/t/a/k=1", "f")
	d.write("w/_delta_log/0.json", "{}")
	d.wantError("w/t/a/k=1", fault.ErrUnsupported, "Delta")
	failure = errors.New("the disk is failing")
	d.wantError("w/t/a/k=1", failure)

	for dir, want := range map[string][]string{"/": nil, "/a/b": {"/a", "/"}, "s3://b": nil, "s3://b/w/t": {"s3://b/w", "s3://b"}} {
		if got := pathsAbove(dir); !slices.Equal(got, want) {
			t.Errorf("above %s are %q", dir, got)
		}
	}
}

func TestRemoteFoldersThatAreAskedAbout(t *testing.T) {
	c := New(local.Store{}, "s3://b/w", 1)
	for dir, want := range map[string]string{
		"s3://b/w/s.db/t":     "",
		"s3://b/w/s.db/t/a/b": "s3://b/w/s.db/t/a s3://b/w/s.db/t",
		"s3://b/w/s.db/k=1":   "s3://b/w/s.db s3://b/w s3://b",
		"s3://b/w/s/t":        "s3://b/w/s s3://b/w s3://b",
		"s3://b/s.db/t":       "s3://b/s.db s3://b",
	} {
		if got := strings.Join(c.worthAsking(dir), " "); got != want {
			t.Errorf("above %s: %q, want %q", dir, got, want)
		}
	}
}

func logBatch(paths ...string) string {
	lines := []string{"v1"}
	for _, path := range paths {
		lines = append(lines, fmt.Sprintf(`{"path":"hdfs://host:8020/old/sink/%s","size":1,"isDir":false,"action":"add"}`, path))
	}
	return strings.Join(lines, "\n")
}

func TestSparkLogPicksTheFiles(t *testing.T) {
	d := newDisk(t, "t/p=1/a", "t/p=1/failed", "t/p=1/dropped", "t/p=a b%2F+/b", "t/p=3/c", "t/a", "t/other=1/a", "t/sink/junk")
	d.write("t/_spark_metadata/.0.tmp", "unfinished")
	d.wantFiles("t")
	d.write("t/_spark_metadata/0", logBatch("p=1/a"))
	if table := d.wantFiles("t", "p=1/a"); len(table.Keys) != 1 {
		t.Errorf("the keys are %v", table.Keys)
	}
	d.write("t/_spark_metadata/4.compact", logBatch("p=1/failed"))
	d.write("t/_spark_metadata/8", "never read")
	d.write("t/_spark_metadata/9.compact", logBatch("p=1/a", "p=1/dropped"))
	d.write("t/_spark_metadata/10", logBatch("p=a%20b%252F+/b", "p=1/a")+"\n")
	d.write("t/_spark_metadata/11", logBatch())
	d.write("t/_spark_metadata/12", strings.Replace(logBatch("p=1/dropped"), "add", "delete", 1))
	d.wantFiles("t", "p=1/a", "p=a b%2F+/b")
}

func TestSparkLogOfOnePartition(t *testing.T) {
	d := newDisk(t, "t/k=1/a", "t/k=1/failed", "t/k=2/b")
	d.write("t/k=1/_spark_metadata/0", logBatch("k=1/a"))
	d.wantFiles("t", "k=1/a", "k=2/b")
}

func TestFolderBelowSparksLogHasOnlyItsFiles(t *testing.T) {
	d := newDisk(t, "t/p=1/q=1/a", "t/p=1/q=1/failed", "t/p=1/q=2/b", "t/p=2/q=1/c", "t/p=3/q=1/failed", "t/foreign/f", "t/own/a", "t/own/failed")
	d.write("t/_spark_metadata/0", logBatch("p=1/q=1/a", "p=1/q=2/b", "p=2/q=1/c"))
	d.write("t/own/_spark_metadata/0", logBatch("a"))
	d.link("t/p=1", "link")
	d.link("t/p=1/q=1", "other/linked")
	d.wantFiles("t/p=1", "q=1/a", "q=2/b")
	d.wantFiles("t/p=1/q=1", "a")
	d.wantFiles("t/p=3")
	d.wantFiles("link", "q=1/a", "q=2/b")
	d.wantFiles("other", "linked/a")
	d.wantFiles("t/own", "a")
	d.wantFiles("t/p=1/q=1/failed", "")
	d.wantError("t/foreign", fault.ErrUnsupported, "Spark stream", d.path("t/foreign"))
}

func TestSparkCommitsDuringTheListing(t *testing.T) {
	d := newDisk(t, "t/a")
	d.write("t/_spark_metadata/0", logBatch("a"))
	d.after("t", func() {
		d.write("t/b", "b")
		d.write("t/_spark_metadata/1", logBatch("b"))
	})
	d.wantFiles("t", "a", "b")
}

func TestBrokenSparkLogs(t *testing.T) {
	for _, c := range []struct {
		name, batch string
		kind        error
		words       []string
	}{
		{"1", logBatch("p=1/gone"), fault.ErrStorage, []string{"p=1/gone", "missing"}},
		{"2", logBatch(), fault.ErrCorrupt, []string{"_spark_metadata", "batch 1"}},
		{"9223372036854775807", logBatch(), fault.ErrCorrupt, []string{"batch 1"}},
		{"1", "", fault.ErrCorrupt, []string{"_spark_metadata/1", "v1"}},
		{"1", "v2\n", fault.ErrCorrupt, []string{"v2"}},
		{"1", logBatch("p=1/a") + "\n{\"pa", fault.ErrCorrupt, []string{"_spark_metadata/1", "line 3"}},
		{"1", "v1\n{}", fault.ErrCorrupt, []string{"line 2"}},
		{"1", logBatch("%zz"), fault.ErrCorrupt, []string{"line 2"}},
	} {
		d := newDisk(t, "t/p=1/a")
		d.write("t/_spark_metadata/0", logBatch("p=1/a"))
		d.write("t/_spark_metadata/"+c.name, c.batch)
		d.wantError("t", c.kind, c.words...)
	}
}

func TestPlainAncestorIsLookedIntoAgainOnlyIfItChanges(t *testing.T) {
	d := newDisk(t, "w/a/t/f", "w/b/metadata/notes", "w/b/t/f")
	d.rest()
	if !storage.FolderTimesMove(d.root) {
		t.Skip("this file system's folder times are not trusted")
	}
	looks := map[string]int{}
	d.listed = func(dir string, _ storage.ListOptions) error {
		looks[dir]++
		return nil
	}
	c := New(d, d.root, 1)
	list := func(table string) error {
		_, err := c.FindPath(t.Context(), d.path(table), nil)
		return err
	}
	d.must(errors.Join(list("w/a/t"), list("w/a/t"), list("w/b/t")))
	if looks["w"] != 1 || looks["w/a"] != 1 {
		t.Errorf("the looks are %v", looks)
	}
	d.write("w/a/_delta_log/0.json", "{}")
	d.write("w/b/metadata/v1.metadata.json", "{}")
	d.rest()
	for _, table := range []string{"w/a/t", "w/b/t"} {
		if err := list(table); !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("%s: %v", table, err)
		}
	}
}
