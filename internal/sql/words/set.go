package words

import (
	"cmp"
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Set is some values that are looked for in one pass. It is safe for concurrent use.
type Set struct {
	values []string
	texts  *textSearch
	// scalars has a *scalars for the name of each type so far.
	scalars sync.Map
}

// NewSet trims the values, and leaves out the blank and the repeated ones.
func NewSet(values ...string) *Set {
	s := new(Set)
	isKnown := map[string]bool{"": true}
	for _, value := range values {
		if value = strings.TrimSpace(value); !isKnown[value] {
			isKnown[value] = true
			s.values = append(s.values, value)
		}
	}
	s.texts = newTextSearch(s.values)
	return s
}

// Values returns those that NewSet has kept, in order. The caller must not change the slice.
func (s *Set) Values() []string { return s.values }

// ValuesAs returns those that a type which is neither text nor nested can hold. The caller must not change the slice.
func (s *Set) ValuesAs(t *types.Type) []types.Value { return s.scalarsOf(t).values }

func (s *Set) scalarsOf(t *types.Type) *scalars {
	name := t.String()
	known, isKnown := s.scalars.Load(name)
	if !isKnown {
		known, _ = s.scalars.LoadOrStore(name, newScalars(s.values, t))
	}
	return known.(*scalars)
}

// MayBeIn reports whether some value of a type has one of the set's.
func (s *Set) MayBeIn(t *types.Type) bool {
	switch t.Layout() {
	case types.Bytes:
		return len(s.values) > 0
	case types.Nested:
		return slices.ContainsFunc(t.Fields, func(f types.Field) bool { return s.MayBeIn(f.Type) })
	default:
		return len(s.ValuesAs(t)) > 0
	}
}

// Match says that a row has the value at a position among a set's Values.
type Match struct{ Row, Value int32 }

// Matches returns each match in a vector once, by row and then by value.
func (s *Set) Matches(v *vector.Vector) []Match {
	return inOrder(s.appendMatches(nil, v))
}

func inOrder(matches []Match) []Match {
	slices.SortFunc(matches, func(a, b Match) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.Value, b.Value)) })
	return slices.Compact(matches)
}

// appendMatches gives them in any order, and perhaps more than once.
func (s *Set) appendMatches(matches []Match, v *vector.Vector) []Match {
	before := len(matches)
	switch {
	case v.Len == 0:
	case v.Type.Layout() == types.Nested:
		matches = s.appendOfParts(matches, v)
	case v.Type.IsText():
		matches = s.texts.appendMatches(matches, v)
	case v.Type.Kind == types.Binary:
		// Many writers store text without saying so.
		matches = s.texts.appendMatches(matches, v)
		matches = deleteFrom(matches, before, func(m Match) bool { return !utf8.Valid(v.Bytes(int(m.Row))) })
		fallthrough
	default:
		matches = s.scalarsOf(v.Type).appendMatches(matches, v)
	}
	return deleteFrom(matches, before, func(m Match) bool { return v.IsNull(int(m.Row)) })
}

func deleteFrom(matches []Match, start int, isDeleted func(Match) bool) []Match {
	return matches[:start+len(slices.DeleteFunc(matches[start:], isDeleted))]
}

func (s *Set) appendOfParts(matches []Match, v *vector.Vector) []Match {
	before := len(matches)
	for _, child := range v.Children {
		matches = s.appendMatches(matches, child)
	}
	if v.Type.Kind != types.List && v.Type.Kind != types.Map {
		return matches
	}
	for i := before; i < len(matches); i++ {
		element := int(matches[i].Row)
		matches[i].Row = int32(sort.SearchInts(v.Offsets[:v.Len+1], element+1) - 1)
	}
	return deleteFrom(matches, before, func(m Match) bool { return m.Row < 0 || int(m.Row) >= v.Len })
}
