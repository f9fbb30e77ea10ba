package glue

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage/awsclient"
)

// mostAnswerBytes is far above a page of the widest tables.
const mostAnswerBytes = 256 << 20

// session is the AWS settings as they were at one moment, with the connections made under them.
type session struct {
	region, endpoint string
	signer           *awsclient.Signer
	transport        *http.Transport
	retryer          aws.RetryerV2
	// maxAttempts is 0 unless the user has set it.
	maxAttempts int
}

// newSession takes the region from the AWS settings if it is given none.
func newSession(region string) (*session, error) {
	settings, err := awsclient.Load(config.WithRegion(region), config.WithHTTPClient(awshttp.NewBuildableClient()))
	if err != nil {
		return nil, err
	}
	s := &session{region: settings.Region, signer: awsclient.NewSigner(settings, "glue"), maxAttempts: settings.RetryMaxAttempts}
	s.endpoint, err = endpointOf(settings)
	if err != nil {
		return nil, err
	}
	// Loading has added the certificates of AWS_CA_BUNDLE.
	s.transport = settings.HTTPClient.(*awshttp.BuildableClient).GetTransport()
	s.retryer = retry.NewStandard()
	if settings.RetryMode == aws.RetryModeAdaptive {
		s.retryer = retry.NewAdaptiveMode()
	}
	return s, nil
}

// attempt sends one request, as soon as the retry mode lets it.
func (s *session) attempt(ctx context.Context, operation string, body []byte, output any) error {
	report, err := s.retryer.GetAttemptToken(ctx)
	if err != nil {
		return err
	}
	err = s.send(ctx, operation, body, output)
	_ = report(err) // only adjusts the rate
	return err
}

// send follows no redirect, which would take the session token elsewhere.
func (s *session) send(ctx context.Context, operation string, body []byte, output any) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.1")
	request.Header.Set("X-Amz-Target", "AWSGlue."+operation)
	if err := s.signer.Sign(ctx, request, body); err != nil {
		return err
	}
	response, err := s.transport.RoundTrip(request)
	if err != nil {
		return newConnectionError(request, err)
	}
	defer func() { _ = response.Body.Close() }()
	answer, err := io.ReadAll(io.LimitReader(response.Body, mostAnswerBytes+1))
	switch {
	case err != nil:
		return newConnectionError(request, err)
	case len(answer) > mostAnswerBytes:
		return fault.New(fault.ErrLimit, "Glue's answer to %s is larger than %d MiB", operation, mostAnswerBytes>>20)
	case response.StatusCode != http.StatusOK:
		return newAPIError(operation, request, response, answer)
	case json.Unmarshal(answer, output) != nil:
		return fmt.Errorf("the answer of %s to %s is not one of Glue", request.URL.Host, operation)
	default:
		return nil
	}
}
