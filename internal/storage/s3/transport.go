package s3

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"

	"github.com/minisql/minisql/internal/base/stats"
)

func newHTTPClient(timeout time.Duration) *awshttp.BuildableClient {
	return awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
		t.MaxIdleConnsPerHost = t.MaxIdleConns
		t.TLSHandshakeTimeout = 0 // the connection watches that too
		t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: timeout}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return idleTimeoutConn{conn, timeout}, nil
		}
	})
}

// idleTimeoutConn fails once it has been silent for too long. The SDK's own read timeout
// would also cut off an upload that is making progress.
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

// countingClient lies below the SDK's retries, so it sees every attempt.
type countingClient struct{ aws.HTTPClient }

func (c countingClient) Do(request *http.Request) (*http.Response, error) {
	stats.From(request.Context()).Requests.Add(1)
	return c.HTTPClient.Do(request)
}
