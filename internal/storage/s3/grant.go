package s3

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/storage"
)

// The properties of a storage.Access.
const (
	keyIDProperty         = "s3.access-key-id"
	secretProperty        = "s3.secret-access-key"
	sessionProperty       = "s3.session-token"
	endpointProperty      = "s3.endpoint"
	pathStyleProperty     = "s3.path-style-access"
	remoteSigningProperty = "s3.remote-signing-enabled"
)

func hasKey(access *storage.Access) bool {
	return access.Properties[keyIDProperty] != "" && access.Properties[secretProperty] != ""
}

// readable is object for the calls that may come with a storage.Grant. The catalog's endpoint goes with
// the catalog's key alone: the user's own credentials are sent nowhere but where the user says.
func (s *store) readable(ctx context.Context, path string) (object, error) {
	grant := storage.GrantIn(ctx)
	if grant == nil {
		return s.object(path)
	}
	access, err := grant.Access(ctx, path, nil)
	if err != nil {
		return object{}, fault.InFile(err, path)
	}
	if !hasKey(access) {
		o, err := s.object(path)
		o.wantsRemoteSigning = strings.EqualFold(access.Properties[remoteSigningProperty], "true")
		return o, err
	}
	o, err := s.objectAt(path, bucketKey{isGranted: true, endpoint: access.Properties[endpointProperty]})
	o.grant = grant
	return o, err
}

// sendGranted renews the credentials once if the store rejects them, since not every catalog says when they expire.
func (o object) sendGranted(ctx context.Context, call request) error {
	var access *storage.Access
	for isRenewed := false; ; isRenewed = true {
		var err error
		access, err = o.grant.Access(ctx, o.path, access)
		if err != nil {
			return err
		}
		if !hasKey(access) {
			return fault.New(fault.ErrStorage, "the catalog no longer hands out credentials for the file")
		}
		err = o.bucket.send(ctx, call, func(options *s3.Options) { applyAccess(options, access) })
		if err == nil || ctx.Err() != nil {
			return explain(ctx, err)
		}
		err = causeWithoutEcho(err)
		// S3 answers 400 to an expired token, and to a HEAD without saying why.
		mayHaveExpired := hasStatus(err, http.StatusBadRequest) || hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden)
		if isRenewed || !mayHaveExpired {
			return err
		}
	}
}

func applyAccess(options *s3.Options, access *storage.Access) {
	p := access.Properties
	options.Credentials = credentials.NewStaticCredentialsProvider(p[keyIDProperty], p[secretProperty], p[sessionProperty])
	options.Region = cmp.Or(p["client.region"], p["s3.region"], options.Region)
	if endpoint := p[endpointProperty]; endpoint != "" {
		options.BaseEndpoint = &endpoint
		options.UsePathStyle = true
		options.EndpointOptions.UseFIPSEndpoint = aws.FIPSEndpointStateDisabled
		options.EndpointOptions.UseDualStackEndpoint = aws.DualStackEndpointStateDisabled
	}
	if style := p[pathStyleProperty]; style != "" {
		options.UsePathStyle = strings.EqualFold(style, "true")
	}
}

var errorCode = lazy.Regexp(`^(?:[A-Z][a-z]{1,15}){1,6}$`)

// causeWithoutEcho is causeOf, less all text that the store could have made from the request.
func causeWithoutEcho(err error) error {
	cause := causeOf(err)
	if answer, isAnswer := errors.AsType[*statusError](cause); isAnswer {
		answer.isGranted, answer.region = true, ""
		if !errorCode().MatchString(answer.code) {
			answer.code = "not an answer of S3"
		}
		return answer
	}
	_, wasSent := errors.AsType[*smithyhttp.ResponseError](err)
	_, isOfNetwork := errors.AsType[*net.OpError](err)
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if wasSent && !isOfNetwork && !isUntrusted {
		return fault.New(fault.ErrStorage, "the object store's answer broke off, or is not one of S3")
	}
	return cause
}

// blameRemoteSigning explains why the user's own credentials had to serve, if they did not.
func blameRemoteSigning(ctx context.Context, err error) error {
	isAboutObject := errors.Is(err, fs.ErrNotExist) || hasStatus(err, http.StatusPreconditionFailed) || hasStatus(err, http.StatusRequestedRangeNotSatisfiable)
	if err == nil || isAboutObject || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.ErrUnsupported, "the catalog offers only remote signing, which is not supported, and your own AWS settings do not serve: %v", err)
}
