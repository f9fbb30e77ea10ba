package gcs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"strings"
	"time"

	"golang.org/x/oauth2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// bucket is an objects.Bucket.
type bucket struct {
	client         objects.Doer
	endpoint, name string
	tokens         oauth2.TokenSource // nil for requests without credentials
}

// object has the fields that objectFields asks for.
type object struct {
	Name       string
	Size       int64 `json:",string"`
	Generation string
	Updated    time.Time
}

const objectFields = "name,size,generation,updated"

func (o object) entry() storage.Entry {
	return storage.Entry{Name: o.Name, Identity: storage.Identity{Size: o.Size, ETag: o.Generation, ModTime: o.Updated.UnixNano()}}
}

// pathOf returns that of an object, or of the bucket's list of them.
func (b *bucket) pathOf(key string) string {
	return storage.Join("/storage/v1/b/"+url.PathEscape(b.name)+"/o", url.PathEscape(key))
}

// call is one request.
type call struct {
	method, path string
	query        url.Values
	header       http.Header
	body         []byte
}

func (b *bucket) send(ctx context.Context, c call) ([]byte, http.Header, error) {
	request, err := http.NewRequestWithContext(ctx, c.method, b.endpoint+c.path+"?"+c.query.Encode(), bytes.NewReader(c.body))
	if err != nil {
		return nil, nil, fault.New(fault.ErrInvalid, "STORAGE_EMULATOR_HOST: %v", err)
	}
	maps.Copy(request.Header, c.header)
	if err := b.authorize(request); err != nil {
		return nil, nil, err
	}
	answer, err := b.client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer answer.Body.Close()
	body, err := objects.ReadBody(new(bytes.Buffer), answer.Body, answer.ContentLength)
	if err == nil && answer.StatusCode >= http.StatusMultipleChoices {
		return nil, nil, b.refusalOf(answer.StatusCode, body, c.path)
	}
	return body, answer.Header, err
}

func (b *bucket) authorize(request *http.Request) error {
	if b.tokens == nil {
		return nil
	}
	token, err := b.tokens.Token()
	if refused, isRefused := errors.AsType[*oauth2.RetrieveError](err); isRefused {
		const cause = "Google gives no token for these credentials; log in again, or replace the key"
		return &objects.Refusal{Status: refused.Response.StatusCode, Code: cmp.Or(refused.ErrorCode, "no token"), Cause: cause, IsOfBucket: true}
	}
	if err == nil {
		token.SetAuthHeader(request)
	}
	return err
}

func (b *bucket) refusalOf(status int, body []byte, path string) error {
	var answer struct {
		Error struct{ Errors []struct{ Reason string } }
	}
	r := &objects.Refusal{Status: status, Code: http.StatusText(status)}
	// A download's error is plain text.
	if json.Unmarshal(body, &answer) == nil && answer.Error.Errors != nil {
		r.Code = answer.Error.Errors[0].Reason
	}
	switch text := strings.ToLower(string(body)); {
	case status == http.StatusNotFound && (strings.HasSuffix(path, b.pathOf("")) || strings.Contains(text, "bucket does not exist")):
		r.Cause, r.IsOfBucket = "no such bucket", true
	case status == http.StatusBadRequest && strings.Contains(text, "requester pays"):
		r.Cause = "the bucket bills those who read it, which is not supported"
	case status != http.StatusUnauthorized && status != http.StatusForbidden:
	case b.tokens == nil:
		r.Cause = "access is denied to a request without credentials; leave out --no-sign-request"
	case status == http.StatusUnauthorized:
		r.Cause = "the Google credentials are wrong or have expired"
	default:
		r.Cause = "access is denied to these Google credentials"
	}
	return r
}

func (b *bucket) getJSON(ctx context.Context, key string, query url.Values, into any) error {
	query.Set("prettyPrint", "false")
	body, _, err := b.send(ctx, call{method: http.MethodGet, path: b.pathOf(key), query: query})
	if err == nil && json.Unmarshal(body, into) != nil {
		return fault.New(fault.ErrStorage, "the endpoint's answer is not one of Google Cloud Storage")
	}
	return err
}

func (b *bucket) ReadPage(ctx context.Context, q objects.Query) (objects.Page, error) {
	query := url.Values{"prefix": {q.Prefix}, "fields": {"nextPageToken,prefixes,items(" + objectFields + ")"}}
	if q.Delimiter != "" {
		query.Set("delimiter", q.Delimiter)
	}
	if q.After != "" {
		query.Set("startOffset", q.Prefix+q.After)
	}
	if q.Token != "" {
		query.Set("pageToken", q.Token)
	}
	var answer struct {
		Items         []object
		Prefixes      []string
		NextPageToken string
	}
	if err := b.getJSON(ctx, "", query, &answer); err != nil {
		return objects.Page{}, err
	}
	var files, folders []storage.Entry
	for _, item := range answer.Items {
		files = append(files, item.entry())
	}
	for _, prefix := range answer.Prefixes {
		folders = append(folders, storage.Entry{Name: prefix})
	}
	return objects.PageOf(q, files, folders, answer.NextPageToken)
}

func (b *bucket) Head(ctx context.Context, key string) (storage.Entry, error) {
	var found object
	err := b.getJSON(ctx, key, url.Values{"fields": {objectFields}}, &found)
	return storage.Entry{Identity: found.entry().Identity}, err
}

func (b *bucket) Get(ctx context.Context, key string, r *storage.Range, version string) (objects.Download, error) {
	// Unless gzip is accepted, Google unpacks an object with that encoding, and ignores the range.
	c := call{method: http.MethodGet, path: "/download" + b.pathOf(key), query: url.Values{"alt": {"media"}}, header: http.Header{"Accept-Encoding": {"gzip"}}}
	if r != nil {
		c.header.Set("Range", fmt.Sprintf("bytes=%d-%d", r.Offset, r.End()-1))
	}
	if version != "" {
		c.query.Set("ifGenerationMatch", version)
	}
	data, header, err := b.send(ctx, c)
	return objects.Download{Data: data, Version: header.Get("X-Goog-Generation"), ContentRange: header.Get("Content-Range")}, err
}

func (b *bucket) Put(ctx context.Context, key string, data []byte, version *string) error {
	query := url.Values{"uploadType": {"multipart"}, "fields": {"name"}}
	if version != nil {
		query.Set("ifGenerationMatch", cmp.Or(*version, "0"))
	}
	body, contentType := uploadOf(key, data)
	_, _, err := b.send(ctx, call{http.MethodPost, "/upload" + b.pathOf(""), query, http.Header{"Content-Type": {contentType}}, body})
	return err
}

// uploadOf writes only to memory, and so cannot fail.
func uploadOf(key string, data []byte) (body []byte, contentType string) {
	const headers = 1024
	buffer := bytes.NewBuffer(make([]byte, 0, len(data)+2*len(key)+headers))
	parts := multipart.NewWriter(buffer)
	metadata, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/json"}})
	_ = json.NewEncoder(metadata).Encode(map[string]string{"name": key})
	media, _ := parts.CreatePart(textproto.MIMEHeader{"Content-Type": {"application/octet-stream"}})
	_, _ = media.Write(data)
	_ = parts.Close()
	return buffer.Bytes(), "multipart/related; boundary=" + parts.Boundary()
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	_, _, err := b.send(ctx, call{method: http.MethodDelete, path: b.pathOf(key)})
	return err
}
