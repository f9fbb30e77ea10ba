package index

import "github.com/minisql/minisql/internal/sql/parse"

// QuoteName returns the name of an index as a statement would need it.
func QuoteName(name string) string { return parse.QuotePath([]string{name}) }
