package memory

import (
	"errors"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

const limit = 1 << 20

func TestLimitIsSharedAndGivenBack(t *testing.T) {
	pool := NewPool(limit)
	first, second := pool.NewAccount().Reserve("a sort"), pool.NewAccount().Reserve("a join")
	if err := first.Resize(limit / headroom); err != nil {
		t.Fatal(err)
	}
	err := first.Resize(limit/headroom + 1)
	if !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "a sort") || strings.Contains(err.Error(), "other statements") {
		t.Errorf("past the limit alone: %v", err)
	}
	if err := second.Resize(limit / 8); err == nil || !strings.Contains(err.Error(), "other statements") {
		t.Errorf("past the limit together: %v", err)
	}
	first.Release()
	if err := second.Resize(limit / headroom); err != nil {
		t.Errorf("after a release: %v", err)
	}
}

func TestSmallStatementsOverdrawWithinABound(t *testing.T) {
	pool := NewPool(limit)
	if err := pool.NewAccount().Reserve("a sort").Resize(limit / headroom); err != nil {
		t.Fatal(err)
	}
	admitted := 0
	for range smallShare {
		if pool.NewAccount().Reserve("a count").Resize(limit/smallShare/headroom) == nil {
			admitted++
		}
	}
	if want := smallShare / overdraftShare; admitted != want {
		t.Errorf("%d small statements were admitted, want %d", admitted, want)
	}
}

func TestThreadsAreBoundedByTheLimit(t *testing.T) {
	pool := NewPool(3 * limitPerThread)
	first, release := pool.Threads(32)
	second, _ := pool.Threads(32)
	release()
	third, _ := pool.Threads(4)
	if first != freeThreads+3 || second != freeThreads || third != 4 {
		t.Errorf("granted %d, %d and %d threads", first, second, third)
	}
}

func TestALargeLimitIsNamedPlainly(t *testing.T) {
	err := NewPool(12 << 30).NewAccount().Reserve("a join").Resize(7 << 30)
	if err == nil || !strings.Contains(err.Error(), "the limit of 12 GiB;") {
		t.Errorf("got %v", err)
	}
}
