package metastore

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/base/fault"
)

func tempFile(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// selfSigned returns a certificate for an address, and the parameter's value for a file with it and its key.
func selfSigned(t *testing.T, address string) (tls.Certificate, string) {
	public, private, err := ed25519.GenerateKey(nil)
	must(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(address)}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	must(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	must(t, err)
	text := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	certificate, err := tls.X509KeyPair(text, text)
	must(t, err)
	return certificate, url.QueryEscape(tempFile(t, text))
}

func startTLS(t *testing.T, certificate tls.Certificate, clients tls.ClientAuthType) string {
	config := &tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: clients}
	secure := func(socket net.Conn) (io.ReadWriter, error) { return tls.Server(socket, config), nil }
	return metastoretest.StartSecure(t, metastoretest.Hive3, secure).URL()
}

func TestTLS(t *testing.T) {
	certificate, file := selfSigned(t, "127.0.0.1")
	ofOtherHost, otherFile := selfSigned(t, "192.0.2.1")
	server := startTLS(t, certificate, tls.NoClientCert)
	mutual := startTLS(t, certificate, tls.RequireAnyClientCert)
	must(t, listSchemas(t, clientOf(t, server+"?tls=true&ca="+file)))
	must(t, listSchemas(t, clientOf(t, mutual+"?tls=true&ca="+file+"&cert="+otherFile)))

	empty := url.QueryEscape(tempFile(t, nil))
	for location, want := range map[string]string{
		server:                               "tls=true",
		server + "?tls=true":                 "failed to verify certificate",
		server + "?tls=true&ca=" + otherFile: "failed to verify certificate",
		server + "?tls=true&ca=" + empty:     "has no certificate",
		server + "?tls=true&cert=" + empty:   "a certificate and its unencrypted key",
		mutual + "?tls=true&ca=" + file:      "",
		startTLS(t, ofOtherHost, tls.NoClientCert) + "?tls=true&ca=" + otherFile: "not 127.0.0.1",
		hangingUp(t, "").URL() + "?tls=true":                                     "take tls out of the URL",
	} {
		wantError(t, listSchemas(t, clientOf(t, location)), fault.ErrStorage, want)
	}
}
