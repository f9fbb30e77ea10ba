package index

import "github.com/minisql/minisql/hindex"

// PlainRuns is embedded in a Kind that keeps sorted runs, and has no properties.
type PlainRuns struct{}

// Structure is that of runs.
func (PlainRuns) Structure() hindex.Structure { return hindex.SortedRuns }

// Parameters are the defaults.
func (PlainRuns) Parameters() hindex.Parameters {
	return hindex.Parameters{FilterOptions: hindex.DefaultFilterOptions()}
}

// Properties returns none.
func (PlainRuns) Properties() []Property { return nil }
