package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/minisql/minisql/internal/base/work"
)

// retry repeats an attempt while the server is busy, or a few times if the connection fails.
// It gives up as soon as the next attempt would come after the deadline.
func retry(ctx context.Context, attempt func() error) error {
	for attempts := 1; ; attempts++ {
		err := attempt()
		if err == nil || ctx.Err() != nil {
			return err
		}
		pause := work.PauseAfter(attempts)
		refusal, isRefusal := errors.AsType[*statusError](err)
		broken, isBroken := errors.AsType[*connectionError](err)
		switch {
		case isRefusal && refusal.isBusy():
			pause = max(pause, refusal.retryAfter)
		case !isBroken || broken.isPermanent || attempts >= work.DefaultAttempts:
			return err
		}
		if deadline, isSet := ctx.Deadline(); isSet && pause >= time.Until(deadline) {
			return fmt.Errorf("%w; --catalog-timeout leaves no time to try again in %s", err, pause.Round(time.Millisecond))
		}
		if work.Sleep(ctx, pause) != nil {
			return err
		}
	}
}

// retryAfter reads a header that has seconds or a date. It is not above 0 if there is none.
func retryAfter(header http.Header) time.Duration {
	text := header.Get("Retry-After")
	if date, err := http.ParseTime(text); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.ParseInt(text, 10, 32)
	return time.Duration(seconds) * time.Second
}

// connectionError says why a request got no whole answer.
type connectionError struct {
	host, cause string
	isPermanent bool
}

func (e *connectionError) Error() string { return "no answer from " + e.host + ": " + e.cause }

// newConnectionError quotes only the errors that cannot hold what the server sent. net/http's own often do.
func newConnectionError(host string, err error) error {
	failure := &connectionError{host: host, cause: "the connection broke, a proxy refused it, or the server does not speak HTTP"}
	certificate, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, isNotTLS := errors.AsType[tls.RecordHeaderError](err)
	network, isOfNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isUntrusted:
		failure.cause, failure.isPermanent = certificate.Error()+"; SSL_CERT_FILE names other authorities", true
	case isNotTLS || errors.Is(err, http.ErrSchemeMismatch):
		failure.cause, failure.isPermanent = "the server does not speak TLS", true
	case isOfNetwork:
		lookup, isOfDNS := errors.AsType[*net.DNSError](err)
		failure.cause, failure.isPermanent = network.Error(), isOfDNS && lookup.IsNotFound
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		failure.cause = "the server closed the connection"
	case errors.Is(err, context.DeadlineExceeded):
		failure.cause = "the server is silent"
	}
	return failure
}
