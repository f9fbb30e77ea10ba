package metastore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

func TestStaleConnectionIsReplacedUnnoticed(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	server := metastoretest.Start(t, metastoretest.Hive3)
	c := clientOf(t, server.URL())
	for _, between := range []func(){server.CloseConnections, c.Close, func() {}} {
		must(t, listSchemas(t, c))
		between()
	}
	must(t, listSchemas(t, c))
	if users := fmt.Sprint(server.Users()); users != "[ann ann ann]" {
		t.Errorf("the connections were those of %s", users)
	}
}

func TestPoolKeepsOnlySomeConnections(t *testing.T) {
	const callers = 2 * catalog.ParallelCalls
	server := metastoretest.Start(t, metastoretest.Hive3)
	c := clientOf(t, server.URL())
	for range 2 {
		var arrived sync.WaitGroup
		arrived.Add(callers)
		server.BeforeCall(func(method string) {
			if method != "set_ugi" {
				arrived.Done()
				arrived.Wait()
			}
		})
		must(t, work.Each(t.Context(), callers, callers, func(int) error { return listSchemas(t, c) }))
	}
	if got := server.Connections(); got != 2*callers-catalog.ParallelCalls {
		t.Errorf("it took %d connections", got)
	}
}

// hangingUp returns a server that closes each connection after it has sent a text.
func hangingUp(t *testing.T, text string) *metastoretest.Server {
	return metastoretest.StartSecure(t, metastoretest.Hive3, func(socket net.Conn) (io.ReadWriter, error) {
		_, _ = socket.Read(make([]byte, 1<<16))
		_, _ = io.WriteString(socket, text)
		return nil, io.EOF
	})
}

func TestFailoverPassesBrokenAndHangingHostsOnce(t *testing.T) {
	broken, hanging, sound := hangingUp(t, ""), metastoretest.Start(t, metastoretest.Hive3), metastoretest.Start(t, metastoretest.Hive3)
	hanging.Hang()
	c := clientOf(t, broken.URL()+","+hanging.Address()+","+sound.Address())
	c.settings.Timeout = 3 * time.Second
	must(t, listSchemas(t, c))
	c.settings.Timeout = 0
	must(t, listSchemas(t, c))
	if broken.Connections() != 1 || hanging.Connections() != 1 {
		t.Errorf("they had %d and %d connections", broken.Connections(), hanging.Connections())
	}
	wantCalls(t, sound, calls{"get_all_databases": 2})
}

func TestSlowHostMayStillAnswer(t *testing.T) {
	slow, hanging := metastoretest.Start(t, metastoretest.Hive3), metastoretest.Start(t, metastoretest.Hive3)
	secondIsAsked := make(chan struct{})
	hanging.Hang()
	hanging.BeforeCall(func(string) { close(secondIsAsked) })
	slow.BeforeCall(func(string) { <-secondIsAsked })
	must(t, listSchemas(t, clientOf(t, slow.URL()+","+hanging.URL())))
}

func TestErrorNamesEachHost(t *testing.T) {
	broken, hanging := hangingUp(t, ""), metastoretest.Start(t, metastoretest.Hive3)
	hanging.Hang()
	c := clientOf(t, broken.URL()+","+hanging.URL())
	c.settings.Timeout = shortTimeout
	wantError(t, listSchemas(t, c), fault.ErrStorage, "did not answer within 100ms", broken.Address()+": ", hanging.Address()+": ")
}

func TestRefusalIsAnAnswer(t *testing.T) {
	refusing, other := metastoretest.Start(t, metastoretest.Hive3), metastoretest.Start(t, metastoretest.Hive3)
	refusing.Refuse("denied")
	wantError(t, listSchemas(t, clientOf(t, refusing.URL()+","+other.URL())), fault.ErrStorage, "denied")
	wantCalls(t, other, nil)
}

func TestCancelEndsACallAndItsConnection(t *testing.T) {
	server := metastoretest.Start(t, metastoretest.Hive3)
	c := clientOf(t, server.URL())
	c.settings.Timeout = time.Hour
	must(t, listSchemas(t, c))
	ctx, cancel := context.WithCancel(t.Context())
	server.Hang()
	server.BeforeCall(func(string) { cancel() })
	if _, err := c.Schemas(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	server.Resume()
	must(t, listSchemas(t, c))
	if server.Connections() != 2 {
		t.Errorf("it took %d connections", server.Connections())
	}
}

func TestServerThatIsNoMetastore(t *testing.T) {
	const reply = "\x80\x01\x00\x02\x00\x00\x00\x07set_ugi\x00\x00\x00\x01"
	const large = "\x05\x00\x00\x00" // 80 MB, which Thrift allows
	for text, want := range map[string]string{
		"":                             "closed the connection; if it wants TLS or Kerberos",
		"HTTP/1.1 400 Bad Request\r\n": `not a Hive metastore with Thrift's binary protocol: its answer begins "H`,
		"\x04\x00\x00\x00\x13Invalid status -128":  "for Kerberos, run kinit and add ?principal=hive/_HOST@REALM",
		"\x15\x03\x03\x00\x02\x02\x50":             "add ?tls=true",
		"\x80\x01\x00\x02\x7f\xff\xff\xff":         "cannot read the answer to set_ugi",
		reply[:len(reply)-1] + "\x02\x00":          "not that of a Hive metastore",
		reply + "\x00":                             "not that of a Hive metastore",
		reply + "\x0b\x00\x00\xff\xff\xff\xff":     "cannot read the answer",
		reply + "\x0b\x00\x00" + large:             "closed the connection",
		reply + "\x0f\x00\x00\x0c" + large:         "closed the connection",
		reply + "\x63\x00\x00":                     "cannot read the answer",
		reply + strings.Repeat("\x0c\x00\x00", 99): "nested too deeply",
	} {
		c := clientOf(t, hangingUp(t, text).URL())
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantError(t, listSchemas(t, c), fault.ErrStorage, want)
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 8<<20 {
			t.Errorf("%q took %d bytes", text, taken)
		}
	}
}
