package storage

import (
	"context"
	"maps"
	"slices"

	"github.com/minisql/minisql/internal/base/work"
)

// A store that is not Mounted has no folder times. One answer is taken as a snapshot, but between two a compaction
// can put its new file where the listing has been, and delete the old ones where it has yet to come.
// Neither leaves a trace in what was listed, so the view lists everything again. It ends with
//
//   - a listing that the next one equals, or
//   - if files keep coming, a listing that has all of the one before it, and of which the next has all.

// maxRemotePasses bounds the listings after the first.
const maxRemotePasses = 6

// remoteFolder is a folder of a View on such a store.
type remoteFolder struct {
	path    string
	options ListOptions
	remoteListing
}

type remoteListing struct {
	entries []Entry
	missing error // set if there was no key below the folder
}

func (f *remoteFolder) isOneAnswer() bool {
	return !TraitsOf(f.path).PagedListings || f.options.Paging.OnePage
}

func (v *View) listRemote(ctx context.Context, dir string, options ListOptions) (_ []Entry, err error) {
	v.mutex.Lock()
	f := v.remote[dir]
	v.mutex.Unlock()
	if f != nil {
		return f.entries, f.missing
	}
	options.Paging = new(Paging)
	f = &remoteFolder{path: dir, options: options}
	f.remoteListing, err = v.readRemote(ctx, f)
	if err != nil {
		return nil, err
	}
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.remote[dir] = f
	v.grown = true
	return f.entries, f.missing
}

func (v *View) readRemote(ctx context.Context, f *remoteFolder) (remoteListing, error) {
	entries, err := v.store.List(ctx, f.path, f.options)
	if IsMissing(err) {
		return remoteListing{missing: err}, nil
	}
	return remoteListing{entries: entries}, err
}

func (v *View) settleRemote(ctx context.Context) (corrected bool, err error) {
	folders := slices.Collect(maps.Values(v.remote))
	if len(folders) == 1 && folders[0].isOneAnswer() {
		return false, nil
	}
	lostNothing := false
	for range maxRemotePasses {
		listings := make([]remoteListing, len(folders))
		err := work.Each(ctx, len(folders), RemoteParallelism, func(i int) (err error) {
			listings[i], err = v.readRemote(ctx, folders[i])
			return err
		})
		if err != nil {
			return false, err
		}
		var found changes
		for i, f := range folders {
			found.add(compareListings(f.entries, listings[i].entries))
		}
		if !found.moved || !found.lost && lostNothing {
			return corrected, nil
		}
		for i, f := range folders {
			f.remoteListing = listings[i]
		}
		corrected, lostNothing = true, !found.lost
	}
	return false, v.ErrTooBusy()
}

// compareListings also compares the listings that came along with them.
func compareListings(before, now []Entry) changes {
	found := changes{moved: len(before) != len(now)}
	for _, held := range before {
		entry := EntryNamed(now, held.Name, held.Dir)
		switch {
		case entry == nil || !entry.Same(held.Identity):
			return changes{moved: true, lost: true}
		case held.Dir:
			found.add(compareListings(held.Children, entry.Children))
		}
	}
	return found
}
