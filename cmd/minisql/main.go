// Minisql queries folders of ORC, Parquet and text files with SQL, and builds indexes that make lookups in them fast.
//
// Run minisql --help for its flags. To query from a Go program, use package engine.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"syscall"

	"golang.org/x/term"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/repl"
)

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a fault in the command line, as opposed to one in a statement.
type usageError struct{ error }

func main() {
	postponeFirstCollection()
	// A write to a closed pipe then fails with EPIPE instead of killing the process.
	signal.Ignore(syscall.SIGPIPE)
	console := &output.Console{
		Stdout: os.Stdout, StdoutIsTerminal: isTerminal(os.Stdout),
		Stderr: os.Stderr, StderrIsTerminal: isTerminal(os.Stderr),
	}
	os.Exit(report(console, run(console, os.Args[1:])))
}

// report shows how the run ended and returns its exit code.
func report(console *output.Console, err error) int {
	if err == nil || errors.Is(err, syscall.EPIPE) && !errors.Is(err, engine.ErrStorage) {
		return exitSuccess
	}
	if stopped, ok := errors.AsType[signalError](err); ok {
		console.Print(stopped.Error())
		return stopped.exitCode()
	}
	console.Error(err)
	if _, ok := errors.AsType[usageError](err); ok {
		console.Print("Run minisql --help for the flags and examples.")
		return exitUsage
	}
	return exitFailure
}

func run(console *output.Console, args []string) (err error) {
	defer fault.Recover(&err)
	o, err := parseFlags(args)
	switch {
	case err != nil:
		return usageError{err}
	case o.help:
		_, err = fmt.Fprint(console.Stdout, help())
		return err
	case o.version:
		_, err = fmt.Fprintln(console.Stdout, version())
		return err
	}
	o.configure(console)
	collectWithin(o.engine.MemoryLimit)
	if o.engine.Threads > 0 && o.engine.Threads < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(o.engine.Threads) // The statement shares them with the formatting of its rows.
	}
	if !slices.Contains(o.scriptFiles(), "-") {
		o.engine.Stdin = os.Stdin
	}
	db, err := engine.Open(o.engine)
	if err != nil {
		return usageError{err} // Open reads nothing; it only checks the locations' form.
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if len(o.statements)+len(o.files) == 0 && isTerminal(os.Stdin) {
		if len(o.parameters) > 0 || o.output != "" || o.force {
			return usageError{errors.New(`--param, --output and --force need -e or -f; the REPL has "output [--force] FILE"`)}
		}
		// The REPL keeps Ctrl-C for itself.
		return untilSignal(func(ctx context.Context) error { return repl.Run(ctx, db, console) }, syscall.SIGTERM)
	}
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if o.output == "" || o.output == "-" {
		if console.Format == output.Parquet && console.StdoutIsTerminal {
			return usageError{fmt.Errorf("%w with -o", output.ErrParquetOnTerminal)}
		}
		return untilSignal(func(ctx context.Context) error { return runScripts(ctx, db, console, o) }, signals...)
	}
	// A closed terminal should leave no temporary file either. Asking for the signal would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return untilSignal(func(ctx context.Context) error {
		file, err := output.CheckFile(ctx, db, o.output, o.format, o.force)
		if err != nil {
			return err
		}
		return console.ToFile(ctx, file, func() error { return runScripts(ctx, db, console, o) })
	}, signals...)
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func version() string {
	release := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("minisql %s %s %s/%s", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
