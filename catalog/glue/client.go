package glue

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
)

// client makes Glue's calls. It reads the AWS settings at the first one.
type client struct {
	settings catalog.Settings
	// region is that of the URL, if it has one.
	region string

	mutex   sync.Mutex
	current *session
}

func (c *client) session() (_ *session, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil {
		c.current, err = newSession(c.region)
	}
	return c.current, err
}

// discard has the next call read the settings again: other tools renew the keys in ~/.aws/credentials.
func (c *client) discard(stale *session) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == stale {
		c.current = nil
	}
	stale.transport.CloseIdleConnections()
}

func (c *client) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current != nil {
		c.current.transport.CloseIdleConnections()
	}
}

// call fills output with the answer to an operation. hasCode tells Glue's refusals apart.
func (c *client) call(ctx context.Context, operation string, input request, output any) error {
	body, err := json.Marshal(input)
	if err != nil {
		return err
	}
	var last error
	err = c.settings.Call(ctx, func(ctx context.Context) error {
		last = c.retry(ctx, operation, body, output)
		if hasCode(last, staleCredentialCodes...) {
			last = c.retry(ctx, operation, body, output)
		}
		return last
	})
	if refusal, isRefusal := errors.AsType[*apiError](last); isRefusal && ctx.Err() == nil {
		return callError{err, refusal}
	}
	return err
}

func (c *client) retry(ctx context.Context, operation string, body []byte, output any) error {
	s, err := c.session()
	if err != nil {
		return err
	}
	for attempt := 1; ; attempt++ {
		err := s.attempt(ctx, operation, body, output)
		if hasCode(err, staleCredentialCodes...) {
			c.discard(s)
		}
		if err == nil || !s.mayRetry(attempt, err) || !pause(ctx, work.PauseAfter(attempt)) {
			return err
		}
	}
}

// mayRetry leaves the end of throttling to the timeout, unless the user has limited the attempts.
func (s *session) mayRetry(attempt int, err error) bool {
	if refusal, isRefusal := errors.AsType[*apiError](err); isRefusal && refusal.isThrottling() {
		return s.maxAttempts == 0 || attempt < s.maxAttempts
	}
	isTransient := s.retryer.IsErrorRetryable(err) || hasCode(err, transientCodes...)
	return isTransient && attempt < cmp.Or(s.maxAttempts, work.DefaultAttempts)
}

// pause reports whether there is time left for another attempt. If there would be none, it does not wait.
func pause(ctx context.Context, length time.Duration) bool {
	if deadline, has := ctx.Deadline(); has && time.Until(deadline) <= length {
		return false
	}
	return work.Sleep(ctx, length) == nil
}

// mostEmptyPages ends a listing that makes no progress. A few are normal where Glue filters each page.
var mostEmptyPages = 10_000

// list returns the items on all pages of an answer. Only a page without a token is the last.
func list[T any](ctx context.Context, c *client, operation string, input request, itemsOf func(*page) []T) (items []T, err error) {
	tokens := map[string]bool{}
	emptyPages := 0
	for {
		var answer page
		if err := c.call(ctx, operation, input, &answer); err != nil {
			return nil, err
		}
		items = append(items, itemsOf(&answer)...)
		emptyPages++
		if len(itemsOf(&answer)) > 0 {
			emptyPages = 0
		}
		switch {
		case answer.NextToken == "":
			return items, nil
		case tokens[answer.NextToken]:
			return nil, c.errorf("the pages of Glue's answer to %s go round in a circle", operation)
		case emptyPages == mostEmptyPages:
			return nil, c.errorf("Glue's answer to %s has %d empty pages in a row", operation, emptyPages)
		}
		tokens[answer.NextToken] = true
		input.NextToken = answer.NextToken
	}
}

func (c *client) errorf(format string, args ...any) error {
	return fault.New(fault.ErrStorage, "the catalog %s: %s", c.settings.Name, fmt.Sprintf(format, args...))
}
