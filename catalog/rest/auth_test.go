package rest

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

const clientSecret = "open/sesame:+&="

var testCredential = catalog.Secret{Credential: "me:" + clientSecret}

// oauthMock has the table s.t, and takes only the token that it has issued last.
type oauthMock struct {
	*mock
	issued    atomic.Int64
	form      atomic.Value
	rejection int
}

func newOAuthMock(t *testing.T) *oauthMock {
	m := &oauthMock{mock: newMock(t), rejection: http.StatusUnauthorized}
	m.addTable("/t", "s", "t")
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost {
			return r.Header.Get("Authorization") != fmt.Sprint("Bearer token", m.issued.Load()) && refuse(w, m.rejection, "NotAuthorizedException", "")
		}
		if r.PostFormValue("client_secret") != clientSecret {
			return answer(w, http.StatusUnauthorized, object{"error": "invalid_client"})
		}
		r.PostForm.Del("client_secret")
		m.form.Store(r.PostForm.Encode())
		return answer(w, http.StatusOK, object{"access_token": fmt.Sprint("token", m.issued.Add(1)), "token_type": "bearer", "expires_in": 3600})
	}
	return m
}

func TestAGivenToken(t *testing.T) {
	m := newOAuthMock(t)
	m.wantPath(m.client("", catalog.Secret{Token: "token0\n"}), "s", "t", "/t")
	m.wantTableError(m.client("", catalog.Secret{Token: "old"}), "s", "t", fault.ErrStorage, "expired (HTTP 401 NotAuthorizedException); set MINISQL_CATALOG_LAKE_TOKEN")
	m.wantTableError(m.client("", catalog.Secret{Token: "a\nb"}), "s", "t", fault.ErrStorage, "line break")
	m.wantCount("POST", 0)
}

func TestTheTokenRequest(t *testing.T) {
	m := newOAuthMock(t)
	for query, want := range map[string]string{
		"": "client_id=me&grant_type=client_credentials&scope=catalog",
		"?scope=a:b+c&audience=x&resource=y&oauth2-server-uri=" + m.URL + "/sso": "audience=x&client_id=me&grant_type=client_credentials&resource=y&scope=a%3Ab+c",
	} {
		m.wantPath(m.client(query, testCredential), "s", "t", "/t")
		if got := m.form.Load(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	m.wantCount("POST /api/v1/oauth/tokens", 1)
	m.wantCount("POST /sso", 1)
	m.wantTableError(m.client("", catalog.Secret{Credential: "me:wrong"}), "s", "t", fault.ErrStorage, "invalid_client (HTTP 401)")
}

func TestManyCallsShareEachToken(t *testing.T) {
	for _, rejection := range []int{http.StatusUnauthorized, statusTokenExpired} {
		m := newOAuthMock(t)
		m.rejection = rejection
		c := m.client("", testCredential)
		for round := 1; round <= 3; round++ {
			var all sync.WaitGroup
			for range 16 {
				all.Go(func() { m.wantPath(c, "s", "t", "/t") })
			}
			all.Wait()
			m.wantCount("POST", round)
			m.issued.Add(1)
		}
	}
}

func TestATokenIsRenewedBeforeItExpires(t *testing.T) {
	m := newOAuthMock(t)
	c := m.client("", testCredential)
	m.wantPath(c, "s", "t", "/t")
	token := c.auth.tokens.current
	if margin := token.expiry.Sub(token.renewAt); margin != 5*time.Minute {
		t.Errorf("the margin is %s", margin)
	}
	token.renewAt = time.Now().Add(-time.Second)
	m.wantPath(c, "s", "t", "/t")
	m.wantCount("POST", 2)
	m.wantCount("/tables/t", 2)
}

func TestARejectedTokenIsRenewedOnlyOnce(t *testing.T) {
	m := newOAuthMock(t)
	issue := m.before
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		r.Header.Del("Authorization")
		return issue(w, r)
	}
	m.wantTableError(m.client("", testCredential), "s", "t", fault.ErrStorage, "a new token did not help")
	m.wantCount("POST", 2)
}

func TestTheServerCanRedirectTheTokenButNotTheCredential(t *testing.T) {
	m, other := newOAuthMock(t), newMock(t)
	other.addTable("/other", "s", "t")
	other.before = func(w http.ResponseWriter, r *http.Request) bool {
		return r.Header.Get("Authorization") != "Bearer token2" && refuse(w, http.StatusUnauthorized, "", "")
	}
	m.config["overrides"] = object{"uri": other.URL + "/api/", "oauth2-server-uri": other.URL}
	m.wantPath(m.client("", testCredential), "s", "t", "/other")
	other.wantCount("POST", 0)
}

func TestTheConfigurationMayHandOutAToken(t *testing.T) {
	m := newMock(t)
	m.addTable("/t", "s", "t")
	m.config["overrides"] = object{"token": "narrower"}
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		return m.count("GET") > 1 && r.Header.Get("Authorization") != "Bearer narrower" && refuse(w, http.StatusUnauthorized, "", "")
	}
	m.wantPath(m.client("", catalog.Secret{Token: "given"}), "s", "t", "/t")
}

func useAWSKey(t *testing.T, session string) aws.Credentials {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_SESSION_TOKEN": session,
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	return aws.Credentials{AccessKeyID: "id", SecretAccessKey: "key", SessionToken: session}
}

// isSigned signs what has arrived again, so it shows whether that is what was signed.
func isSigned(r *http.Request, key aws.Credentials, service, region string) bool {
	again, _ := http.NewRequestWithContext(r.Context(), r.Method, "http://"+r.Host+r.RequestURI, nil)
	_, names, _ := strings.Cut(r.Header.Get("Authorization"), "SignedHeaders=")
	names, _, _ = strings.Cut(names, ",")
	for name := range strings.SplitSeq(names, ";") {
		again.Header.Set(name, r.Header.Get(name))
	}
	again.Header.Del("Host")
	at, _ := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	err := v4.NewSigner().SignHTTP(r.Context(), key, again, r.Header.Get("X-Amz-Content-Sha256"), service, region, at)
	return err == nil && again.Header.Get("Authorization") == r.Header.Get("Authorization")
}

func TestSigV4(t *testing.T) {
	key := useAWSKey(t, "session")
	m := newMock(t)
	m.addTable("/t", "a b", "c", "t")
	service, region, bearer := "glue", "eu-west-1", ""
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		isAllowed := isSigned(r, key, service, region) && r.Header.Get("Original-Authorization") == bearer
		return !isAllowed && refuse(w, http.StatusForbidden, "InvalidSignatureException", "")
	}
	c := m.client("?sigv4=true&signing-name=glue&signing-region=eu-west-1&warehouse=1:a/b", catalog.Secret{})
	m.wantSchemas(c, "a b", "a b.c")
	m.wantPath(c, "a b.c", "t", "/t")
	m.wantTableError(m.client("?sigv4=true", catalog.Secret{}), "a b.c", "t", fault.ErrStorage, "needs a region")

	service, region, bearer = "execute-api", "us-west-2", "Bearer given"
	t.Setenv("AWS_REGION", region)
	m.wantPath(m.client("?sigv4=true", catalog.Secret{Token: "given"}), "a b.c", "t", "/t")
}

func TestAnEchoedSecretIsInNoError(t *testing.T) {
	const secret = "Hunter/2+x"
	useAWSKey(t, secret)
	echoes := []string{secret, url.QueryEscape(secret), base64.RawURLEncoding.EncodeToString([]byte(secret)), hex.EncodeToString([]byte(secret)), "Uhagre"}
	for _, echo := range echoes {
		for name, reply := range map[string]func(http.ResponseWriter) bool{
			"error": func(w http.ResponseWriter) bool { return refuse(w, http.StatusBadRequest, echo, echo) },
			"OAuth2": func(w http.ResponseWriter) bool {
				return answer(w, 400, object{"error": echo, "error_description": echo})
			},
			"success": func(w http.ResponseWriter) bool {
				return answer(w, http.StatusOK, object{"expires_in": echo, "defaults": echo})
			},
			"uri": func(w http.ResponseWriter) bool {
				return answer(w, http.StatusOK, object{"overrides": object{"uri": echo}})
			},
			"status":   func(w http.ResponseWriter) bool { return sendRaw(w, "HTTP/1.1 400 "+echo+"\r\n\r\n"+echo) },
			"not HTTP": func(w http.ResponseWriter) bool { return sendRaw(w, echo+"\r\n\r\n") },
			"redirect": func(w http.ResponseWriter) bool { return sendRaw(w, "HTTP/1.1 307 x\r\nLocation: /"+echo+"\r\n\r\n") },
		} {
			m := newMock(t)
			m.before = func(w http.ResponseWriter, _ *http.Request) bool { return reply(w) }
			for _, c := range []*client{
				m.client("", catalog.Secret{Token: secret}),
				m.client("", catalog.Secret{Credential: "me:" + secret}),
				m.client("?sigv4=true&signing-region=r", catalog.Secret{}),
			} {
				c.settings.Timeout = 45 * time.Millisecond // too short for a retry
				if _, err := c.Schemas(t.Context()); err == nil || strings.Contains(err.Error(), echo) {
					t.Errorf("%s: got %v", name, err)
				}
			}
		}
	}
}
