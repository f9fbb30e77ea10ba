package expr

import (
	"iter"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
)

// Member is a constant in the list of an IN, or in VALUES.
type Member struct {
	Type  *types.Type
	Value types.Value
	Span  fault.Span
}

// Members is a list of constants, which can be read any number of times.
type Members struct {
	Count int
	// TextBytes is the length of all their texts together.
	TextBytes int
	All       iter.Seq[Member]
}

// MembersAt returns member(0), ..., member(count-1).
func MembersAt(count int, member func(int) Member) Members {
	return Members{Count: count, All: func(yield func(Member) bool) {
		for i := range count {
			if !yield(member(i)) {
				return
			}
		}
	}}
}

// In returns value IN (members), which takes its memory from a budget unless that is nil.
func In(value *Expr, members Members, budget *memory.Budget, span fault.Span) (*Expr, error) {
	value, common, err := typeOfIn(value, members, span)
	if err != nil {
		return nil, err
	}
	if members.Count == 0 {
		return Constant(boolean, types.Value{}, span), nil
	}
	own := value.Type
	narrow := common.IsExact() && own.IsExact() || own.IsTime() && !own.Instant
	if !narrow {
		value = promoteToCompare(value, common)
	}
	hasNull := false
	// values gives those that value can equal, in its type.
	values := func(yield func(types.Value) bool) {
		for m := range members.All {
			if startsKey(m.Type, m.Value, own) {
				continue // no folder's text is so short
			}
			m, _ = m.beside(own)
			match := types.MatchOne
			switch {
			case m.Value.Null:
				hasNull, match = true, types.MatchNone
			case narrow:
				m.Value, match = types.Narrow(m.Value, m.Type, own)
			default:
				m.Value, _ = promoteValue(m.Value, m.Type, common)
			}
			if match == types.MatchOne && !isNaN(common, m.Value) && !yield(m.Value) {
				return
			}
		}
	}
	if size := members.Count*bytesPerMember + members.TextBytes; budget.IsComfortable(size) {
		if err := budget.Take(size); err != nil {
			return nil, err
		}
		all := slices.AppendSeq(make([]types.Value, 0, members.Count), values)
		return membership(value, all, hasNull, span), nil
	}
	among, err := longMembership(value, values, members.Count, budget, span)
	if err != nil || !hasNull {
		return among, err
	}
	return Operator(OrName, span, among, Null(span))
}

func (m Member) beside(t *types.Type) (_ Member, err error) {
	switch {
	case hasRoundedCell(m.Type) && t.IsText():
		_, err = checkTextCell(m.Value, m.Type, t)
	case !isQuoted(m.Type, t):
	case m.Type.IsCell():
		m, err = m.cellBeside(t)
	case m.Type.Key != nil:
		to := readingOf(m.Type.Key, t)
		m.Value, err = parseKey(m.Value, m.Type, to)
		m.Type = to
	default:
		m.Type, m.Value, err = readAs(m.Value, t)
	}
	return m, fault.Place(err, m.Span)
}

// typeOfIn returns value adapted to the members, and the type in which they are compared.
func typeOfIn(value *Expr, members Members, span fault.Span) (_ *Expr, common *types.Type, err error) {
	for m := range members.All {
		if m.Type.Kind != types.Unknown && m.Type.Kind != types.Varchar {
			if value, err = adapt(value, m.Type); err != nil {
				return nil, nil, err
			}
			break
		}
	}
	value = CheckedText(value)
	common = value.Type
	if common.Layout() == types.Nested {
		return nil, nil, fault.At(span, fault.ErrUnsupported, "IN is not supported for values of type %s", common.Kind)
	}
	for m := range members.All {
		if startsKey(m.Type, m.Value, value.Type) {
			continue
		}
		m, err := m.beside(value.Type)
		if err != nil {
			return nil, nil, err
		}
		if common = types.Common(common, m.Type); common == nil {
			return nil, nil, fault.At(m.Span, fault.ErrInvalid, "cannot look for %s among values of type %s", value.Type, m.Type)
		}
	}
	return value, common, nil
}

func membership(operand *Expr, values []types.Value, hasNull bool, span fault.Span) *Expr {
	dropZones(operand.Type, values)
	compare := func(a, b types.Value) int { return types.Compare(operand.Type, a, b) }
	slices.SortFunc(values, compare)
	values = slices.CompactFunc(values, func(a, b types.Value) bool { return compare(a, b) == 0 })
	return fold(&Expr{
		Op: OpTest, Name: "in", Type: boolean, Args: []*Expr{operand}, Span: span,
		Values: values, HasNull: hasNull, match: matchAmong(operand.Type, values),
	})
}

// test compares an operand with one constant of its type or, for "in", with any number.
func test(name string, operand *Expr, span fault.Span, values ...types.Value) *Expr {
	if name == "in" {
		return membership(operand, values, false, span)
	}
	dropZones(operand.Type, values)
	return fold(&Expr{
		Op: OpTest, Name: name, Type: boolean, Args: []*Expr{operand}, Span: span,
		Values: values, match: matchCompared(operand.Type, outcomesOf(name), values[0]),
	})
}

// dropZones leaves the constants of a test only their instants, so that whatever prunes by them need not know of zones.
func dropZones(t *types.Type, values []types.Value) {
	for i := 0; t.Instant && i < len(values); i++ {
		values[i].Wide = values[i].Wide.InUTC()
	}
}

// MergeEqualities turns the terms of each OR in e that test one column for equality into one IN.
func MergeEqualities(e *Expr) *Expr {
	return e.Rewrite(func(part *Expr) *Expr {
		if part.Op != OpOr {
			return nil
		}
		merged := *part
		merged.Args = mergeTerms(part.Args)
		for i, term := range merged.Args {
			merged.Args[i] = MergeEqualities(term)
		}
		if len(merged.Args) == 1 {
			return merged.Args[0]
		}
		return &merged
	})
}

func mergeTerms(terms []*Expr) []*Expr {
	type subject struct {
		column  int
		as      types.Kind
		scale   int
		instant bool
	}
	var merged []*Expr
	place, members := map[subject]int{}, map[int][]*Expr{}
	for _, term := range terms {
		if term.Op != OpTest || term.Name != "=" && term.Name != "in" || term.Args[0].Operand().Op != OpColumn {
			merged = append(merged, term)
			continue
		}
		operand := term.Args[0]
		key := subject{operand.Operand().Column, operand.Type.Kind, operand.Type.Scale, operand.Type.Instant}
		if _, seen := place[key]; !seen {
			place[key], merged = len(merged), append(merged, term)
		}
		members[place[key]] = append(members[place[key]], term)
	}
	for at, tests := range members {
		if len(tests) == 1 {
			continue
		}
		var values []types.Value
		hasNull := false
		for _, t := range tests {
			values, hasNull = append(values, t.Values...), hasNull || t.HasNull
		}
		merged[at] = membership(tests[0].Args[0], values, hasNull, tests[0].Span)
	}
	return merged
}
