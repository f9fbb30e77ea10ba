package exec

import (
	"sync"
	"sync/atomic"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/sysmem"
)

// memoryPool bounds the state of the operators of all an engine's statements together.
type memoryPool struct {
	limit func() int64
	used  atomic.Int64
}

func newMemoryPool(limit int64) *memoryPool {
	return &memoryPool{limit: sync.OnceValue(func() int64 {
		if limit == 0 {
			return sysmem.Available() / 2
		}
		return limit
	})}
}

// reservation is one operator's share of the pool.
type reservation struct {
	pool *memoryPool
	what string
	held int64
}

func (r *run) reserve(what string) reservation { return reservation{pool: r.memory, what: what} }

// resize records that the operator now holds size bytes.
func (m *reservation) resize(size int) error {
	// Buffers are copied as they grow, and the garbage collector lets the old ones lie.
	const headroom = 2
	used := m.pool.used.Add(headroom*int64(size) - m.held)
	if m.held = headroom * int64(size); used > m.pool.limit() {
		return fault.New(fault.ErrLimit, "%s needs more memory than the limit of %.4g MiB; narrow the query or raise --memory-limit",
			m.what, float64(m.pool.limit())/(1<<20))
	}
	return nil
}

func (m *reservation) release() {
	m.pool.used.Add(-m.held)
	m.held = 0
}
