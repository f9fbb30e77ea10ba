package memory

import (
	"errors"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestBudgetSharesTheLimitWithOperators(t *testing.T) {
	const mib = 1 << 20
	pool := NewPool(16 * mib)
	budget := pool.NewBudget()
	sort := budget.Account().Reserve("the sort")
	if err := budget.Take(12 * mib); err != nil {
		t.Fatal(err)
	}
	for what, err := range map[string]error{
		"more of the statement": budget.Take(6 * mib),
		"another statement":     pool.NewBudget().Take(7 * mib),
		"an operator":           sort.Resize(3 * mib),
	} {
		if !errors.Is(err, fault.ErrLimit) {
			t.Errorf("%s: got %v", what, err)
		}
	}
	budget.ReturnTo(0)
	if err := sort.Resize(8 * mib); err != nil {
		t.Errorf("the statement has not given all back: %v", err)
	}
	if err := pool.NewBudget().Take(FreeBytes); err != nil {
		t.Errorf("an ordinary statement beside a full pool: %v", err)
	}
}
