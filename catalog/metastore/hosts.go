package metastore

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
)

// mostHeadStart is how long a host has a call to itself.
const mostHeadStart = 2 * time.Second

// hosts are the servers of one metastore.
type hosts struct {
	all []*host
	// preferred is the position of the one that answered last.
	preferred atomic.Int32
}

func newHosts(addresses []string, security security) *hosts {
	h := new(hosts)
	for _, address := range addresses {
		h.all = append(h.all, &host{address: address, security: security})
	}
	return h
}

func (h *hosts) closeIdle() {
	for _, host := range h.all {
		host.closeIdle()
	}
}

// call returns the first answer, which may be a refusal. It asks the next host when one fails or is slow.
// The slow one may still answer, so a long call has the whole timeout. All calls only read, so a second does no harm.
func (h *hosts) call(ctx context.Context, forms []request) (any, error) {
	if len(h.all) == 1 {
		return h.all[0].call(ctx, forms)
	}
	type outcome struct {
		position int
		result   any
		err      error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	deadline, _ := ctx.Deadline()
	headStart := min(time.Until(deadline)/time.Duration(len(h.all)), mostHeadStart)
	first := int(h.preferred.Load())
	outcomes := make(chan outcome, len(h.all))
	var failures []string
	for asked := 0; len(failures) < len(h.all); {
		var isSlow <-chan time.Time
		if asked < len(h.all) {
			o := outcome{position: (first + asked) % len(h.all)}
			go func() {
				o.result, o.err = h.all[o.position].call(ctx, forms)
				outcomes <- o
			}()
			asked++
			isSlow = time.After(headStart)
		}
		select {
		case <-isSlow:
		case o := <-outcomes:
			if isAnswer(o.err) {
				h.preferred.Store(int32(o.position))
				return o.result, o.err
			}
			failures = append(failures, o.err.Error())
		}
	}
	return nil, errors.New(strings.Join(failures, "; "))
}

// host is one server, with its idle connections.
type host struct {
	address  string
	security security
	// forms has, by the method of a call's first form, the position of the form that the server knows.
	forms sync.Map

	mutex sync.Mutex
	idle  []*connection
}

func (h *host) call(ctx context.Context, forms []request) (result any, err error) {
	defer fault.Recover(&err)
	remembered, _ := h.forms.Load(forms[0].method)
	first, _ := remembered.(int)
	for i := range forms {
		position := (first + i) % len(forms)
		result, err = h.send(ctx, forms[position])
		if !isAnswer(err) {
			return nil, fmt.Errorf("%s: %w", h.address, err)
		}
		if refused, isRefusal := errors.AsType[*refusal](err); !isRefusal || !refused.isUnknownMethod {
			h.forms.Store(forms[0].method, position)
			break
		}
	}
	return result, err
}

func (h *host) send(ctx context.Context, r request) (any, error) {
	if kept := h.takeIdle(); kept != nil {
		result, err := h.sendOn(ctx, kept, r)
		if isAnswer(err) || ctx.Err() != nil {
			return result, err
		}
		// The server has restarted, or closes idle connections. The others are no younger.
		h.closeIdle()
	}
	fresh, err := connect(ctx, h.address, h.security)
	if err != nil {
		return nil, err
	}
	return h.sendOn(ctx, fresh, r)
}

func (h *host) sendOn(ctx context.Context, c *connection, r request) (result any, err error) {
	err = c.until(ctx, func() (err error) {
		result, err = c.call(ctx, r)
		return err
	})
	if !isAnswer(err) || !h.keep(c) {
		c.close()
	}
	return result, err
}

func (h *host) keep(c *connection) bool {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	hasRoom := len(h.idle) < catalog.ParallelCalls
	if hasRoom {
		h.idle = append(h.idle, c)
	}
	return hasRoom
}

func (h *host) takeIdle() *connection {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if len(h.idle) == 0 {
		return nil
	}
	last := h.idle[len(h.idle)-1]
	h.idle = h.idle[:len(h.idle)-1]
	return last
}

func (h *host) closeIdle() {
	for c := h.takeIdle(); c != nil; c = h.takeIdle() {
		c.close()
	}
}
