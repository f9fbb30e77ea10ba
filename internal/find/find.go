// Package find runs FIND: it looks for some values in every column of many tables, or in every file below a path.
//
// No hit means that a value is nowhere. So whatever cannot be read is a failure, which is returned beside the hits in the rest.
package find

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/words"
)

// Hit says that a column has a value. An empty text stands for NULL.
type Hit struct {
	// Value is a position among those that are sought.
	Value             int
	Table, Key, Index string
	Rows, Files       int64
	// From is the table as a query names it. It is empty if no query returns the rows.
	From string
}

// Query returns one for the rows of a hit, which runs as it is printed in any format, or "".
func (h Hit) Query(sought *words.Set) (string, error) {
	if h.From == "" {
		return "", nil
	}
	value := types.Quoted(sought.Values()[h.Value])
	return parse.Printable(fmt.Sprintf("SELECT * FROM %s WHERE %s(%s, %s)", h.From, expr.HasTokenName, parse.QuotePath([]string{h.Key}), value))
}

// Search is one attempt at a FIND.
type Search struct {
	Context  context.Context
	Lake     *scan.Lake
	Provider *scan.Provider
	Budget   *memory.Budget
	Sought   *words.Set
	// IsLast makes a file that changes a failure like any other. Otherwise it ends the attempt, which can be repeated.
	IsLast bool
	// Progress is told how far a search that has to scan has come.
	Progress func(done, total int64)

	hits     []Hit
	failures []error
	isNoted  map[string]bool // by the text of a failure
	// finished and total count tables or files.
	finished, total int
}

// Run searches where a statement says. It returns the hits by value, and then in the order of the tables and their columns.
// If isComplete, the error is about what could not be read.
func (s *Search) Run(statement *parse.Find) (_ []Hit, isComplete bool, err error) {
	s.isNoted = map[string]bool{}
	if statement.Files != nil {
		err = s.inFiles(*statement.Files)
	} else {
		err = s.inTables(statement.In)
	}
	if err != nil {
		return nil, false, err
	}
	slices.SortStableFunc(s.hits, func(a, b Hit) int { return cmp.Compare(a.Value, b.Value) })
	return s.hits, true, s.sumUp()
}

func (s *Search) add(hits []Hit) error {
	const bytesPerHit = 500 // with its row in the result
	s.hits = append(s.hits, hits...)
	return s.Budget.Take(len(hits) * bytesPerHit)
}

// leaveOut notes a failure, if there is one. It returns an error if the search should not go on.
func (s *Search) leaveOut(failure error) error {
	if err := s.whyStop(failure); err != nil || failure == nil {
		return err
	}
	if !s.isNoted[failure.Error()] {
		s.isNoted[failure.Error()] = true
		s.failures = append(s.failures, fault.Unplaced(failure))
	}
	return nil
}

func (s *Search) whyStop(failure error) error {
	if errors.Is(failure, fault.ErrChanged) && !s.IsLast {
		return failure
	}
	return s.Context.Err()
}

func (s *Search) sumUp() error {
	const mostNotes = 100
	switch len(s.failures) {
	case 0:
		return nil
	case 1:
		return fmt.Errorf("not everything was searched: %w", s.failures[0])
	}
	for _, later := range s.failures[1:min(len(s.failures), mostNotes)] {
		s.Provider.Warnf("not searched: %v", later)
	}
	return fmt.Errorf("not everything was searched, for %d reasons, first: %w", len(s.failures), s.failures[0])
}

// report takes the share of the current table or file that is done.
func (s *Search) report(share float64) {
	const steps = 1000
	s.Progress(int64((float64(s.finished)+share)*steps), int64(s.total)*steps)
}
