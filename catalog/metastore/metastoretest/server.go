// Package metastoretest has a mock of Hive's metastore, written from its Thrift IDL. It listens on loopback.
package metastoretest

import (
	"bufio"
	"io"
	"net"
	"sync"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"

	"github.com/minisql/minisql/catalog/metastore/wire"
)

// Version is that of Hive.
type Version int

// The versions differ in their methods.
const (
	// Hive21 lacks the calls for tables that take a request, and write IDs.
	Hive21 Version = 21
	// Hive2 is 2.3. It lacks write IDs.
	Hive2 Version = 23
	Hive3 Version = 31
	// Hive4 lacks get_table and get_table_objects_by_name.
	Hive4 Version = 40
)

// Server is a metastore with an empty schema named default. It is safe for concurrent use.
type Server struct {
	t        testing.TB
	version  Version
	listener net.Listener
	secure   Handshake

	mutex sync.Mutex
	records
	behaviour
	sockets     map[net.Conn]bool
	connections int
	calls       map[string]int
	users       []string
}

// behaviour is how a Server departs from a sound one with default settings.
type behaviour struct {
	hangs          bool
	refusal        string
	usesJDO        bool
	partitionLimit int
	beforeCall     func(method string)
}

// Handshake returns the stream that calls arrive on.
type Handshake func(net.Conn) (io.ReadWriter, error)

// Start returns a Server that stops when the test ends.
func Start(t testing.TB, version Version) *Server {
	return StartSecure(t, version, func(socket net.Conn) (io.ReadWriter, error) { return socket, nil })
}

// StartSecure is Start for a server that wants TLS or SASL.
func StartSecure(t testing.TB, version Version, secure Handshake) *Server {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{t: t, version: version, listener: listener, secure: secure, sockets: map[net.Conn]bool{}, calls: map[string]int{}}
	s.schemas = map[string]map[string]*record{"default": {}}
	t.Cleanup(s.Stop)
	go s.accept()
	return s
}

// Address returns host:port.
func (s *Server) Address() string { return s.listener.Addr().String() }

// URL returns that of the catalog.
func (s *Server) URL() string { return "thrift://" + s.Address() }

// Stop closes the connections, and takes no more.
func (s *Server) Stop() {
	_ = s.listener.Close()
	s.CloseConnections()
}

// CloseConnections does what a restart does to them.
func (s *Server) CloseConnections() {
	defer s.lock()()
	for socket := range s.sockets {
		_ = socket.Close()
	}
	clear(s.sockets)
}

// Hang leaves the calls that follow without an answer.
func (s *Server) Hang() {
	defer s.lock()()
	s.hangs = true
}

// Refuse answers the calls that follow with a MetaException.
func (s *Server) Refuse(message string) {
	defer s.lock()()
	s.refusal = message
}

// Resume ends Hang and Refuse.
func (s *Server) Resume() {
	defer s.lock()()
	s.hangs, s.refusal = false, ""
}

// UseJDO switches off direct SQL, so that a filter with a range of integers is refused.
func (s *Server) UseJDO() {
	defer s.lock()()
	s.usesJDO = true
}

// LimitPartitions sets metastore.limit.partition.request.
func (s *Server) LimitPartitions(most int) {
	defer s.lock()()
	s.partitionLimit = most
}

// BeforeCall has each call wait for a function, which may use the Server.
func (s *Server) BeforeCall(run func(method string)) {
	defer s.lock()()
	s.beforeCall = run
}

// TakeCalls returns how often each method was called since it last did. It leaves out set_ugi.
func (s *Server) TakeCalls() map[string]int {
	defer s.lock()()
	calls := s.calls
	s.calls = map[string]int{}
	delete(calls, "set_ugi")
	return calls
}

// Connections returns how many it has accepted.
func (s *Server) Connections() int {
	defer s.lock()()
	return s.connections
}

// Users returns the name in each set_ugi.
func (s *Server) Users() []string {
	defer s.lock()()
	return s.users
}

func (s *Server) lock() (unlock func()) {
	s.mutex.Lock()
	return s.mutex.Unlock
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		if err != nil {
			return
		}
		unlock := s.lock()
		s.sockets[socket] = true
		s.connections++
		unlock()
		go s.serve(socket)
	}
}

func (s *Server) serve(socket net.Conn) {
	defer func() { _ = socket.Close() }()
	stream, err := s.secure(socket)
	if err != nil {
		return
	}
	ctx := s.t.Context()
	in := thrift.NewTBinaryProtocolConf(&thrift.StreamTransport{Reader: bufio.NewReader(stream)}, nil)
	for {
		method, _, sequence, err := in.ReadMessageBegin(ctx)
		if err != nil {
			return
		}
		arguments, err := wire.Read(ctx, in, nil)
		if err != nil {
			return
		}
		current := s.count(method)
		if current.beforeCall != nil {
			current.beforeCall(method)
		}
		if !current.hangs {
			kind, reply := s.answer(method, arguments)
			_, _ = stream.Write(wire.Message(ctx, method, kind, sequence, reply)) // if it fails, so does the next read
		}
	}
}

func (s *Server) count(method string) behaviour {
	defer s.lock()()
	s.calls[method]++
	return s.behaviour
}
