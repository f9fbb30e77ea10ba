// Package rest is the catalog of a server that speaks Apache Iceberg's REST protocol. It only reads.
//
// The server's configuration (config.go) says where its namespaces (namespaces.go) and tables (tables.go) are.
// Each call (call.go) is authenticated (auth.go) and retried (retry.go). A table may come with credentials
// for its files (grant.go).
package rest

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

// Driver serves URLs such as https://host/api/catalog?warehouse=main.
var Driver = catalog.Driver{
	Schemes: []string{"http", "https"},
	New: func(location string, settings catalog.Settings) (catalog.Resolver, error) {
		c, err := newClient(location, settings)
		if err != nil {
			return nil, err
		}
		return catalog.OnServer(settings.Name, c), nil
	},
}

// client is a catalog.Server.
type client struct {
	settings catalog.Settings
	options
	transport *http.Transport
	config    renewable[*config]
	auth      *authenticator
	// knowsSecrets is set once one was given or handed out. No free text of the server is then quoted.
	knowsSecrets atomic.Bool
}

func newClient(location string, settings catalog.Settings) (*client, error) {
	parsed, err := parseOptions(location)
	if err != nil {
		return nil, err
	}
	c := &client{settings: settings, options: parsed, transport: newTransport()}
	c.auth = newAuthenticator(parsed, settings.Secret, c.transport)
	c.knowsSecrets.Store(settings.Secret != catalog.Secret{} || parsed.usesSigV4)
	return c, nil
}

func (c *client) Close() { c.transport.CloseIdleConnections() }

// options are what a catalog's URL says.
type options struct {
	// base has no query.
	base       *url.URL
	parameters url.Values
	usesSigV4  bool
}

var parameterNames = []string{"warehouse", "prefix", "oauth2-server-uri", "scope", "audience", "resource", "sigv4", "signing-name", "signing-region"}

func parseOptions(location string) (o options, err error) {
	o.base, err = parseHTTPURL(location)
	if err != nil {
		return o, err
	}
	o.parameters, err = url.ParseQuery(o.base.RawQuery)
	if err != nil {
		return o, errors.New("its parameters cannot be parsed; write % as %25, and ; as %3B")
	}
	o.base.RawQuery, o.base.ForceQuery = "", false
	for _, name := range slices.Sorted(maps.Keys(o.parameters)) {
		if !slices.Contains(parameterNames, name) {
			return o, fmt.Errorf("unknown parameter %q; a REST catalog takes %s", fault.Shorten(name), fault.Listed(parameterNames, "and"))
		}
		if len(o.parameters[name]) > 1 {
			return o, fmt.Errorf("the parameter %s is given twice", name)
		}
	}
	if o.parameters.Has("oauth2-server-uri") {
		if _, err := parseHTTPURL(o.parameters.Get("oauth2-server-uri")); err != nil {
			return o, fmt.Errorf("oauth2-server-uri: %w", err)
		}
	}
	if o.parameters.Has("sigv4") {
		o.usesSigV4, err = strconv.ParseBool(o.parameters.Get("sigv4"))
		if err != nil {
			return o, errors.New("sigv4 must be true or false")
		}
	}
	if !o.usesSigV4 && (o.parameters.Has("signing-name") || o.parameters.Has("signing-region")) {
		return o, errors.New("signing-name and signing-region need sigv4=true")
	}
	return o, nil
}

// parseHTTPURL does not quote the text in its error.
func parseHTTPURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	switch {
	case err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return nil, errors.New("it is not of the form https://host[:port][/path]")
	case parsed.User != nil:
		return nil, errors.New("it must not have a user or a password")
	case strings.Contains(text, "#"):
		return nil, errors.New("it must not have a #; write that as %23")
	}
	return parsed, nil
}
