package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Writers on S3 hold no lock, so all that keeps one from undoing another's commit is the condition on
// its PUT. A store that ignores conditions gives no sign of it. So each process first tries them out on
// a scratch object: a true one must pass, and a false one must fail.

// etagFormat writes an ETag for If-Match. HTTP asks for quotes, but some releases of Ceph take it only bare.
type etagFormat func(etag string) *string

// checkedFormat returns how the bucket of dir takes If-Match, or an error if it cannot keep writers apart.
func (s *store) checkedFormat(ctx context.Context, dir string) (etagFormat, error) {
	scratch, err := s.object(storage.Join(dir, ".check-"+rand.Text()))
	if err != nil {
		return nil, err
	}
	if known := scratch.bucket.ifMatchFormat.Load(); known != nil {
		return *known, nil
	}
	scratch.path = dir // for errors, since the scratch name would tell a user nothing
	defer scratch.discard(ctx)
	format, err := scratch.tryConditions(ctx)
	if answer, ok := errors.AsType[*statusError](err); ok && answer.isNotImplemented() {
		err = scratch.unsupported("does not implement conditional writes")
	}
	if err != nil {
		return nil, err
	}
	scratch.bucket.ifMatchFormat.Store(&format)
	return format, nil
}

// tryConditions creates o and replaces it, and then repeats both requests, whose conditions have become false.
func (o object) tryConditions(ctx context.Context) (etagFormat, error) {
	create := conditionFor("", nil)
	version, created, err := o.tryPut(ctx, "created", create)
	if err != nil {
		return nil, err
	}
	if !created {
		return nil, o.unsupported("refuses a PUT whose If-None-Match is true")
	}
	for _, format := range []etagFormat{quoted, aws.String} {
		replace := s3.PutObjectInput{IfMatch: format(version)}
		_, replaced, err := o.tryPut(ctx, "replaced", replace)
		if err != nil {
			return nil, err
		}
		if !replaced {
			continue
		}
		if err := o.wantConditionFailure(ctx, "If-None-Match", create); err != nil {
			return nil, err
		}
		return format, o.wantConditionFailure(ctx, "If-Match", replace)
	}
	return nil, o.unsupported("refuses a PUT whose If-Match is true")
}

// tryPut writes text on a true condition. It reads the outcome back, because the retry of a PUT
// whose answer was lost fails on the very change that it made.
func (o object) tryPut(ctx context.Context, text string, condition s3.PutObjectInput) (version string, written bool, err error) {
	err = o.put(ctx, []byte(text), condition, retryConflicts)
	if hasStatus(err, http.StatusConflict) {
		return "", false, o.unsupported("keeps answering HTTP 409 to a conditional PUT that has no rival")
	}
	if err != nil && !isConditionFailure(err) {
		return "", false, err
	}
	data, version, err := o.read(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return version, string(data) == text, err
}

func retryConflicts(o *s3.Options) {
	o.Retryer = retry.AddWithErrorCodes(o.Retryer, "ConditionalRequestConflict", "OperationAborted", "Conflict")
}

func (o object) wantConditionFailure(ctx context.Context, header string, condition s3.PutObjectInput) error {
	err := o.put(ctx, []byte("overwritten"), condition)
	switch {
	case err == nil:
		return o.unsupported("ignores " + header + " on PUT")
	case isConditionFailure(err):
		return nil
	default:
		return err
	}
}

func (o object) unsupported(how string) error {
	return fault.InFile(fault.New(fault.ErrUnsupported,
		"the object store %s; indexes need conditional writes to keep writers apart, so keep them elsewhere with --index-dir", how), o.path)
}

// discard removes a scratch object, also after a cancellation. One that stays behind does no harm.
func (o object) discard(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = o.remove(ctx)
}
