package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

const (
	// mostAnswerBytes is also the limit on a metadata file.
	mostAnswerBytes = 256 << 20
	mostErrorBytes  = 64 << 10
	mostRedirects   = 5
)

func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		MaxIdleConnsPerHost: 4 * catalog.ParallelCalls,
		IdleConnTimeout:     90 * time.Second,
		// Without pings, each statement would wait for a connection of HTTP/2 that a firewall has dropped.
		HTTP2: &http.HTTP2Config{SendPingTimeout: 10 * time.Second, PingTimeout: 5 * time.Second},
	}
}

// request is a GET.
type request struct {
	// purpose completes "cannot", for messages.
	purpose string
	// route is escaped, and follows root in the URL.
	root, route string
	query       url.Values
	// token is one that the server's configuration has handed out, if any.
	token            string
	wantsCredentials bool
}

// get makes one call, and gives the answer to decode. It is never a fault.ErrNotFound.
func (c *client) get(ctx context.Context, r request, decode func(body []byte) error) error {
	var refusal *statusError
	err := c.settings.Call(ctx, func(ctx context.Context) error {
		body, err := c.getAuthenticated(ctx, r)
		if err == nil {
			err = decode(body)
		}
		if err == nil {
			return nil
		}
		refusal, _ = errors.AsType[*statusError](err)
		return fmt.Errorf("cannot %s: %w", r.purpose, err)
	})
	if refusal != nil && ctx.Err() == nil {
		return callError{err, refusal}
	}
	return err
}

// getAuthenticated tries once more with a new token if the server rejects one.
func (c *client) getAuthenticated(ctx context.Context, r request) (body []byte, err error) {
	var token *lease[string]
	for range 2 {
		token, err = c.auth.token(ctx, r.token, token)
		if err != nil {
			return nil, err
		}
		err = retry(ctx, func() (err error) {
			body, err = c.getFollowing(ctx, r, token.value)
			return err
		})
		if !hasStatus(err, http.StatusUnauthorized, statusTokenExpired) {
			return body, err
		}
		if !c.auth.canRenew() {
			break
		}
	}
	return nil, fmt.Errorf("%w; %s", err, c.auth.advice(c.settings.Name))
}

// getFollowing follows redirects itself, since each request needs its own signature.
func (c *client) getFollowing(ctx context.Context, r request, token string) ([]byte, error) {
	location := r.root + r.route
	if len(r.query) > 0 {
		location += "?" + strings.ReplaceAll(r.query.Encode(), "+", "%20")
	}
	for range mostRedirects + 1 {
		sent, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
		if err != nil {
			return nil, errors.New("the server's configuration gives no valid URL")
		}
		sent.Header.Set("Accept", "application/json")
		sent.Header.Set("User-Agent", "minisql")
		if r.wantsCredentials {
			sent.Header.Set("X-Iceberg-Access-Delegation", "vended-credentials")
		}
		if err := c.auth.authenticate(sent, token); err != nil {
			return nil, err
		}
		response, body, err := exchange(c.transport, sent, mostAnswerBytes)
		if err != nil {
			return nil, err
		}
		if response.StatusCode == http.StatusOK {
			return body, nil
		}
		target, err := response.Location()
		if err != nil || response.StatusCode/100 != 3 {
			return nil, newStatusError(response, body, !c.knowsSecrets.Load())
		}
		if err := checkRedirect(sent, target, r.route); err != nil {
			return nil, err
		}
		target.User, target.RawQuery = nil, sent.URL.RawQuery
		location = target.String()
	}
	return nil, errors.New("the server redirects too often")
}

// checkRedirect does not quote the target, which the server wrote.
func checkRedirect(sent *http.Request, target *url.URL, route string) error {
	from := sent.URL
	isUpgrade := from.Scheme == "http" && target.Scheme == "https" && from.Port() == "" && target.Port() == ""
	isSameServer := strings.EqualFold(from.Host, target.Host) && (from.Scheme == target.Scheme || isUpgrade)
	switch {
	case !isSameServer && (from.Scheme == "https" && target.Scheme != "https" || sent.Header.Get("Authorization") != ""):
		return errors.New("the server redirects to another host, or from https to http; give the catalog's final URL")
	case !strings.HasSuffix(target.EscapedPath(), route):
		// A router that cleans paths would turn one name into another.
		return errors.New("the server redirects to another page, as it may for a login; check the catalog's URL")
	}
	return nil
}

// exchange sends one request and reads its answer.
func exchange(transport http.RoundTripper, sent *http.Request, mostBytes int64) (*http.Response, []byte, error) {
	response, err := transport.RoundTrip(sent)
	if err != nil {
		return nil, nil, newConnectionError(sent.URL.Host, err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, mostErrorBytes)) // the status is enough
		return response, body, nil
	}
	var body bytes.Buffer
	if response.ContentLength <= mostBytes {
		body.Grow(int(max(response.ContentLength, 0)) + bytes.MinRead)
		_, err = body.ReadFrom(io.LimitReader(response.Body, mostBytes+1))
	}
	switch {
	case err != nil:
		return nil, nil, newConnectionError(sent.URL.Host, err)
	case max(response.ContentLength, int64(body.Len())) > mostBytes:
		return nil, nil, fault.New(fault.ErrLimit, "the answer is over the limit of %d MiB", mostBytes>>20)
	}
	return response, body.Bytes(), nil
}
