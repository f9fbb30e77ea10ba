package storage

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

// A name that is added within a tick of the folder's last change can leave its times as they are.
func TestNoListingIsRecordedWithinATickOfAChange(t *testing.T) {
	for _, waits := range []bool{false, true} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "a"), []byte("a"), 0o666); err != nil {
			t.Fatal(err)
		}
		view := NewView(t.Context(), New(Settings{}), dir, func(string) bool { return false }, 1)
		defer view.Close()
		if waits {
			view.WaitForClockTicks()
		}
		if _, err := view.List(t.Context(), dir, Entry{}, ListOptions{}); err != nil {
			t.Fatal(err)
		}
		read, listings := time.Now(), view.Listings()
		if waits && len(listings) != 1 {
			t.Errorf("a view that waits has %d listings", len(listings))
		}
		for _, listing := range listings {
			if !listing.settledBy(read) {
				t.Errorf("waits: %v; the folder was read %v after its change", waits, read.Sub(time.Unix(0, listing.ChangeTime)))
			}
		}
	}
}
