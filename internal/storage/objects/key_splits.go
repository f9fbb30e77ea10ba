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
	// A listing may add freeRequests requests, and extraRequestsPerPage for each page of keys that it has found.
	freeRequests         = 48
	extraRequestsPerPage = 2
	// shortestSample is the length of page from which the names to come can be extrapolated.
	shortestSample = 8
	// samplePages bounds the keys that an extrapolation looks back on.
	samplePages = 16
	longestKey  = 1024
)

// splitRanges divides what is left of each range into pages, as far as the budget of requests goes.
// It returns the group listings to fetch.
func (l *rangeListing) splitRanges() (wanted []*groupListing) {
	found, open := 0, 0
	for _, r := range l.ranges {
		found += len(r.keys)
		l.pageSize = max(l.pageSize, len(r.keys)/max(r.pages, 1))
		if !r.done {
			open++
		}
	}
	if l.pageSize < shortestSample || l.sequential.Load() {
		return nil
	}
	allowed := min(freeRequests+extraRequestsPerPage*(found/l.pageSize)-l.extraRequests, maxPagesInFlight-open)
	var ranges []*keyRange
	for i, r := range l.ranges {
		ranges = append(ranges, r)
		if r.done || len(r.keys) == 0 {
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
		e := extrapolation{pageSize: l.pageSize, upTo: r.upTo, groupListings: l.groupListings, names: l.sampleUpTo(i)}
		splits, missing := e.splits(share)
		// Most ranges that overflow do so by little, and are done before a group listing could help.
		if l.delimiter != "" || r.upTo != "" && r.pages < 2 {
			missing = nil
		}
		missing = missing[:min(len(missing), share/2)]
		for _, g := range missing {
			l.groupListings[g.groupLevel] = g
		}
		wanted = append(wanted, missing...)
		added := l.split(r, splits[:min(len(splits), share-len(missing))])
		ranges = append(ranges, added...)
		allowed -= len(missing) + len(added)
		l.extraRequests += len(missing) + len(added)
	}
	l.ranges = ranges
	return wanted
}

// sampleUpTo returns the last names of a range, and those before them if none is missing in between.
func (l *rangeListing) sampleUpTo(last int) []weightedName {
	first, count := last, len(l.ranges[last].keys)
	for first > 0 && l.ranges[first-1].done && count < samplePages*l.pageSize {
		first--
		count += len(l.ranges[first].keys)
	}
	names := make([]weightedName, min(count, samplePages*l.pageSize))
	at := len(names)
	for _, r := range slices.Backward(l.ranges[first : last+1]) {
		for i := len(r.keys) - 1; i >= 0 && at > 0; i-- {
			at--
			names[at] = weightedName{r.keys[i].Name, 1}
		}
	}
	return names
}

// split ends a range at the first of the splits that lie in what is left of it, and returns the ranges that take the rest.
func (l *rangeListing) split(r *keyRange, splits []string) (added []*keyRange) {
	for _, split := range splits {
		// Stores differ on whether they list a folder when they start at it, or within it.
		if l.delimiter != "" {
			split, _, _ = strings.Cut(split, l.delimiter)
		}
		split = strings.TrimRight(split, "/")
		if split <= r.last() || split == r.upTo || !r.reaches(split) || !canStartAfter(l.prefix+split) {
			continue
		}
		rest := &keyRange{after: split, upTo: r.upTo}
		r.upTo = split
		added = append(added, rest)
		r = rest
	}
	return added
}

func canStartAfter(key string) bool {
	return len(key) <= longestKey && utf8.ValidString(key) && !strings.ContainsFunc(key, unicode.IsControl)
}

// listGroups leaves a group listing empty if the store cannot make it, since it is only a hint.
func (l *rangeListing) listGroups(ctx context.Context, g *groupListing) error {
	if !canStartAfter(l.prefix + g.parent + g.after) {
		return nil
	}
	page, err := l.readPage(ctx, Query{Prefix: l.prefix + g.parent, Delimiter: g.separator, After: g.after})
	if errors.Is(err, ErrBadQuery) {
		return nil
	}
	if err != nil || !page.Sorted {
		return err
	}
	for _, key := range page.Keys {
		if strings.HasSuffix(key.Name, g.separator) {
			g.groups = append(g.groups, g.parent+key.Name)
		}
	}
	g.complete = page.Token == ""
	return nil
}
