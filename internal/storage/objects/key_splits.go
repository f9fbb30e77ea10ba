package objects

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	if l.pageSize < shortestSample || l.sequential.Load() {
		return nil
	}
	allowed := min(freeGuesses+guessesPerPage*(found/l.pageSize)-l.guesses, maxPagesInFlight-open)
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
	page, err := l.readPage(ctx, Query{Prefix: l.prefix + o.parent, Delimiter: o.separator, After: o.after})
	if errors.Is(err, ErrBadQuery) {
		return nil
	}
	if err != nil || !page.Sorted {
		return err
	}
	for _, key := range page.Keys {
		if strings.HasSuffix(key.Name, o.separator) {
			o.groups = append(o.groups, o.parent+key.Name)
		}
	}
	o.complete = page.Token == ""
	return nil
}
