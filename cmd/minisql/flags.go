package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/storage"
)

// options is the command line.
type options struct {
	engine            engine.Config
	statements, files []string
	parameters        []any
	format            output.Format
	output            string
	force             bool
	noHeader, stats   bool
	help, version     bool
}

func (o *options) flagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet("minisql", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.StringArrayVarP(&o.statements, "execute", "e", nil, "run `SQL`, with semicolons between statements; may be repeated")
	flags.StringArrayVarP(&o.files, "file", "f", nil, "run the script in `FILE`, - for standard input; may be repeated")
	flags.Func("param", "fill the next ? with `VALUE`, like a quoted literal; may be repeated", o.addParameter)
	flags.StringVarP(&o.engine.Warehouse, "warehouse", "w", "",
		"the tables' root, a `DIR` or a URL of s3, abfss, gs or hdfs\n(default $MINISQL_WAREHOUSE, else the current folder)")
	flags.StringArrayVar(&o.engine.Catalogs, "catalog", nil,
		"ask the catalog at `[NAME=]URL` for tables: thrift://host:9083, glue:// or\nhttps://host/path; may be repeated (default $MINISQL_CATALOG)")
	flags.StringVar(&o.engine.IndexDir, "index-dir", "", "keep indexes and declared tables in `DIR`\n(default $MINISQL_INDEX_DIR, else <warehouse>/.minisql)")
	flags.StringVar(&o.engine.Schema, "schema", "", "start in the schema `NAME`, or CATALOG.NAME")
	flags.Func("format", "write rows as `F`: table, vertical, tsv, csv, csv-raw, jsonl or parquet\n(default auto: table or vertical on a terminal, else tsv)", o.setFormat)
	flags.StringVarP(&o.output, "output", "o", "", "write the rows to `FILE`, whole or not at all, in the format of its extension")
	flags.BoolVar(&o.force, "force", false, "let --output replace a file")
	flags.BoolVar(&o.noHeader, "no-header", false, "leave out the line of column names in tsv and csv")
	flags.BoolVar(&o.stats, "stats", false, "after each statement, print its counters as JSON on standard error")
	flags.BoolVar(&o.engine.NoIndex, "no-index", false, "ignore every index, and the Bloom filters inside files")
	flags.BoolVar(&o.engine.TrustFolders, "trust-folders", false,
		"take every write in an Iceberg or Hive ACID folder as committed;\nfor copies that nothing writes to")
	flags.Func("threads", "use `N` threads (default one a core)", o.setThreads)
	flags.Func("memory-limit", "limit statements, with their sorts, groupings and joins, to `SIZE`,\nsuch as 512MB or 2GiB (default half of the memory available)", o.setMemoryLimit)
	flags.StringVar(&o.engine.TempDir, "temp-dir", "", "keep what does not fit in memory in `DIR` (default the system's)")
	flags.Func("s3-timeout", "let a remote store stay silent for `TIME`, such as 90s or 2m (default 15s)", timeoutSetter(&o.engine.S3Timeout))
	flags.Func("catalog-timeout", "give up on a call to a catalog after `TIME` (default 30s)", timeoutSetter(&o.engine.CatalogTimeout))
	flags.BoolVar(&o.engine.NoSignRequest, "no-sign-request", false, "read a public bucket, without credentials")
	flags.BoolVar(&o.version, "version", false, "print the version")
	flags.BoolVarP(&o.help, "help", "h", false, "print this help")
	return flags
}

func parseFlags(args []string) (*options, error) {
	o := new(options)
	flags := o.flagSet()
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, "--"+f.Name) })
		if unknown.GetSpecifiedShortnames() == "" {
			return nil, fmt.Errorf("%w%s", err, fault.Suggest("--"+unknown.GetSpecifiedName(), names))
		}
	}
	switch {
	case err != nil:
		return nil, err
	case flags.NArg() > 0:
		return nil, fmt.Errorf(`unexpected argument "%s"; give SQL in quotes after -e, a script after -f, or the warehouse after -w`,
			fault.Shorten(flags.Arg(0)))
	case len(o.statements) > 0 && len(o.files) > 0:
		return nil, errors.New("-e and -f cannot be used together")
	case flags.Changed("output") && o.output == "":
		return nil, errors.New("--output needs the name of a file")
	}
	o.engine.Warehouse = cmp.Or(o.engine.Warehouse, os.Getenv("MINISQL_WAREHOUSE"))
	o.engine.IndexDir = cmp.Or(o.engine.IndexDir, os.Getenv("MINISQL_INDEX_DIR"))
	if o.engine.Catalogs == nil {
		o.engine.Catalogs = strings.Fields(os.Getenv("MINISQL_CATALOG"))
	}
	return o, nil
}

func (o *options) addParameter(value string) error {
	if !utf8.ValidString(value) {
		return errors.New("the text is not valid UTF-8")
	}
	o.parameters = append(o.parameters, value)
	return nil
}

func (o *options) setFormat(name string) (err error) {
	o.format, err = output.ParseFormat(name)
	return err
}

func (o *options) setThreads(text string) error {
	const most = 1024
	threads, err := strconv.Atoi(text)
	if err != nil || threads < 1 || threads > most {
		return fmt.Errorf("give a whole number from 1 to %d", most)
	}
	o.engine.Threads = threads
	return nil
}

func (o *options) setMemoryLimit(text string) error {
	size, err := humanize.ParseBytes(text)
	// The library drops commas, which would make 1,5GB ten times what its writer meant.
	if err != nil || size == 0 || size > math.MaxInt64 || strings.Contains(text, ",") {
		return errors.New("give a size above zero, such as 512MB or 1.5GiB")
	}
	o.engine.MemoryLimit = int64(size)
	return nil
}

func timeoutSetter(timeout *time.Duration) func(string) error {
	return func(text string) (err error) {
		*timeout, err = time.ParseDuration(text)
		if err != nil || *timeout <= 0 {
			return errors.New("give a time above zero with its unit, such as 90s or 2m")
		}
		return nil
	}
}

// configure sets the console up, and sends the engine's warnings and progress to it.
func (o *options) configure(console *output.Console) {
	console.Format = cmp.Or(o.format, output.Auto)
	console.Pager = strings.TrimSpace(os.Getenv("PAGER"))
	console.Warehouse, _ = storage.Resolve(cmp.Or(o.engine.Warehouse, ".")) // engine.Open reports a failure.
	console.NoHeader, console.Stats = o.noHeader, o.stats
	console.Summary = console.StdoutIsTerminal && console.StderrIsTerminal && !o.stats
	console.Remote = isRemote(o.engine.Warehouse) || isRemote(o.engine.IndexDir)
	o.engine.OnWarning = console.Note
	o.engine.OnProgress = func(build engine.Progress) {
		collectDuring(build)
		console.Progress(build)
	}
}

func isRemote(location string) bool {
	path, err := storage.Resolve(location)
	return err == nil && storage.TraitsOf(path).HighLatency
}
