package rest

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAFetchIsSharedUnlessItsOwnerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var r renewable[int]
		fetches, failure := 0, errors.New("down")
		fetch := func(ctx context.Context) (*lease[int], error) {
			fetches++
			select {
			case <-ctx.Done():
				return nil, ctx.Err()
			case <-time.After(time.Minute):
				return nil, failure
			}
		}
		for _, patience := range []time.Duration{2 * time.Second, time.Second, time.Hour, time.Hour, time.Hour} {
			go func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				if _, err := r.get(ctx, nil, fetch); errors.Is(err, failure) != (patience == time.Hour) {
					t.Errorf("with %s: %v", patience, err)
				}
			}()
			synctest.Wait()
		}
		time.Sleep(time.Hour)
		synctest.Wait()
		if fetches != 2 {
			t.Errorf("%d fetches", fetches)
		}
	})
}

func TestALeaseOutlastsAFailedRenewalUntilItExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := renewable[int]{current: newLease(1, time.Now().Add(time.Hour))}
		fail := func(context.Context) (*lease[int], error) { return nil, errors.New("down") }
		for _, step := range []struct {
			pause    time.Duration
			isUsable bool
		}{{58 * time.Minute, true}, {3 * time.Minute, false}} {
			time.Sleep(step.pause)
			if _, err := r.get(t.Context(), nil, fail); (err == nil) != step.isUsable {
				t.Errorf("%v: %v", step, err)
			}
		}
	})
}
