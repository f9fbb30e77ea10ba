package metastore

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"os"
)

// security is how a connection is protected, and how it proves who calls.
// Its files are read for each connection, so a program that runs for long sees them renewed.
type security struct {
	usesTLS bool
	// caFile has the authorities to trust in place of the system's. certificateFile has the client's certificate and its key.
	caFile, certificateFile string
	// service is nil without Kerberos.
	service *principal
}

func (s security) startTLS(ctx context.Context, socket net.Conn, host string) (net.Conn, error) {
	config := &tls.Config{ServerName: host}
	if s.caFile != "" {
		authorities, err := os.ReadFile(s.caFile)
		if err != nil {
			return nil, err
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("%s has no certificate in PEM", s.caFile)
		}
	}
	if s.certificateFile != "" {
		certificate, err := tls.LoadX509KeyPair(s.certificateFile, s.certificateFile)
		if err != nil {
			return nil, fmt.Errorf("%s must have a certificate and its unencrypted key in PEM: %w", s.certificateFile, err)
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	secured := tls.Client(socket, config)
	err := secured.HandshakeContext(ctx)
	if isClosed(err) || err != nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w; if the server does not use TLS, take tls out of the URL", err)
	}
	return secured, err
}
