package s3

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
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
		settings.Credentials = discreetProvider{settings.Credentials}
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

func newHTTPClient(silence time.Duration) *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = t.MaxIdleConns
		t.TLSHandshakeTimeout = 0 // the connection watches that too
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: silence}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, silence}, nil
		}
	})
}

// watchedConn fails once it has been silent for too long. The SDK's own read timeout
// would also cut off an upload that is making progress.
type watchedConn struct {
	net.Conn
	silence time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence)) // fails only if the read will too
	return c.Conn.Read(p)
}

func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.silence))
	return c.Conn.Write(p)
}

// countingClient lies below the SDK's retries, so it sees every attempt.
type countingClient struct{ aws.HTTPClient }

func (c countingClient) Do(request *http.Request) (*http.Response, error) {
	stats.From(request.Context()).Requests.Add(1)
	return c.HTTPClient.Do(request)
}

// discreetProvider reduces a failure to its text. Otherwise a missing token file, or a 404 from
// a credential service, would pass for a missing object.
type discreetProvider struct{ aws.CredentialsProvider }

func (p discreetProvider) Retrieve(ctx context.Context) (aws.Credentials, error) {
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
