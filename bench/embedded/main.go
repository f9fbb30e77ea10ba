// Command embedded runs the statement in a file through the Go API, as a program that embeds the engine would.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"runtime/debug"

	"github.com/minisql/minisql/engine"
)

func main() {
	var config engine.Config
	flag.StringVar(&config.Warehouse, "warehouse", ".", "the root of the tables")
	flag.Int64Var(&config.MemoryLimit, "memory-limit", 0, "the engine's limit in bytes")
	marks := flag.Int("marks", 0, "pass this many numbers, one for each ?")
	slice := flag.Int("slice", 0, "pass one slice of this many numbers")
	flag.Parse()
	if config.MemoryLimit > 0 {
		debug.SetMemoryLimit(config.MemoryLimit*5/4 + 32<<20) // as docs/limits.md advises
	}
	var args []any
	for _, key := range scattered(*marks) {
		args = append(args, key)
	}
	if *slice > 0 {
		args = append(args, scattered(*slice))
	}
	if err := run(config, flag.Arg(0), args); err != nil {
		log.Fatal(err)
	}
}

func scattered(count int) []int64 {
	keys := make([]int64, count)
	for i := range keys {
		keys[i] = int64(i) * 2654435761 % (1 << 32)
	}
	return keys
}

func run(config engine.Config, path string, args []any) error {
	statement, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	db, err := engine.Open(config)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	return db.Exec(context.Background(), string(statement), args...)
}
