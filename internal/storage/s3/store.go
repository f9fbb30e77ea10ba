// Package s3 is the store of Amazon S3 and of the services that speak its protocol.
package s3

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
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
	Traits:  storage.Traits{HighLatency: true, ConditionalWrites: true, PagedListings: true},
	New:     func(settings storage.Settings) storage.Store { return newStore(settings) },
}

// store is the storage.Store of s3:// paths. A folder is a prefix that some key has.
type store struct {
	client  func() (*s3.Client, error)
	buckets sync.Map // of *bucket, by name
}

func newStore(settings storage.Settings) *store {
	return &store{client: sync.OnceValues(func() (*s3.Client, error) { return newClient(settings) })}
}

// object is a path, with the bucket that holds it.
type object struct {
	bucket    *bucket
	path, key string
}

func (s *store) object(path string) (object, error) {
	client, err := s.client()
	if err != nil {
		return object{}, fault.InFile(err, path)
	}
	name, key, _ := strings.Cut(strings.TrimPrefix(path, "s3://"), "/")
	known, isKnown := s.buckets.Load(name)
	if !isKnown {
		known, _ = s.buckets.LoadOrStore(name, newBucket(name, client))
	}
	return object{known.(*bucket), path, key}, nil
}

func (o object) send(ctx context.Context, call request) error {
	return fault.InFile(explain(ctx, o.bucket.send(ctx, call)), o.path)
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
	o, err := s.object(path)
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
	o, err := s.object(path)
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
