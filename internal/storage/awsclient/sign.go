package awsclient

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// Signer signs the requests to one service in one region. It is safe for concurrent use.
type Signer struct {
	credentials     RedactingProvider
	service, region string
	v4              *v4.Signer
}

// NewSigner returns the signer for a service, such as glue, in the region of some settings.
func NewSigner(settings aws.Config, service string) *Signer {
	return &Signer{RedactingProvider{CredentialsProvider: settings.Credentials}, service, settings.Region, v4.NewSigner()}
}

// Sign adds Signature Version 4 to a request with a body, which may be nil.
func (s *Signer) Sign(ctx context.Context, request *http.Request, body []byte) error {
	credentials, err := s.credentials.Retrieve(ctx)
	if err != nil {
		return err
	}
	hash := sha256.Sum256(body)
	return s.v4.SignHTTP(ctx, credentials, request, hex.EncodeToString(hash[:]), s.service, s.region, time.Now())
}

// Redact takes the secrets of a signed request out of a text. AWS quotes the session token when it refuses a signature.
func Redact(text string, signed *http.Request) string {
	_, signature, _ := strings.Cut(signed.Header.Get("Authorization"), "Signature=")
	for _, secret := range []string{signed.Header.Get("X-Amz-Security-Token"), signature} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "[secret]")
		}
	}
	return text
}
