package hive_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// Each change comes when the walk has listed t/k=1 and has yet to list t/k=2, where the row starts.
func TestNoRowIsLostBetweenTwoFolders(t *testing.T) {
	const row = "the row"
	for name, change := range map[string]func(d *tabletest.Disk){
		"to a new file":          func(d *tabletest.Disk) { d.Write("t/k=1/new", row); d.Delete("t/k=2/old") },
		"by a rename":            func(d *tabletest.Disk) { d.Rename("t/k=2/old", "t/k=1/new") },
		"to a replaced file":     func(d *tabletest.Disk) { d.Replace("t/k=1/cold", row); d.Delete("t/k=2/old") },
		"to a rewritten file":    func(d *tabletest.Disk) { d.Write("t/k=1/cold", row); d.Delete("t/k=2/old") },
		"to an empty file":       func(d *tabletest.Disk) { d.Write("t/k=1/empty", row); d.Delete("t/k=2/old") },
		"from a replaced file":   func(d *tabletest.Disk) { d.Write("t/k=1/new", row); d.Replace("t/k=2/old", "other") },
		"between two rewrites":   func(d *tabletest.Disk) { d.Write("t/k=1/cold", row); d.Write("t/k=2/old", "other") },
		"to a new partition":     func(d *tabletest.Disk) { d.Write("t/k=0/sub/new", row); d.Delete("t/k=2") },
		"with its partition":     func(d *tabletest.Disk) { d.Rename("t/k=2", "t/k=3") },
		"into another partition": func(d *tabletest.Disk) { d.Rename("t/k=2", "t/k=1/sub") },
		"to a swapped partition": func(d *tabletest.Disk) { d.Delete("t/k=1"); d.Write("t/k=1/cold", row); d.Delete("t/k=2") },
		"to a former folder":     func(d *tabletest.Disk) { d.Delete("t/k=1"); d.Write("t/k=1", row); d.Delete("t/k=2") },
		"to a former file":       func(d *tabletest.Disk) { d.Delete("t/k=1/cold"); d.Rename("t/k=2", "t/k=1/cold") },
		"to a swapped table":     func(d *tabletest.Disk) { d.Rename("t", "before"); d.Write("t/k=1/cold", row) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := tabletest.NewDisk(t, "t/k=1/cold")
			d.Write("t/k=1/empty", "")
			d.Write("t/k=2/old", row)
			d.Rest()
			for i := range 70 { // more than are pinned, so that the others are cold
				d.Write(fmt.Sprint("t/k=9/", i), "newer")
			}
			d.Rest()
			d.After("t/k=1", func() { change(d) })
			ctx, release := storage.WithPins(t.Context(), false)
			defer release()
			table, err := d.Table(ctx, "t")
			d.Must(err)
			contents, err := d.Contents(ctx, table)
			d.Must(err)
			if found := slices.DeleteFunc(contents, func(content string) bool { return content != row }); len(found) != 1 {
				t.Errorf("the row is there %d times", len(found))
			}
		})
	}
}

func TestTableThatGoesDuringTheListingIsNotEmpty(t *testing.T) {
	d := tabletest.NewDisk(t, "t/k=1/a")
	d.After("t", func() { d.Rename("t", "moved") })
	d.WantError("t", fault.ErrChanged, d.Path("t"))
}

func TestLinkLoopThatComesDuringTheListing(t *testing.T) {
	d := tabletest.NewDisk(t, "t/k=1/a")
	d.After("t/k=1", func() {
		d.Must(os.Symlink("..", d.Path("t/k=1/up")))
		d.Must(os.Symlink("..", d.Path("t/k=1/again")))
	})
	d.WantError("t", storage.ErrLinkLoop)
}

func TestListedVersionsStayReadable(t *testing.T) {
	for _, c := range []struct {
		name     string
		repeated bool
		change   func(d *tabletest.Disk)
		want     error
	}{
		{"replaced", false, func(d *tabletest.Disk) { d.Replace("t/busy", "a later version") }, nil},
		{"deleted", false, func(d *tabletest.Disk) { d.Delete("t/busy") }, nil},
		{"rewritten", false, func(d *tabletest.Disk) { d.Write("t/busy", "a later version") }, fault.ErrChanged},
		{"rewritten again", true, func(d *tabletest.Disk) { d.Write("t/busy", "a later version") }, nil},
	} {
		for _, path := range []string{"t", "t/busy"} {
			t.Run(c.name+" "+path, func(t *testing.T) {
				t.Parallel()
				d := tabletest.NewDisk(t)
				for i := range 300 { // more than can be pinned
					d.Write(fmt.Sprint("t/", i), "older")
				}
				d.Rest()
				d.Write("t/busy", "listed")
				ctx, release := storage.WithPins(t.Context(), c.repeated)
				table, err := d.Table(ctx, path)
				d.Must(err)
				c.change(d)
				contents, err := d.Contents(ctx, table)
				if !errors.Is(err, c.want) || err == nil && contents[len(contents)-1] != "listed" {
					t.Errorf("got %q, %v", contents, err)
				}
				release()
				if _, err := d.Contents(ctx, table); !errors.Is(err, fault.ErrChanged) {
					t.Errorf("without the pins: %v", err)
				}
			})
		}
	}
}

func TestThreadsBoundTheListing(t *testing.T) {
	d := tabletest.NewDisk(t)
	for i := range 8 {
		d.Write(fmt.Sprintf("t/k=%d/f", i), "rows")
	}
	// The eight partitions are shared among at most four workers.
	for threads, forPartition := range map[int]int{1: 1, 4: 1, 9: 2} {
		d.OnList = func(dir string, options storage.ListOptions) error {
			want := forPartition
			if dir == "t" {
				want = threads
			}
			if options.Only == nil && options.Threads != want {
				return fmt.Errorf("with %d threads, %s may use %d", threads, dir, options.Threads)
			}
			return nil
		}
		_, err := d.Reader(threads).Open(t.Context(), table.RefAt(d.Path("t")), table.Options{})
		d.Must(err)
	}
}

func TestKeyThatChangesItsTypeBelowAPrunedLevel(t *testing.T) {
	d := tabletest.NewDisk(t, "t/k=10/a", "t/k=9/b", "t/sub/k=x/c")
	// As a number, 9 is below 10. As text it is above.
	aboveTen := func(keys []types.Field, partitions []*table.Partition, _ bool) (keep []bool, _ error) {
		for _, p := range partitions {
			isText := keys[0].Type.Kind == types.Varchar
			keep = append(keep, isText && p.Values[0].Text > "10")
		}
		return keep, nil
	}
	listed, err := d.Reader(1).Open(t.Context(), table.RefAt(d.Path("t")), table.Options{Filter: aboveTen})
	d.Must(err)
	if len(listed.Files) != 2 || listed.Files[0].Path != "k=9/b" {
		t.Errorf("the partitions are %v", listed.Partitions)
	}
}
