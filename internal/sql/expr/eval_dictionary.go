package expr

import (
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// dictionaryWork is what an evaluator knows of an expression on the entries of one dictionary.
type dictionaryWork struct {
	dictionary *vector.Vector
	passes     []uint8 // of a test

	// The rest are those of a call.
	rowsSeen int
	hasRun   bool
	results  *vector.Vector // nil if an entry failed, which may be one that no wanted row has
	nulls    []bool
	longest  int
}

func (ev *Evaluator) workOn(e *Expr, dictionary *vector.Vector) *dictionaryWork {
	known := ev.dictionaries[e]
	if known == nil {
		if ev.dictionaries == nil {
			ev.dictionaries = map[*Expr]*dictionaryWork{}
		}
		known = new(dictionaryWork)
		ev.dictionaries[e] = known
	}
	if known.dictionary != dictionary {
		*known = dictionaryWork{dictionary: dictionary, passes: known.passes[:0]}
	}
	return known
}

// testEntries returns the result of a test on each entry of a dictionary.
func (ev *Evaluator) testEntries(e *Expr, dictionary *vector.Vector) []uint8 {
	known := ev.workOn(e, dictionary)
	if len(known.passes) == 0 {
		known.passes = vector.Resize(known.passes, dictionary.Len)
		clear(known.passes)
		hits := ev.newSelection(dictionary.Len)
		for _, hit := range hits[:e.match(dictionary, hits)] {
			known.passes[hit] = 1
		}
	}
	return known.passes
}

// callOnDictionary fills out from the results for a dictionary's entries, if the one argument that varies has one.
func (ev *Evaluator) callOnDictionary(out *vector.Vector, e *Expr, args []*vector.Vector) (done bool) {
	varying := e.onlyVarying()
	if varying < 0 || args[varying].Dict == nil || e.seesNulls {
		return false
	}
	coded := args[varying]
	known := ev.workOn(e, coded.Dict)
	// A lookup wants fewer rows than the dictionary has entries.
	known.rowsSeen += coded.Len
	if !known.hasRun && known.rowsSeen >= coded.Dict.Len {
		known.run(e, varying)
	}
	if known.results == nil || checkRepeats(known.longest, coded.Len) != nil {
		return false
	}
	known.give(out, coded, ev.newSelection(coded.Len))
	return true
}

// onlyVarying returns the position of the one argument that is no constant, or -1.
func (e *Expr) onlyVarying() int {
	varying := -1
	for i, arg := range e.Args {
		if arg.Op == OpConstant {
			continue
		}
		if varying >= 0 {
			return -1
		}
		varying = i
	}
	return varying
}

func (w *dictionaryWork) run(e *Expr, varying int) {
	w.hasRun = true
	entries := *w.dictionary
	entries.Type = e.Args[varying].Type
	args := make([]*vector.Vector, len(e.Args))
	for i, arg := range e.Args {
		args[i] = &entries
		if i != varying {
			args[i] = new(vector.Vector)
			args[i].Fill(arg.Type, arg.Value, entries.Len)
		}
	}
	results := vector.New(e.Type)
	if e.kernel(results, args) != nil || results.Dict != nil {
		return
	}
	for entry := range results.Len {
		w.longest = max(w.longest, results.Footprint(entry, entry+1))
	}
	w.results, w.nulls = results, results.Nulls
	results.Nulls = nil
}

func (w *dictionaryWork) give(out, coded *vector.Vector, codes []int32) {
	if w.results.Type.Layout() == types.Bytes {
		out.Dict, out.Len = w.results, coded.Len
		out.Ints = append(out.Ints, coded.Ints...)
	} else {
		for row, code := range coded.Ints {
			codes[row] = int32(code)
		}
		out.Take(w.results, codes)
	}
	if len(w.nulls) == 0 && len(coded.Nulls) == 0 {
		return
	}
	nulls := out.NullFlags()
	for row, code := range coded.Ints {
		nulls[row] = coded.IsNull(row) || len(w.nulls) > 0 && w.nulls[code]
	}
}
