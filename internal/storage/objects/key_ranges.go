package objects

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// keyRange is the keys above after, up to and including upTo. The last range has no upTo.
type keyRange struct {
	after, upTo string

	keys  []storage.Entry
	pages int
	token string
	done  bool
	// beyond is the key that the store listed next, if the range is done and there was one.
	beyond string
}

// pageCheck sees each page but the last, and reports whether the listing should go on. Several goroutines may call it at once.
type pageCheck func(page []storage.Entry) bool

// rangeListing lists the keys that have a prefix, in rounds of parallel requests.
// With 30 ms a request, that makes a table of 20,000 objects three times as fast to list (bench/s3_listing.py).
//
// It starts as one range. After each round, a range that has more pages is split where an extrapolation expects
// them to end, and each new range starts at its split, by Query.After. The ranges always cover all names,
// so a bad extrapolation costs only requests: every request fills a page with new keys, or ends a range, or is a group listing.
//
// Not every store sorts its keys or honours After. So the ranges count only if every page was
// sorted, and each range begins with the very key that came after the range before it.
type rangeListing struct {
	*Lister
	prefix, delimiter string
	wantsMore         pageCheck

	ranges        []*keyRange
	groupListings map[groupLevel]*groupListing
	pageSize      int
	extraRequests int
}

var (
	errListingGivenUp = errors.New("the rest of the listing is not wanted")
	errRangesUnsound  = errors.New("the ranges may not add up to the listing")
)

// listKeys returns the keys that have a prefix, without it, and whether wantsMore let it reach the last page.
func (lister *Lister) listKeys(ctx context.Context, prefix, delimiter string, wantsMore pageCheck) (keys []storage.Entry, complete bool, err error) {
	l := lister.newRangeListing(prefix, delimiter, wantsMore)
	err = l.advance(ctx, l.ranges[0])
	afterFirstPage := *l.ranges[0]
	for err == nil && !l.isDone() {
		err = l.round(ctx)
	}
	if errors.Is(err, errRangesUnsound) || err == nil && !l.rangesMeet() {
		l.ranges, err = []*keyRange{&afterFirstPage}, nil
		for err == nil && !l.isDone() {
			err = l.advance(ctx, l.ranges[0])
		}
	}
	if errors.Is(err, errListingGivenUp) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return l.keys(), true, nil
}

func (l *rangeListing) keys() []storage.Entry {
	parts := make([][]storage.Entry, len(l.ranges))
	for i, r := range l.ranges {
		parts[i] = r.keys
	}
	return slices.Concat(parts...)
}

func (lister *Lister) newRangeListing(prefix, delimiter string, wantsMore pageCheck) *rangeListing {
	return &rangeListing{
		Lister: lister, prefix: prefix, delimiter: delimiter, wantsMore: wantsMore,
		ranges: []*keyRange{{}}, groupListings: map[groupLevel]*groupListing{},
	}
}

func (l *rangeListing) isDone() bool {
	return !slices.ContainsFunc(l.ranges, func(r *keyRange) bool { return !r.done })
}

func (l *rangeListing) rangesMeet() bool {
	for i, r := range l.ranges[1:] {
		first := r.beyond
		if len(r.keys) > 0 {
			first = r.keys[0].Name
		}
		if first != l.ranges[i].beyond {
			return false
		}
	}
	return true
}

// round splits the ranges that have more pages, and fetches a page of each. The first failure ends the other requests.
func (l *rangeListing) round(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var requests []func() error
	for _, wanted := range l.splitRanges() {
		requests = append(requests, func() error { return l.listGroups(ctx, wanted) })
	}
	for _, r := range l.ranges {
		if !r.done {
			requests = append(requests, func() error { return l.advance(ctx, r) })
		}
	}
	err := work.Each(ctx, len(requests), maxPagesInFlight, func(i int) error {
		err := requests[i]()
		if err != nil {
			cancel(err)
		}
		return err
	})
	if errors.Is(err, context.Canceled) && !errors.Is(context.Cause(ctx), context.Canceled) {
		return context.Cause(ctx)
	}
	return err
}

// advance adds a page to a range.
func (l *rangeListing) advance(ctx context.Context, r *keyRange) error {
	page, err := l.readPage(ctx, Query{Prefix: l.prefix, Delimiter: l.delimiter, After: r.after, Token: r.token})
	if err != nil && (r.after == "" || !errors.Is(err, ErrBadQuery)) {
		return err
	}
	if err != nil || !r.leadsTo(page) {
		l.sequential.Store(true)
		if len(l.ranges) > 1 {
			return errRangesUnsound
		}
	}
	if page.Token != "" && !l.wantsMore(page.Keys) {
		return errListingGivenUp
	}
	r.pages++
	r.token = page.Token
	r.done = page.Token == ""
	if end := sort.Search(len(page.Keys), func(i int) bool { return !r.reaches(page.Keys[i].Name) }); end < len(page.Keys) {
		r.done, r.beyond = true, page.Keys[end].Name
		page.Keys = page.Keys[:end]
	}
	if len(r.keys) == 0 {
		r.keys = page.Keys
	} else {
		r.keys = append(r.keys, page.Keys...)
	}
	return nil
}

func (r *keyRange) reaches(name string) bool { return r.upTo == "" || name <= r.upTo }

// last returns the name up to which the range has been listed.
func (r *keyRange) last() string {
	if len(r.keys) == 0 {
		return r.after
	}
	return r.keys[len(r.keys)-1].Name
}

// leadsTo reports whether a page goes on in order from where the range has come to.
func (r *keyRange) leadsTo(page Page) bool {
	return page.Sorted && (len(page.Keys) == 0 || r.last() == "" || page.Keys[0].Name > r.last())
}
