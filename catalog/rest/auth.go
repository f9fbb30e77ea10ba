package rest

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/storage/awsclient"
)

// authenticator proves to the server who calls.
type authenticator struct {
	// oauth is nil without a credential. The user's URL alone says where that is sent.
	oauth     *clientcredentials.Config
	transport http.RoundTripper
	given     string
	tokens    renewable[string]
	// signer is nil without SigV4.
	signer func() (*awsclient.Signer, error)
}

func newAuthenticator(o options, secret catalog.Secret, transport http.RoundTripper) *authenticator {
	// A secret that was read from a file often ends with a line break.
	a := &authenticator{transport: transport, given: strings.TrimSpace(secret.Token)}
	if a.given != "" {
		a.tokens.current = &lease[string]{value: a.given}
	}
	if credential := strings.TrimSpace(secret.Credential); credential != "" {
		a.oauth = oauthConfig(o, credential)
	}
	if o.usesSigV4 {
		a.signer = sync.OnceValues(func() (*awsclient.Signer, error) { return newSigner(o.parameters) })
	}
	return a
}

// oauthConfig sends the credential in the form, as Iceberg's own clients do. One without a colon is a secret without an ID.
func oauthConfig(o options, credential string) *clientcredentials.Config {
	id, secret, hasID := strings.Cut(credential, ":")
	if !hasID {
		id, secret = "", credential
	}
	extra := url.Values{}
	for _, name := range []string{"audience", "resource"} {
		if o.parameters.Has(name) {
			extra[name] = o.parameters[name]
		}
	}
	return &clientcredentials.Config{
		ClientID:       id,
		ClientSecret:   secret,
		TokenURL:       cmp.Or(o.parameters.Get("oauth2-server-uri"), rootOf(o.base)+"/oauth/tokens"),
		Scopes:         []string{cmp.Or(o.parameters.Get("scope"), "catalog")},
		EndpointParams: extra,
		AuthStyle:      oauth2.AuthStyleInParams,
	}
}

func newSigner(parameters url.Values) (*awsclient.Signer, error) {
	settings, err := awsclient.Load(awsconfig.WithRegion(parameters.Get("signing-region")))
	if err != nil {
		return nil, err
	}
	if settings.Region == "" {
		return nil, errors.New("SigV4 needs a region; add signing-region to the catalog's URL, or set AWS_REGION")
	}
	return awsclient.NewSigner(settings, cmp.Or(parameters.Get("signing-name"), "execute-api")), nil
}

func (a *authenticator) canRenew() bool { return a.oauth != nil }

// token returns the bearer token, which may be empty. A credential goes before a token of the server's configuration, which nothing renews.
func (a *authenticator) token(ctx context.Context, configured string, rejected *lease[string]) (*lease[string], error) {
	if !a.canRenew() {
		return &lease[string]{value: cmp.Or(configured, a.given)}, nil
	}
	return a.tokens.get(ctx, rejected, a.fetchToken)
}

func (a *authenticator) advice(catalogName string) string {
	switch {
	case a.canRenew():
		return "a new token did not help, so check the scope and the audience"
	case a.signer != nil:
		return "check the AWS credentials, signing-name and signing-region"
	case catalogName == catalog.DefaultName:
		return "set MINISQL_CATALOG_TOKEN or MINISQL_CATALOG_CREDENTIAL"
	default:
		return fmt.Sprintf("set MINISQL_CATALOG_%[1]s_TOKEN or MINISQL_CATALOG_%[1]s_CREDENTIAL", strings.ToUpper(catalogName))
	}
}

const hashOfNoBody = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

func (a *authenticator) authenticate(request *http.Request, token string) error {
	if strings.ContainsFunc(token, unicode.IsControl) {
		return errors.New("the token has a line break or another control character in it")
	}
	tokenHeader := "Authorization"
	if a.signer != nil {
		tokenHeader = "Original-Authorization" // where Iceberg's Java client moves it
	}
	if token != "" {
		request.Header.Set(tokenHeader, "Bearer "+token)
	}
	if a.signer == nil {
		return nil
	}
	signer, err := a.signer()
	if err != nil {
		return err
	}
	request.Header.Set("X-Amz-Content-Sha256", hashOfNoBody)
	return signer.Sign(request.Context(), request, nil)
}

func (a *authenticator) fetchToken(ctx context.Context) (*lease[string], error) {
	ctx = context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: tokenTransport{a.transport}})
	var token *oauth2.Token
	err := retry(ctx, func() (err error) {
		token, err = a.oauth.Token(ctx)
		if sending, isOurs := errors.AsType[*url.Error](err); isOurs {
			return sending.Err
		}
		if err != nil {
			return explainOAuth(err)
		}
		return nil
	})
	if err != nil {
		// The status is not passed on, so that it is not taken for the catalog's.
		return nil, fmt.Errorf("no token from the OAuth2 server: %s", err.Error())
	}
	return newLease(token.AccessToken, token.Expiry), nil
}

// oauthErrors are the codes of RFC 6749 and RFC 8707.
var oauthErrors = []string{
	"invalid_request", "invalid_client", "invalid_grant", "unauthorized_client", "unsupported_grant_type", "invalid_scope", "invalid_target", "access_denied",
}

// explainOAuth replaces the library's errors, which quote the answer.
func explainOAuth(err error) error {
	refusal, isRefusal := errors.AsType[*oauth2.RetrieveError](err)
	if !isRefusal {
		return errors.New("its answer has none; check oauth2-server-uri")
	}
	status := refusal.Response.StatusCode
	switch failure := newStatusError(refusal.Response, nil, false); {
	case failure.isBusy() || status >= http.StatusInternalServerError:
		return failure
	case slices.Contains(oauthErrors, refusal.ErrorCode):
		return fmt.Errorf("it answers %s (HTTP %d); check the credential and the scope", refusal.ErrorCode, status)
	default:
		return fmt.Errorf("it answers HTTP %d; check the credential and oauth2-server-uri", status)
	}
}

// tokenTransport follows no redirect, since the request has the credential.
type tokenTransport struct{ http.RoundTripper }

func (t tokenTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	const mostTokenBytes = 1 << 20
	response, body, err := exchange(t.RoundTripper, request, mostTokenBytes)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		return nil, errors.New("it redirects; give its final URL as oauth2-server-uri")
	}
	response.Header.Del("Content-Type") // the answer is JSON, but the library would take text/plain for a form
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}
