package op

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// null stands for NULL in the rows of tests, whose columns are all bigint.
const null = -999

// table gives fixed rows, in tasks of the given size and batches of three.
type table struct {
	rows            [][]int
	width, taskRows int
	opens, runs     atomic.Int64
}

func tableOf(width int, rows ...[]int) *table { return &table{rows: rows, width: width, taskRows: 7} }

func (t *table) Types() []*types.Type { return slices.Repeat([]*types.Type{bigint}, t.width) }

func (t *table) Open(context.Context) (Tasks, error) {
	t.opens.Add(1)
	return Tasks{Count: (len(t.rows) + t.taskRows - 1) / t.taskRows, Threads: 3}, nil
}

func (t *table) Run(_ context.Context, task int, out Sink) error {
	t.runs.Add(1)
	for rows := range slices.Chunk(t.rows[task*t.taskRows:min(len(t.rows), (task+1)*t.taskRows)], 3) {
		b := vector.NewBatch(t.Types())
		b.Len = len(rows)
		for _, row := range rows {
			for i, value := range row {
				b.Columns[i].AppendValue(types.Value{Int: int64(value), Null: value == null})
			}
		}
		if err := out(b); err != nil {
			return err
		}
	}
	return nil
}

// RowsByTask is known for half of all tables.
func (t *table) RowsByTask() (counts []int64) {
	for rows := range slices.Chunk(t.rows, t.taskRows) {
		counts = append(counts, int64(len(rows)))
	}
	if len(t.rows)%2 == 1 {
		return nil
	}
	return counts
}

func (*table) Close() {}

// randomRows has keys below the given number in all columns but the last, which numbers the rows.
func randomRows(random *rand.Rand, count, width, keys int) [][]int {
	rows := make([][]int, count)
	for i := range rows {
		for range width - 1 {
			key := random.IntN(keys)
			if random.IntN(8) == 0 {
				key = null
			}
			rows[i] = append(rows[i], key)
		}
		rows[i] = append(rows[i], i)
	}
	return rows
}

func column(position int) *expr.Expr { return expr.Column(position, "", bigint, fault.Span{}) }

func roomy() *memory.Account { return memory.NewPool(1 << 30).NewAccount() }

// shrunk returns a context in which a few rows cross every threshold, or none, by chance.
func shrunk(random *rand.Rand) context.Context {
	t := tuning.Default()
	if random.IntN(4) > 0 {
		t.BatchRows, t.BatchBytes = 1+random.IntN(9), 16<<random.IntN(8)
		t.JoinPartRows, t.ListedKeys, t.PartialBytes = 1+random.IntN(20), 1+random.IntN(60), 1+random.IntN(900)
		t.DistinctPairs = 1 + random.IntN(50)
		t.HeldBytes = []int{1, 300, 2000, t.HeldBytes, t.HeldBytes}[random.IntN(5)]
	}
	return tuning.With(context.Background(), t)
}

func drained(ctx context.Context, account *memory.Account, input Operator) (rows [][]int, err error) {
	err = Drain(ctx, account, input, func(b *vector.Batch) error {
		if b.Len == 0 {
			return fault.New(fault.ErrInternal, "an empty batch")
		}
		for i := range b.Len {
			row := make([]int, len(b.Columns))
			for c, v := range b.Columns {
				row[c] = null
				if !v.IsNull(i) {
					row[c] = int(v.Ints[i])
				}
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

func wantRows(ctx context.Context, t *testing.T, what string, input Operator, want [][]int) {
	t.Helper()
	got, err := drained(ctx, roomy(), input)
	if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
		text := fmt.Sprintf("%s, %+v\n got %v, %v\nwant %v", what, *tuning.From(ctx), got, err, want)
		t.Fatal(strings.ReplaceAll(text, fmt.Sprint(null), "NULL"))
	}
}
