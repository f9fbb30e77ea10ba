// Package memory shares an engine's memory limit out among its statements, and bounds what is kept between them.
//
// The limit bounds what operators hold, counted twice over for the garbage collector's sake. Up to
// half as much again goes to the threads of all statements and to what small statements hold.
package memory

import (
	"sync"

	"github.com/dustin/go-humanize"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/sysmem"
)

const (
	// headroom allows for buffers that are copied as they grow, and that the garbage collector lets lie.
	headroom = 2
	// A statement that holds under 1/smallShare of the limit may pass the limit by 1/overdraftShare,
	// so that a lookup is not blamed for the GROUP BY beside it.
	smallShare     = 64
	overdraftShare = 8
	// A thread beyond freeThreads needs limitPerThread of the limit. Its batches and groups take about a quarter of that.
	freeThreads    = 2
	limitPerThread = 96 << 20
)

// Pool is the memory of one engine. It is safe for concurrent use.
type Pool struct {
	limit func() int64

	mutex   sync.Mutex
	used    int64
	threads int64
}

// NewPool returns a pool with a limit in bytes. 0 is half of the memory available.
func NewPool(limit int64) *Pool {
	return &Pool{limit: sync.OnceValue(func() int64 {
		if limit == 0 {
			return sysmem.Available() / 2
		}
		return limit
	})}
}

// Threads returns how many of the wanted threads there is memory for. The caller releases them.
func (p *Pool) Threads(wanted int) (granted int, release func()) {
	if wanted <= freeThreads {
		return wanted, func() {}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	extra := min(int64(wanted-freeThreads), p.limit()/limitPerThread-p.threads)
	p.threads += extra
	return freeThreads + int(extra), func() {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.threads -= extra
	}
}

// Account is what one statement holds.
type Account struct {
	pool *Pool
	held int64 // guarded by the pool's mutex
}

// NewAccount returns an empty account.
func (p *Pool) NewAccount() *Account { return &Account{pool: p} }

// Threads is that of the account's pool.
func (a *Account) Threads(wanted int) (granted int, release func()) { return a.pool.Threads(wanted) }

// Reservation is what one operator holds. It is for one goroutine at a time.
type Reservation struct {
	account *Account
	what    string
	held    int64
}

// Reserve returns an empty reservation. what names the operator in an error.
func (a *Account) Reserve(what string) *Reservation { return &Reservation{account: a, what: what} }

// Resize records that the operator now holds size bytes, or fails if that passes the limit.
func (r *Reservation) Resize(size int) error { return r.resize(size, 0) }

// ResizeModestly is Resize for an operator that can spill. It also fails unless a third as much again stays free for the others.
func (r *Reservation) ResizeModestly(size int) bool {
	return r.resize(size, headroom*int64(size)/3) == nil
}

func (r *Reservation) resize(size int, spare int64) error {
	more := headroom*int64(size) - r.held
	if more == 0 {
		return nil
	}
	a, p := r.account, r.account.pool
	p.mutex.Lock()
	defer p.mutex.Unlock()
	limit := p.limit()
	allowed := limit
	if a.held+more <= limit/smallShare {
		allowed += limit / overdraftShare
	}
	if more > 0 && p.used+more+spare > allowed {
		if a.held+more <= limit {
			return exceeded(r.what, limit, ", which it shares with other statements")
		}
		return Exceeded(r.what, limit)
	}
	r.held += more
	a.held += more
	p.used += more
	return nil
}

// Exceeded returns the error for something that needs more than a limit.
func Exceeded(what string, limit int64) error { return exceeded(what, limit, "") }

func exceeded(what string, limit int64, detail string) error {
	return fault.New(fault.ErrLimit, "%s needs more memory than the limit of %s%s; narrow the query or raise --memory-limit",
		what, humanize.IBytes(uint64(limit)), detail)
}

// Release gives back all that the reservation, which may be nil, holds.
func (r *Reservation) Release() {
	if r != nil {
		_ = r.Resize(0)
	}
}
