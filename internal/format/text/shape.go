package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

// kinds is a set of the kinds of JSON values, without null. Indexes store the numbers.
type kinds uint16

const (
	boolean      kinds = 1 << iota
	smallInteger       // a double holds it exactly
	longInteger        // a bigint does
	wideInteger        // a decimal does
	hugeNumber         // only text does
	fraction
	quoted
	object
	array
)

// mostMembers is how many different keys the objects in one place may have, and still be rows.
const mostMembers = 500

// shape sums up the values in one place of JSON rows. The shapes of files merge into what one file with all their rows would have.
type shape struct {
	Kinds kinds `json:"k,omitempty"`
	// Members are those of the objects. Values takes their place once they are too many.
	Members  []*member `json:"m,omitempty"`
	Values   *shape    `json:"v,omitempty"`
	Elements *shape    `json:"e,omitempty"`
	// RepeatedOn is the first line on which one object has two values for this place.
	RepeatedOn int64 `json:"r,omitempty"`

	positions map[string]int // among Members, by folded key; only while the shape is being made
}

// member is the values under one key, in any letter case.
type member struct {
	// Key is as it was first spelled. It need not be UTF-8.
	Key []byte `json:"n"`
	shape

	// lastObject and lastValue are the number of the object that had the key last, and where its value is.
	lastObject int64
	lastValue  span
}

func (m *member) folded() string { return strings.ToLower(string(m.Key)) }

// positionOf adds a member if there is none with the key.
func (s *shape) positionOf(key []byte) (position int, isNew bool) {
	folded := strings.ToLower(string(key))
	if position, isKnown := s.positions[folded]; isKnown {
		return position, false
	}
	if s.positions == nil {
		s.positions = map[string]int{}
	}
	s.positions[folded] = len(s.Members)
	s.Members = append(s.Members, &member{Key: slices.Clone(key)})
	return len(s.Members) - 1, true
}

// memberShape returns nil if no object has had the key.
func (s *shape) memberShape(folded string) *shape {
	at := slices.IndexFunc(s.Members, func(m *member) bool { return m.folded() == folded })
	if at < 0 {
		return s.Values
	}
	return &s.Members[at].shape
}

// mapValues returns the shape of the values under all keys.
func (s *shape) mapValues() *shape {
	values := new(shape)
	values.add(s.Values)
	for _, m := range s.Members {
		values.add(&m.shape)
	}
	values.RepeatedOn = 0 // a map has room for both
	return values
}

func (s *shape) becomeMap() { s.Values, s.Members, s.positions = s.mapValues(), nil, nil }

// add merges another shape, which may be nil, into s.
func (s *shape) add(other *shape) {
	if other == nil {
		return
	}
	s.Kinds |= other.Kinds
	s.RepeatedOn = cmp.Or(s.RepeatedOn, other.RepeatedOn)
	if other.Elements != nil {
		s.elements().add(other.Elements)
	}
	if s.Values != nil || other.Values != nil {
		if s.Values == nil {
			s.becomeMap()
		}
		s.Values.add(other.mapValues())
		return
	}
	for _, m := range other.Members {
		position, _ := s.positionOf(m.Key)
		s.Members[position].add(&m.shape)
	}
	if len(s.Members) > mostMembers {
		s.becomeMap()
	}
}

func (s *shape) elements() *shape {
	if s.Elements == nil {
		s.Elements = new(shape)
	}
	return s.Elements
}

// memberCount counts those at any depth.
func (s *shape) memberCount() int {
	if s == nil {
		return 0
	}
	count := len(s.Members) + s.Values.memberCount() + s.Elements.memberCount()
	for _, m := range s.Members {
		count += m.memberCount()
	}
	return count
}

// sqlType returns the narrowest type that holds all the values exactly.
func (s *shape) sqlType() *types.Type {
	isWithin := func(allowed kinds) bool { return s.Kinds&^allowed == 0 }
	switch {
	case s == nil || s.Kinds == 0:
		return types.Of(types.Unknown)
	case isWithin(boolean):
		return types.Of(types.Boolean)
	case isWithin(smallInteger | longInteger):
		return types.Of(types.BigInt)
	case isWithin(smallInteger | longInteger | wideInteger):
		return types.DecimalOf(types.MaxPrecision, 0)
	case isWithin(smallInteger | fraction):
		return types.Of(types.Double)
	case isWithin(array):
		return types.ListOf(s.Elements.sqlType())
	case !isWithin(object):
		return types.Of(types.Varchar)
	case len(s.Members) == 0:
		return &types.Type{Kind: types.Map, Fields: []types.Field{{Type: types.Of(types.Varchar)}, {Type: s.Values.sqlType()}}}
	}
	row := &types.Type{Kind: types.Struct}
	for _, m := range s.Members {
		row.Fields = append(row.Fields, types.Field{Name: string(m.Key), Type: m.sqlType()})
	}
	return row
}
