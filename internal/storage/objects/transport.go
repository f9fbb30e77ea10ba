package objects

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
)

// TimeoutOf returns how long a connection may stay silent.
func TimeoutOf(settings storage.Settings) time.Duration {
	return cmp.Or(settings.Timeout, 15*time.Second)
}

// Dial returns a connection that fails once it has been silent for too long. A timeout
// for a whole request would also cut off an upload that is making progress.
func Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return idleTimeoutConn{conn, timeout}, nil
}

type idleTimeoutConn struct {
	net.Conn
	timeout time.Duration
}

func (c idleTimeoutConn) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout)) // fails only if the read will too
	return c.Conn.Read(p)
}

func (c idleTimeoutConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.timeout))
	return c.Conn.Write(p)
}

// IsTimeout reports whether err is that of a connection that was silent, or never came about.
func IsTimeout(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Timeout()
}

// Tune makes a transport keep all its connections to one host, and Dial them.
func Tune(t *http.Transport, timeout time.Duration) {
	t.MaxIdleConnsPerHost = t.MaxIdleConns
	t.TLSHandshakeTimeout = 0 // the connection watches that too
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return Dial(ctx, network, address, timeout)
	}
}

// NewHTTPClient returns a client that gives objects as they are stored. It follows no redirect, which could take credentials elsewhere.
func NewHTTPClient(settings storage.Settings) *http.Client {
	const mostConnections = 100
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, MaxIdleConns: mostConnections, DisableCompression: true}
	Tune(transport, TimeoutOf(settings))
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, CheckRedirect: stay}
}

// Doer sends HTTP requests.
type Doer interface {
	Do(*http.Request) (*http.Response, error)
}

// Counting counts the requests of a client. It lies below any retries, so it sees every attempt.
type Counting struct{ Doer }

// Do implements Doer.
func (c Counting) Do(request *http.Request) (*http.Response, error) {
	stats.From(request.Context()).Requests.Add(1)
	return c.Doer.Do(request)
}
