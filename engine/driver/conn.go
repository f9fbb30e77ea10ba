package driver

import (
	"cmp"
	"context"
	"database/sql/driver"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/sql/parse"
)

type conn struct {
	engine, session *engine.DB
	memoryLimit     int64 // which bounds the check of a prepared statement
	ownsEngine      bool
}

func (c *conn) Close() error {
	if c.ownsEngine {
		return c.engine.Close()
	}
	return nil
}

func (c *conn) Begin() (driver.Tx, error) {
	return nil, fault.New(engine.ErrUnsupported, "transactions are not supported")
}

// Ping fails unless the schemas of each catalog can be listed.
func (c *conn) Ping(ctx context.Context) error {
	catalogs, err := c.session.Query(ctx, "SHOW CATALOGS")
	if err != nil {
		return err
	}
	defer catalogs.Close()
	for err == nil && catalogs.Next() {
		var name string
		err = catalogs.Scan(&name)
		if err == nil {
			// The condition spares a warehouse the look into each of its folders.
			err = c.session.Exec(ctx, `SELECT * FROM "`+name+`".information_schema.schemata WHERE schema_name = 'default'`)
		}
	}
	return cmp.Or(err, catalogs.Err())
}

// ResetSession keeps one goroutine's USE from reaching another through the pool.
func (c *conn) ResetSession(context.Context) error {
	c.session = c.engine.Session()
	return nil
}

// CheckNamedValue leaves conversion to the engine, for which a float32 is a real.
func (c *conn) CheckNamedValue(value *driver.NamedValue) error {
	if value.Name != "" {
		return fault.New(engine.ErrUnsupported, "named parameters are not supported; use ?")
	}
	return nil
}

func valuesOf(named []driver.NamedValue) []any {
	values := make([]any, len(named))
	for i, value := range named {
		values[i] = value.Value
	}
	return values
}

func (c *conn) ExecContext(ctx context.Context, statement string, args []driver.NamedValue) (driver.Result, error) {
	return driver.RowsAffected(0), c.session.Exec(ctx, statement, valuesOf(args)...)
}

func (c *conn) QueryContext(ctx context.Context, statement string, args []driver.NamedValue) (driver.Rows, error) {
	source, err := c.session.Query(ctx, statement, valuesOf(args)...)
	if err != nil {
		return nil, err
	}
	return &rows{source: source, columns: source.ColumnTypes()}, nil
}

// Prepare checks the syntax. Each run plans afresh, since the files and the values decide the plan.
func (c *conn) Prepare(text string) (_ driver.Stmt, err error) {
	defer fault.Recover(&err)
	parameters, err := parse.Check(memory.NewPool(c.memoryLimit).NewBudget(), text)
	if err != nil {
		return nil, fault.Locate(err, text)
	}
	return &statement{c, text, parameters}, nil
}

type statement struct {
	conn       *conn
	text       string
	parameters int
}

func (s *statement) Close() error { return nil }

func (s *statement) NumInput() int { return s.parameters }

func (s *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.text, args)
}

func unnamed(values []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(values))
	for i, value := range values {
		named[i].Value = value
	}
	return named
}

func (s *statement) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), unnamed(args))
}

func (s *statement) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), unnamed(args))
}
