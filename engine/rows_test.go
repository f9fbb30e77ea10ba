package engine

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"testing"
	"time"
)

func TestScanConversions(t *testing.T) {
	type named int16
	l := newLake(t, Config{})
	leapDay := time.Date(2024, 2, 29, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		value string
		want  any // its type is that of the target
		fails bool
	}{
		{"7", int64(7), false},
		{"7", named(7), false},
		{"7", uint8(7), false},
		{"7", "7", false},
		{"7", 7.0, false},
		{"7", new(7), false},
		{"7", sql.NullInt32{Int32: 7, Valid: true}, false},
		{"1.50", "1.50", false},
		{"1.50", 1.5, false},
		{"REAL '0.1'", float32(0.1), false},
		{"1 = 1", true, false},
		{"DATE '2024-02-29'", leapDay, false},
		{"DATE '2024-02-29'", "2024-02-29", false},
		{"X'00ff'", []byte{0, 255}, false},
		{"'text'", []byte("text"), false},
		{"ARRAY[1, NULL]", "[1,null]", false},
		{"NULL", (*int)(nil), false},
		{"NULL", sql.NullString{}, false},
		{"NULL", 0, true},
		{"300", int8(0), true},
		{"-1", uint(0), true},
		{"1.5", 0, true},
		{"7", leapDay, true},
	} {
		rows, err := l.db.Query(context.Background(), "SELECT "+c.value)
		must(t, err)
		target := reflect.New(reflect.TypeOf(c.want))
		rows.Next()
		err = rows.Scan(target.Interface())
		if got := target.Elem().Interface(); (err != nil) != c.fails || !c.fails && !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s into %T: got %v, %v", c.value, c.want, got, err)
		}
		must(t, rows.Close())
	}
}

func TestParametersStayValues(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	got := l.run("SELECT ?, ?, ?, ?, ?, ?, ?, '?'", "'; DROP INDEX i --", nil, true, uint8(7), float32(0.1), []byte{1},
		time.Date(2024, 2, 29, 12, 0, 0, 500_000, time.FixedZone("", 3600)))
	if want := "'; DROP INDEX i --|NULL|true|7|0.1|01|2024-02-29 12:00:00.0005 +01:00|?"; got.String() != want {
		t.Errorf("got %s", got)
	}
	if got := l.run("SELECT name FROM animals ORDER BY ? DESC LIMIT ?", 1, 1); got.String() != "Ant" {
		t.Errorf("a parameter was read as a position: %s", got)
	}
	for _, args := range [][]any{{}, {1, 2}, {struct{}{}}, {uint64(1 << 63)}} {
		if _, err := l.try("SELECT ?", args...); !errors.Is(err, ErrInvalid) {
			t.Errorf("%v: got %v", args, err)
		}
	}
}

func TestRowsComeInPathOrderOnAnyThreads(t *testing.T) {
	first := newLake(t, Config{Threads: 1})
	var want []string
	for file := range 60 {
		first.write(fmt.Sprintf("t/%02d", file), idFile(span(10*file, 10)...))
		for _, id := range span(10*file, 10) {
			want = append(want, fmt.Sprint(id))
		}
	}
	for _, threads := range []int{1, 2, 7} {
		l := newLake(t, Config{Warehouse: first.config.Warehouse, Threads: threads})
		l.want("SELECT id FROM t", want...)
		if got := l.want("SELECT id FROM t LIMIT 5", want[:5]...); got.StripesRead != 2 {
			t.Errorf("LIMIT without a filter read %d stripes", got.StripesRead)
		}
		if got := l.want("SELECT id FROM t WHERE id % 2 = 1 LIMIT 2", "1", "3"); got.StripesRead > got.Stripes/2 {
			t.Errorf("LIMIT with a filter read %d stripes", got.StripesRead)
		}
	}
}

func TestCancelAndClose(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	ctx, cancel := context.WithCancel(context.Background())
	rows, err := l.db.Query(ctx, "SELECT * FROM users")
	must(t, err)
	rows.Next()
	if cancel(); rows.Next() || !errors.Is(rows.Err(), context.Canceled) {
		t.Errorf("after cancelling: %v", rows.Err())
	}
	if err := l.db.Exec(ctx, "SELECT 1"); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}

	rows, err = l.db.Query(context.Background(), "SELECT id FROM users")
	must(t, err)
	if rows.Scan(new(int)) == nil {
		t.Error("Scan worked before Next")
	}
	must(t, errors.Join(rows.Close(), rows.Close(), rows.Err()))
	if rows.Next() {
		t.Error("Next worked after Close")
	}
	must(t, l.db.Close())
	l.wantError("SELECT 1", ErrInvalid, "closed")
}

func TestConcurrentStatements(t *testing.T) {
	l := newLake(t, Config{Warehouse: fixtures})
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			for i := range 20 {
				id := 1 + 100*worker + i
				statement, want := fmt.Sprint("SELECT name FROM users WHERE id = ", id), []string{fmt.Sprint("user", id)}
				if worker < 2 {
					statement, want = []string{"CREATE INDEX IF NOT EXISTS i USING bloom ON users (id)", "DROP INDEX IF EXISTS i"}[worker], nil
				}
				if got, err := l.try(statement); err != nil || !slices.Equal(got.rows, want) {
					t.Errorf("%s: got %v, %v", statement, got, err)
				}
			}
		})
	}
	group.Wait()
	if warned := l.warned(); warned != "" {
		t.Errorf("readers saw half an index: %s", warned)
	}
}
