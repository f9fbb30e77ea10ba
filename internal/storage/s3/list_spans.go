package s3

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

const (
	// A listing may add freeGuesses requests, and guessesPerPage for each page of keys that it has found.
	freeGuesses    = 48
	guessesPerPage = 2
	// shortestSample is the length of page from which the names to come can be guessed.
	shortestSample = 8
	// samplePages bounds the keys that a forecast looks back on.
	samplePages = 16
	longestKey  = 1024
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
	object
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
func (o object) listKeys(ctx context.Context, prefix, delimiter string, goOn func(page []storage.Entry) bool) (keys []storage.Entry, complete bool, err error) {
	l := o.newSpanListing(prefix, delimiter, goOn)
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
		return nil, false, fault.InFile(err, o.path)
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

func (o object) newSpanListing(prefix, delimiter string, goOn func(page []storage.Entry) bool) *spanListing {
	return &spanListing{object: o, prefix: prefix, delimiter: delimiter, goOn: goOn, spans: []*keySpan{{}}, outlines: map[groupLevel]*outline{}}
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
	err := work.Each(ctx, len(requests), mostPagesInFlight, func(i int) error {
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
	page, err := l.listPage(ctx, pageQuery{l.prefix, l.delimiter, span.after, span.token})
	if err != nil && (span.after == "" || !isUnknownToStore(err)) {
		return err
	}
	if err != nil || !span.leadsTo(page) {
		l.bucket.listsInOneSpan.Store(true)
		if len(l.spans) > 1 {
			return errSpansUnsound
		}
	}
	if page.token != "" && !l.goOn(page.keys) {
		return errListingGivenUp
	}
	span.pages++
	span.token = page.token
	span.done = page.token == ""
	if end := sort.Search(len(page.keys), func(i int) bool { return !span.reaches(page.keys[i].Name) }); end < len(page.keys) {
		span.done, span.beyond = true, page.keys[end].Name
		page.keys = page.keys[:end]
	}
	if len(span.keys) == 0 {
		span.keys = page.keys
	} else {
		span.keys = append(span.keys, page.keys...)
	}
	return nil
}

// isUnknownToStore reports whether a request may have been refused for one of its parameters.
func isUnknownToStore(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && (r.status == http.StatusBadRequest || r.isNotImplemented())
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
func (s *keySpan) leadsTo(page keyPage) bool {
	return page.sorted && (len(page.keys) == 0 || s.last() == "" || page.keys[0].Name > s.last())
}

// cutSpans divides what is left of each span into pages, as far as the guesses go. It returns the outlines to fetch.
func (l *spanListing) cutSpans() (wanted []*outline) {
	found, open := 0, 0
	for _, span := range l.spans {
		found += len(span.keys)
		l.pageSize = max(l.pageSize, len(span.keys)/max(span.pages, 1))
		if !span.done {
			open++
		}
	}
	if l.pageSize < shortestSample || l.bucket.listsInOneSpan.Load() {
		return nil
	}
	allowed := min(freeGuesses+guessesPerPage*(found/l.pageSize)-l.guesses, mostPagesInFlight-open)
	var spans []*keySpan
	for i, span := range l.spans {
		spans = append(spans, span)
		if span.done || len(span.keys) == 0 {
			continue
		}
		share := allowed
		if open > 1 {
			share = min(allowed, 2*allowed/open)
		}
		open--
		if share <= 0 {
			continue
		}
		f := forecast{pageSize: l.pageSize, upTo: span.upTo, outlines: l.outlines, names: l.sampleUpTo(i)}
		cuts, lacking := f.cuts(share)
		// Most spans that overflow do so by little, and are done before an outline could help.
		if l.delimiter != "" || span.upTo != "" && span.pages < 2 {
			lacking = nil
		}
		lacking = lacking[:min(len(lacking), share/2)]
		for _, o := range lacking {
			l.outlines[o.groupLevel] = o
		}
		wanted = append(wanted, lacking...)
		added := l.cut(span, cuts[:min(len(cuts), share-len(lacking))])
		spans = append(spans, added...)
		allowed -= len(lacking) + len(added)
		l.guesses += len(lacking) + len(added)
	}
	l.spans = spans
	return wanted
}

// sampleUpTo returns the last names of a span, and those before them if none is missing in between.
func (l *spanListing) sampleUpTo(last int) []weightedName {
	first, count := last, len(l.spans[last].keys)
	for first > 0 && l.spans[first-1].done && count < samplePages*l.pageSize {
		first--
		count += len(l.spans[first].keys)
	}
	names := make([]weightedName, min(count, samplePages*l.pageSize))
	at := len(names)
	for _, span := range slices.Backward(l.spans[first : last+1]) {
		for i := len(span.keys) - 1; i >= 0 && at > 0; i-- {
			at--
			names[at] = weightedName{span.keys[i].Name, 1}
		}
	}
	return names
}

// cut ends a span at the first of the cuts that lie in what is left of it, and returns the spans that take the rest.
func (l *spanListing) cut(span *keySpan, cuts []string) (added []*keySpan) {
	for _, cut := range cuts {
		// Stores differ on whether they list a folder when they start at it, or within it.
		if l.delimiter != "" {
			cut, _, _ = strings.Cut(cut, l.delimiter)
		}
		cut = strings.TrimRight(cut, "/")
		if cut <= span.last() || cut == span.upTo || !span.reaches(cut) || !canStartAfter(l.prefix+cut) {
			continue
		}
		rest := &keySpan{after: cut, upTo: span.upTo}
		span.upTo = cut
		added = append(added, rest)
		span = rest
	}
	return added
}

func canStartAfter(key string) bool {
	return len(key) <= longestKey && utf8.ValidString(key) && !strings.ContainsFunc(key, unicode.IsControl)
}

// fetchOutline leaves an outline empty if the store cannot make it, since it is only a hint.
func (l *spanListing) fetchOutline(ctx context.Context, o *outline) error {
	if !canStartAfter(l.prefix + o.parent + o.after) {
		return nil
	}
	page, err := l.listPage(ctx, pageQuery{prefix: l.prefix + o.parent, delimiter: o.separator, after: o.after})
	if isUnknownToStore(err) {
		return nil
	}
	if err != nil || !page.sorted {
		return err
	}
	for _, key := range page.keys {
		if strings.HasSuffix(key.Name, o.separator) {
			o.groups = append(o.groups, o.parent+key.Name)
		}
	}
	o.complete = page.token == ""
	return nil
}
