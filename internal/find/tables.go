package find

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// inTables searches a schema, a table or, for nil, everything.
func (s *Search) inTables(in *parse.Table) error {
	if in == nil {
		tables, err := s.Provider.AllTables()
		if tables == nil && err != nil {
			return err
		}
		return cmp.Or(s.leaveOut(err), s.inEach(tables))
	}
	if in.Path != nil {
		place, isSchema, err := s.Provider.SchemaNamed(in.Path)
		if err != nil {
			return fault.Place(err, in.Span)
		}
		if isSchema {
			tables, err := s.Provider.TablesIn(place)
			if err != nil {
				return fault.Place(err, in.Span)
			}
			return s.inEach(tables)
		}
	}
	t, err := s.Provider.ReadableTable(in, s.leaveOut)
	if err != nil {
		return err
	}
	s.total = 1
	return s.inTable(t, in)
}

func (s *Search) inEach(tables []scan.NamedTable) error {
	if len(tables) == 0 {
		s.Provider.Warnf("there is no table to search; FIND … IN FILES 'path' searches any files")
	}
	s.total = len(tables)
	var unindexed []string
	for i, named := range tables {
		s.finished = i
		before := len(s.failures)
		t, err := s.Provider.ReadableTable(named.Syntax, s.leaveOut)
		switch {
		case err == nil:
			err = s.inTable(t, named.Syntax)
		case named.Excuses(err):
			err = s.whyStop(err)
		default:
			err = s.leaveOut(aboutTable(named.Name, err))
		}
		if err != nil {
			return err
		}
		if named.IsOptional {
			s.forgetFailures(before)
		}
		if len(s.Provider.Spanning(named.Ref)) == 0 {
			unindexed = append(unindexed, named.Name)
		}
	}
	if len(unindexed) > 0 && len(unindexed) < len(tables) {
		s.Provider.Warnf("there is no token index on %s (%s); CREATE INDEXES USING token adds what is missing",
			fault.Counted(len(unindexed), "table"), fault.Shorten(strings.Join(unindexed, ", ")))
	}
	return nil
}

func (s *Search) forgetFailures(kept int) {
	for _, failure := range s.failures[kept:] {
		delete(s.isNoted, failure.Error())
	}
	s.failures = s.failures[:kept]
}

func aboutTable(name string, err error) error {
	if err == nil || strings.Contains(err.Error(), name) {
		return err
	}
	return fmt.Errorf("%s: %w", name, fault.Unplaced(err))
}

func (s *Search) inTable(t *table.Table, written *parse.Table) error {
	leaveOut := func(failure error) error { return s.leaveOut(aboutTable(t.Name, failure)) }
	hits, err := s.inColumns(t, s.Sought, leaveOut)
	if err != nil {
		return err
	}
	for i := range hits {
		hits[i].Table, hits[i].From = t.Name, s.Provider.SQL(t.Ref, written)
	}
	return s.add(hits)
}
