package hive_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func logBatch(paths ...string) string {
	lines := []string{"v1"}
	for _, path := range paths {
		lines = append(lines, fmt.Sprintf(`{"path":"hdfs://host:8020/old/sink/%s","size":1,"isDir":false,"action":"add"}`, path))
	}
	return strings.Join(lines, "\n")
}

func TestSparkLogPicksTheFiles(t *testing.T) {
	d := tabletest.NewDisk(t, "t/p=1/a", "t/p=1/failed", "t/p=1/dropped", "t/p=a b%2F+/b", "t/p=3/c", "t/a", "t/other=1/a", "t/sink/junk")
	d.Write("t/_spark_metadata/.0.tmp", "unfinished")
	d.WantFiles("t")
	d.Write("t/_spark_metadata/0", logBatch("p=1/a"))
	if table := d.WantFiles("t", "p=1/a"); len(table.Keys) != 1 {
		t.Errorf("the keys are %v", table.Keys)
	}
	d.Write("t/_spark_metadata/4.compact", logBatch("p=1/failed"))
	d.Write("t/_spark_metadata/8", "never read")
	d.Write("t/_spark_metadata/9.compact", logBatch("p=1/a", "p=1/dropped"))
	d.Write("t/_spark_metadata/10", logBatch("p=a%20b%252F+/b", "p=1/a")+"\n")
	d.Write("t/_spark_metadata/11", logBatch())
	d.Write("t/_spark_metadata/12", strings.Replace(logBatch("p=1/dropped"), "add", "delete", 1))
	d.WantFiles("t", "p=1/a", "p=a b%2F+/b")
}

func TestSparkLogOfOnePartition(t *testing.T) {
	d := tabletest.NewDisk(t, "t/k=1/a", "t/k=1/failed", "t/k=2/b")
	d.Write("t/k=1/_spark_metadata/0", logBatch("k=1/a"))
	d.WantFiles("t", "k=1/a", "k=2/b")
}

func TestFolderBelowSparksLogHasOnlyItsFiles(t *testing.T) {
	d := tabletest.NewDisk(t, "t/p=1/q=1/a", "t/p=1/q=1/failed", "t/p=1/q=2/b", "t/p=2/q=1/c", "t/p=3/q=1/failed", "t/foreign/f", "t/own/a", "t/own/failed")
	d.Write("t/_spark_metadata/0", logBatch("p=1/q=1/a", "p=1/q=2/b", "p=2/q=1/c"))
	d.Write("t/own/_spark_metadata/0", logBatch("a"))
	d.Link("t/p=1", "link")
	d.Link("t/p=1/q=1", "other/linked")
	d.WantFiles("t/p=1", "q=1/a", "q=2/b")
	d.WantFiles("t/p=1/q=1", "a")
	d.WantFiles("t/p=3")
	d.WantFiles("link", "q=1/a", "q=2/b")
	d.WantFiles("other", "linked/a")
	d.WantFiles("t/own", "a")
	d.WantFiles("t/p=1/q=1/failed", "")
	d.WantError("t/foreign", fault.ErrUnsupported, "Spark stream", d.Path("t/foreign"))
}

func TestSparkCommitsDuringTheListing(t *testing.T) {
	d := tabletest.NewDisk(t, "t/a")
	d.Write("t/_spark_metadata/0", logBatch("a"))
	d.After("t", func() {
		d.Write("t/b", "b")
		d.Write("t/_spark_metadata/1", logBatch("b"))
	})
	d.WantFiles("t", "a", "b")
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
		d := tabletest.NewDisk(t, "t/p=1/a")
		d.Write("t/_spark_metadata/0", logBatch("p=1/a"))
		d.Write("t/_spark_metadata/"+c.name, c.batch)
		d.WantError("t", c.kind, c.words...)
	}
}
