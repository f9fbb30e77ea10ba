package expr

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Evaluator holds the buffers with which one goroutine evaluates expressions.
// Its results are valid until Reset. The zero value is ready for use.
//
// A selection is the ascending rows of a batch that are wanted; nil is all of them. Only a column
// reference looks at it, and gathers those rows, so every kernel runs over whole vectors.
type Evaluator struct {
	vectors      []*vector.Vector
	selections   [][]int32
	inUse        usage
	dictionaries map[*Expr]*dictionaryWork
	lambdaDepth  int
}

type usage struct{ vectors, selections int }

// Reset lets the buffers of earlier results be used again.
func (ev *Evaluator) Reset() { ev.inUse = usage{} }

// Forget drops what is known of expressions, before the evaluator serves another statement.
func (ev *Evaluator) Forget() { ev.dictionaries = nil }

func (ev *Evaluator) newVector(t *types.Type) *vector.Vector {
	if ev.inUse.vectors == len(ev.vectors) {
		ev.vectors = append(ev.vectors, new(vector.Vector))
	}
	v := ev.vectors[ev.inUse.vectors]
	ev.inUse.vectors++
	v.Reset(t)
	return v
}

// newSelection returns n arbitrary rows. It is never nil.
func (ev *Evaluator) newSelection(n int) []int32 {
	if ev.inUse.selections == len(ev.selections) {
		ev.selections = append(ev.selections, []int32{})
	}
	slot := &ev.selections[ev.inUse.selections]
	ev.inUse.selections++
	*slot = vector.Resize(*slot, n)
	return *slot
}

// copyOf returns a selection that the caller may change.
func (ev *Evaluator) copyOf(b *vector.Batch, rows []int32) []int32 {
	own := ev.newSelection(count(b, rows))
	copy(own, rows)
	if rows == nil {
		for i := range own {
			own[i] = int32(i)
		}
	}
	return own
}

func count(b *vector.Batch, rows []int32) int {
	if rows == nil {
		return b.Len
	}
	return len(rows)
}

// Eval returns the value of e in each row of b. The result may be one of b's own columns.
func (ev *Evaluator) Eval(e *Expr, b *vector.Batch) (*vector.Vector, error) {
	return ev.eval(e, b, nil)
}

func (ev *Evaluator) eval(e *Expr, b *vector.Batch, rows []int32) (*vector.Vector, error) {
	if e.Op == OpColumn || e.Op == OpVariable {
		return ev.column(e, b, rows), nil
	}
	out := ev.newVector(e.Type)
	defer func(before usage) { ev.inUse = before }(ev.inUse)
	switch e.Op {
	case OpConstant:
		out.Fill(e.Type, e.Value, count(b, rows))
		return out, checkRepeats(len(e.Value.Text), out.Len)
	case OpTry:
		return out, ev.evalTry(out, e.Args[0], b, ev.copyOf(b, rows))
	case OpEach:
		return out, ev.evalEach(out, e, b, rows)
	case OpTest:
		return out, ev.evalTest(out, e, b, rows)
	case OpAnd, OpOr:
		return out, ev.evalLogic(out, e, b, rows)
	case OpCase, OpCoalesce:
		return out, ev.evalChoice(out, e, b, rows)
	}
	if len(e.Args)*count(b, rows) > valuesAtOnce && count(b, rows) > 1 {
		return out, ev.evalInParts(out, e, b, rows)
	}
	args := make([]*vector.Vector, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = ev.eval(arg, b, rows); err != nil {
			return nil, err
		}
	}
	if ev.callOnDictionary(out, e, args) {
		return out, nil
	}
	if err := e.kernel(out, args); err != nil {
		return nil, fault.Place(err, e.Span)
	}
	return out, nil
}

// evalInParts evaluates a call of very many arguments for a few rows at a time.
func (ev *Evaluator) evalInParts(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	all := ev.copyOf(b, rows)
	before := ev.inUse
	for part := range slices.Chunk(all, max(1, valuesAtOnce/len(e.Args))) {
		v, err := ev.eval(e, b, part)
		if err != nil {
			return err
		}
		out.AppendRange(v, 0, v.Len)
		ev.inUse = before
	}
	return nil
}

// column returns a column of the batch. The parameters of lambdas are its last ones.
func (ev *Evaluator) column(e *Expr, b *vector.Batch, rows []int32) *vector.Vector {
	position := e.Column
	if e.Op == OpVariable {
		position = len(b.Columns) - 1 - int(e.Value.Int)
	}
	if count(b, rows) == b.Len {
		return b.Columns[position]
	}
	return ev.taken(b.Columns[position], rows)
}

func (ev *Evaluator) evalTest(out *vector.Vector, e *Expr, b *vector.Batch, rows []int32) error {
	operand, err := ev.eval(e.Args[0], b, rows)
	if err != nil {
		return err
	}
	out.Extend(operand.Len)
	clear(out.Ints)
	for _, hit := range ev.test(e, operand) {
		out.Ints[hit] = 1
	}
	out.Nulls = append(out.Nulls, operand.Nulls...)
	if e.HasNull {
		nulls := out.NullFlags()
		for i, found := range out.Ints {
			nulls[i] = found == 0
		}
	}
	return nil
}

// test returns the positions in v for which the test e is true.
func (ev *Evaluator) test(e *Expr, v *vector.Vector) []int32 {
	hits := ev.newSelection(v.Len)
	n := 0
	if v.Dict == nil {
		n = e.match(v, hits)
	} else {
		passes := ev.testEntries(e, v.Dict)
		for i, code := range v.Ints {
			hits[n] = int32(i)
			n += int(passes[code])
		}
	}
	if len(v.Nulls) == 0 {
		return hits[:n]
	}
	kept := hits[:0]
	for _, hit := range hits[:n] {
		if !v.Nulls[hit] {
			kept = append(kept, hit)
		}
	}
	return kept
}

// Select returns those of a selection's rows for which e is true. The result is never nil.
func (ev *Evaluator) Select(e *Expr, b *vector.Batch, rows []int32) ([]int32, error) {
	before := ev.inUse
	hits, err := ev.selectAtOnce(e, b, rows)
	if !NeedsFewerRows(err) || count(b, rows) == 1 {
		return hits, err
	}
	ev.inUse = before
	all := ev.copyOf(b, rows)
	kept := ev.newSelection(len(all))[:0]
	before = ev.inUse
	for half := range slices.Chunk(all, (len(all)+1)/2) {
		hits, err := ev.Select(e, b, half)
		if err != nil {
			return nil, err
		}
		kept, ev.inUse = append(kept, hits...), before
	}
	return kept, nil
}

func (ev *Evaluator) selectAtOnce(e *Expr, b *vector.Batch, rows []int32) ([]int32, error) {
	if e.Op == OpAnd {
		return ev.selectAnd(e, b, rows)
	}
	operand := e
	if e.Op == OpTest {
		operand = e.Args[0]
	}
	v, err := ev.eval(operand, b, rows)
	if err != nil {
		return nil, err
	}
	var hits []int32
	if e.Op == OpTest {
		hits = ev.test(e, v)
	} else {
		hits = ev.newSelection(v.Len)[:0]
		for i, value := range v.Ints {
			if value != 0 && !v.IsNull(i) {
				hits = append(hits, int32(i))
			}
		}
	}
	if rows != nil {
		for i, hit := range hits {
			hits[i] = rows[hit]
		}
	}
	return hits, nil
}

func (ev *Evaluator) selectAnd(e *Expr, b *vector.Batch, rows []int32) ([]int32, error) {
	kept := ev.newSelection(count(b, rows))
	before := ev.inUse
	for _, term := range e.Args {
		hits, err := ev.Select(term, b, rows)
		if err != nil {
			return nil, err
		}
		rows, ev.inUse = kept[:copy(kept, hits)], before
		if len(rows) == 0 {
			break
		}
	}
	return rows, nil
}
