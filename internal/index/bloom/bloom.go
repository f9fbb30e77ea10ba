// Package bloom is the kind of index that finds whole values. It keeps a Bloom filter for each stripe,
// and a looser one for each row group.
package bloom

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/index"
)

const name = "bloom"

// Kind is the index.Kind of USING bloom.
type Kind struct {
	index.WholeValues
	options hindex.FilterOptions
}

// Default has the properties of an index without WITH.
var Default = Kind{options: hindex.DefaultFilterOptions()}

// Name returns the word after USING.
func (Kind) Name() string { return name }

// Structure is that of filters.
func (Kind) Structure() hindex.Structure { return hindex.BloomFilters }

// Parameters returns the stored form of the properties.
func (k Kind) Parameters() hindex.Parameters { return hindex.Parameters{FilterOptions: k.options} }

// Restore is the inverse of Parameters.
func (Kind) Restore(stored hindex.Parameters) (index.Kind, bool) {
	return Kind{options: stored.FilterOptions}, stored.Number == 0
}

// Recipe is part of the index format.
func (k Kind) Recipe(expression string) string {
	recipe := fmt.Sprintf("%v %t", k.options.FPP, k.options.RowGroups)
	if expression != "" {
		recipe += " " + expression + " 0"
	}
	return recipe
}

// Properties returns the settings in WITH.
func (k Kind) Properties() []index.Property {
	const flag = "true or false"
	return []index.Property{
		{Name: "bloom.fpp", Value: fmt.Sprint(k.options.FPP), Expected: "a number above 0 and below 1", Set: k.withFPP},
		{Name: "bloom.mmapEnabled", Value: strconv.FormatBool(k.options.Mmap), Expected: flag, Set: k.withMmap},
		{Name: "bloom.rowGroups", Value: strconv.FormatBool(k.options.RowGroups), Expected: flag, Set: k.withRowGroups},
		{Name: "level", Expected: "stripe", Set: k.withLevel},
		{Name: "autoload", Expected: flag, Set: k.withAutoload},
	}
}

func (k Kind) withFPP(value string) (index.Kind, bool) {
	fpp, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	k.options.FPP = fpp
	return k, err == nil && fpp > 0 && fpp < 1
}

func (k Kind) withMmap(value string) (_ index.Kind, isValid bool) {
	k.options.Mmap, isValid = parseFlag(value)
	return k, isValid
}

func (k Kind) withRowGroups(value string) (_ index.Kind, isValid bool) {
	k.options.RowGroups, isValid = parseFlag(value)
	return k, isValid
}

func (k Kind) withLevel(value string) (index.Kind, bool) {
	return k, strings.EqualFold(value, "stripe")
}

// withAutoload changes nothing: no index is loaded ahead, so both values mean the same.
func (k Kind) withAutoload(value string) (index.Kind, bool) {
	_, isValid := parseFlag(value)
	return k, isValid
}

func parseFlag(value string) (flag, isValid bool) {
	flag = strings.EqualFold(value, "true")
	return flag, flag || strings.EqualFold(value, "false")
}
