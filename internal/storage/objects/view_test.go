package objects

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// changingBucket calls change after it has answered each request, the first of which is 1.
func changingBucket(t *testing.T, names []string, pageSize int, change func(b *listedBucket, request int)) *mock {
	b := newListedBucket(names, pageSize)
	var mutex sync.Mutex
	requests := 0
	return newMock(t, func(_ context.Context, q Query) (Page, error) {
		mutex.Lock()
		defer mutex.Unlock()
		page := b.page(q)
		requests++
		change(b, requests)
		return page, nil
	})
}

func (b *listedBucket) put(name string) {
	b.keys = append(b.keys, "t/"+name)
	slices.Sort(b.keys)
}

// compact writes one file in the place of another.
func (b *listedBucket) compact(from, to string) {
	b.put(to)
	b.keys = slices.DeleteFunc(b.keys, func(key string) bool { return key == "t/"+from })
}

func unchanging(*listedBucket, int) {}

// settledFiles walks the table as the catalog does, until the view has nothing to correct.
func (m *mock) settledFiles(isDeep bool) (files []string, err error) {
	v := storage.NewView(m.ctx, m, listedPath, func(name string) bool { return name[0] == '_' }, 1)
	defer v.Close()
	var walk func(path string, folder storage.Entry) error
	walk = func(path string, folder storage.Entry) (err error) {
		if folder.Children == nil {
			folder.Children, err = v.List(m.ctx, storage.Join(listedPath, path), folder, storage.ListOptions{Deep: isDeep})
		}
		if storage.IsMissing(err) {
			return nil
		}
		for _, entry := range folder.Children {
			if !entry.Dir {
				files = append(files, storage.Join(path, entry.Name))
			} else if err == nil {
				err = walk(storage.Join(path, entry.Name), entry)
			}
		}
		return err
	}
	for corrected := true; corrected && err == nil; {
		files = nil
		if err = walk("", storage.Entry{}); err == nil {
			corrected, err = v.Settle(m.ctx)
		}
	}
	return files, err
}

func TestCompactionBetweenTwoRequestsLosesNoRow(t *testing.T) {
	names := []string{"k=1/b", "k=1/c", "k=1/d", "k=2/e", "k=2/f", "k=2/g", "k=3/rows"}
	for _, isDeep := range []bool{false, true} {
		for _, target := range []string{"k=1/a-rows", "k=3/a-rows", "k=0/rows", "k=3/z-rows"} {
			for moment := 1; moment <= 12; moment++ {
				m := changingBucket(t, names, 3, func(b *listedBucket, request int) {
					if request == moment {
						b.compact("k=3/rows", target)
					}
				})
				files, err := m.settledFiles(isDeep)
				must(t, err)
				if len(files) != len(names) || strings.Count(strings.Join(files, " "), "rows") != 1 {
					t.Errorf("deep: %v; after request %d the rows moved to %s, and the files are %q", isDeep, moment, target, files)
				}
			}
		}
	}
}

func TestRemoteFolderThatNeverRests(t *testing.T) {
	names := []string{"b", "c", "d", "e", "hop0"}
	m := changingBucket(t, names, 4, func(b *listedBucket, request int) {
		b.compact(fmt.Sprint("hop", request-1), fmt.Sprint("hop", request))
	})
	_, err := m.settledFiles(true)
	wantError(t, err, fault.ErrChanged, listedPath)

	m = changingBucket(t, names, 4, func(b *listedBucket, request int) {
		b.put(fmt.Sprint("a", request))
		b.compact(fmt.Sprint("_temporary", request-1), fmt.Sprint("_temporary", request))
	})
	files, err := m.settledFiles(true)
	must(t, err)
	if len(files) <= len(names) || !slices.Equal(files[len(files)-len(names):], names) {
		t.Errorf("while files are added, the table has %q", files)
	}
}

func TestCostOfConfirmingAListing(t *testing.T) {
	const pageSize = 100
	for files, again := range map[int]int64{pageSize: 0, pageSize + 1: 2, 20 * pageSize: 21} {
		m := changingBucket(t, newNamer(1).random(files), pageSize, unchanging)
		v := storage.NewView(m.ctx, m, listedPath, nil, 1)
		_, err := v.List(m.ctx, listedPath, storage.Entry{}, storage.ListOptions{})
		must(t, err)
		m.requests.Store(0)
		corrected, err := v.Settle(m.ctx)
		if corrected || err != nil {
			t.Errorf("%d files: corrected: %v, %v", files, corrected, err)
		}
		m.requests.want(t, again)
	}
}

func TestOnlySomeFoldersOfALargeOne(t *testing.T) {
	wanted := []string{"_absent", "_log", "metadata", "schema", "snapshot"}
	for tables, requests := range map[int]int64{10: 1, 5000: 4} {
		names := append(folders("d%d/f", tables), "_log/0", "metadata/a/b", "schema", "snapshots/f")
		m := changingBucket(t, names, 100, unchanging)
		entries, err := m.List(m.ctx, listedPath, storage.ListOptions{Only: wanted})
		must(t, err)
		if len(entries) != 2 || entries[0].Name != "_log" || entries[1].Name != "metadata" {
			t.Errorf("beside %d tables: %v", tables, entries)
		}
		m.requests.want(t, requests)
	}
}

func TestRepeatedListingOfAStoreThatStartsTooLate(t *testing.T) {
	names := numbered(10, func(i int) string { return fmt.Sprint("f", i) })
	b := newListedBucket(names, 4)
	m := newMock(t, func(_ context.Context, q Query) (Page, error) { return b.pageThatStartsLate(q), nil })
	files, err := m.settledFiles(true)
	if err != nil || !slices.Equal(files, names) {
		t.Errorf("the files are %q, %v", files, err)
	}
}
