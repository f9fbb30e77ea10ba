package main

import "strings"

const usage = `minisql queries folders of ORC, Parquet, JSON, CSV and log files, and Iceberg,
Delta and Hive ACID tables with SQL, and builds indexes for fast lookups.

Usage:
  minisql [flags]                       a REPL on a terminal; otherwise runs standard input
  minisql [flags] -e SQL [-e SQL ...]   runs statements
  minisql [flags] -f FILE               runs a script

Flags:
`

const examples = `
Examples:
  minisql -w lake -e "SHOW SCHEMAS"
  minisql -w lake -e "CREATE INDEX by_id ON shop.users (id)"
  minisql -w lake -e "SELECT * FROM shop.users WHERE id = 123" --stats
  minisql -e "SELECT * FROM 'part-0.orc' LIMIT 10" --format vertical
  minisql -w lake -f report.sql -o report.csv
  minisql -w lake -e "SELECT * FROM shop.users WHERE email = ?" --param a@b.c -o user.parquet

Exit codes: 0 success, 1 a statement failed, 2 bad usage, 130 interrupted.
`

func help() string {
	// pflag prints this after every switch. Blanks in its place keep the columns aligned.
	const optionalValue = "[=true|false]"
	flags := strings.ReplaceAll(new(options).flagSet().FlagUsages(), optionalValue, strings.Repeat(" ", len(optionalValue)))
	return usage + flags + examples
}
