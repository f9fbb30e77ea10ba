package expr

import (
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// The functions of an array and a lambda.
const (
	AnyMatch  = "any_match"
	AllMatch  = "all_match"
	NoneMatch = "none_match"
	Filter    = "filter"
	Transform = "transform"
)

// ElementType returns the type of the parameter of the lambda that a function applies to an array.
func ElementType(array *Expr, function string) (*types.Type, error) {
	switch array.Type.Kind {
	case types.Unknown:
		return array.Type, nil
	case types.List:
		return array.Type.Fields[0].Type, nil
	default:
		return nil, fault.At(array.Span, fault.ErrInvalid, "%s needs an array, not %s", function, array.Type)
	}
}

// Lambda returns parameter -> body.
func Lambda(parameter string, body *Expr, span fault.Span) *Expr {
	return &Expr{Op: OpLambda, Name: parameter, Type: body.Type, Args: []*Expr{body}, Span: span}
}

// Variable returns the parameter of a lambda around it. distance is the number of lambdas between the two.
func Variable(distance int, name string, t *types.Type, span fault.Span) *Expr {
	return &Expr{Op: OpVariable, Name: name, Type: t, Value: types.Value{Int: int64(distance)}, Span: span}
}

// BindLambdaCall binds one of the functions of an array and a lambda.
func BindLambdaCall(c *Call) (*Expr, error) {
	if !c.Takes(0, AnArray, Anything) {
		return nil, c.Mismatch()
	}
	array, lambda := c.Args[0], c.Args[1].Operand()
	e := &Expr{Op: OpEach, Name: c.Name, Type: boolean, Args: []*Expr{array, lambda}, Span: c.Span}
	if c.Name == Transform {
		e.Type = types.ListOf(lambda.Type)
		return e, nil
	}
	if c.Name == Filter {
		e.Type = array.Type
	}
	body, err := Condition(lambda.Args[0], "the lambda of "+c.Name)
	if err != nil {
		return nil, err
	}
	e.Args[1] = Lambda(lambda.Name, body, lambda.Span)
	return e, nil
}

// elementWalk evaluates the body of a lambda on the elements of some arrays, many at a time.
// Its batch has a row for each element: the columns that the body names, and last the element.
type elementWalk struct {
	*Evaluator
	body   *Expr
	arrays *vector.Vector
	outer  *vector.Batch
	rows   []int32 // in outer, of each array

	// isSettled, if set, says of an array that no further element can matter.
	isSettled func(array int32) bool
}

// elementRun is some elements in order, each with its array.
type elementRun struct{ arrays, elements []int32 }

func (r elementRun) first(n int) elementRun { return elementRun{r.arrays[:n], r.elements[:n]} }

func (w *elementWalk) each(take func(run elementRun, values *vector.Vector) error) error {
	captured := w.captured()
	full := elementRun{w.newSelection(vector.BatchRows), w.newSelection(vector.BatchRows)}
	most, before := vector.BatchRows, w.inUse
	for array, element := int32(0), int32(0); ; w.inUse = before {
		run := w.runFrom(array, element, full.first(most))
		if len(run.arrays) == 0 {
			return nil
		}
		inner := w.batchOf(run, captured)
		run = run.first(inner.Len)
		values, err := w.eval(w.body, inner, nil)
		// An element after the one that settles its array must not fail it.
		mayPassAlone := NeedsFewerRows(err) || w.isSettled != nil && errors.Is(err, fault.ErrValue)
		if mayPassAlone && inner.Len > 1 {
			most = inner.Len / 2
			continue
		}
		if err == nil {
			err = take(run, values)
		}
		if err != nil {
			return err
		}
		array, element = run.arrays[inner.Len-1], run.elements[inner.Len-1]+1
	}
}

// captured returns the outer batch's columns that the body may read, the elements of lambdas around it too.
func (w *elementWalk) captured() []int {
	columns := ColumnsOf(w.body)
	for i := range w.lambdaDepth - 1 {
		columns = append(columns, len(w.outer.Columns)-1-i)
	}
	return columns
}

// runFrom fills room with the elements from one on.
func (w *elementWalk) runFrom(array, element int32, room elementRun) elementRun {
	n := 0
	for ; int(array) < w.arrays.Len && n < len(room.arrays); array++ {
		if w.arrays.IsNull(int(array)) || w.isSettled != nil && w.isSettled(array) {
			continue
		}
		end := int32(w.arrays.Offsets[array+1])
		for element = max(element, int32(w.arrays.Offsets[array])); element < end && n < len(room.arrays); element++ {
			room.arrays[n], room.elements[n] = array, element
			n++
		}
	}
	return room.first(n)
}

// batchOf returns the batch for as many of a run's elements as there is room for.
func (w *elementWalk) batchOf(run elementRun, captured []int) *vector.Batch {
	owners := w.newSelection(len(run.arrays))
	for i, array := range run.arrays {
		owners[i] = w.rows[array]
	}
	repeated := new(vector.Batch)
	for _, column := range captured {
		repeated.Columns = append(repeated.Columns, w.outer.Columns[column])
	}
	owners = repeated.LeadingWithin(owners, maxBatchBytes)
	inner := &vector.Batch{Len: len(owners), Columns: make([]*vector.Vector, len(w.outer.Columns)+1)}
	for _, column := range captured {
		inner.Columns[column] = w.taken(w.outer.Columns[column], owners)
	}
	inner.Columns[len(w.outer.Columns)] = w.taken(w.arrays.Children[0], run.elements[:inner.Len])
	return inner
}

func (ev *Evaluator) taken(source *vector.Vector, rows []int32) *vector.Vector {
	v := ev.newVector(source.Type)
	v.Take(source, rows)
	return v
}

func (ev *Evaluator) evalEach(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	arrays, err := ev.eval(e.Args[0], b, rows)
	if err != nil {
		return err
	}
	var starts *vector.Vector
	if e.Name == reduction {
		if starts, err = ev.eval(e.Args[2], b, rows); err != nil {
			return err
		}
	}
	ev.lambdaDepth++
	defer func() { ev.lambdaDepth-- }()
	walk := &elementWalk{Evaluator: ev, body: e.Args[1].Args[0], arrays: arrays, outer: b, rows: ev.copyOf(b, rows)}
	if starts != nil {
		return fault.Place(walk.reduce(out, starts), e.Span)
	}
	if e.Type.Kind == types.List {
		return fault.Place(walk.collect(out, e.Name == Filter), e.Span)
	}
	return walk.match(out, e.Name)
}

// collect makes arrays of the body's values or, if filtering, of the elements for which it is true.
func (w *elementWalk) collect(out *vector.Vector, filtering bool) error {
	elements := out.Children[0]
	if !filtering {
		elements.Reserve(w.arrays.Children[0].Len)
	}
	err := w.each(func(run elementRun, values *vector.Vector) error {
		for i, array := range run.arrays {
			for out.Len < int(array) {
				out.EndRow()
			}
			if !filtering {
				elements.AppendRow(values, i)
			} else if !values.IsNull(i) && values.Ints[i] != 0 {
				elements.AppendRow(w.arrays.Children[0], int(run.elements[i]))
			}
		}
		return CheckGrowth(out, -w.arrays.Size())
	})
	for out.Len < w.arrays.Len {
		out.EndRow()
	}
	out.Nulls = append(out.Nulls, w.arrays.Nulls...)
	return err
}

// match gives any_match, all_match or none_match: NULL if no element decides and the body is NULL for one.
func (w *elementWalk) match(out *vector.Vector, name string) error {
	decisive, decided := types.Bool(name != AllMatch), types.Bool(name == AnyMatch)
	out.Fill(boolean, types.Value{Int: 1 - decided}, w.arrays.Len)
	nulls := out.NullFlags()
	copy(nulls, w.arrays.Nulls)
	w.isSettled = func(array int32) bool { return out.Ints[array] == decided }
	return w.each(func(run elementRun, values *vector.Vector) error {
		for i, array := range run.arrays {
			if values.IsNull(i) {
				nulls[array] = !w.isSettled(array)
			} else if values.Ints[i] == decisive {
				out.Ints[array], nulls[array] = decided, false
			}
		}
		return nil
	})
}
