package s3

import (
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/internal/storage"
)

const listedPath = "s3://bucket/t"

// listedBucket answers ListObjectsV2 from memory, as the specification has it.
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

// page returns the keys and the common prefixes that a query asks for, and a token if there are more.
func (b *listedBucket) page(query url.Values) (items []string, token string) {
	prefix, delimiter, after := query.Get("prefix"), query.Get("delimiter"), query.Get("start-after")
	at := sort.Search(len(b.keys), func(i int) bool { return b.keys[i] >= prefix && b.keys[i] > after })
	if query.Has("continuation-token") {
		_, position, _ := strings.Cut(query.Get("continuation-token"), "-")
		key, _ := hex.DecodeString(position)
		at, after = sort.SearchStrings(b.keys, string(key)), ""
	}
	for size := b.pageSize(); at < len(b.keys) && strings.HasPrefix(b.keys[at], prefix); at++ {
		item := b.keys[at]
		if group, _, found := strings.Cut(item[len(prefix):], delimiter); found && delimiter != "" {
			item = prefix + group + delimiter
		}
		if item <= after {
			continue
		}
		if len(items) == size {
			return items, fmt.Sprintf("%d-%x", rand.Int(), b.keys[at])
		}
		items, after = append(items, item), item
	}
	return items, ""
}

func (b *listedBucket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	items, token := b.page(r.URL.Query())
	writePage(w, r.URL.Query(), items, token)
}

// writePage gives each object the length of its key as its size.
func writePage(w http.ResponseWriter, query url.Values, items []string, token string) {
	page := fmt.Appendf(nil, "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated>", token != "")
	for _, item := range items {
		if query.Has("delimiter") && strings.HasSuffix(item[len(query.Get("prefix")):], query.Get("delimiter")) {
			page = fmt.Appendf(page, "<CommonPrefixes><Prefix>%s</Prefix></CommonPrefixes>", url.QueryEscape(item))
		} else {
			page = fmt.Appendf(page, "<Contents><Key>%s</Key><Size>%d</Size></Contents>", url.QueryEscape(item), len(item))
		}
	}
	_, _ = fmt.Fprintf(w, "%s<NextContinuationToken>%s</NextContinuationToken></ListBucketResult>", page, token)
}

// want returns what listKeys must give for the table.
func (b *listedBucket) want(delimiter string) (keys []storage.Entry) {
	whole := listedBucket{b.keys, func() int { return len(b.keys) }}
	items, _ := whole.page(url.Values{"prefix": {"t/"}, "delimiter": {delimiter}})
	for _, item := range items {
		key := storage.Entry{Name: item[len("t/"):]}
		if delimiter == "" || !strings.HasSuffix(key.Name, delimiter) {
			key.Size = int64(len(item))
		}
		keys = append(keys, key)
	}
	return keys
}

func (m *mock) listedTable(t *testing.T) object {
	o, err := m.object(listedPath)
	must(t, err)
	return o
}

func (m *mock) wantKeys(t *testing.T, b *listedBucket, delimiter string) {
	t.Helper()
	got, complete, err := m.listedTable(t).listKeys(m.ctx, "t/", delimiter, allPages)
	must(t, err)
	slices.SortStableFunc(got, storage.ByName)
	want := b.want(delimiter)
	if !complete || !slices.EqualFunc(got, want, func(a, b storage.Entry) bool { return a.Name == b.Name && a.Identity == b.Identity }) {
		t.Fatalf("with the delimiter %q, got %d keys that are not the %d of the bucket", delimiter, len(got), len(want))
	}
}

// namer makes the names of files as their writers do.
type namer struct{ *rand.Rand }

func newNamer(seed uint64) namer { return namer{rand.New(rand.NewPCG(seed, 0))} }

func (n namer) uuid() string {
	return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", n.Uint32(), n.IntN(1<<16), n.IntN(1<<12), n.IntN(1<<12), n.Int64N(1<<48))
}

func numbered(count int, name func(i int) string) (names []string) {
	for i := range count {
		names = append(names, name(i))
	}
	return names
}

func (n namer) spark(count int) []string {
	job := n.uuid()
	return numbered(count, func(i int) string { return fmt.Sprintf("part-%05d-%s-c000.snappy.orc", i, job) })
}

func (namer) hive(count int) []string {
	return numbered(count, func(i int) string { return fmt.Sprintf("%06d_0", i) })
}

func (n namer) random(count int) []string {
	return numbered(count, func(int) string { return n.uuid() + ".parquet" })
}

// trino returns the files of one query, which ran within the given number of days.
func (n namer) trino(days int) func(count int) []string {
	return func(count int) []string {
		started := time.Date(2024, 1, 5, 0, 0, n.IntN(days*86400), 0, time.UTC)
		query := fmt.Sprintf("%s_%05d_abcde_", started.Format("20060102_150405"), n.IntN(100000))
		return numbered(count, func(int) string { return query + n.uuid() })
	}
}

// each divides files evenly among folders, or among writes to one folder if the names are empty.
func each(folders []string, files func(count int) []string) func(count int) []string {
	return func(count int) (names []string) {
		for _, folder := range folders {
			for _, name := range files(count / len(folders)) {
				names = append(names, folder+name)
			}
		}
		return names
	}
}

func days(count int) []string {
	return numbered(count, func(i int) string { return time.Date(2011, 3, 5+i, 0, 0, 0, 0, time.UTC).Format("day=2006-01-02/") })
}

func folders(format string, count int) []string {
	return numbered(count, func(i int) string { return fmt.Sprintf(format, i+1) })
}
