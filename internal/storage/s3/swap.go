package s3

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Lock waits for nobody. It checks the store, so that one without conditional writes is refused before a build and not after it.
func (s *store) Lock(ctx context.Context, dir string) (func(), error) {
	// A statement that finds nothing to change needs no right to write.
	if _, err := s.checkedFormat(ctx, dir); err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	return func() {}, nil
}

func (s *store) Swap(ctx context.Context, path string, data []byte, version string) error {
	o, err := s.object(path)
	if err != nil {
		return err
	}
	format, err := s.checkedFormat(ctx, path[:strings.LastIndexByte(path, '/')])
	if err != nil {
		return err
	}
	err = o.put(ctx, data, conditionFor(version, format))
	// S3 answers 404 if the object has been deleted.
	if isConditionFailure(err) || version != "" && errors.Is(err, fs.ErrNotExist) {
		return fault.InFile(storage.ErrConflict, path)
	}
	return err
}

func conditionFor(version string, format etagFormat) s3.PutObjectInput {
	if version == "" {
		return s3.PutObjectInput{IfNoneMatch: aws.String("*")}
	}
	return s3.PutObjectInput{IfMatch: format(version)}
}

// isConditionFailure reports whether a PUT failed on its condition. S3 answers 409 if a rival's request overlaps it.
func isConditionFailure(err error) bool {
	return hasStatus(err, http.StatusPreconditionFailed) || hasStatus(err, http.StatusConflict)
}
