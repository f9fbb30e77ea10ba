package work

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
)

func TestItemsComeInOrderAndWorkersWaitForRoom(t *testing.T) {
	const tasks, itemsEach, workers = 40, 5, 4
	var emitted atomic.Int64
	var got []int
	err := InOrder(context.Background(), tasks, workers, func(_ context.Context, task int, emit Emit[int]) error {
		for i := range itemsEach {
			if err := emit(task*itemsEach+i, queuedPerWorker); err != nil {
				return err
			}
			emitted.Add(1)
		}
		return nil
	}, func(item int) error {
		got = append(got, item)
		if waiting := int(emitted.Load()) - len(got); waiting > workers+1 {
			t.Errorf("%d items wait", waiting)
		}
		return nil
	})
	if err != nil || len(got) != tasks*itemsEach || !slices.IsSorted(got) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestFirstErrorInTaskOrderWins(t *testing.T) {
	early, late := errors.New("early"), errors.New("late")
	lateFailed := make(chan struct{})
	var got []int
	err := InOrder(context.Background(), 9, 3, func(_ context.Context, task int, emit Emit[int]) error {
		switch task {
		case 1:
			<-lateFailed
			return early
		case 2:
			defer close(lateFailed)
			return late
		default:
			return emit(task, 0)
		}
	}, func(item int) error {
		got = append(got, item)
		return nil
	})
	if !errors.Is(err, early) || !slices.Equal(got, []int{0}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPanicBecomesAnError(t *testing.T) {
	err := InOrder(context.Background(), 2, 2, func(context.Context, int, Emit[int]) error { panic("broken") }, nil)
	if err == nil {
		t.Error("no error")
	}
}
