package indextest

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/scan"
)

// Key is an index on the column c, or on an expression of it. In its texts, each # stands for a number of three digits.
type Key struct {
	SQL  string
	Type *types.Type
	// Value is cast to Type.
	Value string
	// InArray makes c an array, which has the value after a NULL.
	InArray bool
	// Filters are some that the index answers. Each is true of the value with its number, and of no other.
	Filters []string
}

func numbered(text string, n int) string { return strings.ReplaceAll(text, "#", strconv.Itoa(100+n)) }

func (k Key) column() types.Field {
	if k.InArray {
		return types.Field{Name: "c", Type: &types.Type{Kind: types.List, Fields: []types.Field{{Type: k.Type}}}}
	}
	return types.Field{Name: "c", Type: k.Type}
}

func (k Key) valueIn(row int) any {
	switch {
	case row%nullEvery == 0:
		return nil
	case k.InArray:
		return []any{nil, numbered(k.Value, 2*row)}
	default:
		return numbered(k.Value, 2*row)
	}
}

// The table has the values with even numbers, and some NULLs.
const (
	files, fileRows       = 3, 40
	stripeRows, groupRows = 20, 5
	rows                  = files * fileRows
	nullEvery             = 7
)

func (l *Lake) fill(key Key) {
	for i := range files {
		file := orctest.File{Columns: []types.Field{key.column()}, StripeRows: stripeRows, GroupRows: groupRows}
		for row := i * fileRows; row < (i+1)*fileRows; row++ {
			file.Rows = append(file.Rows, []any{key.valueIn(row)})
		}
		l.Write(fmt.Sprint(i, ".orc"), file)
	}
}

// checkLookups uses the index i as a later process would.
func (l *Lake) checkLookups(key Key) {
	l.Reopen()
	filtersFor := func(n int) (filters []string) {
		for _, filter := range key.Filters {
			filters = append(filters, numbered(filter, n))
		}
		return filters
	}
	var anyOfAll []string
	for row := range rows {
		if row%nullEvery == 0 {
			continue
		}
		filters := filtersFor(2 * row)
		for _, filter := range filters {
			l.wantCount(filter, 1)
		}
		anyOfAll = append(anyOfAll, "("+filters[row%len(filters)]+")")
	}
	l.wantCount(strings.Join(anyOfAll, " OR "), len(anyOfAll))
	l.checkAbsentKeysPrune(filtersFor)
}

// wantCount checks that the index rules out no row that passes a filter.
func (l *Lake) wantCount(filter string, want int) {
	got := l.Count(filter, scan.Options{})
	if got != int64(want) || l.Warnings != nil {
		warnings := l.Warnings
		scanned := l.Count(filter, scan.Options{NoIndex: true})
		l.Fatalf("%s: want %d rows, got %d with the index and %d without; warnings: %q", filter, want, got, scanned, warnings)
	}
}

// checkAbsentKeysPrune judges each form of filter alone, and allows for false positives.
func (l *Lake) checkAbsentKeysPrune(filtersFor func(n int) []string) {
	const tries, allGroups = 20, rows / groupRows
	for form, example := range filtersFor(1) {
		var read int64
		for try := range tries {
			l.wantCount(filtersFor(2*try + 1)[form], 0)
			read += l.Counters.RowGroupsRead.Load()
		}
		if 4*read > tries*allGroups {
			l.Errorf("filters like %s, which no row passes, read %d of %d row groups", example, read, tries*allGroups)
		}
	}
}
