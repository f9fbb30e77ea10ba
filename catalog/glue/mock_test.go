package glue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/table"
)

const (
	ownAccount   = "111111111111"
	otherAccount = "222222222222"
	secretKey    = "very-secret-key"
	sessionToken = "very-secret-token"
)

func init() { storage.Register(local.Driver) }

// object is JSON. The mock shares no type with the client, so that a wrong name on the wire fails a test.
type object = map[string]any

type refusal struct {
	status        int
	code, message string
}

var notFound = &refusal{400, "EntityNotFoundException", "Entity Not Found"}

// call is a request that the mock has got.
type call struct {
	*http.Request
	operation string
	body      []byte
	input     object
}

func (c call) text(field string) string {
	text, _ := c.input[field].(string)
	return text
}

// mock is Glue as its API reference has it. Its maps are by account/database and account/database/table.
type mock struct {
	*testing.T
	ctx     context.Context
	url     string
	timeout time.Duration

	mutex      sync.Mutex
	databases  map[string]object
	tables     map[string]object
	partitions map[string][]object
	calls      []call
	// intercept may answer in the mock's place: with an object, a *refusal or an http.HandlerFunc.
	intercept func(call) any
}

func newMock(t *testing.T) *mock {
	m := &mock{T: t, ctx: stats.With(t.Context(), new(stats.Counters))}
	m.databases, m.tables, m.partitions = map[string]object{}, map[string]object{}, map[string][]object{}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	setAWSVariables(t, "AWS_ENDPOINT_URL="+m.url, "AWS_REGION=eu-west-1",
		"AWS_ACCESS_KEY_ID=id", "AWS_SECRET_ACCESS_KEY="+secretKey, "AWS_SESSION_TOKEN="+sessionToken)
	return m
}

// setAWSVariables leaves no others.
func setAWSVariables(t *testing.T, variables ...string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	isolating := []string{"AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull, "AWS_EC2_METADATA_DISABLED=true"}
	for _, variable := range append(isolating, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
}

func (m *mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c := call{Request: r, operation: strings.TrimPrefix(r.Header.Get("X-Amz-Target"), "AWSGlue.")}
	c.body, _ = io.ReadAll(r.Body)
	if json.Unmarshal(c.body, &c.input) != nil || r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/x-amz-json-1.1" {
		m.Errorf("%s %v %s is no request to Glue", r.Method, r.Header, c.body)
	}
	switch answer := m.record(c).(type) {
	case http.HandlerFunc:
		answer(w, r)
	case *refusal:
		w.WriteHeader(answer.status)
		_ = json.NewEncoder(w).Encode(object{"__type": answer.code, "Message": answer.message})
	default:
		_ = json.NewEncoder(w).Encode(answer)
	}
}

func (m *mock) record(c call) any {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.calls = append(m.calls, c)
	if m.intercept != nil {
		if answer := m.intercept(c); answer != nil {
			return answer
		}
	}
	return m.answer(c)
}

func (m *mock) answer(c call) any {
	account := cmp.Or(c.text("CatalogId"), ownAccount)
	database := account + "/" + strings.ToLower(cmp.Or(c.text("DatabaseName"), c.text("Name")))
	name := database + "/" + strings.ToLower(cmp.Or(c.text("TableName"), c.text("Name")))
	switch {
	case c.operation == "GetDatabases":
		return paged(c, "DatabaseList", within(m.databases, account), 100)
	case m.databases[database] == nil:
		return notFound
	case c.operation == "GetDatabase":
		return object{"Database": m.databases[database]}
	case c.operation == "GetTables":
		return paged(c, "TableList", within(m.tables, database), 100)
	case m.tables[name] == nil:
		return notFound
	case c.operation == "GetTable", c.operation == "GetUnfilteredTableMetadata":
		return object{"Table": m.tables[name]}
	case c.operation == "GetPartitions":
		kept, refused := filter(c.text("Expression"), m.tables[name], m.partitions[name])
		if refused != nil {
			return refused
		}
		return paged(c, "Partitions", kept, 1000)
	default:
		return &refusal{400, "UnknownOperationException", ""}
	}
}

func within(records map[string]object, parent string) (found []object) {
	for _, name := range slices.Sorted(maps.Keys(records)) {
		if strings.HasPrefix(name, parent+"/") {
			found = append(found, records[name])
		}
	}
	return found
}

func paged(c call, field string, items []object, mostResults int) any {
	size, _ := c.input["MaxResults"].(float64)
	if size < 1 || int(size) > mostResults {
		return &refusal{400, "ValidationException", "MaxResults"}
	}
	from, _ := strconv.Atoi(c.text("NextToken"))
	to := min(from+int(size), len(items))
	answer := object{field: items[from:to]}
	if to < len(items) {
		answer["NextToken"] = strconv.Itoa(to)
	}
	return answer
}

func columns(definitions ...string) (list []object) {
	for _, definition := range definitions {
		name, hiveType, _ := strings.Cut(definition, " ")
		list = append(list, object{"Name": name, "Type": hiveType})
	}
	return list
}

func orcAt(location string) object {
	return object{
		"Location":    location,
		"InputFormat": "org.apache.hadoop.hive.ql.io.orc.OrcInputFormat",
		"SerdeInfo":   object{"SerializationLibrary": "org.apache.hadoop.hive.ql.io.orc.OrcSerde"},
		"Columns":     columns("id bigint", "name string"),
	}
}

func (m *mock) addDatabase(account, name string) object {
	if m.databases[account+"/"+name] == nil {
		m.databases[account+"/"+name] = object{"Name": name, "CatalogId": account}
	}
	return m.databases[account+"/"+name]
}

// addTable returns the record of an ORC table at /lake/NAME, which the caller may change.
func (m *mock) addTable(account, schema, name string, keys ...string) object {
	m.addDatabase(account, schema)
	record := object{
		"CatalogId": account, "DatabaseName": schema, "Name": name, "TableType": "EXTERNAL_TABLE", "CreateTime": 1.7e9,
		"StorageDescriptor": orcAt("/lake/" + name), "PartitionKeys": columns(keys...),
	}
	m.tables[account+"/"+schema+"/"+name] = record
	return record
}

func (m *mock) addPartition(table string, values ...string) {
	location := fmt.Sprintf("/elsewhere/%d", len(m.partitions[table]))
	m.partitions[table] = append(m.partitions[table], object{"Values": values, "StorageDescriptor": orcAt(location)})
}

func (m *mock) open(url string) catalog.Resolver {
	m.Helper()
	resolver, err := Driver.New(url, catalog.Settings{Name: "hive", Timeout: m.timeout})
	m.must(err)
	m.Cleanup(resolver.(interface{ Close() }).Close)
	return resolver
}

func (m *mock) resolve(resolver catalog.Resolver, schema, name string) (found table.Ref, err error) {
	err = resolver.Resolve(m.ctx, catalog.Name{Place: catalog.Place{Schema: schema}, Table: name}, func(ref table.Ref) error {
		found = ref
		return ref.Registered.Refusal
	})
	return found, err
}

// ref returns a table that can be read, and forgets the calls so far.
func (m *mock) ref(schema, name string) table.Ref {
	m.Helper()
	ref, err := m.resolve(m.open("glue://"), schema, name)
	m.must(err)
	m.takeCalls()
	return ref
}

func (m *mock) takeCalls() []call {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	calls := m.calls
	m.calls = nil
	return calls
}

// wantCalls checks the operations since the last check.
func (m *mock) wantCalls(want ...string) []call {
	m.Helper()
	calls := m.takeCalls()
	var got []string
	for _, c := range calls {
		got = append(got, c.operation)
	}
	if !slices.Equal(got, want) {
		m.Fatalf("got the calls %q, want %q", got, want)
	}
	return calls
}

func (m *mock) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *mock) wantError(err, kind error, words string) {
	m.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "very-secret") {
		m.Errorf("got %v, want %v with %q and no secret", err, kind, words)
	}
}
