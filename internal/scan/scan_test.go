package scan_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// threeFiles has the ids 0 to 23, in 3 files, 6 stripes and 12 row groups, without statistics.
func threeFiles(t *testing.T) *fixture {
	f := newFixture(t)
	for i := range 3 {
		f.write(fmt.Sprintf("%d.orc", i), idFile(idsFrom(8*i, 8)...))
	}
	return f
}

func (q *query) whereIDIs(id int) *query {
	return q.where(expr.Known("=", q.column(0), constant(bigint, id)))
}

func TestBatchesHoldTheOutputsInOrder(t *testing.T) {
	f := threeFiles(t)
	f.wantRows(f.selecting("id", "name").whereIDIs(9).prepare(1, 0, 1), "n9|9|n9")
	f.wantRows(f.selecting("id", "name").whereIDIs(9).prepare(1), "n9")
	f.wantRows(f.selecting("id").whereIDIs(9).prepare(), "")
	f.wantRead(6, 12)
}

func TestLookupReadsOneRowGroup(t *testing.T) {
	f := threeFiles(t)
	f.index("id")
	f.index("name")
	s := f.selecting("id", "name").whereIDIs(13).prepare(1)
	f.wantRows(s, "n13")
	f.wantRead(1, 1)
	f.wantLines(s,
		"filter: id = 13",
		"listed: 3 files, 3 splits, 6 stripes, 12 row groups",
		"index by_id on id: used for 1 key",
		"index by_name on name: not used: the filter does not name its column",
		"kept by indexes: 1 of 3 files, 1 of 3 splits, 1 of 6 stripes, 1 of 12 row groups",
		"read, after min/max statistics: 1 of 3 files, 1 of 6 stripes, 1 of 12 row groups; 1 row matched")
	opened := f.counters.FilesOpened.Load()
	if opened != 1 {
		t.Errorf("%d files were opened", opened)
	}
}

func TestFinalSplitsApplyStatistics(t *testing.T) {
	f := newFixture(t)
	f.write("a.orc", withStatistics(idFile(idsFrom(0, 8)...)))
	f.write("b.orc", withStatistics(idFile(idsFrom(8, 8)...)))
	s := f.selecting("id").whereIDIs(13).prepare(0)
	splits, err := s.FinalSplits()
	f.must(err)
	if len(splits) != 1 || splits[0].File.Path != "b.orc" || !slices.Equal(splits[0].Stripes, splits[0].File.Stripes[1:]) {
		t.Errorf("got %+v, want the second stripe of b.orc", splits)
	}
	f.wantRead(0, 0)
	f.wantRows(s, "13")
	f.wantRead(1, 1)
}

func TestSecondRunIsNotCountedAgain(t *testing.T) {
	f := threeFiles(t)
	q := f.selecting("id")
	s := q.where(expr.Known("<", q.column(0), constant(bigint, 3))).prepare(0)
	enough := errors.New("enough")
	err := s.Run(f.ctx, 0, func(*vector.Batch) error { return enough })
	if !errors.Is(err, enough) || s.Matches() != 2 {
		t.Errorf("a run that was stopped gave %v after %d rows", err, s.Matches())
	}
	for range 2 {
		f.wantRows(s, "0", "1", "2")
		f.wantRead(6, 12)
		if s.Matches() != 3 {
			t.Errorf("%d rows matched", s.Matches())
		}
	}
}

func TestKeepFirst(t *testing.T) {
	f := threeFiles(t)
	s := f.selecting("id").prepare(0)
	s.KeepFirst(9)
	f.wantRows(s, strings.Fields("0 1 2 3 4 5 6 7 8 9 10 11")...)

	s = f.selecting("id").whereIDIs(23).prepare(0)
	s.KeepFirst(1)
	f.wantRows(s, "23")
	s.KeepFirst(0)
	if s.Splits() != 0 || s.ReadsStripes() {
		t.Errorf("%d splits are left for no rows", s.Splits())
	}
}

func TestCountRows(t *testing.T) {
	f := threeFiles(t)
	s := f.selecting().prepare()
	rows, known := s.CountRows()
	if rows != 24 || !known || s.Matches() != 24 || s.ReadsStripes() {
		t.Errorf("counted %d rows, known %v, with %d matches", rows, known, s.Matches())
	}
	_, known = f.selecting("id").whereIDIs(1).prepare().CountRows()
	if known {
		t.Error("footers told how many rows pass a filter")
	}
}
