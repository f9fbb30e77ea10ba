package hindex

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/fault"
)

// Definition is what CREATE INDEX said.
type Definition struct {
	Name  string
	Table string // as it is shown
	// Location is the table's path, relative to the warehouse if it lies within it.
	Location string
	Column   []string // a column, and the fields that lead into it
	Properties
	// Scope says which partitions are covered: the last rule that matches a partition decides.
	Scope []Rule
}

// Rule adds or drops the partitions for which a SQL condition is true. The empty condition is true of all.
type Rule struct {
	Drop      bool
	Condition string
}

// Properties are the settings in WITH.
type Properties struct {
	FPP             float64
	Mmap, RowGroups bool
}

// DefaultProperties returns the settings of an index without WITH.
func DefaultProperties() Properties { return Properties{FPP: 0.001, Mmap: true, RowGroups: true} }

var propertyKeys = []string{"bloom.fpp", "bloom.mmapEnabled", "bloom.rowGroups", "level", "autoload"}

// Set applies one entry of WITH. An unknown key is a fault.ErrNotFound.
func (p *Properties) Set(key, value string) error {
	flag := strings.EqualFold(value, "true")
	valid, wanted := flag || strings.EqualFold(value, "false"), "true or false"
	switch strings.ToLower(key) {
	case "bloom.fpp":
		fpp, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
		p.FPP, valid, wanted = fpp, err == nil && fpp > 0 && fpp < 1, "a number above 0 and below 1"
	case "bloom.mmapenabled":
		p.Mmap = flag
	case "bloom.rowgroups":
		p.RowGroups = flag
	case "level":
		valid, wanted = strings.EqualFold(value, "stripe"), "stripe"
	case "autoload": // nothing is loaded ahead, so both values mean the same
	default:
		hint := cmp.Or(fault.Suggest(key, propertyKeys), "; the properties are "+strings.Join(propertyKeys, ", "))
		return fault.New(fault.ErrNotFound, "unknown property %q%s", key, hint)
	}
	if !valid {
		return fault.New(fault.ErrValue, "%s must be %s, not '%s'", key, wanted, fault.Shorten(value))
	}
	return nil
}

// Listed returns the settings as SHOW INDEX gives them.
func (p Properties) Listed() string {
	return fmt.Sprintf("bloom.fpp=%v, bloom.mmapEnabled=%t, bloom.rowGroups=%t", p.FPP, p.Mmap, p.RowGroups)
}

// recipe is the part of a definition that decides what filters hold. Segments with the same one are interchangeable.
func (d *Definition) recipe() string {
	return fmt.Sprintf("%q %q %v %t", d.Location, d.Column, d.FPP, d.RowGroups)
}

// Entry is an index as the registry lists it.
type Entry struct {
	Definition
	id         string // names its folder, and stays through a rename
	generation int    // counts its commits
	manifest   string
}

func (e *Entry) encode(out *encoder) {
	out.text(e.id)
	out.count(e.generation)
	for _, text := range []string{e.manifest, e.Name, e.Table, e.Location} {
		out.text(text)
	}
	out.texts(e.Column)
	out.numbers(int64(math.Float64bits(e.FPP)))
	out.flag(e.Mmap)
	out.flag(e.RowGroups)
	out.count(len(e.Scope))
	for _, rule := range e.Scope {
		out.flag(rule.Drop)
		out.text(rule.Condition)
	}
}

func decodeEntry(in *decoder) *Entry {
	e := &Entry{id: in.text(), generation: in.below(math.MaxInt32), manifest: in.text()}
	e.Name, e.Table, e.Location, e.Column = in.text(), in.text(), in.text(), in.texts()
	e.Properties = Properties{math.Float64frombits(uint64(in.number())), in.flag(), in.flag()}
	for range in.count() {
		e.Scope = append(e.Scope, Rule{in.flag(), in.text()})
	}
	_, ownFile := generationOf(e.manifest)
	in.require(isID(e.id) && ownFile && len(e.Column) > 0 && e.FPP > 0 && e.FPP < 1)
	return e
}

func (e *Entry) encoded() string {
	var out encoder
	e.encode(&out)
	return string(out.data)
}
