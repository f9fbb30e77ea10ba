package rest

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
)

// mostPages ends a listing that a server would continue for ever.
const mostPages = 10_000

// page is a part of any listing.
type page struct {
	Namespaces  []namespace
	Identifiers []struct{ Name string }
	Next        string `json:"next-page-token"`
}

// list returns all the pages of a listing as one. Each is a call.
func (c *client) list(ctx context.Context, r request) (all page, err error) {
	seen := map[string]bool{}
	bytes := 0
	decode := func(body []byte) error {
		var next page
		var members map[string]json.RawMessage
		if json.Unmarshal(body, &members) != nil || json.Unmarshal(body, &next) != nil || !isListing(members) {
			return errNotIceberg
		}
		bytes += len(body)
		switch {
		case seen[next.Next]:
			return errors.New("the server repeats a page token, so the listing would never end")
		case bytes > mostAnswerBytes || len(seen) >= mostPages:
			return fault.New(fault.ErrLimit, "the listing is over the limit of %d pages or %d MiB", mostPages, mostAnswerBytes>>20)
		}
		all.Namespaces = append(all.Namespaces, next.Namespaces...)
		all.Identifiers = append(all.Identifiers, next.Identifiers...)
		all.Next = next.Next
		return nil
	}
	for {
		r.query.Set("pageToken", all.Next) // an empty one asks for the first page
		if err := c.get(ctx, r, decode); err != nil {
			if len(seen) > 0 {
				// Whatever the status says, it must not pass for an empty listing.
				return page{}, withoutStatus(err)
			}
			return page{}, err
		}
		if all.Next == "" {
			return all, nil
		}
		seen[all.Next] = true
	}
}

// isListing tells an empty listing, which may lack all its members, from some other object.
func isListing(members map[string]json.RawMessage) bool {
	isEmptyObject := members != nil && len(members) == 0
	return isEmptyObject || members["namespaces"] != nil || members["identifiers"] != nil || members["next-page-token"] != nil
}

func withoutStatus(err error) error {
	if call, hasStatus := errors.AsType[callError](err); hasStatus {
		return call.error
	}
	return err
}
