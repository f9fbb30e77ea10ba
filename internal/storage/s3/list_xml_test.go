package s3

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

func TestItemsAreReadAsTheSDKReadsThem(t *testing.T) {
	const aws = `<Contents><Key>t/a%2Bb</Key><LastModified>2024-01-05T10:11:12.000Z</LastModified><ETag>&quot;9b2c-3&quot;</ETag>` +
		`<ChecksumAlgorithm>CRC32</ChecksumAlgorithm><Size>12</Size><StorageClass>STANDARD</StorageClass></Contents>`
	for items, wantTaken := range map[string]int{
		aws: 1,
		aws + "<CommonPrefixes><Prefix>t/b/</Prefix></CommonPrefixes>" + aws:                                             3,
		"\n <Contents>\n  <Size>1</Size>\n  <Key>t/ a </Key>\n  <ETag>\"1\"</ETag>\n  <Owner/>\n </Contents>\n":          1,
		"<Contents><Owner><Key>x</Key><ID>1</ID></Owner><Key>t/a</Key><ETag>&#34;1&#34;</ETag></Contents>":               1,
		"<Contents><Key>t/a</Key><LastModified>2024-01-05T10:11:12.123456+02:00</LastModified></Contents>":               1,
		aws + "<Contents><Key>t/b&amp;c&#x41;</Key></Contents>":                                                          0,
		aws + "<Contents><Key><![CDATA[t/<b>]]></Key></Contents>":                                                        0,
		aws + "<Contents><Key>t/b\r\n</Key></Contents>":                                                                  0,
		aws + `<Contents><Key xml:space="preserve">t/b</Key></Contents>`:                                                 0,
		aws + "<Contents><Key>t/b</Key><ETag>&#x22;1&#x22;</ETag></Contents>":                                            0,
		aws + "<Contents><Key>t/b</Key><LastModified>2024-01-05T10:11:12</LastModified><Size></Size></Contents>":         0,
		aws + "<Contents><Key>t/b</Key><Size>many</Size></Contents>":                                                     0,
		aws + "<!-- <Contents><Key>t/b</Key></Contents> -->":                                                             0,
		aws + "<Contents><Key>t/b</Key><!-- <Key>t/c</Key> --></Contents><Contents><Key>t/d</Key></Contents></Contents>": 0,
		aws + "<Contents><Key>t/b": 0,
	} {
		answer := `<?xml version="1.0"?><ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/"><Name>bucket</Name><Prefix>t/</Prefix>` +
			items + "<EncodingType>url</EncodingType></ListBucketResult>"
		if taken, _ := takeItems([]byte(answer)); len(taken.objects)+len(taken.folders) != wantTaken {
			t.Errorf("%s: took %v", items, taken)
		}
		m := newMock(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, answer) })
		o, err := m.object(listedPath)
		must(t, err)
		query := objects.Query{Prefix: "t/"}
		got, err := o.bucket.readPage(m.ctx, query)
		var want objects.Page
		bySDK, wantErr := o.bucket.client.ListObjectsV2(m.ctx, listInput("bucket", query))
		if wantErr == nil {
			want, wantErr = pageOf(query, bySDK, listedItems{})
		}
		if (err == nil) != (wantErr == nil) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v, want %v, %v", items, got, err, want, wantErr)
		}
	}
}

func TestBrokenPageIsAskedForAgain(t *testing.T) {
	const answer = "<ListBucketResult><Name>bucket</Name><Contents><Key>t/a</Key></Contents></ListBucketResult>"
	var attempts atomic.Int64
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(answer)))
		_, _ = fmt.Fprint(w, answer[:min(len(answer), 75*int(attempts.Add(1)))])
	})
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	entries, err := m.List(m.ctx, listedPath, storage.ListOptions{})
	if err != nil || describe(entries) != "a" {
		t.Errorf("got %q, %v", describe(entries), err)
	}
	m.wantRequests(t, 2)
}

func TestUnescapeKeyAgreesWithTheLibrary(t *testing.T) {
	for _, key := range []string{"", "plain", "a%3D1/name", "a%3D1/b%3D2", "%C3%A9", "a+b%3D", "a%3Db+c", "%253D", "a%", "a%3", "%zz/name", "%%41"} {
		want, wantErr := url.QueryUnescape(key)
		got, err := unescapeKey(key)
		if (err == nil) != (wantErr == nil) || err == nil && got != want {
			t.Errorf("%q gave %q, %v, not %q, %v", key, got, err, want, wantErr)
		}
	}
}
