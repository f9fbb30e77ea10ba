package storage

import (
	"context"
	"io"
	"time"

	"github.com/minisql/minisql/internal/storage/posix"
)

// growthPoll is how often a half-written file is looked at.
const growthPoll = time.Millisecond

// LeaveOutGrowing makes the view list a local file as empty if it is unfinished and its writer is seen at work.
// A file that stays unfinished is listed as it is, so that reading it fails.
func (v *View) LeaveOutGrowing(isUnfinished func(file io.ReaderAt, size int64) bool) {
	v.isUnfinished = isUnfinished
}

// AllowGrowth names the files that keep their rows when they grow. Any number of those may grow during a listing.
func (v *View) AllowGrowth(isAppendedTo func(name string) bool) { v.isAppendedTo = isAppendedTo }

func (v *View) hasOnlyGrown(name string, before, now Identity) bool {
	return v.isAppendedTo != nil && now.extends(before) && v.isAppendedTo(name)
}

// isHalfWritten looks at the version that the view holds, which is the start of any that has only grown since.
func (v *View) isHalfWritten(path string, file *hotFile) bool {
	if v.isUnfinished == nil {
		return false
	}
	if file.pin != nil {
		return v.isUnfinished(file.pin.handle, file.identity.Size)
	}
	handle, err := posix.Open(path, 0)
	if err != nil {
		return false // a statement that needs the file learns why when it opens it
	}
	defer handle.Close()
	return v.isUnfinished(handle, file.identity.Size)
}

func (v *View) emptyGrowingFiles(ctx context.Context) error {
	for _, f := range v.folders {
		for name, file := range f.hot {
			if !file.unfinished {
				continue
			}
			file.changed = file.changed || changesSoon(ctx, Join(f.path, name), file.identity, v.started)
			if file.changed {
				empty := file.identity
				empty.Size = 0
				f.put(Entry{Name: name, Identity: empty})
			}
		}
	}
	return ctx.Err()
}
