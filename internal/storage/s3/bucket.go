package s3

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/storage/objects"
)

// bucket is what the answers so far have shown of one bucket. It is safe for concurrent use.
type bucket struct {
	name   string
	client *s3.Client
	lister *objects.Lister
	// region is nil while the one of the settings serves.
	region atomic.Pointer[string]
	// ifMatchFormat is nil until the bucket has proved that it honours conditions on PUT.
	ifMatchFormat atomic.Pointer[etagFormat]
	// refusesMatch is set once a GET has failed on an If-Match that was true.
	refusesMatch atomic.Bool
}

func newBucket(name string, client *s3.Client) *bucket {
	b := &bucket{name: name, client: client}
	b.lister = objects.NewLister(b.readPage)
	return b
}

// request makes one call of the SDK, with the given option. It may be run twice.
type request func(option func(*s3.Options)) error

// send makes a request, with retries. If the bucket proves to be in another region, this request and all later ones go there.
func (b *bucket) send(ctx context.Context, call request, adjustments ...func(*s3.Options)) error {
	var used string
	option := func(o *s3.Options) {
		for _, adjust := range adjustments {
			adjust(o)
		}
		if region := b.region.Load(); region != nil {
			o.Region = *region
		}
		used = o.Region
		o.Retryer = &backoffRetryer{RetryerV2: o.Retryer.(aws.RetryerV2)}
	}
	err := call(option)
	if err == nil {
		return nil
	}
	answer, ok := errors.AsType[*statusError](causeOf(err))
	if !ok || !answer.mayBeWrongRegion() {
		return err
	}
	tried, region := used, answer.region
	if region == "" {
		region = b.askRegion(ctx, option)
	}
	// The region becomes a part of a host's name.
	if region == tried || !smithyhttp.ValidHostLabel(region) {
		return err
	}
	b.region.Store(&region)
	return call(option)
}

// askRegion returns the bucket's region, or "". S3 names it in each answer to HeadBucket, even in a refusal.
func (b *bucket) askRegion(ctx context.Context, option func(*s3.Options)) string {
	head, err := b.client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &b.name}, option)
	if err == nil {
		return aws.ToString(head.BucketRegion)
	}
	if answer, ok := errors.AsType[*statusError](causeOf(err)); ok {
		return answer.region
	}
	return ""
}

func (r *statusError) mayBeWrongRegion() bool {
	switch r.code {
	case "AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "BadRequest": // the last is any 400 to a HEAD
		return true
	default:
		return r.status == http.StatusMovedPermanently
	}
}
