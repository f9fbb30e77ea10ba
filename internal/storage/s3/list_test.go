package s3

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const listedPath = "s3://bucket/t"

// describe writes folders with their Children in brackets, or with a slash if those are not known.
func describe(entries []storage.Entry) string {
	var words []string
	for _, e := range entries {
		switch {
		case e.Children != nil:
			e.Name += "[" + describe(e.Children) + "]"
		case e.Dir:
			e.Name += "/"
		}
		words = append(words, e.Name)
	}
	return strings.Join(words, " ")
}

func TestListingPages(t *testing.T) {
	keys := func(keys ...string) string {
		return "<Contents><Key>key/" + strings.Join(keys, "</Key></Contents><Contents><Key>key/") + "</Key></Contents>"
	}
	const more = "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"
	const folders = "<CommonPrefixes><Prefix>key/b/</Prefix></CommonPrefixes><CommonPrefixes><Prefix>key/a/</Prefix></CommonPrefixes>"
	nested := map[string]string{"": keys("b/2", "a/1") + more, "2": keys("b/1"), "/": folders}
	unlessData := storage.ListOptions{Deep: true, UnlessFolders: []string{"data"}}
	iceberg := map[string]string{
		"": keys("data/1") + more, "2": keys("data/2") + strings.Replace(more, "2", "3", 1), "3": keys("metadata/1"),
		"/": "<CommonPrefixes><Prefix>key/data/</Prefix></CommonPrefixes><CommonPrefixes><Prefix>key/metadata/</Prefix></CommonPrefixes>",
	}
	for name, c := range map[string]struct {
		pages    map[string]string // by delimiter and continuation token
		options  storage.ListOptions
		want     string
		requests int64
	}{
		"one page":      {map[string]string{"": keys("b/2", "a/c/1", "a")}, storage.ListOptions{}, "a a[c[1]] b[2]", 1},
		"markers":       {map[string]string{"": keys("", "a/", "a_$folder$", "b/", "b/1", "/x")}, storage.ListOptions{}, "a[] b[1]", 1},
		"encoded":       {map[string]string{"": keys("a+b%2B%01") + "<EncodingType>url</EncodingType>"}, storage.ListOptions{}, "a b+\x01", 1},
		"not encoded":   {map[string]string{"": keys("a+b%2B")}, storage.ListOptions{}, "a+b%2B", 1},
		"only files":    {map[string]string{"": keys("2") + more, "2": keys("1")}, storage.ListOptions{}, "1 2", 2},
		"deep":          {nested, storage.ListOptions{Deep: true}, "a[1] b[1 2]", 2},
		"long data/":    {iceberg, unlessData, "data/ metadata/", 2},
		"short data/":   {map[string]string{"": keys("data/1", "metadata/1")}, unlessData, "data[1] metadata[1]", 1},
		"not data/":     {map[string]string{"": keys("a/data/1", "data", "database/1") + more, "2": keys("e/1")}, unlessData, "a[data[1]] data database[1] e[1]", 2},
		"to be pruned":  {nested, storage.ListOptions{}, "a/ b/", 2},
		"folders only":  {nested, storage.ListOptions{FoldersOnly: true}, "a/ b/", 1},
		"endless pages": {map[string]string{"": more, "2": more}, storage.ListOptions{}, testPath + ": the object store's listing does not lead on to its next page", 2},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
				page := c.pages[r.FormValue("delimiter")+r.FormValue("continuation-token")]
				_, _ = fmt.Fprint(w, "<ListBucketResult><Name>bucket</Name>", page, "</ListBucketResult>")
			})
			entries, err := m.List(m.ctx, testPath, c.options)
			got := describe(entries)
			if err != nil {
				got = err.Error()
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			m.wantRequests(t, c.requests)
		})
	}
}

func TestKeysWithTwoSlashes(t *testing.T) {
	sizes := map[string]int{"t/p=1/a": 1, "t/p=2//b": 1, "t/p=3///c/d": 1, "t/p=4//": 0, "t/p=4//_temporary/e": 1, "t/p=4/f": 1}
	for _, pagesAreShort := range []bool{false, true} {
		m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
			prefix, page := r.FormValue("prefix"), ""
			for key, size := range sizes {
				rest, inside := strings.CutPrefix(key, prefix)
				folder, _, isBelow := strings.Cut(rest, "/")
				if inside && isBelow && r.FormValue("delimiter") != "" {
					page += "<CommonPrefixes><Prefix>" + prefix + folder + "/</Prefix></CommonPrefixes>"
				} else if inside {
					page += fmt.Sprintf("<Contents><Key>%s</Key><Size>%d</Size></Contents>", key, size)
				}
			}
			if pagesAreShort && r.FormValue("delimiter")+r.FormValue("continuation-token") == "" {
				page += "<IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken>"
			}
			_, _ = fmt.Fprint(w, "<ListBucketResult><Name>bucket</Name>", page, "</ListBucketResult>")
		})
		options := storage.ListOptions{Skip: func(name string) bool { return name[0] == '_' }}
		for dir, key := range map[string]string{"t/p=2": "t/p=2//b", "t/p=3": "t/p=3///c/d"} {
			_, err := m.List(m.ctx, "s3://bucket/"+dir, options)
			wantError(t, err, fault.ErrUnsupported, "s3://bucket/"+key+": ", `"//"`)
		}
		if entries, err := m.List(m.ctx, "s3://bucket/t/p=4", options); err != nil || describe(entries) != "f" {
			t.Errorf("got %q, %v", describe(entries), err)
		}
		options.Deep = true
		if entries, err := m.List(m.ctx, "s3://bucket/t", options); err != nil || describe(entries) != "p=1[a] p=2/ p=3/ p=4/" {
			t.Errorf("got %q, %v", describe(entries), err)
		}
	}
}

func TestWebPageIsNoListing(t *testing.T) {
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, "<html>Welcome</html>") })
	_, err := m.List(m.ctx, testPath, storage.ListOptions{})
	wantError(t, err, fault.ErrStorage, "not an S3 listing")
}

// sortedKeys answers ListObjectsV2 for a folder without folders, ten keys a page.
func sortedKeys(keys []string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		from, err := strconv.Atoi(r.FormValue("continuation-token"))
		if err != nil {
			from = sort.Search(len(keys), func(i int) bool { return keys[i] > r.FormValue("start-after") })
		}
		to := min(from+10, len(keys))
		_, _ = fmt.Fprintf(w, "<ListBucketResult><EncodingType>url</EncodingType><IsTruncated>%t</IsTruncated>", to < len(keys))
		for _, key := range keys[from:to] {
			_, _ = fmt.Fprintf(w, "<Contents><Key>%s</Key></Contents>", url.QueryEscape(key))
		}
		_, _ = fmt.Fprintf(w, "<NextContinuationToken>%d</NextContinuationToken></ListBucketResult>", to)
	}
}

func TestLongListingUsesStartAfterUnlessItIsRefused(t *testing.T) {
	const pages = 20
	var keys []string
	for i := range 10 * pages {
		keys = append(keys, fmt.Sprintf("t/a +%%&<é%03d", i))
	}
	for _, status := range []int{http.StatusOK, http.StatusBadRequest, http.StatusNotImplemented, http.StatusForbidden} {
		var starts, tokens atomic.Int64
		m := newMock(t, func(w http.ResponseWriter, r *http.Request) {
			if r.FormValue("continuation-token") != "" {
				tokens.Add(1)
			}
			if r.FormValue("start-after") != "" {
				starts.Add(1)
				if status != http.StatusOK {
					refuse(status, "Refused")(w, r)
					return
				}
			}
			sortedKeys(keys)(w, r)
		})
		entries, err := m.List(m.ctx, listedPath, storage.ListOptions{})
		if status == http.StatusForbidden {
			wantError(t, err, fs.ErrPermission, listedPath)
			continue
		}
		must(t, err)
		if !slices.EqualFunc(entries, keys, func(e storage.Entry, key string) bool { return "t/"+e.Name == key }) {
			t.Errorf("HTTP %d: got %q", status, describe(entries))
		}
		if isSequential := tokens.Load() >= pages-1; starts.Load() == 0 || isSequential != (status != http.StatusOK) {
			t.Errorf("HTTP %d: %d requests had StartAfter, and %d a token", status, starts.Load(), tokens.Load())
		}
	}
}
