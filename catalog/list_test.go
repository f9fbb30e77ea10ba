package catalog

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Each change comes when the walk has listed t/k=1 and has yet to list t/k=2, where the row starts.
func TestNoRowIsLostBetweenTwoFolders(t *testing.T) {
	const row = "the row"
	for name, change := range map[string]func(d *disk){
		"to a new file":          func(d *disk) { d.write("t/k=1/new", row); d.remove("t/k=2/old") },
		"by a rename":            func(d *disk) { d.rename("t/k=2/old", "t/k=1/new") },
		"to a replaced file":     func(d *disk) { d.replace("t/k=1/cold", row); d.remove("t/k=2/old") },
		"to a rewritten file":    func(d *disk) { d.write("t/k=1/cold", row); d.remove("t/k=2/old") },
		"to an empty file":       func(d *disk) { d.write("t/k=1/empty", row); d.remove("t/k=2/old") },
		"from a replaced file":   func(d *disk) { d.write("t/k=1/new", row); d.replace("t/k=2/old", "other") },
		"between two rewrites":   func(d *disk) { d.write("t/k=1/cold", row); d.write("t/k=2/old", "other") },
		"to a new partition":     func(d *disk) { d.write("t/k=0/sub/new", row); d.remove("t/k=2") },
		"with its partition":     func(d *disk) { d.rename("t/k=2", "t/k=3") },
		"into another partition": func(d *disk) { d.rename("t/k=2", "t/k=1/sub") },
		"to a swapped partition": func(d *disk) { d.remove("t/k=1"); d.write("t/k=1/cold", row); d.remove("t/k=2") },
		"to a former folder":     func(d *disk) { d.remove("t/k=1"); d.write("t/k=1", row); d.remove("t/k=2") },
		"to a former file":       func(d *disk) { d.remove("t/k=1/cold"); d.rename("t/k=2", "t/k=1/cold") },
		"to a swapped table":     func(d *disk) { d.rename("t", "before"); d.write("t/k=1/cold", row) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDisk(t, "t/k=1/cold")
			d.write("t/k=1/empty", "")
			d.write("t/k=2/old", row)
			d.rest()
			for i := range 70 { // more than are pinned, so that the others are cold
				d.write(fmt.Sprint("t/k=9/", i), "newer")
			}
			d.rest()
			d.after("t/k=1", func() { change(d) })
			ctx, release := storage.WithPins(t.Context(), false)
			defer release()
			table, err := d.list(ctx, "t")
			d.must(err)
			contents, err := d.contents(ctx, table)
			d.must(err)
			if found := slices.DeleteFunc(contents, func(content string) bool { return content != row }); len(found) != 1 {
				t.Errorf("the row is there %d times", len(found))
			}
		})
	}
}

func TestTableThatGoesDuringTheListingIsNotEmpty(t *testing.T) {
	d := newDisk(t, "t/k=1/a")
	d.after("t", func() { d.rename("t", "moved") })
	d.wantError("t", fault.ErrChanged, d.path("t"))
}

func TestLinkLoopThatComesDuringTheListing(t *testing.T) {
	d := newDisk(t, "t/k=1/a")
	d.after("t/k=1", func() {
		d.must(os.Symlink("..", d.path("t/k=1/up")))
		d.must(os.Symlink("..", d.path("t/k=1/again")))
	})
	d.wantError("t", storage.ErrLinkLoop)
}

func TestListedVersionsStayReadable(t *testing.T) {
	for _, c := range []struct {
		name     string
		repeated bool
		change   func(d *disk)
		want     error
	}{
		{"replaced", false, func(d *disk) { d.replace("t/busy", "a later version") }, nil},
		{"deleted", false, func(d *disk) { d.remove("t/busy") }, nil},
		{"rewritten", false, func(d *disk) { d.write("t/busy", "a later version") }, fault.ErrChanged},
		{"rewritten again", true, func(d *disk) { d.write("t/busy", "a later version") }, nil},
	} {
		for _, path := range []string{"t", "t/busy"} {
			t.Run(c.name+" "+path, func(t *testing.T) {
				t.Parallel()
				d := newDisk(t)
				for i := range 300 { // more than can be pinned
					d.write(fmt.Sprint("t/", i), "older")
				}
				d.rest()
				d.write("t/busy", "listed")
				ctx, release := storage.WithPins(t.Context(), c.repeated)
				table, err := d.list(ctx, path)
				d.must(err)
				c.change(d)
				contents, err := d.contents(ctx, table)
				if !errors.Is(err, c.want) || err == nil && contents[len(contents)-1] != "listed" {
					t.Errorf("got %q, %v", contents, err)
				}
				release()
				if _, err := d.contents(ctx, table); !errors.Is(err, fault.ErrChanged) {
					t.Errorf("without the pins: %v", err)
				}
			})
		}
	}
}

func TestThreadsBoundTheListing(t *testing.T) {
	d := newDisk(t)
	for i := range 8 {
		d.write(fmt.Sprintf("t/k=%d/f", i), "rows")
	}
	// The eight partitions are shared among at most four workers.
	for threads, forPartition := range map[int]int{1: 1, 4: 1, 9: 2} {
		d.listed = func(dir string, options storage.ListOptions) error {
			want := forPartition
			if dir == "t" {
				want = threads
			}
			if options.Only == nil && options.Threads != want {
				return fmt.Errorf("with %d threads, %s may use %d", threads, dir, options.Threads)
			}
			return nil
		}
		_, err := New(d, d.root, threads).FindPath(t.Context(), d.path("t"), nil)
		d.must(err)
	}
}
