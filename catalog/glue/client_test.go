package glue

import (
	"bytes"
	"context"
	"crypto/sha256"
	"crypto/tls"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
)

func (m *mock) schemas(url string) ([]string, error) {
	return m.open(url).Schemas(m.ctx, catalog.AnyName)
}

// answerFirst has the mock give some answers before its own.
func (m *mock) answerFirst(answers ...any) {
	m.intercept = func(call) (answer any) {
		if len(answers) > 0 {
			answer, answers = answers[0], answers[1:]
		}
		return answer
	}
}

func (m *mock) answerAlways(answer any) { m.intercept = func(call) any { return answer } }

func writeFile(t *testing.T, path, content string) string {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRequestsAreSignedForTheRegionOfTheURL(t *testing.T) {
	m := newMock(t)
	_, err := m.schemas("glue://" + otherAccount + "?region=ap-south-1")
	m.must(err)
	got := m.wantCalls("GetDatabases")[0]
	want, err := http.NewRequestWithContext(m.ctx, http.MethodPost, m.url, bytes.NewReader(got.body))
	m.must(err)
	want.Header = http.Header{"Content-Type": {"application/x-amz-json-1.1"}, "X-Amz-Target": {"AWSGlue.GetDatabases"}}
	signedAt, err := time.Parse("20060102T150405Z", got.Header.Get("X-Amz-Date"))
	m.must(err)
	credentials := aws.Credentials{AccessKeyID: "id", SecretAccessKey: secretKey, SessionToken: sessionToken}
	m.must(v4.NewSigner().SignHTTP(m.ctx, credentials, want, fmt.Sprintf("%x", sha256.Sum256(got.body)), "glue", "ap-south-1", signedAt))
	if got.Header.Get("Authorization") != want.Header.Get("Authorization") || got.text("CatalogId") != otherAccount {
		t.Errorf("got %v and %s, want %v", got.Header, got.body, want.Header)
	}
}

func TestSettingsAreReadAtTheFirstCall(t *testing.T) {
	m := newMock(t)
	t.Setenv("AWS_PROFILE", "absent")
	resolver := m.open("glue://")
	_, err := resolver.Schemas(m.ctx, catalog.AnyName)
	m.wantError(err, fault.ErrStorage, "cannot load the AWS settings")
	t.Setenv("AWS_PROFILE", "")
	t.Setenv("AWS_REGION", "")
	_, err = resolver.Schemas(m.ctx, catalog.AnyName)
	m.wantError(err, fault.ErrStorage, "the catalog hive: no AWS region is set")
	m.wantCalls()
	t.Setenv("AWS_REGION", "eu-west-1")
	_, err = resolver.Schemas(m.ctx, catalog.AnyName)
	m.must(err)
}

func TestUnusableCredentials(t *testing.T) {
	for _, profile := range []string{"", "credential_process = echo " + secretKey} {
		m := newMock(t)
		t.Setenv("AWS_CONFIG_FILE", writeFile(t, filepath.Join(t.TempDir(), "config"), "[default]\n"+profile+"\n"))
		t.Setenv("AWS_ACCESS_KEY_ID", "")
		_, err := m.schemas("glue://")
		m.wantError(err, fault.ErrStorage, "no usable AWS credentials")
		m.wantCalls()
	}
}

func TestCertificatesOfTheSettingsAreTrusted(t *testing.T) {
	m := newMock(t)
	server := httptest.NewTLSServer(m)
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	_, err := m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "certificate")
	if (&session{retryer: retry.NewStandard()}).mayRetry(1, connectionError{cause: &tls.CertificateVerificationError{Err: errors.New("unknown authority")}}) {
		t.Error("an untrusted server is tried again")
	}
	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("AWS_CA_BUNDLE", writeFile(t, filepath.Join(t.TempDir(), "bundle.pem"), string(bundle)))
	_, err = m.schemas("glue://")
	m.must(err)
}

func TestRefusals(t *testing.T) {
	page := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	var inHeader http.HandlerFunc = func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Amzn-ErrorType", "AccessDeniedException:http://example.com/")
		http.Error(w, `{"message": "in lower case"}`, http.StatusForbidden)
	}
	var redirect http.HandlerFunc = func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/other", http.StatusTemporaryRedirect)
	}
	for words, answer := range map[string]any{
		"access to GetTable is denied to these AWS credentials (AccessDeniedException: ann may not)": &refusal{400, "com.amazonaws.glue#AccessDeniedException", "ann may not"},
		"(AccessDeniedException: in lower case)":                                                     inHeader,
		"(InvalidSignatureException: [secret] is wrong)":                                             &refusal{400, "InvalidSignatureException", sessionToken + " is wrong\n" + sessionToken},
		"Glue refused GetTable ([secret])":                                                           &refusal{400, sessionToken, ""},
		"HTTP 404, and not one of Glue":                                                              page(404, sessionToken),
		"HTTP 307":                                                                                   redirect,
		"to GetTable is not one of Glue":                                                             page(200, sessionToken),
		"has no table":                                                                               object{},
	} {
		m := newMock(t)
		m.answerAlways(answer)
		_, err := m.resolve(m.open("glue://"), "crm", "users")
		m.wantError(err, fault.ErrStorage, words)
		if errors.Is(err, fault.ErrNotFound) {
			t.Errorf("%v passes for a missing table", err)
		}
		m.wantCalls("GetTable")
	}
}

func TestMissingCatalogIsNoMissingTable(t *testing.T) {
	m := newMock(t)
	m.answerAlways(notFound)
	if _, err := m.resolve(m.open("glue://"), "crm", "users"); err == nil || errors.Is(err, fault.ErrNotFound) {
		t.Errorf("got %v", err)
	}
}

func TestTransientFailuresAreRetriedWithinOneCall(t *testing.T) {
	var hangUp http.HandlerFunc = func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	for _, failure := range []any{
		&refusal{400, "ThrottlingException", "Rate exceeded"}, &refusal{429, "", ""},
		&refusal{500, "InternalServiceException", ""}, &refusal{400, "OperationTimeoutException", ""}, hangUp,
	} {
		m := newMock(t)
		m.addDatabase(ownAccount, "crm")
		m.answerFirst(failure)
		names, err := m.schemas("glue://")
		if !slices.Equal(names, []string{"crm"}) || stats.From(m.ctx).CatalogCalls.Load() != 1 {
			t.Errorf("after %v: got %q and %v", failure, names, err)
		}
		m.wantCalls("GetDatabases", "GetDatabases")
	}
}

func TestThrottlingBacksOffUntilTheTimeout(t *testing.T) {
	m := newMock(t)
	m.timeout = 700 * time.Millisecond
	m.answerAlways(&refusal{400, "ThrottlingException", "Rate exceeded"})
	_, err := m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "--catalog-timeout")
	// The first four pauses take 750 ms or more.
	if calls := len(m.takeCalls()); calls > 4 {
		t.Errorf("got %d calls", calls)
	}
}

func TestOnlyThrottlingOutlastsTheDefaultAttempts(t *testing.T) {
	s := &session{retryer: retry.NewStandard()}
	if !s.mayRetry(100, &apiError{code: "ThrottlingException"}) || s.mayRetry(6, &apiError{status: 500}) || !s.mayRetry(5, &apiError{status: 500}) {
		t.Error("wrong number of attempts")
	}
}

func TestAttemptsFollowTheSettings(t *testing.T) {
	m := newMock(t)
	t.Setenv("AWS_MAX_ATTEMPTS", "2")
	m.answerAlways(&refusal{400, "ThrottlingException", "Rate exceeded"})
	_, err := m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "Glue keeps throttling GetDatabases")
	m.wantCalls("GetDatabases", "GetDatabases")
}

func TestServerThatIsDown(t *testing.T) {
	m := newMock(t)
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	defer server.Close()
	t.Setenv("AWS_ENDPOINT_URL_GLUE", server.URL)
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	_, err := m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "the catalog hive: cannot reach Glue at "+server.Listener.Addr().String())
}

func TestServerThatHangs(t *testing.T) {
	for _, start := range []string{"", `{"DatabaseList": [`} {
		m := newMock(t)
		m.timeout = 100 * time.Millisecond
		m.answerAlways(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if start != "" {
				_, _ = fmt.Fprint(w, start)
				w.(http.Flusher).Flush()
			}
			<-r.Context().Done()
		}))
		_, err := m.schemas("glue://")
		m.wantError(err, fault.ErrStorage, "did not answer within 100ms")
	}
}

func TestCancellationEndsTheRetries(t *testing.T) {
	m := newMock(t)
	ctx, cancel := context.WithCancel(m.ctx)
	defer cancel()
	m.intercept = func(call) any {
		cancel()
		return &refusal{400, "ThrottlingException", ""}
	}
	_, err := m.open("glue://").Schemas(ctx, catalog.AnyName)
	m.wantError(err, context.Canceled, "")
	m.wantCalls("GetDatabases")
}

func TestExpiredCredentialsAreReadAgain(t *testing.T) {
	m := newMock(t)
	file := filepath.Join(t.TempDir(), "credentials")
	renew := func(token string) {
		writeFile(t, file, "[default]\naws_access_key_id = id\naws_secret_access_key = key\naws_session_token = "+token+"\n")
	}
	t.Setenv("AWS_ACCESS_KEY_ID", "")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	m.intercept = func(c call) any {
		if token := c.Header.Get("X-Amz-Security-Token"); token != "new" {
			return &refusal{400, "ExpiredTokenException", token + " has expired"}
		}
		return nil
	}
	renew(sessionToken)
	resolver := m.open("glue://")
	_, err := resolver.Schemas(m.ctx, catalog.AnyName)
	m.wantError(err, fault.ErrStorage, "the AWS credentials are wrong or have expired")
	m.wantCalls("GetDatabases", "GetDatabases")
	renew("new")
	_, err = resolver.Schemas(m.ctx, catalog.AnyName)
	m.must(err)
}

func TestAllListingsArePaged(t *testing.T) {
	m := newMock(t)
	for i := range 250 {
		m.addDatabase(ownAccount, fmt.Sprint("schema", i))
		m.addTable(ownAccount, "schema0", fmt.Sprint("table", i))
	}
	resolver := m.open("glue://")
	schemas, schemasErr := resolver.Schemas(m.ctx, catalog.AnyName)
	tables, tablesErr := resolver.Tables(m.ctx, "schema0")
	refs, refsErr := resolver.Refs(m.ctx, "schema0")
	m.must(errors.Join(schemasErr, tablesErr, refsErr))
	if len(schemas) != 250 || len(tables) != 250 || len(refs) != 250 || len(m.takeCalls()) != 12 {
		t.Errorf("got %d schemas, %d tables and %d records", len(schemas), len(tables), len(refs))
	}
}

func TestOnlyAPageWithoutATokenIsTheLast(t *testing.T) {
	pageOf := func(token, name string) object {
		return object{"NextToken": token, "DatabaseList": []object{{"Name": name}}}
	}
	m := newMock(t)
	m.answerFirst(object{"NextToken": "1"}, pageOf("2", "a"), object{"NextToken": "3", "DatabaseList": []object{}}, pageOf("", "b"))
	if names, err := m.schemas("glue://"); strings.Join(names, " ") != "a b" || m.takeCalls()[3].text("NextToken") != "3" {
		t.Errorf("got %q and %v", names, err)
	}

	m.answerFirst(pageOf("1", "a"), pageOf("2", "b"), pageOf("1", "c"))
	_, err := m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "go round in a circle")

	m.answerFirst(pageOf("1", "a"), &refusal{400, "AccessDeniedException", ""})
	if names, err := m.schemas("glue://"); names != nil || err == nil {
		t.Errorf("got %q and %v", names, err)
	}

	defer func(most int) { mostEmptyPages = most }(mostEmptyPages)
	mostEmptyPages = 20
	m.intercept = func(call) any { return object{"NextToken": strconv.Itoa(len(m.calls))} }
	_, err = m.schemas("glue://")
	m.wantError(err, fault.ErrStorage, "20 empty pages in a row")
}
