package storage

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/work"
)

// Listing is what a local folder held while it had an identity. Adding, removing or renaming a name
// gives the folder another identity. Writing to a file does not, nor does what happens behind a link.
type Listing struct {
	Path string // relative to the view's root
	Identity
	// Entries are ordered by name. One that has nothing but a name is examined when the listing is used.
	Entries []Entry
}

// UseStored lets the view use earlier listings, which it may change, for the folders that still have their identities.
func (v *View) UseStored(listingOf func(path string) (Listing, bool)) { v.listingOf = listingOf }

// WaitForClockTicks makes the view wait out the clock tick of a folder that has just changed, so that Listings can include it.
func (v *View) WaitForClockTicks() { v.waitsForTicks = true }

// storedFolder returns a folder without reading it, or nil. On any trouble the folder is read, which reports it.
func (v *View) storedFolder(ctx context.Context, dir string) *viewFolder {
	if v.listingOf == nil {
		return nil
	}
	path, _ := Within(v.root, dir)
	listing, known := v.listingOf(path)
	if !known {
		return nil
	}
	self, err := v.store.Stat(ctx, dir)
	if err != nil || self.Identity != listing.Identity {
		return nil
	}
	f := &viewFolder{path: dir, identity: listing.Identity, trusted: true, entries: listing.Entries, isStored: true}
	for i := range f.entries {
		entry := &f.entries[i]
		if entry.Inode != 0 {
			continue
		}
		now, err := v.store.Stat(ctx, Join(dir, entry.Name))
		if err != nil {
			return nil
		}
		now.Name = entry.Name
		*entry = now
		f.examined = append(f.examined, now)
	}
	return f
}

// readingTime returns a time that lies before the reading of a folder with the given identity.
func (v *View) readingTime(ctx context.Context, identity Identity) time.Time {
	// Later changes are not waited for, or a busy table would cost a tick for each folder.
	if !v.waitsForTicks || identity.ChangeTime > v.started.UnixNano() {
		return v.started
	}
	_ = work.Sleep(ctx, identity.Unsettled()) // A reading that comes too early is not trusted.
	return time.Now()
}

// isAsFirstRead is false of a folder that Settle has corrected, since it may then hold a version that is already replaced.
func (f *viewFolder) isAsFirstRead() bool { return f.trusted && f.members == nil }

// Listings returns, in path order, the listings that hold for as long as their folders keep their identities.
func (v *View) Listings() (listings []Listing) {
	for _, f := range v.folders {
		if f.isAsFirstRead() {
			path, _ := Within(v.root, f.path)
			listings = append(listings, Listing{path, f.identity, f.entries})
		}
	}
	slices.SortFunc(listings, func(a, b Listing) int { return strings.Compare(a.Path, b.Path) })
	return listings
}

// IsRepeated reports whether a change has already stopped the statement.
func IsRepeated(ctx context.Context) bool {
	p := pinsFrom(ctx)
	return p != nil && p.repeated
}
