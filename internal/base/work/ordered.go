// Package work shares tasks out among goroutines.
package work

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
)

const (
	// tasksPerWorker and queuedPerWorker, in bytes, bound how far the workers run ahead of the consumer.
	tasksPerWorker  = 2
	queuedPerWorker = 4 << 20
)

// Emit hands an item that takes the given bytes to the consumer.
type Emit[T any] func(item T, bytes int) error

// InOrder runs tasks on several goroutines, and gives what they emit to consume in the order of
// the tasks. It returns the first error in that order, once every goroutine has ended.
func InOrder[T any](ctx context.Context, tasks, workers int,
	run func(ctx context.Context, task int, emit Emit[T]) error, consume func(T) error,
) error {
	workers = min(workers, tasks)
	if workers <= 1 {
		emit := func(item T, _ int) error { return consume(item) }
		for task := range tasks {
			if err := run(ctx, task, emit); err != nil {
				return err
			}
		}
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer cancel()

	q := &queue[T]{ctx: ctx, tasks: tasks, mostQueued: workers * queuedPerWorker}
	q.outputs = make([]output[T], workers*tasksPerWorker+2)
	q.forWorkers.L = &q.mutex
	q.forConsumer.L = &q.mutex
	context.AfterFunc(ctx, q.wakeAll)
	for range workers {
		running.Go(func() {
			for task, ok := q.claim(); ok; task, ok = q.claim() {
				q.finish(task, q.runTask(run, task))
			}
		})
	}
	for {
		item, ok, err := q.take()
		if !ok {
			return err
		}
		if err := consume(item); err != nil {
			return err
		}
	}
}

// queue holds the items of the tasks from head, whose turn it is, up to next, which has not started.
type queue[T any] struct {
	ctx        context.Context
	tasks      int
	mostQueued int

	mutex                   sync.Mutex
	forWorkers, forConsumer sync.Cond
	head, next              int
	outputs                 []output[T] // a ring
	queued                  int
}

// output is what one task has emitted and the consumer has not yet taken.
type output[T any] struct {
	items []sized[T]
	done  bool
	err   error
}

type sized[T any] struct {
	item  T
	bytes int
}

func (q *queue[T]) outputOf(task int) *output[T] { return &q.outputs[task%len(q.outputs)] }

func (q *queue[T]) wakeAll() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.forWorkers.Broadcast()
	q.forConsumer.Broadcast()
}

// claim returns the next task, if there is one. It waits while too many are ahead of the consumer.
func (q *queue[T]) claim() (task int, ok bool) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.next < q.tasks && q.ctx.Err() == nil {
		if q.next-q.head < len(q.outputs) {
			q.next++
			return q.next - 1, true
		}
		q.forWorkers.Wait()
	}
	return 0, false
}

func (q *queue[T]) runTask(run func(context.Context, int, Emit[T]) error, task int) (err error) {
	defer fault.Recover(&err)
	return run(q.ctx, task, func(item T, bytes int) error { return q.put(task, sized[T]{item, bytes}) })
}

// put waits for room. The task whose turn it is always gets room for one item, or nothing would move.
func (q *queue[T]) put(task int, item sized[T]) error {
	// However small an item is said to be, holding it costs something.
	const leastBytes = 1 << 10
	item.bytes = max(item.bytes, leastBytes)
	q.mutex.Lock()
	defer q.mutex.Unlock()
	out := q.outputOf(task)
	for q.ctx.Err() == nil {
		if q.queued+item.bytes <= q.mostQueued || task == q.head && len(out.items) == 0 {
			out.items = append(out.items, item)
			q.queued += item.bytes
			q.wakeConsumer(task)
			return nil
		}
		q.forWorkers.Wait()
	}
	return q.ctx.Err()
}

func (q *queue[T]) finish(task int, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	out := q.outputOf(task)
	out.done, out.err = true, err
	q.wakeConsumer(task)
}

func (q *queue[T]) wakeConsumer(task int) {
	if task == q.head {
		q.forConsumer.Signal()
	}
}

// take returns the next item, or why there is none.
func (q *queue[T]) take() (item T, ok bool, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	for q.head < q.tasks {
		out := q.outputOf(q.head)
		switch {
		case q.ctx.Err() != nil:
			return item, false, q.ctx.Err()
		case len(out.items) > 0:
			first := out.items[0]
			out.items[0] = sized[T]{}
			out.items = out.items[1:]
			q.queued -= first.bytes
			q.forWorkers.Broadcast()
			return first.item, true, nil
		case out.err != nil:
			return item, false, out.err
		case out.done:
			*out = output[T]{}
			q.head++
			q.forWorkers.Broadcast()
		default:
			q.forConsumer.Wait()
		}
	}
	return item, false, nil
}
