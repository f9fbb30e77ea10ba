package storage

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

const (
	appendOnlyPasses = 24
	// maxRestarts is how often Settle starts over before it gives up. It pauses longer each time.
	maxRestarts  = 64
	restartPause = 100 * time.Microsecond
	// foldersPerWorker is the number of stats that are worth a goroutine.
	foldersPerWorker = 64
)

// Settle corrects the listings made so far, and reports whether that changed any. It fails with
// fault.ErrChanged if files are deleted or replaced faster than it can follow.
func (v *View) Settle(ctx context.Context) (corrected bool, err error) {
	if !v.grown {
		return false, nil
	}
	v.grown = false
	// A catalog may put a table's partitions on stores of both sorts.
	if len(v.remote) > 0 {
		corrected, err = v.settleRemote(ctx)
	}
	if len(v.folders) == 0 || err != nil {
		return corrected, err
	}
	correctedMounted, err := v.settleMounted(ctx)
	return corrected || correctedMounted, err
}

func (v *View) settleMounted(ctx context.Context) (corrected bool, err error) {
	v.markNewestHot()
	if v.isIdle() {
		return false, nil
	}
	if err := v.passUntilSettled(ctx); err != nil {
		return false, err
	}
	err = v.emptyGrowingFiles(ctx)
	return v.isCorrected(), err
}

func (v *View) passUntilSettled(ctx context.Context) error {
	for restarts := range maxRestarts {
		time.Sleep(time.Duration(restarts) * restartPause)
		first, err := v.pass(ctx, false)
		if err != nil || !first.moved && restarts == 0 {
			return err
		}
		settled, err := v.confirm(ctx)
		if settled || err != nil {
			return err
		}
	}
	return v.ErrTooBusy()
}

// isIdle goes by this machine's clock, so it leaves a wide margin for that of a file server.
func (v *View) isIdle() bool {
	since := v.started.Add(-v.thresholds.RecentChange).UnixNano()
	for _, f := range v.folders {
		if !f.trusted || f.hidesChanges || f.identity.ChangeTime >= since || len(f.hot) > 0 || f.members != nil {
			return false
		}
	}
	return true
}

// ErrTooBusy returns the error for folders that cannot be listed whole.
func (v *View) ErrTooBusy() error {
	return fault.InFile(fault.New(fault.ErrChanged, "files are being deleted or replaced faster than the table can be listed"), v.root)
}

// confirm reports whether the listings, as the last pass left them, hold up.
func (v *View) confirm(ctx context.Context) (bool, error) {
	var streak changes
	for number := 1; number <= appendOnlyPasses; number++ {
		// Rows may move from the replaced file to a new one, so its version must be older than the names.
		found, err := v.pass(ctx, number == appendOnlyPasses)
		streak.add(found)
		if err != nil || streak.lost {
			return false, err
		}
		if !found.moved {
			break
		}
	}
	found, err := v.eachFolder(ctx, func(f *viewFolder, threads int) (changes, error) { return v.checkCold(ctx, f, threads) })
	return err == nil && !found.lost, err
}

// changes are what looking at folders has shown.
type changes struct {
	moved    bool   // something changed, or may have
	lost     bool   // rows may have left: a name is gone, or a second file was replaced
	replaced string // the path of a file that has a new version
}

func (f *changes) add(more changes) {
	f.moved = f.moved || more.moved
	f.lost = f.lost || more.lost
	if more.replaced != "" {
		f.lost = f.lost || f.replaced != "" && f.replaced != more.replaced
		f.replaced = more.replaced
	}
}

func (v *View) pass(ctx context.Context, keepVersions bool) (changes, error) {
	return v.eachFolder(ctx, func(f *viewFolder, _ int) (changes, error) {
		found, err := v.checkNames(ctx, f, nil)
		found.add(v.checkHot(f, keepVersions))
		return found, err
	})
}

// eachFolder takes the folders in a new order each time, so that a writer cannot fall into step with it.
func (v *View) eachFolder(ctx context.Context, check func(f *viewFolder, threads int) (changes, error)) (all changes, err error) {
	folders := make([]*viewFolder, 0, len(v.folders))
	for _, f := range v.folders {
		folders = append(folders, f)
	}
	rand.Shuffle(len(folders), func(i, j int) { folders[i], folders[j] = folders[j], folders[i] })
	workers := max(1, min(v.threads, len(folders)/foldersPerWorker))
	found := make([]changes, len(folders))
	err = work.Each(ctx, len(folders), workers, func(i int) (err error) {
		found[i], err = check(folders[i], v.threads/workers)
		return err
	})
	for _, more := range found {
		all.add(more)
	}
	return all, err
}

func (v *View) isCorrected() bool {
	for _, f := range v.folders {
		if f.edited {
			return true
		}
	}
	return false
}
