package objects

import (
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

// oddNames returns names that grow out of each other, so that they share long prefixes and cluster unevenly.
func oddNames(n namer) []string {
	pieces := []string{
		"/", "//", "_", "-", ".", "0", "1", "9", "a", "f", "z", "~", " ", "+", "%", "&", "<", "\x00", "\x01", "\x7f", "é", "\U0010FFFF", "\xff",
		"2024-02-28", "19991231", "p=", strings.Repeat("long", 60),
	}
	usual := []func(int) []string{n.spark, n.hive, n.random, n.trino(3), days, each(days(4), n.hive)}
	names := []string{""}
	for count := 1 + n.IntN(700); len(names) < count; {
		stem := names[len(names)-1-n.IntN(1+n.IntN(len(names)))]
		stem = stem[:min(len(stem), 700, n.IntN(2*len(stem)+1))]
		if n.IntN(60) > 0 {
			names = append(names, stem+pieces[n.IntN(len(pieces))]+pieces[n.IntN(len(pieces))])
			continue
		}
		for _, name := range usual[n.IntN(len(usual))](n.IntN(200)) {
			names = append(names, stem+name)
		}
	}
	return names[n.IntN(2):]
}

func TestRangesAddUpToTheListing(t *testing.T) {
	var bucket atomic.Pointer[listedBucket]
	var splits atomic.Int64
	m := newMock(t, func(_ context.Context, q Query) (Page, error) {
		if q.After != "" {
			splits.Add(1)
		}
		return bucket.Load().page(q), nil
	})
	for seed := range uint64(60) {
		n := newNamer(seed)
		pageSize := shortestSample + n.IntN(30)
		b := newListedBucket(oddNames(n), pageSize)
		hasShortPages := seed%4 == 0
		if hasShortPages {
			b.pageSize = func() int { return rand.IntN(2 * pageSize) }
		}
		bucket.Store(b)
		for _, delimiter := range []string{"", "/"} {
			m.wantKeys(t, b, delimiter)
			requests, pages := m.requests.Swap(0), len(b.want(delimiter))/pageSize+1
			if most := freeRequests + (1+extraRequestsPerPage)*pages; int(requests) > most && !hasShortPages {
				t.Errorf("seed %d: %d requests for %d pages", seed, requests, pages)
			}
		}
	}
	if splits.Load() < 1000 || m.lister.sequential.Load() {
		t.Errorf("only %d requests started at a split", splits.Load())
	}
}

// The fallback would hide ranges that do not meet, and an extrapolation needs no server.
func TestSplitsDivideTheRestOfARange(t *testing.T) {
	for seed := range uint64(1500) {
		n := newNamer(seed)
		keys := newListedBucket(oddNames(n), 0).want("")
		if len(keys) < 2 {
			continue
		}
		known := 1 + n.IntN(len(keys)-1)
		r := &keyRange{keys: keys[:known], pages: 1 + known/20}
		if seed%2 == 0 {
			r.upTo = keys[known+n.IntN(len(keys)-known)].Name
		}
		l, upTo := new(Lister).newRangeListing("t/", "", allPages), r.upTo
		l.ranges[0] = r
		l.splitRanges()
		for i, next := range l.ranges[1:] {
			if next.after != l.ranges[i].upTo || next.after <= l.ranges[i].last() {
				t.Fatalf("seed %d: a range starts after %q", seed, next.after)
			}
		}
		if last := l.ranges[len(l.ranges)-1]; last.upTo != upTo || !last.reaches(last.after) {
			t.Fatalf("seed %d: the last range is from %q to %q", seed, last.after, last.upTo)
		}
	}
}

func TestRequestsOfShortListings(t *testing.T) {
	n := newNamer(1)
	partitioned := each(days(100), n.hive)
	iceberg := append(each([]string{"data/"}, n.random)(5000), "metadata/v1.metadata.json")
	for name, c := range map[string]struct {
		names    []string
		options  storage.ListOptions
		entries  int
		requests int64
	}{
		"one page":       {n.spark(1000), storage.ListOptions{Deep: true}, 1000, 1},
		"one more":       {n.spark(1001), storage.ListOptions{Deep: true}, 1001, 8},
		"to be pruned":   {partitioned(20000), storage.ListOptions{}, 100, 2},
		"Iceberg's root": {iceberg, storage.ListOptions{Deep: true, UnlessFolders: []string{"data"}}, 2, 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, newListedBucket(c.names, 1000).answer)
			entries, err := m.List(m.ctx, listedPath, c.options)
			if err != nil || len(entries) != c.entries {
				t.Errorf("got %d entries, %v", len(entries), err)
			}
			m.requests.want(t, c.requests)
		})
	}
}

func TestStoresThatDepartFromTheSpecification(t *testing.T) {
	const pages, pageSize = 20, 20
	bucket := newListedBucket(each(folders("p=%d/", 4), newNamer(1).spark)(pages*pageSize), pageSize)
	for name, c := range map[string]struct {
		answer       func(q Query) (Page, error)
		isRemembered bool
	}{
		"unsorted, as a directory bucket": {func(q Query) (Page, error) {
			if q.After != "" {
				t.Error("an unsorted listing was split")
			}
			page := bucket.page(q)
			slices.Reverse(page.Keys)
			page.Sorted = false
			return page, nil
		}, true},
		"ignores After": {func(q Query) (Page, error) {
			q.After = ""
			return bucket.page(q), nil
		}, true},
		"refuses After": {func(q Query) (Page, error) {
			if q.After != "" {
				return Page{}, ErrBadQuery
			}
			return bucket.page(q), nil
		}, true},
		"starts only after its own keys": {func(q Query) (Page, error) {
			if q.After != "" && q.Token == "" && !slices.Contains(bucket.keys, q.Prefix+q.After) {
				return Page{Sorted: true}, nil
			}
			return bucket.page(q), nil
		}, false},
		"skips a key past After": {func(q Query) (Page, error) { return bucket.pageThatStartsLate(q), nil }, false},
		"refuses delimiters": {func(q Query) (Page, error) {
			if q.Delimiter != "" {
				return Page{}, ErrBadQuery
			}
			return bucket.page(q), nil
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, func(_ context.Context, q Query) (Page, error) { return c.answer(q) })
			m.wantKeys(t, bucket, "")
			if c.isRemembered {
				m.requests.Store(0)
				m.wantKeys(t, bucket, "")
				m.requests.want(t, pages)
			}
		})
	}
}

func TestEachRequestOfAListingMayFail(t *testing.T) {
	bucket := newListedBucket(each(days(30), newNamer(1).hive)(150), 10)
	for _, kind := range []error{fs.ErrPermission, context.Canceled} {
		for failing, reached := int64(1), true; reached; failing++ {
			t.Run(fmt.Sprint(kind, failing), func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				var requests atomic.Int64
				m := newMock(t, func(ctx context.Context, q Query) (Page, error) {
					switch number := requests.Add(1); {
					case number < failing:
						return bucket.page(q), nil
					case number == failing && kind == fs.ErrPermission: //nolint:errorlint // not a returned error
						return Page{}, kind
					case number == failing:
						cancel()
					}
					<-ctx.Done() // only a client that gives these up comes to an end
					return Page{}, ctx.Err()
				})
				_, err := m.List(ctx, listedPath, storage.ListOptions{Deep: true})
				reached = requests.Load() >= failing
				if reached {
					wantError(t, err, kind, listedPath)
				} else if err != nil || failing <= 15 {
					t.Errorf("the listing ended after %d requests with %v", failing-1, err)
				}
			})
		}
	}
}
