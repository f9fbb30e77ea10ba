// Command lookups measures concurrent lookups on one engine. It reads a JSON array of ids that are
// in bench.users, looks each up once, and prints the rate and the latencies as JSON.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/engine"
)

type summary struct {
	PerSecond float64 `json:"per_second"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
}

func main() {
	config := engine.Config{Schema: "bench"}
	flag.StringVar(&config.Warehouse, "warehouse", "", "the benchmark's lake")
	flag.StringVar(&config.IndexDir, "index-dir", "", "the folder with an index on users (id)")
	goroutines := flag.Int("goroutines", 16, "lookups under way at once")
	flag.Parse()
	if err := run(config, *goroutines); err != nil {
		fmt.Fprintln(os.Stderr, "lookups:", err)
		os.Exit(1)
	}
}

func run(config engine.Config, goroutines int) (err error) {
	var ids []int64
	if err := json.NewDecoder(os.Stdin).Decode(&ids); err != nil {
		return fmt.Errorf("reading ids from standard input: %w", err)
	}
	if len(ids) == 0 || goroutines < 1 {
		return errors.New("at least one id and one goroutine are needed")
	}
	db, err := engine.Open(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	warmUp := len(ids) / 10
	if _, err := lookUpAll(db, ids[:warmUp], goroutines); err != nil {
		return err
	}
	start := time.Now()
	latencies, err := lookUpAll(db, ids[warmUp:], goroutines)
	if err != nil {
		return err
	}
	perSecond := float64(len(latencies)) / time.Since(start).Seconds()
	slices.Sort(latencies)
	percentile := func(p int) float64 { return latencies[len(latencies)*p/100].Seconds() * 1000 }
	return json.NewEncoder(os.Stdout).Encode(summary{perSecond, percentile(50), percentile(99)})
}

// lookUpAll deals the ids out to the goroutines and returns the time that each lookup took.
func lookUpAll(db *engine.DB, ids []int64, goroutines int) ([]time.Duration, error) {
	latencies := make([]time.Duration, len(ids))
	group, ctx := errgroup.WithContext(context.Background())
	for first := range goroutines {
		group.Go(func() error {
			for i := first; i < len(ids); i += goroutines {
				start := time.Now()
				if err := lookUp(ctx, db, ids[i]); err != nil {
					return fmt.Errorf("id %d: %w", ids[i], err)
				}
				latencies[i] = time.Since(start)
			}
			return nil
		})
	}
	return latencies, group.Wait()
}

// lookUp reads every column of the row with this id, and fails unless exactly that row comes back.
func lookUp(ctx context.Context, db *engine.DB, id int64) (err error) {
	rows, err := db.Query(ctx, "SELECT * FROM users WHERE id = ?", id)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()

	var got int64
	values := []any{&got}
	for range len(rows.ColumnTypes()) - 1 {
		values = append(values, new(sql.RawBytes))
	}
	count := 0
	for ; rows.Next(); count++ {
		if err := rows.Scan(values...); err != nil {
			return err
		}
	}
	if err := rows.Err(); err != nil {
		return err
	}
	if count != 1 || got != id {
		return fmt.Errorf("got %d rows, the last with id %d", count, got)
	}
	return nil
}
