package op

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/spill"
)

// disk has room for some writes.
type disk struct{ room, open int }

type diskFile struct {
	*disk
	data []byte
}

func (d *disk) create() (spill.Medium, error) {
	d.open++
	return &diskFile{disk: d}, nil
}

func (f *diskFile) WriteAt(p []byte, _ int64) (int, error) {
	f.room--
	if f.room < 0 {
		return 0, syscall.ENOSPC
	}
	f.data = append(f.data, p...)
	return len(p), nil
}

func (f *diskFile) ReadAt(p []byte, offset int64) (int, error) { return copy(p, f.data[offset:]), nil }

func (f *diskFile) Close() error {
	f.open--
	return nil
}

// holders returns each kind of operator that spills, over rows of a key and their number.
func holders(t *testing.T, rows [][]int, account *memory.Account) map[string]Operator {
	input := func() *table { return tableOf(2, rows...) }
	sides := func() Sides {
		few := tableOf(2, rows[:10]...)
		return Sides{Probe: few, Build: input(), ProbeKeys: []int{0}, BuildKeys: []int{0}, NullsMatch: []bool{false}, Threads: 1, Account: account}
	}
	count := func(distinct bool) []*expr.Expr {
		e, err := function.Aggregate("count", fault.Span{}, []*expr.Expr{column(1)}, function.AggregateOptions{Distinct: distinct})
		if err != nil {
			t.Fatal(err)
		}
		return []*expr.Expr{e}
	}
	return map[string]Operator{
		"sort":           &Sort{Operator: input(), Keys: []SortKey{{}}, Wanted: allRows, Account: account},
		"grouping":       &Aggregate{Input: input(), Keys: []*expr.Expr{column(1)}, Aggregates: count(false), Account: account},
		"distinct count": &Aggregate{Input: input(), Keys: []*expr.Expr{column(0)}, Aggregates: count(true), Account: account},
		"distinct":       &Distinct{Operator: input(), Account: account},
		"window":         &Window{Operator: input(), PartitionBy: []int{1}, Calls: count(false), Frames: []Frame{{}}, Account: account},
		"join":           &Join{Sides: sides(), Output: []int{1, 3}, KeepsProbe: true, KeepsBuild: true},
		"mark join":      &MarkJoin{Sides: sides(), MarksBuild: true},
	}
}

func TestEachWriteMayFail(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(1, 2)), 12, 2, 4)
	limits := tuning.Default()
	limits.HeldBytes, limits.BatchRows = 100, 3
	for name, inMemory := range holders(t, rows, roomy()) {
		want, _ := drained(t.Context(), roomy(), inMemory)
		for room := 0; ; room++ {
			d := &disk{room: room}
			ctx := spill.In(tuning.With(t.Context(), limits), spill.Folder{Path: "/scratch", Create: d.create})
			got, err := drained(ctx, roomy(), holders(t, rows, roomy())[name])
			if d.open != 0 || (err == nil) != (d.room >= 0) {
				t.Fatalf("%s with room for %d writes: %d files are open after %v", name, room, d.open, err)
			}
			if err == nil && (room == 0 || !slices.EqualFunc(got, want, slices.Equal)) {
				t.Errorf("%s in %d writes\n got %v\nwant %v", name, room, got, want)
			}
			if err == nil {
				break
			}
			if !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "/scratch: ") {
				t.Fatalf("%s: %v", name, err)
			}
		}
	}
}

func TestSortCountsTheRowsOfAllItsBatches(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(1, 3)), 1000, 2, 50)
	const needed = 1000 * (2*8 + sortEntrySize)
	for held, spills := range map[int]bool{needed * 3 / 4: true, needed * 5 / 4: false} {
		limits := tuning.Default()
		limits.HeldBytes, limits.BatchRows, limits.BatchBytes = held, 20, 500
		d := &disk{room: 1 << 20}
		ctx := spill.In(tuning.With(t.Context(), limits), spill.Folder{Create: d.create})
		got, err := drained(ctx, roomy(), holders(t, rows, roomy())["sort"])
		want, _ := drained(t.Context(), roomy(), holders(t, rows, roomy())["sort"])
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) || (d.room < 1<<20) != spills {
			t.Errorf("in %d bytes: %d rows after %d writes, %v", held, len(got), 1<<20-d.room, err)
		}
	}
}

func TestHoldersKeepWithinTheLimitThoughOneKeyIsMostRows(t *testing.T) {
	rows := randomRows(rand.New(rand.NewPCG(1, 4)), 20_000, 2, 1000)
	for _, row := range rows[5:18_000] {
		row[0] = 7
	}
	const limit = 400_000
	account := memory.NewPool(limit).NewAccount()
	for name, holder := range holders(t, rows, account) {
		want, _ := drained(t.Context(), roomy(), holders(t, rows, roomy())[name])
		d := &disk{room: 1 << 20}
		got, err := drained(spill.In(t.Context(), spill.Folder{Create: d.create}), account, holder)
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) || d.room == 1<<20 {
			t.Errorf("%s: %d rows for %d, in %d writes: %v", name, len(got), len(want), 1<<20-d.room, err)
		}
		all := account.Reserve("the test")
		if err := all.Resize(limit / 2); err != nil {
			t.Errorf("%s kept memory: %v", name, err)
		}
		all.Release()
	}
}
