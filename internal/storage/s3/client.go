package s3

import (
	"cmp"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go/middleware"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/awsclient"
	"github.com/minisql/minisql/internal/storage/objects"
)

func newClient(options storage.Settings) (*s3.Client, error) {
	tune := func(t *http.Transport) { objects.Tune(t, objects.TimeoutOf(options)) }
	loading := []func(*config.LoadOptions) error{
		config.WithHTTPClient(awshttp.NewBuildableClient().WithTransportOptions(tune)),
		config.WithDefaultRegion("us-east-1"),
		// Not every store takes the SDK's optional checksums, and all that we write has its own.
		config.WithRequestChecksumCalculation(aws.RequestChecksumCalculationWhenRequired),
		config.WithResponseChecksumValidation(aws.ResponseChecksumValidationWhenRequired),
	}
	if options.Anonymous {
		loading = append(loading, config.WithCredentialsProvider(aws.AnonymousCredentials{}))
	}
	settings, err := awsclient.Load(loading...)
	if err != nil {
		return nil, err
	}
	settings.HTTPClient = objects.Counting{Doer: settings.HTTPClient}
	settings.RetryMaxAttempts = cmp.Or(settings.RetryMaxAttempts, work.DefaultAttempts)
	if !options.Anonymous {
		settings.Credentials = awsclient.RedactingProvider{CredentialsProvider: settings.Credentials, OtherAdvice: ", or give --no-sign-request for a public bucket"}
	}
	return s3.NewFromConfig(settings, s3.WithAPIOptions(unsignAcceptEncoding), func(o *s3.Options) {
		o.UsePathStyle = o.BaseEndpoint != nil
	}), nil
}

// newGrantedClient returns the client for all credentials that catalogs hand out, so that they share connections.
// It has none of its own. It follows no redirect, since the SDK would take a session token from https to http.
func newGrantedClient(options storage.Settings) (*s3.Client, error) {
	options.Anonymous = true
	client, err := newClient(options)
	if err != nil {
		return nil, err
	}
	return s3.New(client.Options(), func(o *s3.Options) {
		transport := o.HTTPClient.(objects.Counting).Doer.(*awshttp.BuildableClient).GetTransport()
		stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		o.HTTPClient = objects.Counting{Doer: &http.Client{Transport: transport, CheckRedirect: stay}}
		o.DisableS3ExpressSessionAuth = aws.Bool(true) // a session would be made with the client's credentials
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
