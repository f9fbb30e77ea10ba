package engine

import (
	"cmp"
	"context"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minisql/minisql/exec"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	_ "github.com/minisql/minisql/internal/builtin" // registers the stores, formats and kinds
	"github.com/minisql/minisql/internal/storage"
)

// Config configures an engine. The zero value reads the current folder.
type Config struct {
	// Warehouse is the root of the tables: a folder, or a URL of S3, Azure, Google Cloud Storage or HDFS.
	Warehouse string
	// IndexDir is where indexes and declared tables live. The default is .minisql in the warehouse.
	// The first write creates it.
	IndexDir string
	// Catalogs are those that servers keep, each as URL or NAME=URL. One without a name is hive,
	// in place of the warehouse's folders. A URL begins with thrift://, glue://, http:// or https://.
	Catalogs []string
	// CatalogSecrets are by the names of the catalogs. One that has none here takes its secret from the environment.
	CatalogSecrets map[string]CatalogSecret
	// CatalogTimeout bounds each call to a catalog, with its retries. The default is 30 s.
	CatalogTimeout time.Duration
	// Schema is the current schema, as after USE. It may begin with the name of a catalog and a dot.
	Schema string
	// NoIndex makes queries ignore every index, and the Bloom filters inside files.
	NoIndex bool
	// TrustFolders takes every write in the folder of an Iceberg or Hive ACID table as committed, which only
	// the table's catalog can know. It is for copies that nothing writes to.
	TrustFolders bool
	// Threads is the most cores that one statement uses. The default is all.
	Threads int
	// MemoryLimit bounds, in bytes, what all statements together hold: their text and plans, sorts, groupings,
	// joins, windows, results of subqueries and deleted rows. The default is half of the memory available.
	MemoryLimit int64
	// TempDir is where sorts, groupings, joins and windows keep what does not fit in MemoryLimit. The default is the system's.
	TempDir string
	// OnWarning is told the warnings of all statements as they come. [Rows.Warnings] has those of one.
	// Calls to it and to OnProgress do not overlap, and must not run statements on the same engine.
	OnWarning func(message string)
	// OnProgress is told how far an index build, or a FIND that has to scan, has come.
	OnProgress func(Progress)
	// S3Timeout is how long any remote store may stay silent before a request is tried again. The default is 15 s.
	S3Timeout time.Duration
	// NoSignRequest reads public buckets: requests to an object store carry no credentials, and none are looked for.
	NoSignRequest bool
	// WarehouseOnly refuses to read a table or a key list outside the warehouse, also through a symbolic link.
	// It is for programs that run other people's SQL.
	WarehouseOnly bool
	// Stdin is the key list that FROM '-' names. The first statement with that reads it to its end. The
	// engine then holds it, within MemoryLimit, so that every use has the same rows.
	Stdin io.Reader
}

// CatalogSecret is what proves to an Iceberg REST catalog who calls. Give one of the two.
type CatalogSecret struct {
	// Token is a bearer token.
	Token string
	// Credential is OAuth2's client_id:client_secret.
	Credential string
}

// Progress is the state of an index build, or of a FIND.
type Progress struct {
	// Index is empty for a FIND.
	Index string
	// Done and Total count the rows of a build. For a FIND, only their ratio has a meaning.
	Done, Total int64
}

// Stats is the work that a statement has done: Files, FilesOpened, FilesUnindexed, Stripes,
// StripesRead, RowGroupsRead, BytesRead, Requests, CatalogCalls, Rows and Elapsed.
type Stats = stats.Stats

// DB is an engine with a session. It is safe for concurrent use.
type DB struct {
	shared  *shared
	session *exec.Session
	owner   bool
}

// shared is what the sessions of one engine have in common.
type shared struct {
	engine *exec.Engine
	config Config
	closed atomic.Bool
	// callbacks keeps calls to the functions in config from overlapping.
	callbacks sync.Mutex
}

// Open returns an engine. It reads nothing yet, so a missing warehouse is an error of the first statement that needs it.
func Open(config Config) (*DB, error) {
	return open(config, storage.New(storage.Settings{Timeout: config.S3Timeout, Anonymous: config.NoSignRequest}))
}

func open(config Config, store storage.Store) (*DB, error) {
	if config.Threads < 0 || config.MemoryLimit < 0 || config.S3Timeout < 0 || config.CatalogTimeout < 0 {
		return nil, fault.New(ErrInvalid, "Threads, MemoryLimit, S3Timeout and CatalogTimeout cannot be negative")
	}
	warehouse, err := storage.Resolve(cmp.Or(config.Warehouse, "."))
	if err != nil {
		return nil, err
	}
	indexDir, err := storage.Resolve(cmp.Or(config.IndexDir, storage.Join(warehouse, ".minisql")))
	if err != nil {
		return nil, err
	}
	catalogs, err := catalogAddresses(config)
	if err != nil {
		return nil, err
	}
	const mostThreads = 1024
	s := &shared{config: config}
	s.engine, err = exec.New(exec.Options{
		Store: store, Warehouse: warehouse, IndexDir: indexDir, MemoryLimit: config.MemoryLimit, TempDir: config.TempDir,
		Threads: min(cmp.Or(config.Threads, runtime.GOMAXPROCS(0)), mostThreads), Progress: s.progress,
		WarehouseOnly: config.WarehouseOnly, Stdin: config.Stdin, Catalogs: catalogs,
	})
	if err != nil {
		return nil, err
	}
	settings := exec.Settings{Current: s.engine.PlaceNamed(config.Schema), NoIndex: config.NoIndex, TrustFolders: config.TrustFolders}
	return &DB{s, exec.NewSession(settings), true}, nil
}

func (s *shared) progress(index string, done, total int64) {
	if s.config.OnProgress != nil {
		s.callbacks.Lock()
		defer s.callbacks.Unlock()
		s.config.OnProgress(Progress{index, done, total})
	}
}

func (s *shared) warn(message string) {
	if s.config.OnWarning != nil {
		s.callbacks.Lock()
		defer s.callbacks.Unlock()
		s.config.OnWarning(message)
	}
}

// Session returns a DB that shares db's engine and caches, but has its own copy of what USE and
// SET SESSION change. It needs no Close.
func (db *DB) Session() *DB {
	return &DB{shared: db.shared, session: exec.NewSession(db.session.Settings())}
}

// Close releases the engine's open indexes and connections. Statements under way run to their end; later ones fail.
func (db *DB) Close() error {
	if db.owner && !db.shared.closed.Swap(true) {
		db.shared.engine.Close()
	}
	return nil
}

// Exec runs one statement to its end, and discards any rows.
func (db *DB) Exec(ctx context.Context, statement string, args ...any) error {
	rows, err := db.Query(ctx, statement, args...)
	if err != nil {
		return err
	}
	for rows.advance() {
		continue
	}
	return rows.Err()
}

// Query runs one statement of any kind, and returns once its first rows are ready. The others
// stream. The caller must read all of them or call Close.
//
// Each ? in the statement takes one of args, always as a value: nil, a bool, an integer, a float
// (float32 is a real), a string, a []byte, a [time.Time], a pointer to one of those, or a
// [database/sql/driver.Valuer]. A time is a timestamp with time zone, and goes by its wall clock
// only beside a date. A slice of such values, other than a []byte, fills IN (?), and an
// empty one matches nothing.
func (db *DB) Query(ctx context.Context, statement string, args ...any) (_ *Rows, err error) {
	defer fault.Recover(&err)
	if db.shared.closed.Load() {
		return nil, errClosed
	}
	rows := newRows(statement)
	budget := db.shared.engine.NewBudget()
	parsed, err := parseWithin(budget, statement, args)
	if err != nil {
		budget.ReturnTo(0)
		return nil, fault.Locate(err, statement)
	}
	if err := rows.start(ctx, db, parsed, budget); err != nil {
		return nil, err
	}
	return rows, nil
}
