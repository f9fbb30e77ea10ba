package metastore

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/user"
	"strings"
	"syscall"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/base/fault"
)

// refusal is an exception from the server. The connection is still good.
type refusal struct {
	method, message             string
	isNotFound, isUnknownMethod bool
}

func (r *refusal) Error() string {
	// A Java stack trace may follow.
	line, _, _ := strings.Cut(strings.TrimSpace(r.message), "\n")
	return fmt.Sprintf("the metastore refused %s: %.500s", r.method, line)
}

func (r *refusal) Is(kind error) bool { return r.isNotFound && kind == fault.ErrNotFound }

// isAnswer is true if a call has ended with its result or a refusal.
func isAnswer(err error) bool {
	_, isRefusal := errors.AsType[*refusal](err)
	return err == nil || isRefusal
}

func errMalformed(method string) error {
	return fmt.Errorf("the answer to %s is not that of a Hive metastore", method)
}

// connection speaks Thrift's binary protocol without frames, as a metastore does by default. It takes one call at a time.
type connection struct {
	socket   net.Conn
	out      io.Writer
	in       *bufio.Reader
	protocol thrift.TProtocol
	sequence int32
}

func connect(ctx context.Context, address string, security security) (*connection, error) {
	// The dialer's keep-alive probes stop a firewall from forgetting an idle connection.
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if failure, isOfSocket := errors.AsType[*net.OpError](err); isOfSocket {
		err = failure.Err // without the address, which the caller adds
	}
	if err != nil {
		return nil, err
	}
	c := &connection{socket: socket}
	host, _, _ := net.SplitHostPort(address)
	if err := c.open(ctx, host, security); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *connection) open(ctx context.Context, host string, security security) (err error) {
	stream := c.socket
	if security.usesTLS {
		stream, err = security.startTLS(ctx, c.socket, host)
		if err != nil {
			return fmt.Errorf("cannot start TLS: %w", err)
		}
	}
	if security.service == nil {
		c.speakOver(stream)
		return c.until(ctx, func() error { return c.introduce(ctx) })
	}
	if err := c.authenticate(ctx, stream, security.service.at(host)); err != nil {
		return fmt.Errorf("cannot log in with Kerberos: %w", err)
	}
	return nil
}

func (c *connection) authenticate(ctx context.Context, stream io.ReadWriter, service principal) error {
	ticket, err := ticketFor(ctx, service)
	if err != nil {
		return err
	}
	err = c.until(ctx, func() error {
		frames, err := negotiate(stream, ticket)
		if err == nil {
			c.speakOver(frames)
		}
		return err
	})
	// A server without SASL takes our first bytes for a length, and waits for the rest or hangs up.
	if errors.Is(err, errNoAnswer) || isClosed(err) {
		return fmt.Errorf("%w; if the server does not use Kerberos, take principal out of the URL", err)
	}
	return err
}

func (c *connection) speakOver(stream io.ReadWriter) {
	c.out = stream
	c.in = bufio.NewReaderSize(stream, 32<<10)
	c.protocol = thrift.NewTBinaryProtocolConf(&thrift.StreamTransport{Reader: c.in}, nil)
}

// introduce names the user, as Hive's client does without Kerberos. Like that, it goes on if the server declines.
func (c *connection) introduce(ctx context.Context) error {
	name := os.Getenv("HADOOP_USER_NAME")
	if name == "" {
		name = "minisql" // a container's user may have no name
		if current, err := user.Current(); err == nil {
			name = current.Username
		}
	}
	_, err := c.call(ctx, setUGI(name))
	switch {
	case isAnswer(err):
		return nil
	case errors.Is(err, errClosed):
		return fmt.Errorf("%w; if it wants TLS or Kerberos, add tls=true or %s to the URL", err, principalExample)
	default:
		return err
	}
}

func (c *connection) close() { _ = c.socket.Close() }

var (
	errNoAnswer = errors.New("no answer")
	errWantsTLS = errors.New("the server wants TLS; add ?tls=true to the URL")
	errClosed   = errors.New("the server closed the connection")
)

func isClosed(err error) bool {
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
}

// until ends talk when ctx does, by closing the connection.
func (c *connection) until(ctx context.Context, talk func() error) error {
	stop := context.AfterFunc(ctx, c.close)
	err := talk()
	if !stop() {
		return errNoAnswer
	}
	return err
}

func (c *connection) call(ctx context.Context, r request) (any, error) {
	c.sequence++
	kind, reply, err := c.exchange(ctx, r)
	switch {
	case isClosed(err):
		return nil, errClosed
	case err != nil:
		return nil, err
	case kind == thrift.EXCEPTION:
		isUnknown := wire.Get[int32](reply, 2) == thrift.UNKNOWN_METHOD
		return nil, &refusal{method: r.method, message: wire.Get[string](reply, 1), isUnknownMethod: isUnknown}
	}
	// A reply has one field: 0 is the result, and any other an exception that the method declares.
	for field, value := range reply {
		inner, _ := value.(wire.Struct)
		switch {
		case field != 0:
			return nil, &refusal{method: r.method, message: wire.Get[string](inner, 1), isNotFound: field == r.notFound}
		case r.isWrapped:
			return inner[1], nil
		default:
			return value, nil
		}
	}
	return nil, errMalformed(r.method)
}

func (c *connection) exchange(ctx context.Context, r request) (thrift.TMessageType, wire.Struct, error) {
	if _, err := c.out.Write(wire.Message(ctx, r.method, thrift.CALL, c.sequence, r.arguments)); err != nil {
		return 0, nil, err
	}
	if err := c.expectThrift(); err != nil {
		return 0, nil, err
	}
	method, kind, sequence, err := c.protocol.ReadMessageBegin(ctx)
	if err != nil {
		return 0, nil, unreadable(r.method, err)
	}
	if method != r.method || sequence != c.sequence || kind != thrift.REPLY && kind != thrift.EXCEPTION {
		return 0, nil, errMalformed(r.method)
	}
	// No method of ours declares more than three exceptions.
	reply, err := wire.Read(ctx, c.protocol, wire.Shape{0: r.wanted, 1: nil, 2: nil, 3: nil})
	return kind, reply, unreadable(r.method, err)
}

func unreadable(method string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read the answer to %s: %w", method, err)
}

// The first bytes of a message in Thrift's binary protocol, and of TLS's refusal.
const (
	binaryProtocol = 0x80
	tlsAlert       = 21
)

// expectThrift tells by the first byte of an answer what else the server speaks.
func (c *connection) expectThrift() error {
	first, err := c.in.Peek(1)
	if err != nil {
		return err
	}
	switch first[0] {
	case binaryProtocol:
		return nil
	case saslBad, saslError:
		return fmt.Errorf("the server wants SASL; for Kerberos, run kinit and add ?%s to the URL", principalExample)
	case tlsAlert:
		return errWantsTLS
	default:
		start, _ := c.in.Peek(min(c.in.Buffered(), 16))
		return fmt.Errorf("the server is not a Hive metastore with Thrift's binary protocol: its answer begins %q", start)
	}
}
