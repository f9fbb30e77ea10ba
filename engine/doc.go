// Package engine is minisql as a library: SQL over ORC, Parquet and text files in Hive-layout folders, Iceberg, Delta
// and Hive ACID tables, with indexes that let a lookup skip nearly all of a table.
//
//	db, err := engine.Open(engine.Config{Warehouse: "lake"})
//	err = db.Exec(ctx, "CREATE INDEX by_id ON users (id)")
//	rows, err := db.Query(ctx, "SELECT id, name FROM users WHERE id = ?", 123)
//
// An index never changes an answer: a file that is new or changed since it was indexed is scanned.
// Data files are never written. The package prints nothing and lets no panic out.
//
// This package and [github.com/minisql/minisql/engine/driver] are the module's API.
package engine
