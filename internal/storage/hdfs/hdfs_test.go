package hdfs

import (
	"context"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/storagetest"
)

var must, wantError = storagetest.Must, storagetest.WantError

func init() { storage.Register(Driver) }

func TestContract(t *testing.T) { storagetest.Run(t, Driver, storagetest.OnServer(t, Driver), ':') }

// configure takes names and values in turn.
func configure(t *testing.T, settings ...string) {
	text := "<configuration>"
	for i := 0; i < len(settings); i += 2 {
		text += fmt.Sprintf("<property><name>%s</name><value>\n %s </value></property>", settings[i], settings[i+1])
	}
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "core-site.xml"), []byte(text+"</configuration>"), 0o600))
	t.Setenv("HADOOP_CONF_DIR", dir)
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", "")
}

// silentAddress accepts connections, and never answers.
func silentAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// onServer returns a store, a new folder's URL, and a client with that folder's path.
func onServer(t *testing.T) (s storage.Store, dir string, client *hdfs.Client, path string) {
	dir = storagetest.OnServer(t, Driver)(t)
	address, path, _ := strings.Cut(strings.TrimPrefix(dir, "hdfs://"), "/")
	client, err := hdfs.New(address)
	must(t, err)
	t.Cleanup(func() { _ = client.Close() })
	return Driver.New(storage.Settings{}), dir, client, "/" + path
}

func TestTheConfigurationCompletesAURL(t *testing.T) {
	configure(t, "fs.defaultFS", "hdfs://lake/")
	if path, err := storage.Resolve("hdfs:///t/"); path != "hdfs://lake/t" {
		t.Errorf("got %s, %v", path, err)
	}
	if options, err := optionsFor("master"); err != nil || options.Addresses[0] != "master:8020" {
		t.Errorf("got %v, %v", options.Addresses, err)
	}
	configure(t)
	_, err := storage.Resolve("hdfs:///t")
	wantError(t, err, fault.ErrInvalid, "fs.defaultFS")
}

func TestKerberosNeedsATicket(t *testing.T) {
	url, cache := "hdfs://"+silentAddress(t)+"/t", filepath.Join(t.TempDir(), "cache")
	configure(t, "hadoop.security.authentication", "kerberos", "dfs.namenode.kerberos.principal", "nn/_HOST@EXAMPLE.COM")
	t.Setenv("KRB5CCNAME", cache)
	_, err := Driver.New(storage.Settings{}).Stat(t.Context(), url)
	wantError(t, err, fault.ErrStorage, url, "kinit")
	must(t, os.WriteFile(cache, []byte{5, 4, 0}, 0o600))
	_, err = Driver.New(storage.Settings{}).Stat(t.Context(), url)
	wantError(t, err, fault.ErrStorage, "kinit")
}

func TestASilentNameNodeIsGivenUp(t *testing.T) {
	configure(t)
	url := "hdfs://" + silentAddress(t) + "/t"
	_, err := Driver.New(storage.Settings{Timeout: 50 * time.Millisecond}).Stat(t.Context(), url)
	wantError(t, err, fault.ErrStorage, "does not answer in time")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = Driver.New(storage.Settings{Timeout: time.Hour}).Stat(ctx, url)
	wantError(t, err, context.DeadlineExceeded)
}

func TestANameServiceFailsOver(t *testing.T) {
	s, dir, _, path := onServer(t)
	must(t, s.WriteFile(t.Context(), dir+"/x", []byte("x")))
	active := strings.Replace(strings.TrimSuffix(strings.TrimPrefix(dir, "hdfs://"), path), "127.0.0.1", "localhost", 1) // it sorts last
	configure(t, "dfs.nameservices", "lake", "dfs.ha.namenodes.lake", "a,b,c", "dfs.namenode.rpc-address.lake.a", "127.0.0.1:1",
		"dfs.namenode.rpc-address.lake.b", silentAddress(t), "dfs.namenode.rpc-address.lake.c", active)
	if data, _, err := Driver.New(storage.Settings{Timeout: time.Second}).ReadFile(t.Context(), "hdfs://lake"+path+"/x"); string(data) != "x" {
		t.Errorf("read %q, %v", data, err)
	}
}

func TestAReplacementWithTheSameSizeAndTimeIsSeen(t *testing.T) {
	s, dir, client, path := onServer(t)
	var versions [2]storage.Entry
	for i := range versions {
		must(t, s.WriteFile(t.Context(), dir+"/x", []byte{byte(i)}))
		must(t, client.Chtimes(path+"/x", time.Unix(1, 0), time.Unix(1, 0)))
		versions[i], _ = s.Stat(t.Context(), dir+"/x")
	}
	if versions[0].ModTime != versions[1].ModTime || versions[0].Same(versions[1].Identity) {
		t.Errorf("the versions are %v", versions)
	}
}

func TestAWriterThatStallsInTheGateCannotCommit(t *testing.T) {
	s, dir, client, path := onServer(t)
	stalled, next := newSwap(t.Context(), client, path+"/registry"), newSwap(t.Context(), client, path+"/registry")
	own, err := stalled.enter([]byte("stalled"))
	must(t, err)
	must(t, stalled.checkVersion(""))
	next.patience = 0
	must(t, next.run([]byte("next"), ""))
	wantError(t, stalled.commit(own), storage.ErrConflict)
	data, _, _ := s.ReadFile(t.Context(), dir+"/registry")
	if entries, err := s.List(t.Context(), dir, storage.ListOptions{}); string(data) != "next" || len(entries) != 1 {
		t.Errorf("left %q and %v, %v", data, entries, err)
	}
}

func TestFilesArePrivateUnlessTheirFolderIsShared(t *testing.T) {
	s, dir, client, path := onServer(t)
	must(t, client.MkdirAll(path, 0o777)) // a warehouse that all may write to
	_, err := s.Lock(t.Context(), dir+"/indexes")
	must(t, err)
	readAsOther := func(name string) error {
		must(t, s.WriteFile(t.Context(), dir+"/indexes/"+name+"/x", nil))
		must(t, s.Swap(t.Context(), dir+"/indexes/"+name+"/y", []byte("y"), ""))
		t.Setenv("HADOOP_USER_NAME", "other")
		_, _, err := Driver.New(storage.Settings{}).ReadFile(t.Context(), dir+"/indexes/"+name+"/y")
		return err
	}
	wantError(t, readAsOther("private"), fs.ErrPermission, "HADOOP_USER_NAME")
	must(t, client.Chmod(path+"/indexes", 0o775))
	_ = readAsOther("shared") // that user is not in the group
	for name, want := range map[string]fs.FileMode{"private/x": 0o600, "shared/x": 0o660, "shared/y": 0o660} {
		if info, err := client.Stat(path + "/indexes/" + name); err != nil || info.Mode() != want {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestErasureCodingIsRefused(t *testing.T) {
	s, dir, client, path := onServer(t)
	striped := strings.TrimSuffix(dir, path) + "/striped"
	wantError(t, s.WriteFile(t.Context(), striped+path+"/x", []byte("x")), fault.ErrUnsupported, "erasure coding")
	must(t, client.CreateEmptyFile("/striped"+path+"/empty"))
	_, _, err := s.ReadFile(t.Context(), striped+path+"/empty")
	wantError(t, err, fault.ErrUnsupported, "erasure coding")
}
