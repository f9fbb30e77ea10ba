// Package awsclient has what the clients of AWS's services share: settings, signatures, pauses between
// attempts, and errors without secrets.
package awsclient

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
	"github.com/aws/smithy-go/logging"

	"github.com/minisql/minisql/internal/base/fault"
)

// Load reads the SDK's settings from the environment and the profile. It calls no service.
func Load(options ...func(*config.LoadOptions) error) (aws.Config, error) {
	settings, err := config.LoadDefaultConfig(context.Background(), append(options, config.WithLogger(logging.Nop{}))...)
	if err != nil {
		return settings, fault.New(fault.ErrStorage, "cannot load the AWS settings: %v", err)
	}
	return settings, nil
}

// RedactingProvider reduces a failure to its text. Otherwise a missing token file, or a 404 from
// a credential service, would pass for a missing object.
type RedactingProvider struct {
	aws.CredentialsProvider
	// OtherAdvice ends the sentence that tells a user without credentials what to do.
	OtherAdvice string
}

// Retrieve implements aws.CredentialsProvider.
func (p RedactingProvider) Retrieve(ctx context.Context) (aws.Credentials, error) {
	credentials, err := p.CredentialsProvider.Retrieve(ctx)
	if _, ok := errors.AsType[*processcreds.ProviderError](err); ok {
		// This error can quote what the process printed, which is a secret.
		err = errors.New("the profile's credential_process failed, or printed something else than credentials")
	}
	if err != nil {
		return credentials, fault.New(fault.ErrStorage,
			"no usable AWS credentials; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE%s (%v)", p.OtherAdvice, err)
	}
	return credentials, nil
}
