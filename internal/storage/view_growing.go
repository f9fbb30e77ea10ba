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
			file.changed = file.changed || v.changesSoon(ctx, Join(f.path, name), file.identity)
			if file.changed {
				empty := file.identity
				empty.Size = 0
				f.put(Entry{Name: name, Identity: empty})
			}
		}
	}
	return ctx.Err()
}

// changesSoon watches a file until it is written to or taken away, or has rested for too long.
func (v *View) changesSoon(ctx context.Context, path string, seen Identity) bool {
	// A file server's clock may be ahead.
	lastWrite := time.Unix(0, min(seen.ChangeTime, v.started.UnixNano()))
	for {
		now, err := StatMounted(path)
		if err != nil {
			return IsMissing(err)
		}
		if now.Size != seen.Size || now.ModTime != seen.ModTime {
			return true
		}
		if time.Since(lastWrite) > v.thresholds.GrowthPause || ctx.Err() != nil {
			return false
		}
		time.Sleep(growthPoll)
	}
}
