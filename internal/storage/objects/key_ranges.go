package objects

import (
	"context"
	"errors"
	"slices"
	"sort"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// keySpan is the keys above after, up to and including upTo. The last span has no upTo.
type keySpan struct {
	after, upTo string

	keys  []storage.Entry
	pages int
	token string
	done  bool
	// beyond is the key that the store listed next, if the span is done and there was one.
	beyond string
}

// spanListing lists the keys that have a prefix, in rounds of parallel requests.
//
// It starts as one span. After each round, a span that has more pages is cut where a forecast expects
// them to end, and each new span starts at its cut, by StartAfter. The spans always cover all names,
// so a bad forecast costs only requests: every request fills a page with new keys, or ends a span, or is an outline.
//
// Not every store sorts its keys or honours StartAfter. So the spans count only if every page was
// sorted, and each span begins with the very key that came after the span before it.
type spanListing struct {
	*Lister
	prefix, delimiter string
	goOn              func(page []storage.Entry) bool

	spans    []*keySpan
	outlines map[groupLevel]*outline
	pageSize int
	guesses  int
}

var (
	errListingGivenUp = errors.New("the rest of the listing is not wanted")
	errSpansUnsound   = errors.New("the spans may not add up to the listing")
)

// listKeys returns the keys that have a prefix, without it, and whether goOn let it reach the last page.
// Several goroutines may call goOn at once.
func (lister *Lister) listKeys(ctx context.Context, prefix, delimiter string, goOn func(page []storage.Entry) bool) (keys []storage.Entry, complete bool, err error) {
	l := lister.newSpanListing(prefix, delimiter, goOn)
	err = l.advance(ctx, l.spans[0])
	afterFirstPage := *l.spans[0]
	for err == nil && !l.isDone() {
		err = l.round(ctx)
	}
	if errors.Is(err, errSpansUnsound) || err == nil && !l.spansMeet() {
		l.spans, err = []*keySpan{&afterFirstPage}, nil
		for err == nil && !l.isDone() {
			err = l.advance(ctx, l.spans[0])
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

func (l *spanListing) keys() []storage.Entry {
	parts := make([][]storage.Entry, len(l.spans))
	for i, span := range l.spans {
		parts[i] = span.keys
	}
	return slices.Concat(parts...)
}

func (lister *Lister) newSpanListing(prefix, delimiter string, goOn func(page []storage.Entry) bool) *spanListing {
	return &spanListing{Lister: lister, prefix: prefix, delimiter: delimiter, goOn: goOn, spans: []*keySpan{{}}, outlines: map[groupLevel]*outline{}}
}

func (l *spanListing) isDone() bool {
	return !slices.ContainsFunc(l.spans, func(span *keySpan) bool { return !span.done })
}

func (l *spanListing) spansMeet() bool {
	for i, span := range l.spans[1:] {
		first := span.beyond
		if len(span.keys) > 0 {
			first = span.keys[0].Name
		}
		if first != l.spans[i].beyond {
			return false
		}
	}
	return true
}

// round cuts the spans that have more pages, and fetches a page of each. The first failure ends the other requests.
func (l *spanListing) round(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var requests []func() error
	for _, wanted := range l.cutSpans() {
		requests = append(requests, func() error { return l.fetchOutline(ctx, wanted) })
	}
	for _, span := range l.spans {
		if !span.done {
			requests = append(requests, func() error { return l.advance(ctx, span) })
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

// advance adds a page to a span.
func (l *spanListing) advance(ctx context.Context, span *keySpan) error {
	page, err := l.readPage(ctx, Query{l.prefix, l.delimiter, span.after, span.token})
	if err != nil && (span.after == "" || !errors.Is(err, ErrBadQuery)) {
		return err
	}
	if err != nil || !span.leadsTo(page) {
		l.sequential.Store(true)
		if len(l.spans) > 1 {
			return errSpansUnsound
		}
	}
	if page.Token != "" && !l.goOn(page.Keys) {
		return errListingGivenUp
	}
	span.pages++
	span.token = page.Token
	span.done = page.Token == ""
	if end := sort.Search(len(page.Keys), func(i int) bool { return !span.reaches(page.Keys[i].Name) }); end < len(page.Keys) {
		span.done, span.beyond = true, page.Keys[end].Name
		page.Keys = page.Keys[:end]
	}
	if len(span.keys) == 0 {
		span.keys = page.Keys
	} else {
		span.keys = append(span.keys, page.Keys...)
	}
	return nil
}

func (s *keySpan) reaches(name string) bool { return s.upTo == "" || name <= s.upTo }

// last returns the name up to which the span has been listed.
func (s *keySpan) last() string {
	if len(s.keys) == 0 {
		return s.after
	}
	return s.keys[len(s.keys)-1].Name
}

// leadsTo reports whether a page goes on in order from where the span has come to.
func (s *keySpan) leadsTo(page Page) bool {
	return page.Sorted && (len(page.Keys) == 0 || s.last() == "" || page.Keys[0].Name > s.last())
}
