package expr

import (
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// openRows are the rows whose result is not settled yet.
type openRows struct {
	rows   []int32 // in the batch
	places []int32 // in the result
}

func (ev *Evaluator) allOpen(b *vector.Batch, rows []int32) openRows {
	return openRows{ev.copyOf(b, rows), ev.copyOf(&vector.Batch{Len: count(b, rows)}, nil)}
}

// settle drops the rows for which settled is true. It is given each row's position among the open ones.
func (o *openRows) settle(settled func(i int) bool) {
	kept := 0
	for i := range o.rows {
		if !settled(i) {
			o.rows[kept], o.places[kept] = o.rows[i], o.places[i]
			kept++
		}
	}
	o.rows, o.places = o.rows[:kept], o.places[:kept]
}

func (ev *Evaluator) evalLogic(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	decisive := types.Bool(e.Op == OpOr)
	out.Fill(boolean, types.Value{Int: 1 - decisive}, count(b, rows))
	open, nulls := ev.allOpen(b, rows), out.NullFlags()
	before := ev.inUse
	for _, term := range e.Args {
		v, err := ev.eval(term, b, open.rows)
		if err != nil {
			return err
		}
		open.settle(func(i int) bool {
			place := open.places[i]
			if v.IsNull(i) {
				nulls[place] = true
			} else if v.Ints[i] == decisive {
				out.Ints[place], nulls[place] = decisive, false
				return true
			}
			return false
		})
		ev.inUse = before
		if len(open.rows) == 0 {
			break
		}
	}
	return nil
}

// evalChoice evaluates CASE and coalesce. It collects the results branch by branch, and then puts them in order.
func (ev *Evaluator) evalChoice(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	open, results := ev.allOpen(b, rows), ev.newVector(e.Type)
	sources, taken := ev.newSelection(len(open.rows)), ev.newSelection(len(open.rows))
	before := ev.inUse
	for args := e.Args; len(open.rows) > 0; args, ev.inUse = args[1:], before {
		v, err := ev.eval(args[0], b, open.rows)
		if err != nil {
			return err
		}
		isCondition := e.Op == OpCase && len(args) > 1
		taken = taken[:0]
		open.settle(func(i int) bool {
			if len(args) > 1 && (v.IsNull(i) || isCondition && v.Ints[i] == 0) {
				return false
			}
			if isCondition {
				sources[open.places[i]], taken = int32(results.Len+len(taken)), append(taken, open.rows[i])
			} else {
				sources[open.places[i]] = int32(results.Len + i)
			}
			return true
		})
		if isCondition {
			args = args[1:]
			if len(taken) == 0 {
				continue
			}
			if v, err = ev.eval(args[0], b, taken); err != nil {
				return err
			}
		}
		results.AppendRange(v, 0, v.Len)
	}
	out.Take(results, sources)
	return nil
}

// evalTry appends the values of e in some rows. It halves them until each row that fails stands alone.
func (ev *Evaluator) evalTry(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	before := ev.inUse
	v, err := ev.eval(e, b, rows)
	ev.inUse = before
	switch {
	case err == nil:
		out.AppendRange(v, 0, v.Len)
		return nil
	case !errors.Is(err, fault.ErrValue):
		return err
	case len(rows) == 1:
		out.AppendNull()
		return nil
	}
	if err := ev.evalTry(out, e, b, rows[:len(rows)/2]); err != nil {
		return err
	}
	return ev.evalTry(out, e, b, rows[len(rows)/2:])
}
