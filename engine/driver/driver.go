// Package driver registers minisql with database/sql, under the name "minisql".
//
//	db, err := sql.Open("minisql", "lake?index_dir=indexes")
//
// The data source is the warehouse, and then any of index_dir, catalog (which may be repeated), catalog_timeout,
// schema, no_index, trust_folders, threads, memory_limit (in bytes), temp_dir, s3_timeout (such as 90s), no_sign_request
// and warehouse_only as a URL's query.
// For the other fields of [engine.Config], use [NewConnector].
//
// All connections of one sql.DB share one engine. Each has its own USE and SET SESSION, which
// end when it goes back to the pool. There are no transactions.
package driver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
)

func init() { sql.Register("minisql", minisqlDriver{}) }

type minisqlDriver struct{}

// Open is for callers that go around sql.Open. The connection has an engine of its own.
func (d minisqlDriver) Open(source string) (driver.Conn, error) {
	c, err := d.OpenConnector(source)
	if err != nil {
		return nil, err
	}
	db := c.(connector).db
	return &conn{engine: db, session: db.Session(), memoryLimit: c.(connector).memoryLimit, ownsEngine: true}, nil
}

func (minisqlDriver) OpenConnector(source string) (driver.Connector, error) {
	config, err := ParseSource(source)
	if err != nil {
		return nil, err
	}
	return NewConnector(config)
}

var optionNames = []string{
	"index_dir", "catalog", "catalog_timeout", "schema", "no_index", "trust_folders", "threads", "memory_limit",
	"temp_dir", "s3_timeout", "no_sign_request", "warehouse_only",
}

// ParseSource returns the configuration that a data source stands for.
func ParseSource(source string) (engine.Config, error) {
	warehouse, query, _ := strings.Cut(source, "?")
	config := engine.Config{Warehouse: warehouse}
	// A + is common in a path, and never stands for a space there.
	options, err := url.ParseQuery(strings.ReplaceAll(query, "+", "%2B"))
	if err != nil {
		return config, fault.New(engine.ErrInvalid, "the data source's options: %v", err)
	}
	for key := range options {
		switch value := options.Get(key); key {
		case "index_dir":
			config.IndexDir = value
		case "catalog":
			config.Catalogs = options[key]
		case "catalog_timeout":
			config.CatalogTimeout, err = time.ParseDuration(value)
		case "schema":
			config.Schema = value
		case "no_index":
			config.NoIndex, err = strconv.ParseBool(value)
		case "trust_folders":
			config.TrustFolders, err = strconv.ParseBool(value)
		case "threads":
			config.Threads, err = strconv.Atoi(value)
		case "memory_limit":
			config.MemoryLimit, err = strconv.ParseInt(value, 10, 64)
		case "temp_dir":
			config.TempDir = value
		case "s3_timeout":
			config.S3Timeout, err = time.ParseDuration(value)
		case "no_sign_request":
			config.NoSignRequest, err = strconv.ParseBool(value)
		case "warehouse_only":
			config.WarehouseOnly, err = strconv.ParseBool(value)
		default:
			return config, fault.New(engine.ErrInvalid, "unknown option %q in the data source%s", key, fault.Suggest(key, optionNames))
		}
		if err != nil {
			return config, fault.New(engine.ErrInvalid, "the option %s in the data source cannot be %q", key, options.Get(key))
		}
	}
	return config, nil
}

// NewConnector opens an engine for [sql.OpenDB]. Closing the sql.DB closes the engine.
func NewConnector(config engine.Config) (driver.Connector, error) {
	db, err := engine.Open(config)
	if err != nil {
		return nil, err
	}
	return connector{db, config.MemoryLimit}, nil
}

type connector struct {
	db          *engine.DB
	memoryLimit int64
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return &conn{engine: c.db, session: c.db.Session(), memoryLimit: c.memoryLimit}, nil
}

func (connector) Driver() driver.Driver { return minisqlDriver{} }

func (c connector) Close() error { return c.db.Close() }
