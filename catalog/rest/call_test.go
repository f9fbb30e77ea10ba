package rest

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

// sendRaw answers with some bytes, and hangs up.
func sendRaw(w http.ResponseWriter, text string) bool {
	conn, _, _ := http.NewResponseController(w).Hijack()
	_, _ = io.WriteString(conn, text)
	_ = conn.Close()
	return true
}

func TestPassingFailuresAreRetried(t *testing.T) {
	failures := map[string]func(http.ResponseWriter) bool{
		"closed": func(w http.ResponseWriter) bool { return sendRaw(w, "") },
		"cut":    func(w http.ResponseWriter) bool { return sendRaw(w, "HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{") },
	}
	for _, status := range []int{429, 502, 503, 504} {
		failures[fmt.Sprint(status)] = func(w http.ResponseWriter) bool { return refuse(w, status, "", "") }
	}
	for name, fail := range failures {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMock(t)
			m.addTable("/t", "s", "t")
			m.before = func(w http.ResponseWriter, _ *http.Request) bool { return m.count("GET") <= 2 && fail(w) }
			m.wantPath(m.anonymous(), "s", "t", "/t")
			m.wantCount("/config", 3)
		})
	}
}

func TestOtherFailuresAreNot(t *testing.T) {
	for _, status := range []int{400, 401, 403, 500} {
		m := newMock(t)
		m.before = func(w http.ResponseWriter, _ *http.Request) bool {
			return refuse(w, status, "SomeException", "why\x1b")
		}
		m.wantTableError(m.anonymous(), "s", "t", fault.ErrStorage, fmt.Sprintf(`(HTTP %d SomeException): "why\x1b"`, status))
		m.wantCount("GET", 1)
	}
}

func TestARetryAfterBeyondTheTimeoutFailsAtOnce(t *testing.T) {
	for _, after := range []string{"3600", "99999999999999999999", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
		m := newMock(t)
		m.before = func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("Retry-After", after)
			return refuse(w, http.StatusTooManyRequests, "", "")
		}
		m.wantTableError(m.anonymous(), "s", "t", fault.ErrStorage, "(HTTP 429); --catalog-timeout leaves no time")
		m.wantCount("GET", 1)
	}
}

func TestAHangingServerEndsWithTheTimeoutOrTheStatement(t *testing.T) {
	for _, route := range []string{"/tokens", "/config", "/tables/t"} {
		m := newOAuthMock(t)
		check := m.before
		m.before = func(w http.ResponseWriter, r *http.Request) bool {
			if !strings.HasSuffix(r.URL.Path, route) {
				return check(w, r)
			}
			_, _ = io.Copy(io.Discard, r.Body)
			_ = http.NewResponseController(w).Flush()
			<-r.Context().Done()
			return true
		}
		c := m.client("", testCredential)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		_, err := c.Table(ctx, "s", "t")
		cancel()
		m.wantError(err, context.DeadlineExceeded, "")
		c.settings.Timeout = 50 * time.Millisecond
		m.wantTableError(c, "s", "t", fault.ErrStorage, "did not answer within 50ms")
	}
}

func TestAServerThatIsDownIsNamed(t *testing.T) {
	m := newMock(t)
	c := m.anonymous()
	c.settings.Timeout = 300 * time.Millisecond
	m.Close()
	m.wantTableError(c, "s", "t", fault.ErrStorage, "no answer from "+m.Listener.Addr().String())
}

func TestAnswersAreBounded(t *testing.T) {
	m := newMock(t)
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/config") {
			return sendRaw(w, fmt.Sprintf("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", mostAnswerBytes+1))
		}
		for {
			if _, err := w.Write(make([]byte, 1<<16)); err != nil {
				return true
			}
		}
	}
	m.wantTableError(m.anonymous(), "s", "t", fault.ErrLimit, "over the limit of 256 MiB")
	m.wantTableError(m.client("", testCredential), "s", "t", fault.ErrStorage, "over the limit of 1 MiB")
}

// overTLS returns a client of the mock at another port. It trusts the certificate if isTrusted.
func (m *mock) overTLS(secret catalog.Secret, isTrusted bool) *client {
	server := httptest.NewUnstartedServer(m)
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	m.Cleanup(server.Close)
	c := m.clientAt(server.URL+"/api", secret)
	if isTrusted {
		c.transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
	}
	return c
}

func TestTLSIsVerifiedAndNeverLeft(t *testing.T) {
	m, plain := newMock(t), newMock(t)
	m.addTable("/t", "s", "t")
	secret := catalog.Secret{Token: "given"}
	m.wantPath(m.overTLS(secret, true), "s", "t", "/t")
	m.wantTableError(m.overTLS(secret, false), "s", "t", fault.ErrStorage, "certificate")
	m.wantTableError(m.clientAt(strings.Replace(m.URL, "http", "https", 1), secret), "s", "t", fault.ErrStorage, "does not speak TLS")

	m.config["overrides"] = object{"uri": plain.URL + "/api"}
	m.wantTableError(m.overTLS(secret, true), "s", "t", fault.ErrStorage, "from https to http")
	m.before = redirectTo(plain.URL)
	m.wantTableError(m.overTLS(catalog.Secret{}, true), "s", "t", fault.ErrStorage, "from https to http")
	plain.wantCount("", 0)
}

func redirectTo(server string) func(http.ResponseWriter, *http.Request) bool {
	return func(w http.ResponseWriter, r *http.Request) bool {
		http.Redirect(w, r, server+r.RequestURI, http.StatusTemporaryRedirect)
		return true
	}
}

func TestNoSecretFollowsARedirectToAnotherServer(t *testing.T) {
	m, other := newMock(t), newMock(t)
	other.addTable("/t", "s", "t")
	m.before = redirectTo(other.URL)
	m.wantTableError(m.client("", catalog.Secret{Token: "given"}), "s", "t", fault.ErrStorage, "redirects to another host")
	m.wantTableError(m.client("", testCredential), "s", "t", fault.ErrStorage, "it redirects")
	other.wantCount("", 0)
	m.wantPath(m.anonymous(), "s", "t", "/t")
}

func TestARedirectWithinTheServerKeepsTheToken(t *testing.T) {
	m := newMock(t)
	m.addTable("/t", "s", "t")
	m.before = func(w http.ResponseWriter, r *http.Request) bool {
		if moved, isOld := strings.CutPrefix(r.RequestURI, "/old"); isOld {
			http.Redirect(w, r, moved, http.StatusMovedPermanently)
			return true
		}
		return r.Header.Get("Authorization") != "Bearer given" && refuse(w, http.StatusUnauthorized, "", "")
	}
	m.wantPath(m.clientAt(m.URL+"/old/api", catalog.Secret{Token: "given"}), "s", "t", "/t")
	m.before = redirectTo("")
	m.wantTableError(m.anonymous(), "s", "t", fault.ErrStorage, "redirects too often")
}
