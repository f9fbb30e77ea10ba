package hindex

import (
	"math"
	"strings"
)

// Entry is an index as the registry lists it.
type Entry struct {
	Definition
	id         string // names its folder, and stays through a rename
	generation int    // counts its commits
	manifest   string
}

// envelope is an entry of any kind as it is stored. A release can carry one through without understanding its body.
type envelope struct {
	kind string
	id   string // empty if it has no folder
	name string
	body string
}

func (e envelope) encode(out *encoder) {
	for _, text := range []string{e.kind, e.id, e.name, e.body} {
		out.text(text)
	}
}

func decodeEnvelope(in *decoder) envelope {
	return envelope{in.text(), in.text(), in.text(), in.text()}
}

func (e *Entry) encode(out *encoder) {
	var body encoder
	body.count(e.generation)
	for _, text := range []string{e.manifest, e.Table, e.Location} {
		body.text(text)
	}
	body.texts(e.Column)
	parameters := e.Kind.Parameters()
	body.numbers(int64(math.Float64bits(parameters.FPP)))
	body.flag(parameters.Mmap)
	body.flag(parameters.RowGroups)
	body.count(len(e.Scope))
	for _, rule := range e.Scope {
		body.flag(rule.Drop)
		body.text(rule.Condition)
	}
	body.text(e.Expression)
	body.count(parameters.Number)
	body.text(e.Freshness())
	if e.Field != "" {
		body.text(fieldMark + e.Field)
	}
	if e.FirstLocation != "" {
		body.text(firstLocationMark + e.FirstLocation)
	}
	if e.NeedsCatalog {
		body.text(catalogMark)
	}
	envelope{e.Kind.Name(), e.id, e.Name, string(body.data)}.encode(out)
}

func (e *Entry) encoded() string {
	var out encoder
	e.encode(&out)
	return string(out.data)
}

// The marks begin the optional last texts of a body, to tell them from what a later release may add.
const (
	fieldMark         = "field "
	firstLocationMark = "moved "
	catalogMark       = "catalog"
)

// decodeOptional takes one of those texts, and reports whether it is known.
func (e *Entry) decodeOptional(text string) bool {
	switch {
	case strings.HasPrefix(text, fieldMark):
		e.Field = text[len(fieldMark):]
	case strings.HasPrefix(text, firstLocationMark):
		e.FirstLocation = text[len(firstLocationMark):]
	case text == catalogMark:
		e.NeedsCatalog = true
	default:
		return false
	}
	return true
}

// index returns nil for an entry of another kind, or with a field or a setting that only a later release knows.
func (e envelope) index(resolve KindResolver) *Entry {
	in := &decoder{rest: e.body}
	entry := &Entry{id: e.id, generation: in.below(math.MaxInt32), manifest: in.text()}
	entry.Name = e.name
	parameters := entry.decodeSettings(in)
	entry.Expression, parameters.Number = in.text(), in.below(math.MaxInt32)
	in.require(entry.SetFreshness(in.text()))
	for in.rest != "" && !in.broken {
		in.require(entry.decodeOptional(in.text()))
	}
	entry.Kind = resolve(e.kind, parameters)
	if entry.Kind == nil || in.broken || in.rest != "" {
		return nil
	}
	return entry
}

// decodeSettings reads the fields that all format versions have in one order.
func (e *Entry) decodeSettings(in *decoder) (parameters Parameters) {
	e.Table, e.Location, e.Column = in.text(), in.text(), in.texts()
	parameters.FilterOptions = FilterOptions{math.Float64frombits(uint64(in.number())), in.flag(), in.flag()}
	for range in.count() {
		e.Scope = append(e.Scope, Rule{in.flag(), in.text()})
	}
	_, ownFile := generationOf(e.manifest)
	in.require(isID(e.id) && ownFile && len(e.Column) > 0 && parameters.FPP > 0 && parameters.FPP < 1)
	return parameters
}

// kindOfVersion1 is that of all entries of format version 1, which stored no kind.
const kindOfVersion1 = "bloom"

// decodeEntry returns an index, or else nil and what stands in its place.
func (s *Store) decodeEntry(in *decoder) (*Entry, envelope) {
	if in.version > 1 {
		stored := decodeEnvelope(in)
		return stored.index(s.resolveKind), stored
	}
	e := &Entry{id: in.text(), generation: in.below(math.MaxInt32), manifest: in.text()}
	e.Name = in.text()
	e.Kind = s.resolveKind(kindOfVersion1, e.decodeSettings(in))
	in.require(e.Kind != nil)
	return e, envelope{}
}
