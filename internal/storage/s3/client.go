package s3

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const defaultTimeout = 15 * time.Second

func newClient(options storage.Settings) (*s3.Client, error) {
	loading := []func(*config.LoadOptions) error{
		config.WithHTTPClient(newHTTPClient(cmp.Or(options.Timeout, defaultTimeout))),
		config.WithDefaultRegion("us-east-1"),
		config.WithLogger(logging.Nop{}),
		// Not every store takes the SDK's optional checksums, and all that we write has its own.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
		config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired),
	}
	if options.Anonymous {
		loading = append(loading, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	settings, err := config.LoadDefaultConfig(context.Background(), loading...)
	if err != nil {
		return nil, fault.New(fault.ErrStorage, "cannot load the AWS settings: %v", err)
	}
	settings.HTTPClient = countingClient{settings.HTTPClient}
	settings.RetryMaxAttempts = cmp.Or(settings.RetryMaxAttempts, defaultAttempts)
	if !options.Anonymous {
		settings.Credentials = redactingProvider{settings.Credentials}
	}
	return s3.NewFromConfig(settings, s3.WithAPIOptions(unsignAcceptEncoding), func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
	}), nil
}

// unsignAcceptEncoding has the SDK set that header after the signature and not before it. Google
// Cloud Storage changes the header on the way in, and then finds the signature wrong.
func unsignAcceptEncoding(stack *middleware.Stack) error {
	setHeader, err := stack.Finalize.Remove("DisableAcceptEncodingGzip")
	if err != nil {
		return err
	}
	return stack.Finalize.Add(setHeader, middleware.After)
}

// redactingProvider reduces a failure to its text. Otherwise a missing token file, or a 404 from
// a credential service, would pass for a missing object.
type redactingProvider struct{ aws.CredentialsProvider }

func (p redactingProvider) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := p.CredentialsProvider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// This error can quote what the process printed, which is a secret.
		err = errors.New("the profile's credential_process failed, or printed something else than credentials")
	}
	if err != nil {
		return credentials, fault.New(fault.ErrStorage,
			"no usable AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or give --no-sign-request for a public bucket (%v)", err)
	}
	return credentials, nil
}
