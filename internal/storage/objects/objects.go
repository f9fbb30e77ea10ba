// Package objects has what every object store needs, whatever its protocol: folders made of keys, long listings
// in parallel, and files read by ranges. A store supplies the requests, as a Bucket or, if it needs more control, one by one.
package objects

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/minisql/minisql/internal/storage"
)

// maxPagesInFlight bounds the requests of all the listings in a bucket.
const maxPagesInFlight = 64

// Query asks for one page of the keys that have a prefix.
type Query struct {
	Prefix string
	// Delimiter, if set, makes one key of all those that agree up to it.
	Delimiter string
	// The page starts at Token if there is one, or else past After, which is a key without the prefix.
	After, Token string
}

// Page is the answer to a Query.
type Page struct {
	// Keys lack the prefix, and folders are keys that end in the delimiter.
	Keys []storage.Entry
	// Sorted is whether the store gave the keys in order. Only then are they in order here.
	Sorted bool
	// Token leads to the next page. The last has none.
	Token string
}

// ErrBadQuery matches the error of a Query that may have been refused for its After or its Delimiter.
var ErrBadQuery = errors.New("the store does not take this query")

// Lister lists the folders of one bucket. It is safe for concurrent use.
type Lister struct {
	request func(context.Context, Query) (Page, error)
	// inFlight has an element for each request that is under way.
	inFlight chan struct{}
	// sequential is set once a listing has come unsorted, or After was refused or ignored.
	sequential atomic.Bool
}

// NewLister returns a Lister that makes the given request. It adds the folder's path to the errors.
func NewLister(request func(context.Context, Query) (Page, error)) *Lister {
	return &Lister{request: request, inFlight: make(chan struct{}, maxPagesInFlight)}
}

func (l *Lister) readPage(ctx context.Context, q Query) (Page, error) {
	select {
	case l.inFlight <- struct{}{}:
		defer func() { <-l.inFlight }()
		return l.request(ctx, q)
	case <-ctx.Done():
		return Page{}, ctx.Err()
	}
}
