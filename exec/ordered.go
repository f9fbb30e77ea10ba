package exec

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/fault"
)

// itemsPerTask is how far a task can run ahead of the consumer.
const itemsPerTask = 4

// inOrder runs tasks on several goroutines, and gives what they emit to consume in the order of
// the tasks. Only a few tasks run ahead, so memory stays bounded. It returns the first error in
// that order, once every goroutine has ended.
func inOrder[T any](ctx context.Context, tasks, workers int,
	work func(ctx context.Context, task int, emit func(T) error) error, consume func(T) error,
) error {
	if workers = min(workers, tasks); workers <= 1 {
		for task := range tasks {
			if err := work(ctx, task, consume); err != nil {
				return err
			}
		}
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	queue := taskQueue[T]{tasks: tasks, started: make(chan *output[T], 2*workers+2)}
	for range workers {
		running.Go(func() {
			for out := queue.claim(ctx); out != nil; out = queue.claim(ctx) {
				out.run(ctx, work)
			}
		})
	}
	for range tasks {
		var out *output[T]
		select {
		case out = <-queue.started:
		case <-ctx.Done():
			return ctx.Err()
		}
		for item := range out.items {
			if err := consume(item); err != nil {
				return err
			}
		}
		if out.err != nil {
			return out.err
		}
	}
	return nil
}

// output is what one task emits. err is set before items is closed.
type output[T any] struct {
	task  int
	items chan T
	err   error
}

func (o *output[T]) run(ctx context.Context, work func(context.Context, int, func(T) error) error) {
	defer close(o.items)
	defer fault.Recover(&o.err)
	o.err = work(ctx, o.task, func(item T) error {
		select {
		case o.items <- item:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	})
}

type taskQueue[T any] struct {
	mutex       sync.Mutex
	next, tasks int
	started     chan *output[T]
}

// claim returns the next task, or nil if there is none. It waits while too many are ahead of the consumer.
func (q *taskQueue[T]) claim(ctx context.Context) *output[T] {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if q.next == q.tasks || ctx.Err() != nil {
		return nil
	}
	out := &output[T]{task: q.next, items: make(chan T, itemsPerTask)}
	select {
	case q.started <- out:
		q.next++
		return out
	case <-ctx.Done():
		return nil
	}
}
