package objects

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// listKeysAgain needs no guesses, since it knows where the pages ended.
func (f folder) listKeysAgain(ctx context.Context, paging *storage.Paging) (keys []storage.Entry, err error) {
	if len(paging.Splits) > 0 && !f.sequential.Load() {
		l := f.newSpanListing(f.prefix, paging.Delimiter, allPages)
		l.spans = append(l.spans, l.cut(l.spans[0], paging.Splits)...)
		for err == nil && !l.isDone() {
			err = l.round(ctx)
		}
		if err == nil && l.spansMeet() {
			return l.keys(), nil
		}
		if err != nil && !errors.Is(err, errSpansUnsound) {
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

func (m *pageMeter) watching(goOn func(page []storage.Entry) bool) func(page []storage.Entry) bool {
	return func(page []storage.Entry) bool {
		m.mutex.Lock()
		m.isPaged = true
		m.pageSize = max(m.pageSize, len(page))
		m.mutex.Unlock()
		return goOn(page)
	}
}

// splitsOf leaves room in each page for a few new keys, and for the key that shows that its span has ended.
func splitsOf(sorted []storage.Entry, pageSize int) (splits []string) {
	spanSize := pageSize * 49 / 50
	for end := spanSize; spanSize > 0 && end < len(sorted); end += spanSize {
		splits = append(splits, sorted[end-1].Name)
	}
	return splits
}

func (f folder) listMetered(ctx context.Context, delimiter string, paging *storage.Paging, goOn func(page []storage.Entry) bool) (keys []storage.Entry, complete bool, err error) {
	var meter pageMeter
	keys, complete, err = f.listKeys(ctx, f.prefix, delimiter, meter.watching(goOn))
	paging.Delimiter, paging.OnePage, paging.PageSize = delimiter, !meter.isPaged, meter.pageSize
	return keys, complete, err
}
