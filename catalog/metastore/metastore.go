// Package metastore is the catalog of a Hive metastore, versions 2 to 4, over Thrift. It only reads.
package metastore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/catalog/metastore/wire"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/table"
)

// Driver takes thrift://host[:port][,host[:port]...][?parameters].
var Driver = catalog.Driver{
	Schemes: []string{"thrift"},
	New: func(location string, settings catalog.Settings) (catalog.Resolver, error) {
		c, err := newClient(location, settings)
		if err != nil {
			return nil, err
		}
		return catalog.OnServer(settings.Name, c), nil
	},
}

// client is a catalog.Server and a hivetable.Fetcher.
type client struct {
	settings catalog.Settings
	hosts    *hosts
	// filtering has, by a table's full name, what is left to send after the server has refused a filter.
	filtering sync.Map
}

func newClient(location string, settings catalog.Settings) (*client, error) {
	addresses, security, err := parseURL(location)
	if err != nil {
		return nil, err
	}
	return &client{settings: settings, hosts: newHosts(addresses, security)}, nil
}

func (c *client) Close() { c.hosts.closeIdle() }

// ask makes a call in one of its forms, which are in order of preference.
// It returns the server's refusal apart from its error as well, since some refusals have a way around.
func ask[T any](ctx context.Context, c *client, forms ...request) (result T, refused *refusal, err error) {
	err = c.settings.Call(ctx, func(ctx context.Context) error {
		answer, err := c.hosts.call(ctx, forms)
		if err != nil {
			errors.As(err, &refused)
			return err
		}
		var isExpected bool
		if result, isExpected = answer.(T); !isExpected {
			return errMalformed(forms[0].method)
		}
		return nil
	})
	return result, refused, err
}

func (c *client) Schemas(ctx context.Context) ([]string, error) {
	names, _, err := ask[[]string](ctx, c, getAllDatabases())
	return names, err
}

func (c *client) Tables(ctx context.Context, schema string) ([]string, error) {
	if !canBeSchema(schema) {
		return nil, fault.New(fault.ErrNotFound, "unknown schema %q", schema)
	}
	names, _, err := ask[[]string](ctx, c, getAllTables(strings.ToLower(schema)))
	return names, err
}

func (c *client) Table(ctx context.Context, schema, name string) (table.Ref, error) {
	record, err := c.record(ctx, schema, name)
	if err != nil {
		return table.Ref{}, err
	}
	return record.Ref(c), nil
}

func (c *client) record(ctx context.Context, schema, name string) (*hivetable.Table, error) {
	if !canBeSchema(schema) || !canBeName(name) {
		return nil, fault.New(fault.ErrNotFound, "unknown table %q in %q", name, schema)
	}
	record, _, err := ask[wire.Struct](ctx, c, getTable(strings.ToLower(schema), strings.ToLower(name))...)
	if err != nil {
		return nil, err
	}
	return tableOf(record), nil
}

// tablesInBatch is modest, since the record of a wide table is long.
const tablesInBatch = 100

func (c *client) Refs(ctx context.Context, schema string) ([]table.Ref, error) {
	names, err := c.Tables(ctx, schema)
	if err != nil {
		return nil, err
	}
	return inBatches(ctx, names, tablesInBatch, func(names []string) ([]table.Ref, error) {
		return c.refsOf(ctx, strings.ToLower(schema), names)
	})
}

func (c *client) refsOf(ctx context.Context, schema string, names []string) (refs []table.Ref, _ error) {
	records, _, err := ask[[]wire.Struct](ctx, c, getTables(schema, names)...)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		refs = append(refs, tableOf(record).Ref(c))
	}
	// The server does not say why it leaves a table out. Asked for that alone, it does.
	for _, name := range names {
		if slices.ContainsFunc(refs, func(ref table.Ref) bool { return ref.TableName == name }) {
			continue
		}
		switch ref, err := c.Table(ctx, schema, name); {
		case err == nil:
			refs = append(refs, ref)
		case !errors.Is(err, fault.ErrNotFound):
			return nil, err
		}
	}
	return refs, nil
}

// inBatches joins what fetch gives for each batch of names. It fetches several at once.
func inBatches[T any](ctx context.Context, names []string, size int, fetch func(names []string) ([]T, error)) ([]T, error) {
	batches := slices.Collect(slices.Chunk(names, size))
	answers := make([][]T, len(batches))
	err := work.Each(ctx, len(batches), catalog.ParallelCalls, func(i int) (err error) {
		answers[i], err = fetch(batches[i])
		return err
	})
	return slices.Concat(answers...), err
}

// canBeName is false of what the server would take for another name, since it trims them, or fail on.
func canBeName(name string) bool {
	const mostCharacters = 256 // of the column in the metastore's database
	isText := utf8.ValidString(name) && !strings.ContainsFunc(name, unicode.IsControl)
	return isText && name != "" && name == strings.TrimSpace(name) && utf8.RuneCountInString(name) <= mostCharacters
}

// canBeSchema is also false of @catalog#schema, which Hive 3 takes apart.
func canBeSchema(name string) bool { return canBeName(name) && name[0] != '@' }
