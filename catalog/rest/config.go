package rest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// The endpoints, as a server's configuration names them.
const (
	listNamespaces = "GET /v1/{prefix}/namespaces"
	listTables     = "GET /v1/{prefix}/namespaces/{namespace}/tables"
	loadTable      = "GET /v1/{prefix}/namespaces/{namespace}/tables/{table}"
	listViews      = "GET /v1/{prefix}/namespaces/{namespace}/views"
)

// config is the server's answer to /v1/config, merged with the catalog's URL.
type config struct {
	properties map[string]string
	// root is the URL up to /namespaces.
	root      string
	endpoints []string
	// separator lies between the levels of a namespace. The server says how it is escaped.
	separator, escapedSeparator string
}

func (c *client) configuration(ctx context.Context) (*config, error) {
	known, err := c.config.get(ctx, nil, c.fetchConfig)
	if err != nil {
		return nil, err
	}
	return known.value, nil
}

func (c *client) fetchConfig(ctx context.Context) (*lease[*config], error) {
	r := request{purpose: "get its configuration", root: rootOf(c.base), route: "/config"}
	if warehouse := c.parameters.Get("warehouse"); warehouse != "" {
		r.query = url.Values{"warehouse": {warehouse}}
	}
	fetched := new(lease[*config])
	err := c.get(ctx, r, func(body []byte) (err error) {
		fetched.value, err = c.parseConfig(body)
		return err
	})
	if hasStatus(err, http.StatusBadRequest, http.StatusNotFound) {
		return nil, fault.New(fault.ErrStorage, "%v; check the URL, to which /v1/config is added, and its warehouse parameter", err)
	}
	return fetched, err
}

func (c *client) parseConfig(body []byte) (*config, error) {
	var answer struct {
		Defaults, Overrides properties
		Endpoints           []string
	}
	if json.Unmarshal(body, &answer) != nil || answer.Defaults == nil && answer.Overrides == nil {
		return nil, errNotIceberg
	}
	merged := map[string]string{}
	maps.Copy(merged, answer.Defaults)
	delete(merged, "uri")
	if c.auth.given != "" {
		delete(merged, "token")
	}
	if c.parameters.Has("prefix") {
		merged["prefix"] = c.parameters.Get("prefix")
	}
	maps.Copy(merged, answer.Overrides)
	c.noteSecrets(merged)

	base, err := c.overriddenBase(merged["uri"])
	if err != nil {
		return nil, fmt.Errorf("the server names another URL for itself, but %w", err)
	}
	parsed := &config{properties: merged, root: rootOf(base), endpoints: answer.Endpoints}
	for segment := range strings.FieldsFuncSeq(merged["prefix"], func(r rune) bool { return r == '/' }) {
		_, escaped := bothSpellings(segment)
		parsed.root += "/" + escaped
	}
	parsed.separator, parsed.escapedSeparator = bothSpellings(cmp.Or(merged["namespace-separator"], "%1F"))
	if len(parsed.endpoints) == 0 {
		parsed.endpoints = []string{listNamespaces, listTables, loadTable}
		if strings.EqualFold(merged["view-endpoints-supported"], "true") {
			parsed.endpoints = append(parsed.endpoints, listViews)
		}
	}
	return parsed, nil
}

// overriddenBase returns where the catalog is from now on. It gets the token, which the server that names it has seen, but never the credential.
func (c *client) overriddenBase(uri string) (*url.URL, error) {
	if uri == "" {
		return c.base, nil
	}
	base, err := parseHTTPURL(uri)
	if err == nil && c.base.Scheme == "https" && base.Scheme != "https" {
		return nil, errors.New("it leads from https to http")
	}
	return base, err
}

func rootOf(base *url.URL) string {
	return base.Scheme + "://" + base.Host + strings.TrimRight(base.EscapedPath(), "/") + "/v1"
}

func (c *config) offers(endpoint string) bool { return slices.Contains(c.endpoints, endpoint) }

func (c *config) request(purpose, route string) request {
	return request{purpose: purpose, root: c.root, route: route, query: url.Values{}, token: c.properties["token"]}
}

// routeOf returns the route of a namespace.
func (c *config) routeOf(levels namespace) string {
	escaped := make([]string, len(levels))
	for i, level := range levels {
		escaped[i] = escape(level)
	}
	return "/namespaces/" + strings.Join(escaped, c.escapedSeparator)
}

// escape makes a segment of a path that reads the same to a server that decodes it as a form, as Iceberg's do.
func escape(name string) string {
	if name == "." || name == ".." {
		return strings.Repeat("%2E", len(name))
	}
	return strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
}

// bothSpellings takes a segment of a path that a server may or may not have escaped. A valid one is kept as it is.
func bothSpellings(segment string) (plain, escaped string) {
	plain, err := url.PathUnescape(segment)
	if err != nil {
		plain = segment
	}
	asGiven := url.URL{Path: plain, RawPath: segment}
	if asGiven.EscapedPath() == segment && !strings.Contains(segment, "/") {
		return plain, segment
	}
	return plain, escape(plain)
}

// properties are strings by the specification. Iceberg's Java client takes a number or a boolean as its text, so servers send those too.
type properties map[string]string

func (p *properties) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(data, &values); err != nil {
		return err
	}
	*p = properties{}
	for name, value := range values {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		(*p)[name] = text
	}
	return nil
}

// noteSecrets looks for any among the properties that the server has sent.
func (c *client) noteSecrets(sent map[string]string) {
	for name := range sent {
		if strings.Contains(name, "token") || strings.Contains(name, "secret") || strings.Contains(name, "key") {
			c.knowsSecrets.Store(true)
		}
	}
}
