package s3

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// objectVersion is an object that must have the wanted identity, unless that is zero.
type objectVersion struct {
	object
	want storage.Identity
}

func (s *store) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	o, err := s.readable(ctx, path)
	if err != nil {
		return nil, err
	}
	return objects.Open(ctx, path, want, objectVersion{o, want}.fetch), nil
}

// fetch is an objects.Fetch. Bytes that it refuses come with the error, since they count as read.
func (v objectVersion) fetch(ctx context.Context, r storage.Range) ([]byte, error) {
	pinned := v.want != storage.Identity{}
	data, result, err := v.getRange(ctx, r)
	pastEnd := hasStatus(err, http.StatusRequestedRangeNotSatisfiable)
	switch {
	case pinned && (pastEnd || hasStatus(err, http.StatusPreconditionFailed) || errors.Is(err, fs.ErrNotExist)):
		return nil, storage.Changed(v.path)
	case pastEnd:
		return nil, nil
	case err != nil:
		return nil, err
	}
	got := objects.Download{Data: data, Version: unquoted(result.ETag), ContentRange: aws.ToString(result.ContentRange)}
	return data, got.Check(v.path, r, v.want)
}

// getRange sends If-Match, unless the store refuses even a true one. The caller checks the answer's ETag either way.
func (v objectVersion) getRange(ctx context.Context, r storage.Range) ([]byte, *s3.GetObjectOutput, error) {
	bytes := aws.String(fmt.Sprintf("bytes=%d-%d", r.Offset, r.End()-1))
	if v.want.ETag == "" || v.bucket.refusesMatch.Load() {
		return v.get(ctx, &s3.GetObjectInput{Range: bytes})
	}
	data, result, err := v.get(ctx, &s3.GetObjectInput{Range: bytes, IfMatch: quoted(v.want.ETag)})
	if !hasStatus(err, http.StatusPreconditionFailed) {
		return data, result, err
	}
	data, result, err = v.get(ctx, &s3.GetObjectInput{Range: bytes})
	if err == nil && unquoted(result.ETag) == v.want.ETag {
		v.bucket.refusesMatch.Store(true)
	}
	return data, result, err
}

// get reads the body as a part of the attempt, so that the SDK also retries a download that breaks off.
func (o object) get(ctx context.Context, input *s3.GetObjectInput) ([]byte, *s3.GetObjectOutput, error) {
	var body []byte
	download := middleware.DeserializeMiddlewareFunc("Download", func(
		ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler,
	) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		if result, ok := out.Result.(*s3.GetObjectOutput); ok && err == nil {
			defer result.Body.Close()
			if body, err = objects.ReadBody(new(bytes.Buffer), result.Body, aws.ToInt64(result.ContentLength)); err != nil {
				return out, metadata, &smithyhttp.RequestSendError{Err: err} // which the SDK retries
			}
		}
		return out, metadata, err
	})
	withDownload := s3.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(download, middleware.Before)
	})
	input.Bucket, input.Key = &o.bucket.name, &o.key
	var result *s3.GetObjectOutput
	err := o.send(ctx, func(option func(*s3.Options)) (err error) {
		result, err = o.bucket.client.GetObject(ctx, input, withDownload, option)
		return err
	})
	return body, result, err
}
