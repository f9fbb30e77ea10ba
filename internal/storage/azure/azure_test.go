package azure

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
	"github.com/minisql/minisql/internal/storage/storagetest"
)

const root = "abfss://lake@acme.dfs.core.windows.net"

var must, wantError = storagetest.Must, storagetest.WantError

func init() { storage.Register(Driver) }

func TestContract(t *testing.T) { storagetest.Run(t, Driver, storagetest.OnServer(t, Driver)) }

// handlerClient sends every request to a handler, whatever its host.
type handlerClient http.HandlerFunc

func (h handlerClient) Do(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// newMock has a key, so that no other credentials are looked for.
func newMock(t *testing.T, settings storage.Settings, handler handlerClient) storage.Store {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AZURE_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AZURE_STORAGE_ACCOUNT", "acme")
	t.Setenv("AZURE_STORAGE_KEY", "c2VjcmV0")
	return objects.NewStore(newAccounts(settings, handler).open)
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("x-ms-error-code", code)
	w.WriteHeader(status)
}

func TestOnePlaceHasOnePath(t *testing.T) {
	for _, written := range []string{
		"abfs://lake@acme.dfs.core.windows.net/t/", "wasbs://lake@ACME.blob.core.windows.net/t", "az://acme.blob.core.windows.net/lake/t",
	} {
		if path, err := storage.Resolve(written); path != root+"/t" {
			t.Errorf("%s is %s, %v", written, path, err)
		}
	}
	_, err := storage.Resolve("abfss://acme.dfs.core.windows.net")
	wantError(t, err, fault.ErrInvalid, "names no container")
}

func TestCredentialsGoOnlyToTheirAccount(t *testing.T) {
	var sent []string
	s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, r *http.Request) {
		sent = append(sent, r.URL.Scheme+"://"+r.URL.Host+r.URL.Path+" "+strings.Split(r.Header.Get("Authorization"), ":")[0])
	})
	read := func(path string) error {
		_, _, err := s.ReadFile(t.Context(), path)
		return err
	}
	must(t, read("abfss://a/x"))
	for _, host := range []string{"acme.dfs.example.com", "acme.dfs.core.windows.net.example.com", "example.com#.dfs.core.windows.net"} {
		wantError(t, read("abfss://b@"+host+"/x"), fault.ErrInvalid, "no host of Azure")
	}
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "DefaultEndpointsProtocol=https;AccountName=other;AccountKey=c2VjcmV0")
	wantError(t, read(root+"/x"), fault.ErrInvalid, "of the account other, not of acme")
	t.Setenv("AZURE_STORAGE_CONNECTION_STRING", "AccountName=dev;AccountKey=c2VjcmV0;BlobEndpoint=http://127.0.0.1:1/dev;")
	must(t, read(root+"/x"))
	if want := []string{"https://acme.blob.core.windows.net/a/x SharedKey acme", "http://127.0.0.1:1/dev/lake/x SharedKey dev"}; !slices.Equal(sent, want) {
		t.Errorf("sent %q", sent)
	}
}

// pagesOf answers a flat listing with pages of XML.
func pagesOf(t *testing.T, pages ...string) handlerClient {
	return func(w http.ResponseWriter, r *http.Request) {
		var page int
		_, _ = fmt.Sscan(r.URL.Query().Get("marker"), &page)
		if r.URL.Query().Get("include") != "metadata" {
			t.Errorf("without metadata, %s cannot tell a folder's marker", r.URL)
		}
		next := ""
		if page+1 < len(pages) {
			next = fmt.Sprint(page + 1)
		}
		_, _ = fmt.Fprintf(w, "<EnumerationResults><Blobs>%s</Blobs><NextMarker>%s</NextMarker></EnumerationResults>", pages[page], next)
	}
}

func blobXML(name string, size int, properties, metadata string) string {
	return fmt.Sprintf("<Blob><Name>%s</Name><Properties><Etag>0x1</Etag><Content-Length>%d</Content-Length>%s</Properties><Metadata>%s</Metadata></Blob>",
		name, size, properties, metadata)
}

func filesIn(dir string, entries []storage.Entry) (names []string) {
	for _, entry := range entries {
		if entry.Dir {
			names = append(names, filesIn(dir+entry.Name+"/", entry.Children)...)
		} else {
			names = append(names, dir+entry.Name)
		}
	}
	return names
}

func TestFoldersAreNoFilesAndPagesMayBeEmpty(t *testing.T) {
	const directory, file, marker = "<ResourceType>directory</ResourceType>", "<ResourceType>file</ResourceType>", "<hdi_isfolder>true</hdi_isfolder>"
	for namespace, pages := range map[string][]string{
		"flat": {
			blobXML("t/p=1", 0, "", marker), "",
			blobXML("t/p=1-b/y", 1, "", "") + blobXML("t/p=1/x", 1, "", ""), blobXML("t/p=2", 0, "", marker) + blobXML("t/z", 0, "", ""),
		},
		"hierarchical": {
			blobXML("t/p=1", 0, directory, "") + blobXML("t/p=1/x", 1, file, ""), "",
			blobXML("t/p=1-b", 0, directory, "") + blobXML("t/p=1-b/y", 1, file, ""), blobXML("t/p=2", 0, directory, marker) + blobXML("t/z", 0, file, ""),
		},
	} {
		entries, err := newMock(t, storage.Settings{}, pagesOf(t, pages...)).List(t.Context(), root+"/t", storage.ListOptions{Deep: true})
		must(t, err)
		if got := filesIn("", entries); !slices.Equal(got, []string{"p=1/x", "p=1-b/y", "z"}) {
			t.Errorf("%s: %q", namespace, got)
		}
	}
	s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("x-ms-meta-hdi_isfolder", "true") })
	if entry, err := s.Stat(t.Context(), root+"/t"); !entry.Dir {
		t.Errorf("a directory is %v, %v", entry, err)
	}
	_, _, err := s.ReadFile(t.Context(), root+"/t")
	wantError(t, err, fs.ErrNotExist)
}

func TestErrorsNameTheirCause(t *testing.T) {
	for _, c := range []struct {
		status     int
		code, says string
		kind       error
	}{
		{404, "BlobNotFound", "no such object", fs.ErrNotExist},
		{404, "ContainerNotFound", "no such container", fault.ErrStorage},
		{403, "AuthorizationPermissionMismatch", "Storage Blob Data Reader", fs.ErrPermission},
		{409, "BlobArchived", "archived", fault.ErrStorage},
		{404, "ResourceNotFound", "--no-sign-request", fault.ErrStorage},
	} {
		s := newMock(t, storage.Settings{Anonymous: c.code == "ResourceNotFound"}, func(w http.ResponseWriter, _ *http.Request) { refuse(w, c.status, c.code) })
		_, _, err := s.ReadFile(t.Context(), root+"/x")
		wantError(t, err, c.kind, c.says, root+"/x")
		if storage.IsMissing(err) != (c.code == "BlobNotFound") {
			t.Errorf("%s is missing: %t", c.code, storage.IsMissing(err))
		}
	}
}

func TestABusyServerIsAskedAgainUnderTheSameCondition(t *testing.T) {
	var conditions []string
	s := newMock(t, storage.Settings{}, func(w http.ResponseWriter, r *http.Request) {
		conditions = append(conditions, strings.Join(r.Header["If-None-Match"], ""))
		if len(conditions) == 1 {
			refuse(w, http.StatusServiceUnavailable, "ServerBusy")
		} else {
			refuse(w, http.StatusConflict, "BlobAlreadyExists")
		}
	})
	wantError(t, s.Swap(t.Context(), root+"/x", []byte("1"), ""), storage.ErrConflict)
	if !slices.Equal(conditions, []string{"*", "*"}) {
		t.Errorf("the conditions were %q", conditions)
	}
}
