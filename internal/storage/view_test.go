package storage

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
)

// busyView lists a folder with the files a and b. Each time that it reads the folder again, change is called.
// A skipped name makes that possible, since a view asks about it at each reading.
func busyView(ctx context.Context, t *testing.T, change func(p place, reading int)) (*View, place) {
	p := place{t, New(Settings{}), t.TempDir()}
	p.write("a", "b", ".sentinel")
	reading := -1
	v := NewView(ctx, p.Store, p.dir, func(name string) bool {
		if name == ".sentinel" {
			reading++
			change(p, reading)
		}
		return strings.HasPrefix(name, ".")
	}, 1)
	_, err := v.List(ctx, p.dir, Entry{}, ListOptions{})
	must(t, err)
	return v, p
}

func TestViewOfAFolderThatNeverRests(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(p place, reading int)
		settles bool
	}{
		"files are added":        {func(p place, reading int) { p.write(fmt.Sprint("new", reading)) }, true},
		"folders are added":      {func(p place, reading int) { p.write(fmt.Sprint("new", reading, "/sub/f")) }, true},
		"one file is replaced":   {func(p place, _ int) { p.write("a") }, true},
		"two files are replaced": {func(p place, _ int) { p.write("a", "b") }, false},
		"a file keeps moving": {func(p place, reading int) {
			p.write(fmt.Sprint("hop", reading+1))
			must(p.T, os.RemoveAll(p.path(fmt.Sprint("hop", reading))))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			ctx, release := WithPins(t.Context(), false)
			defer release()
			v, p := busyView(ctx, t, c.change)
			defer v.Close()
			_, err := v.Settle(ctx)
			if c.settles {
				must(t, err)
			} else {
				wantError(t, err, fault.ErrChanged, p.dir)
			}
		})
	}
}

func TestPinsAreBoundedAndReleased(t *testing.T) {
	ctx, release := WithPins(t.Context(), false)
	v, _ := busyView(ctx, t, func(p place, reading int) {
		for i := 0; reading == 0 && i < maxPins+10; i++ {
			must(t, os.WriteFile(p.path(fmt.Sprint("new", i)), []byte("rows"), 0o666))
		}
	})
	_, err := v.Settle(ctx)
	must(t, err)
	v.Close()
	if got, want := pinnedHandles.Load(), min(maxPins, maxPinnedHandles()); got != want {
		t.Errorf("%d files are pinned, want %d", got, want)
	}
	release()
	if got := pinnedHandles.Load(); got != 0 {
		t.Errorf("%d files are still pinned", got)
	}
}

func TestIdleFoldersAreCheckedAsTheyAreRead(t *testing.T) {
	for _, changes := range []bool{false, true} {
		p := place{t, New(Settings{}), t.TempDir()}
		p.write("a")
		folder, err := p.Stat(t.Context(), p.dir)
		must(t, err)
		time.Sleep(folder.Unsettled())
		v := NewView(t.Context(), p.Store, p.dir, func(string) bool {
			if changes {
				must(t, os.WriteFile(p.path("b"), nil, 0o666))
			}
			return false
		}, 1)
		v.started = v.started.Add(time.Hour) // so nothing is recent
		_, err = v.List(t.Context(), p.dir, Entry{}, ListOptions{})
		must(t, err)
		corrected, err := v.Settle(t.Context())
		must(t, err)
		if corrected != changes || v.isIdle() == changes {
			t.Errorf("changed: %v, corrected: %v, idle: %v", changes, corrected, v.isIdle())
		}
	}
}

func TestMountWhoseFolderTimesStandStill(t *testing.T) {
	for _, compacts := range []bool{false, true} {
		p := place{t, New(Settings{}), t.TempDir()}
		p.write("b", "c")
		v := NewView(t.Context(), p.Store, p.dir, func(string) bool { return false }, 1)
		v.started = v.started.Add(time.Hour)
		v.timesMove[v.rootEntry.Device] = false
		_, err := v.List(t.Context(), p.dir, Entry{}, ListOptions{})
		must(t, err)
		want := "b c"
		if compacts {
			must(t, os.Rename(p.path("c"), p.path("a")))
			want = "a b"
		}
		// On such a mount, the folder looks as it did.
		folder, err := p.Stat(t.Context(), p.dir)
		must(t, err)
		v.folders[p.dir].identity, v.folders[p.dir].trusted = folder.Identity, true

		corrected, err := v.Settle(t.Context())
		must(t, err)
		entries, err := v.List(t.Context(), p.dir, Entry{}, ListOptions{})
		must(t, err)
		if corrected != compacts || len(entries) != 2 || entries[0].Name+" "+entries[1].Name != want {
			t.Errorf("compacted: %v, corrected: %v, listing: %v", compacts, corrected, entries)
		}
	}
}

func TestFolderThatChangedLatelyIsLookedAtAgain(t *testing.T) {
	for clockLag, isIdle := range map[time.Duration]bool{5 * time.Second: false, time.Hour: true} {
		dir := t.TempDir()
		v := NewView(t.Context(), New(Settings{}), dir, func(string) bool { return false }, 1)
		v.started = v.started.Add(clockLag) // a file server whose clock is behind makes a change look older
		_, err := v.List(t.Context(), dir, Entry{}, ListOptions{})
		must(t, err)
		if v.isIdle() != isIdle {
			t.Errorf("%v after a change, idle: %v", clockLag, !isIdle)
		}
	}
}
