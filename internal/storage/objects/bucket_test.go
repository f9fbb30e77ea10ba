package objects

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/storagetest"
)

const listedPath = "paged://bucket/t"

var must, wantError = storagetest.Must, storagetest.WantError

func init() {
	storage.Register(storage.Driver{Schemes: []string{"paged"}, Traits: storage.Traits{PagedListings: true}})
}

// listedBucket answers queries from memory, as S3 specifies it.
type listedBucket struct {
	keys     []string // sorted
	pageSize func() int
}

func newListedBucket(names []string, pageSize int) *listedBucket {
	keys := []string{"s/before", "t.", "t0", "u/after"}
	for _, name := range names {
		keys = append(keys, "t/"+name)
	}
	slices.Sort(keys)
	return &listedBucket{slices.Compact(keys), func() int { return pageSize }}
}

// page gives each object the length of its key as its size.
func (b *listedBucket) page(q Query) Page {
	after := q.Prefix + q.After
	if q.After == "" || q.Token != "" {
		after = ""
	}
	at := sort.Search(len(b.keys), func(i int) bool { return b.keys[i] >= q.Prefix && b.keys[i] > after })
	if _, key, hasToken := strings.Cut(q.Token, "-"); hasToken {
		at = sort.SearchStrings(b.keys, key)
	}
	page := Page{Sorted: true}
	for size := b.pageSize(); at < len(b.keys) && strings.HasPrefix(b.keys[at], q.Prefix); at++ {
		key := storage.Entry{Name: b.keys[at][len(q.Prefix):]}
		if group, _, found := strings.Cut(key.Name, q.Delimiter); found && q.Delimiter != "" {
			key.Name = group + q.Delimiter
		} else {
			key.Size = int64(len(b.keys[at]))
		}
		if q.Prefix+key.Name <= after {
			continue
		}
		if len(page.Keys) == size {
			page.Token = fmt.Sprint(rand.Int(), "-", b.keys[at])
			break
		}
		page.Keys, after = append(page.Keys, key), q.Prefix+key.Name
	}
	return page
}

func (b *listedBucket) pageThatStartsLate(q Query) Page {
	page := b.page(q)
	if q.After != "" && q.Token == "" && len(page.Keys) > 0 {
		page.Keys = page.Keys[1:]
	}
	return page
}

func (b *listedBucket) answer(_ context.Context, q Query) (Page, error) { return b.page(q), nil }

// want returns what listKeys must give for the table.
func (b *listedBucket) want(delimiter string) []storage.Entry {
	whole := listedBucket{b.keys, func() int { return len(b.keys) }}
	return whole.page(Query{Prefix: "t/", Delimiter: delimiter}).Keys
}

type counter struct{ atomic.Int64 }

// want checks the number of requests since the last call.
func (c *counter) want(t *testing.T, want int64) {
	t.Helper()
	if got := c.Swap(0); got != want {
		t.Errorf("made %d requests, want %d", got, want)
	}
}

// mock is a store that can only list.
type mock struct {
	storage.Store
	ctx      context.Context
	lister   *Lister
	requests counter
}

func newMock(t *testing.T, answer func(context.Context, Query) (Page, error)) *mock {
	m := &mock{ctx: t.Context()}
	m.lister = NewLister(func(ctx context.Context, q Query) (Page, error) {
		m.requests.Add(1)
		return answer(ctx, q)
	})
	return m
}

func (m *mock) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	return m.lister.List(ctx, dir, strings.TrimPrefix(dir, "paged://bucket/"), options)
}

func (m *mock) wantKeys(t *testing.T, b *listedBucket, delimiter string) {
	t.Helper()
	got, complete, err := m.lister.listKeys(m.ctx, "t/", delimiter, allPages)
	must(t, err)
	slices.SortStableFunc(got, storage.ByName)
	want := b.want(delimiter)
	if !complete || !slices.EqualFunc(got, want, func(a, b storage.Entry) bool { return a.Name == b.Name && a.Identity == b.Identity }) {
		t.Fatalf("with the delimiter %q, got %d keys that are not the %d of the bucket", delimiter, len(got), len(want))
	}
}
