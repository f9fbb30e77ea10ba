package engine

import (
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func init() {
	columnar.Of = func(rows any) columnar.Result { return columnarRows{rows.(*Rows)} }
}

type columnarRows struct{ rows *Rows }

func (c columnarRows) Fields() []types.Field { return c.rows.columns }

func (c columnarRows) Reserve(what string) *memory.Reservation { return c.rows.account.Reserve(what) }

func (c columnarRows) Each(use func(*vector.Batch) error) error {
	for more := !c.rows.ended; more; more = c.rows.advance() {
		if err := c.give(use); err != nil {
			return err
		}
	}
	return c.rows.err
}

func (c columnarRows) give(use func(*vector.Batch) error) error {
	c.rows.lending.Lock()
	defer c.rows.lending.Unlock()
	c.rows.count += int64(c.rows.rows)
	return use(c.rows.lent)
}
