package objects

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// listKeysAgain extrapolates nothing, since it knows where the pages ended.
func (f folder) listKeysAgain(ctx context.Context, paging *storage.Paging) (keys []storage.Entry, err error) {
	if len(paging.Splits) > 0 && !f.sequential.Load() {
		l := f.newRangeListing(f.prefix, paging.Delimiter, allPages)
		l.ranges = append(l.ranges, l.split(l.ranges[0], paging.Splits)...)
		for err == nil && !l.isDone() {
			err = l.round(ctx)
		}
		if err == nil && l.rangesMeet() {
			return l.keys(), nil
		}
		if err != nil && !errors.Is(err, errRangesUnsound) {
			return nil, err
		}
	}
	keys, _, err = f.listKeys(ctx, f.prefix, paging.Delimiter, allPages)
	return keys, err
}

// pageMeter watches the pages of one listing, but for the last.
type pageMeter struct {
	mutex    sync.Mutex
	isPaged  bool
	pageSize int
}

func (m *pageMeter) watching(wantsMore pageCheck) pageCheck {
	return func(page []storage.Entry) bool {
		m.mutex.Lock()
		m.isPaged = true
		m.pageSize = max(m.pageSize, len(page))
		m.mutex.Unlock()
		return wantsMore(page)
	}
}

// splitsOf leaves room in each page for a few new keys, and for the key that shows that its range has ended.
func splitsOf(sorted []storage.Entry, pageSize int) (splits []string) {
	rangeSize := pageSize * 49 / 50
	for end := rangeSize; rangeSize > 0 && end < len(sorted); end += rangeSize {
		splits = append(splits, sorted[end-1].Name)
	}
	return splits
}

// listMetered is listKeys for a first listing, which notes its pages in paging.
func (f folder) listMetered(ctx context.Context, delimiter string, paging *storage.Paging, wantsMore pageCheck) (keys []storage.Entry, complete bool, err error) {
	var meter pageMeter
	keys, complete, err = f.listKeys(ctx, f.prefix, delimiter, meter.watching(wantsMore))
	paging.Delimiter, paging.OnePage, paging.PageSize = delimiter, !meter.isPaged, meter.pageSize
	return keys, complete, err
}
