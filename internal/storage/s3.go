package storage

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
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/fault"
)

// s3Store is the Store of s3:// paths. A folder is a prefix that some key has.
type s3Store struct{ client func() (*s3.Client, error) }

func newS3(silence time.Duration) *s3Store {
	return &s3Store{sync.OnceValues(func() (*s3.Client, error) { return newS3Client(silence) })}
}

// object is a path, with the client that reaches it.
type object struct {
	client            *s3.Client
	path, bucket, key string
}

func (s *s3Store) object(path string) (object, error) {
	client, err := s.client()
	bucket, key, _ := strings.Cut(strings.TrimPrefix(path, s3Scheme), "/")
	return object{client, path, bucket, key}, fault.InFile(err, path)
}

func objectIdentity(size *int64, etag *string, modified *time.Time) Identity {
	id := Identity{Size: aws.ToInt64(size), ETag: unquoted(etag)}
	if modified != nil {
		id.ModTime = modified.UnixNano()
	}
	return id
}

// unquoted gives an ETag one spelling, since stores differ on the quotes in listings.
func unquoted(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

func quoted(etag string) *string { return aws.String(`"` + etag + `"`) }

func (s *s3Store) Stat(ctx context.Context, path string) (Entry, error) {
	o, err := s.object(path)
	if err != nil {
		return Entry{}, err
	}
	if o.key != "" {
		head, err := o.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &o.bucket, Key: &o.key})
		if err == nil {
			return Entry{Identity: objectIdentity(head.ContentLength, head.ETag, head.LastModified)}, nil
		}
		if err = s3Error(ctx, err, path); !errors.Is(err, fs.ErrNotExist) {
			return Entry{}, err
		}
	}
	// The answer to HEAD has no body, so only a listing tells a missing key from a folder or a missing bucket.
	_, err = s.List(ctx, path, ListOptions{FoldersOnly: true})
	return Entry{Dir: err == nil}, err
}

// get reads the body as a part of the attempt, so that the SDK also retries a download that breaks off.
func (o object) get(ctx context.Context, input *s3.GetObjectInput) ([]byte, *s3.GetObjectOutput, error) {
	var body bytes.Buffer
	download := middleware.DeserializeMiddlewareFunc("Download", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		if result, ok := out.Result.(*s3.GetObjectOutput); ok && err == nil {
			defer result.Body.Close()
			body.Reset()
			body.Grow(int(min(max(0, aws.ToInt64(result.ContentLength)), maxHeld)) + bytes.MinRead)
			if _, err := body.ReadFrom(result.Body); err != nil {
				return out, metadata, &smithyhttp.RequestSendError{Err: err}
			}
		}
		return out, metadata, err
	})
	input.Bucket, input.Key = &o.bucket, &o.key
	result, err := o.client.GetObject(ctx, input, s3.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(download, middleware.Before)
	}))
	return body.Bytes(), result, s3Error(ctx, err, o.path)
}

func (s *s3Store) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	o, err := s.object(path)
	if err != nil {
		return nil, "", err
	}
	data, result, err := o.get(ctx, new(s3.GetObjectInput))
	if err != nil {
		return nil, "", err
	}
	return data, unquoted(result.ETag), nil
}

func (*s3Store) Map(path string) ([]byte, func() error, error) {
	return nil, nil, fault.InFile(errors.ErrUnsupported, path)
}

func (s *s3Store) put(ctx context.Context, path string, data []byte, input *s3.PutObjectInput) error {
	o, err := s.object(path)
	if err != nil {
		return err
	}
	input.Bucket, input.Key, input.Body = &o.bucket, &o.key, bytes.NewReader(data)
	_, err = o.client.PutObject(ctx, input)
	return s3Error(ctx, err, path)
}

func (s *s3Store) WriteFile(ctx context.Context, path string, data []byte) error {
	return s.put(ctx, path, data, new(s3.PutObjectInput))
}

func (*s3Store) Lock(context.Context, string) (func(), error) { return func() {}, nil }

func (s *s3Store) Swap(ctx context.Context, path string, data []byte, version string) error {
	input := &s3.PutObjectInput{IfMatch: quoted(version)}
	if version == "" {
		input = &s3.PutObjectInput{IfNoneMatch: aws.String("*")}
	}
	err := s.put(ctx, path, data, input)
	// S3 answers 409 if a rival's request overlaps this one, and 404 if the object has been deleted.
	if hasStatus(err, http.StatusPreconditionFailed) || hasStatus(err, http.StatusConflict) || version != "" && errors.Is(err, fs.ErrNotExist) {
		return fault.InFile(ErrConflict, path)
	}
	return err
}

// Remove leaves a folder as it is, since no object has its key.
func (s *s3Store) Remove(ctx context.Context, path string) error {
	o, err := s.object(path)
	if err != nil {
		return err
	}
	_, err = o.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &o.bucket, Key: &o.key})
	if err = s3Error(ctx, err, path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
