package hindex

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Definition is what CREATE INDEX said.
type Definition struct {
	Name  string
	Table string // as it is shown
	// Location is the table's path, relative to the warehouse if it lies within it.
	Location string
	// Column is a column, and the fields that lead into it. With an Expression, it is the first that this names.
	Column []string
	Properties
	// Scope says which partitions are covered: the last rule that matches a partition decides.
	Scope []Rule

	// Expression is the key as SQL, unless that is just Column.
	Expression string
	// MinLength is the length of the shortest text that an ngram index finds, and 0 for a bloom index.
	MinLength int
	// IgnoresInodes is freshness = 'mtime'.
	IgnoresInodes bool
	// TrustsFolders is freshness = 'folders'.
	TrustsFolders bool
	// Field stands for the columns in the key under any names, in a table whose columns have IDs.
	Field string
}

// The kinds of index.
const (
	bloomKind = "bloom"
	ngramKind = "ngram"
)

// The bounds of MinLength.
const leastMinLength, mostMinLength = 8, 64

// Kind returns the word after USING.
func (d *Definition) Kind() string {
	if d.MinLength > 0 {
		return ngramKind
	}
	return bloomKind
}

// Key returns the column or the expression, for people to read.
func (d *Definition) Key() string { return cmp.Or(d.Expression, strings.Join(d.Column, ".")) }

// Rule adds or drops the partitions for which a SQL condition is true. The empty condition is true of all.
type Rule struct {
	Drop      bool
	Condition string
}

// Properties are the settings in WITH that every bloom index has.
type Properties struct {
	FPP             float64
	Mmap, RowGroups bool
}

// DefaultProperties returns the settings of an index without WITH.
func DefaultProperties() Properties { return Properties{FPP: 0.001, Mmap: true, RowGroups: true} }

var propertyKeys = map[string][]string{
	bloomKind: {"bloom.fpp", "bloom.mmapEnabled", "bloom.rowGroups", "freshness", "level", "autoload"},
	ngramKind: {"ngram.minLength", "freshness"},
}

func unknownProperty(kind, key string) error {
	known := propertyKeys[kind]
	hint := cmp.Or(fault.Suggest(key, known), "; the properties of "+kind+" are "+strings.Join(known, ", "))
	return fault.New(fault.ErrNotFound, "unknown property %q%s", key, hint)
}

func checkProperty(valid bool, key, wanted, value string) error {
	if !valid {
		return fault.New(fault.ErrValue, "%s must be %s, not '%s'", key, wanted, fault.Shorten(value))
	}
	return nil
}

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
		return unknownProperty(bloomKind, key)
	}
	return checkProperty(valid, key, wanted, value)
}

// Set is that of Properties, for all the settings that this kind of index has.
func (d *Definition) Set(key, value string) error {
	if !slices.ContainsFunc(propertyKeys[d.Kind()], func(known string) bool { return strings.EqualFold(known, key) }) {
		return unknownProperty(d.Kind(), key)
	}
	switch strings.ToLower(key) {
	case "freshness":
		return checkProperty(d.setFreshness(strings.ToLower(value)), key, "folders, strict or mtime", value)
	case "ngram.minlength":
		d.MinLength, _ = strconv.Atoi(strings.TrimSpace(value))
		wanted := fmt.Sprintf("a whole number from %d to %d", leastMinLength, mostMinLength)
		return checkProperty(d.MinLength >= leastMinLength && d.MinLength <= mostMinLength, key, wanted, value)
	default:
		return d.Properties.Set(key, value)
	}
}

// Listed returns the settings as SHOW INDEX gives them.
func (p Properties) Listed() string {
	return fmt.Sprintf("bloom.fpp=%v, bloom.mmapEnabled=%t, bloom.rowGroups=%t", p.FPP, p.Mmap, p.RowGroups)
}

// Listed is that of Properties, for all the settings that this kind of index has.
func (d Definition) Listed() string {
	listed := d.Properties.Listed()
	if d.Kind() == ngramKind {
		listed = fmt.Sprintf("ngram.minLength=%d", d.MinLength)
	}
	if d.freshness() != strictFreshness {
		listed += ", freshness=" + d.freshness()
	}
	return listed
}

// The values of the property freshness.
const (
	strictFreshness  = "strict"
	mtimeFreshness   = "mtime"
	foldersFreshness = "folders"
)

func (d *Definition) freshness() string {
	switch {
	case d.IgnoresInodes:
		return mtimeFreshness
	case d.TrustsFolders:
		return foldersFreshness
	default:
		return strictFreshness
	}
}

func (d *Definition) setFreshness(value string) (isKnown bool) {
	d.IgnoresInodes = value == mtimeFreshness
	d.TrustsFolders = value == foldersFreshness
	return d.freshness() == value
}

// IsUnchanged reports whether a file of the given identity is the one that a record of this index describes.
func (d *Definition) IsUnchanged(record *File, now storage.Identity) bool {
	if d.IgnoresInodes && record.ETag == "" && now.ETag == "" {
		return record.Size == now.Size && record.ModTime == now.ModTime
	}
	return record.Same(now)
}

// recipe is the part of a definition that decides what filters hold. Segments with the same one are interchangeable.
func (d *Definition) recipe() string {
	column, expression := d.Column, d.Expression
	if d.Field != "" {
		// Names may change. What was computed of the fields is in each file's binding.
		column, expression = []string{d.Field}, ""
	}
	recipe := fmt.Sprintf("%q %q %v %t", d.Location, column, d.FPP, d.RowGroups)
	if d.Expression != "" || d.Kind() != bloomKind {
		recipe += fmt.Sprintf(" %q %d", expression, d.MinLength)
	}
	return recipe
}
