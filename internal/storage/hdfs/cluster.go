package hdfs

import (
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
)

// cluster lends a session to each operation, since a client makes one call at a time.
type cluster struct {
	options hdfs.ClientOptions
	timeout time.Duration
	turns   chan struct{}
	// first is the name node that a new session tries first. The client itself never gets past one that is silent.
	first atomic.Int64

	mutex sync.Mutex
	idle  []*session
}

func newCluster(authority string, timeout time.Duration) (*cluster, error) {
	options, err := optionsFor(authority)
	return &cluster{options: options, timeout: timeout, turns: make(chan struct{}, storage.RemoteParallelism)}, err
}

// run counts each attempt as one request.
func (c *cluster) run(ctx context.Context, operation func(*hdfs.Client) error) error {
	select {
	case c.turns <- struct{}{}:
		defer func() { <-c.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}
	// Where there is a standby, the pauses add up to between 13 and 26 seconds, for it to take over.
	most := work.DefaultAttempts + 3*min(1, len(c.options.Addresses)-1)
	for attempts, timeouts := 1, 0; ; attempts++ {
		stats.From(ctx).Requests.Add(1)
		err := c.attempt(ctx, operation)
		if isTimeout(err) {
			timeouts++
		}
		switch {
		case err != nil && ctx.Err() != nil:
			return ctx.Err()
		case !isTransient(err) || attempts == most || timeouts > len(c.options.Addresses):
			return explain(err)
		}
		if err := work.Sleep(ctx, work.PauseAfter(attempts)); err != nil {
			return err
		}
	}
}

func (c *cluster) attempt(ctx context.Context, operation func(*hdfs.Client) error) error {
	s := c.take()
	// The client knows no contexts.
	done := make(chan error, 1)
	go func() { done <- s.run(c, operation) }()
	select {
	case err := <-done:
		if isTransient(err) || s.client == nil || errors.Is(err, fault.ErrInternal) {
			c.first.CompareAndSwap(s.first, s.first+1)
			s.close()
		} else {
			c.keep(s)
		}
		return err
	case <-ctx.Done():
		s.hangUp()
		<-done
		s.close()
		return ctx.Err()
	}
}

func (c *cluster) take() *session {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.idle) == 0 {
		s := &session{first: c.first.Load()}
		s.ctx, s.hangUp = context.WithCancel(context.Background())
		return s
	}
	s := c.idle[len(c.idle)-1]
	c.idle = c.idle[:len(c.idle)-1]
	s.expiry.Stop()
	return s
}

// keep holds a session only briefly, since its client calls the name node every second.
func (c *cluster) keep(s *session) {
	const longestIdle = 10 * time.Second
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.idle = append(c.idle, s)
	s.expiry = time.AfterFunc(longestIdle, func() {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if at := slices.Index(c.idle, s); at >= 0 {
			c.idle = slices.Delete(c.idle, at, at+1)
			s.close()
		}
	})
}

// session is a client, whose connections all end with ctx.
type session struct {
	client *hdfs.Client
	ctx    context.Context
	hangUp context.CancelFunc
	first  int64
	expiry *time.Timer
}

func (s *session) run(c *cluster, operation func(*hdfs.Client) error) (err error) {
	defer fault.Recover(&err)
	if s.client == nil {
		if err := s.connect(c); err != nil {
			return err
		}
	}
	return operation(s.client)
}

func (s *session) connect(c *cluster) (err error) {
	options, first := c.options, int(s.first)%len(c.options.Addresses)
	options.Addresses = slices.Concat(options.Addresses[first:], options.Addresses[:first])
	options.NamenodeDialFunc = func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := objects.Dial(s.ctx, network, address, c.timeout)
		if err != nil {
			return nil, err
		}
		return watchedConn{conn, context.AfterFunc(s.ctx, func() { _ = conn.Close() })}, nil
	}
	options.DatanodeDialFunc = options.NamenodeDialFunc
	if err := authenticate(&options); err != nil {
		return err
	}
	s.client, err = hdfs.NewClient(options)
	return err
}

func (s *session) close() {
	s.hangUp()
	if s.client != nil {
		_ = s.client.Close() // its connection is gone already
	}
}

type watchedConn struct {
	net.Conn
	stopWatching func() bool
}

func (c watchedConn) Close() error {
	c.stopWatching()
	return c.Conn.Close()
}
