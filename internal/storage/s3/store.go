// Package s3 is the store of Amazon S3 and of the services that speak its protocol.
package s3

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Driver serves s3:// and s3a:// URLs. It reads no AWS setting until the first of them.
var Driver = storage.Driver{
	Schemes: []string{"s3", "s3a"},
	Traits:  storage.Traits{HighLatency: true, ConditionalWrites: true, PagedListings: true, TakesGrants: true},
	New:     func(settings storage.Settings) storage.Store { return newStore(settings) },
}

// store is the storage.Store of s3:// paths. A folder is a prefix that some key has.
type store struct {
	client, grantedClient func() (*s3.Client, error)
	buckets               sync.Map // of *bucket, by bucketKey
}

func newStore(settings storage.Settings) *store {
	return &store{
		client:        sync.OnceValues(func() (*s3.Client, error) { return newClient(settings) }),
		grantedClient: sync.OnceValues(func() (*s3.Client, error) { return newGrantedClient(settings) }),
	}
}

// bucketKey tells buckets apart. A catalog's endpoint may have one with the same name as one of the user's.
type bucketKey struct {
	name, endpoint string
	isGranted      bool
}

// object is a path, with the bucket that holds it.
type object struct {
	bucket    *bucket
	path, key string
	// grant is nil if the user's own credentials serve.
	grant              storage.Grant
	wantsRemoteSigning bool
}

func (s *store) object(path string) (object, error) { return s.objectAt(path, bucketKey{}) }

// objectAt fills in the name of the bucket.
func (s *store) objectAt(path string, at bucketKey) (object, error) {
	getClient := s.client
	if at.isGranted {
		getClient = s.grantedClient
	}
	client, err := getClient()
	if err != nil {
		return object{}, fault.InFile(err, path)
	}
	var key string
	at.name, key, _ = strings.Cut(strings.TrimPrefix(path, "s3://"), "/")
	known, isKnown := s.buckets.Load(at)
	if !isKnown {
		known, _ = s.buckets.LoadOrStore(at, newBucket(at.name, client))
	}
	return object{bucket: known.(*bucket), path: path, key: key}, nil
}

func (o object) send(ctx context.Context, call request) error {
	if o.grant != nil {
		return fault.InFile(o.sendGranted(ctx, call), o.path)
	}
	err := explain(ctx, o.bucket.send(ctx, call))
	if o.wantsRemoteSigning {
		err = blameRemoteSigning(ctx, err)
	}
	return fault.InFile(err, o.path)
}

func objectIdentity(size *int64, etag *string, modified *time.Time) storage.Identity {
	id := storage.Identity{Size: aws.ToInt64(size), ETag: unquoted(etag)}
	if modified != nil {
		id.ModTime = modified.UnixNano()
	}
	return id
}

// unquoted gives an ETag one spelling, since stores differ on the quotes in listings.
func unquoted(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

func quoted(etag string) *string { return aws.String(`"` + etag + `"`) }

func (s *store) Stat(ctx context.Context, path string) (storage.Entry, error) {
	o, err := s.readable(ctx, path)
	if err != nil {
		return storage.Entry{}, err
	}
	if o.key != "" {
		var head *s3.HeadObjectOutput
		err := o.send(ctx, func(option func(*s3.Options)) (err error) {
			head, err = o.bucket.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &o.bucket.name, Key: &o.key}, option)
			return err
		})
		if err == nil {
			return storage.Entry{Identity: objectIdentity(head.ContentLength, head.ETag, head.LastModified)}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return storage.Entry{}, err
		}
	}
	if o.grant != nil {
		return storage.Entry{}, fault.InFile(&statusError{status: http.StatusNotFound, code: "NotFound"}, path) // a grant is for files alone
	}
	// The answer to HEAD has no body, so only a listing tells a missing key from a folder or a missing bucket.
	_, err = s.List(ctx, path, storage.ListOptions{FoldersOnly: true})
	return storage.Entry{Dir: err == nil}, err
}

func (o object) read(ctx context.Context) (data []byte, version string, err error) {
	data, result, err := o.get(ctx, new(s3.GetObjectInput))
	if err != nil {
		return nil, "", err
	}
	return data, unquoted(result.ETag), nil
}

func (o object) put(ctx context.Context, data []byte, input s3.PutObjectInput, options ...func(*s3.Options)) error {
	input.Bucket, input.Key = &o.bucket.name, &o.key
	return o.send(ctx, func(option func(*s3.Options)) error {
		input.Body = bytes.NewReader(data)
		_, err := o.bucket.client.PutObject(ctx, &input, append(options, option)...)
		return err
	})
}

func (o object) remove(ctx context.Context) error {
	return o.send(ctx, func(option func(*s3.Options)) error {
		_, err := o.bucket.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &o.bucket.name, Key: &o.key}, option)
		return err
	})
}

func (s *store) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	o, err := s.readable(ctx, path)
	if err != nil {
		return nil, "", err
	}
	return o.read(ctx)
}

func (*store) Map(path string) ([]byte, func() error, error) {
	return nil, nil, fault.InFile(errors.ErrUnsupported, path)
}

func (s *store) WriteFile(ctx context.Context, path string, data []byte) error {
	o, err := s.object(path)
	if err != nil {
		return err
	}
	return o.put(ctx, data, s3.PutObjectInput{})
}

// Remove leaves a folder as it is, since no object has its key.
func (s *store) Remove(ctx context.Context, path string) error {
	o, err := s.object(path)
	if err != nil {
		return err
	}
	if err := o.remove(ctx); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
