package storage

import (
	"context"
	"errors"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
)

// Paging is how an object store divided the listing of a folder into pages.
type Paging struct {
	isKnown   bool
	delimiter string
	// cuts are the names that divide the keys into spans of less than a page.
	cuts []string

	mutex    sync.Mutex
	isPaged  bool
	pageSize int
}

// measuring starts over for a listing with the given delimiter, and wraps its goOn, which sees each page but the last.
func (p *Paging) measuring(delimiter string, goOn func(page []Entry) bool) func(page []Entry) bool {
	p.delimiter, p.isPaged, p.pageSize = delimiter, false, 0
	return func(page []Entry) bool {
		p.mutex.Lock()
		p.isPaged = true
		p.pageSize = max(p.pageSize, len(page))
		p.mutex.Unlock()
		return goOn(page)
	}
}

// divide leaves room in each page for a few new keys, and for the key that shows that its span has ended.
func (p *Paging) divide(sorted []Entry) {
	p.isKnown, p.cuts = true, nil
	spanSize := p.pageSize * 49 / 50
	for end := spanSize; spanSize > 0 && end < len(sorted); end += spanSize {
		p.cuts = append(p.cuts, sorted[end-1].Name)
	}
}

// listKeysAgain needs no guesses, since it knows where the pages ended.
func (o object) listKeysAgain(ctx context.Context, paging *Paging) (keys []Entry, err error) {
	if len(paging.cuts) > 0 && !o.bucket.listsInOneSpan.Load() {
		l := o.newSpanListing(o.prefix(), paging.delimiter, allPages)
		l.spans = append(l.spans, l.cut(l.spans[0], paging.cuts)...)
		for err == nil && !l.isDone() {
			err = l.round(ctx)
		}
		if err == nil && l.spansMeet() {
			return l.keys(), nil
		}
		if err != nil && !errors.Is(err, errSpansUnsound) {
			return nil, fault.InFile(err, o.path)
		}
	}
	keys, _, err = o.listKeys(ctx, o.prefix(), paging.delimiter, allPages)
	return keys, err
}
