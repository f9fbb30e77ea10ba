package rest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

// The bounds on the namespaces that a server may list.
const (
	mostLevels     = 32
	mostNamespaces = 100_000
)

// namespace has the levels of one. Its schema is those with dots between.
type namespace []string

func (n namespace) schema() string { return strings.Join(n, ".") }

func (n namespace) isBelow(parent namespace) bool {
	return len(n) > len(parent) && slices.Equal(n[:len(parent)], parent)
}

func (c *client) Schemas(ctx context.Context) ([]string, error) {
	server, err := c.configuration(ctx)
	if err != nil {
		return nil, err
	}
	found, err := c.namespaces(ctx, server, func(namespace) bool { return true })
	var schemas []string
	for schema := range found {
		schemas = append(schemas, schema)
	}
	return schemas, err
}

// namespaces lists, by their schemas, the top ones and all below those that isWorthEntering picks.
func (c *client) namespaces(ctx context.Context, server *config, isWorthEntering func(namespace) bool) (map[string]namespace, error) {
	found := map[string]namespace{}
	for parents := []namespace{nil}; len(parents) > 0; {
		children := make([][]namespace, len(parents))
		err := work.Each(ctx, len(parents), catalog.ParallelCalls, func(i int) (err error) {
			children[i], err = c.childrenOf(ctx, server, parents[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		parents = nil
		for _, child := range slices.Concat(children...) {
			known, isKnown := found[child.schema()]
			switch {
			case isKnown && slices.Equal(known, child):
				continue
			case isKnown:
				return nil, c.fail(fault.ErrUnsupported, "the namespaces %q and %q would both be the schema %q", known, child, child.schema())
			case len(child) > mostLevels || len(found) >= mostNamespaces:
				return nil, c.fail(fault.ErrLimit, "its namespaces are over the limit of %d, or of %d levels", mostNamespaces, mostLevels)
			}
			found[child.schema()] = child
			if isWorthEntering(child) {
				parents = append(parents, child)
			}
		}
	}
	return found, nil
}

// childrenOf allows for a server without nested namespaces, which refuses or ignores the parent.
func (c *client) childrenOf(ctx context.Context, server *config, parent namespace) ([]namespace, error) {
	if !server.offers(listNamespaces) {
		return nil, c.errNotOffered(listNamespaces)
	}
	r := server.request("list the namespaces", "/namespaces")
	if parent != nil {
		r.purpose += fmt.Sprintf(" in %q", parent.schema())
		r.query.Set("parent", strings.Join(parent, server.separator))
	}
	listed, err := c.list(ctx, r)
	if parent != nil && isNotOffered(err) {
		return nil, nil
	}
	return slices.DeleteFunc(listed.Namespaces, func(n namespace) bool { return !n.isBelow(parent) }), err
}

// listedNamespace finds a schema in the server's listings.
func (c *client) listedNamespace(ctx context.Context, server *config, schema string) (namespace, error) {
	found, err := c.namespaces(ctx, server, func(n namespace) bool { return strings.HasPrefix(schema, n.schema()+".") })
	if err == nil && found[schema] == nil {
		return nil, c.fail(fault.ErrNotFound, "unknown schema %q", schema)
	}
	return found[schema], err
}

// inNamespace calls look with the namespace of a schema. A dot in that nearly always parts two levels, so the
// listings are asked only if look finds nothing there, or if the server might misread the name.
func (c *client) inNamespace(ctx context.Context, schema string, look func(*config, namespace) (isFound bool, err error)) error {
	server, err := c.configuration(ctx)
	if err != nil {
		return err
	}
	var tried namespace
	var triedErr error
	levels := namespace(strings.Split(schema, "."))
	if !slices.ContainsFunc(levels, func(level string) bool { return mayBeMisread(level) || strings.Contains(level, server.separator) }) {
		isFound, err := look(server, levels)
		if isFound || len(levels) == 1 || err != nil && !errors.Is(err, fault.ErrNotFound) && !isNotOffered(err) {
			return err
		}
		tried, triedErr = levels, err
	}
	listed, err := c.listedNamespace(ctx, server, schema)
	if err != nil {
		return err
	}
	if slices.Equal(listed, tried) {
		return triedErr
	}
	_, err = look(server, listed)
	return err
}

// mayBeMisread is true of a name that, though escaped, becomes another one if a proxy cleans the path or a server decodes it twice.
func mayBeMisread(name string) bool {
	return name == "" || name == "." || name == ".." || strings.ContainsAny(name, "/\\%+;?#\x1f")
}

// fail returns an error that no one call has caused.
func (c *client) fail(kind error, format string, args ...any) error {
	return fault.New(kind, "the catalog %s: %s", c.settings.Name, fmt.Sprintf(format, args...))
}

func (c *client) errNotOffered(endpoint string) error {
	return c.fail(fault.ErrUnsupported, "the server does not offer %s", endpoint)
}
