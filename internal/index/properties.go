package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
)

// Property is a setting in WITH.
type Property struct {
	Name string
	// Value is how SHOW INDEX lists it. It is empty for a property that is accepted, but changes nothing.
	Value string
	// Expected describes the valid values, as in "true or false".
	Expected string
	// Set returns the kind with another value for the property.
	Set func(value string) (_ Kind, isValid bool)
}

const freshness = "freshness"

// SetProperty applies one entry of WITH. An unknown name is a fault.ErrNotFound.
func SetProperty(d *hindex.Definition, name, value string) error {
	if strings.EqualFold(name, freshness) {
		if !d.SetFreshness(strings.ToLower(value)) {
			return badValue(name, "folders, strict or mtime", value)
		}
		return nil
	}
	kind := KindOf(d)
	for _, property := range kind.Properties() {
		if !strings.EqualFold(name, property.Name) {
			continue
		}
		changed, isValid := property.Set(value)
		if !isValid {
			return badValue(name, property.Expected, value)
		}
		d.Kind = changed
		return nil
	}
	return unknownProperty(kind, name)
}

func badValue(name, expected, value string) error {
	return fault.New(fault.ErrValue, "%s must be %s, not '%s'", name, expected, fault.Shorten(value))
}

// unknownProperty names last those that change nothing.
func unknownProperty(kind Kind, name string) error {
	var effective, ignored []string
	for _, property := range kind.Properties() {
		if property.Value != "" {
			effective = append(effective, property.Name)
		} else {
			ignored = append(ignored, property.Name)
		}
	}
	known := slices.Concat(effective, []string{freshness}, ignored)
	hint := cmp.Or(fault.Suggest(name, known), "; the properties of "+kind.Name()+" are "+strings.Join(known, ", "))
	return fault.New(fault.ErrNotFound, "unknown property %q%s", name, hint)
}

// ListProperties returns the properties as SHOW INDEX gives them.
func ListProperties(d *hindex.Definition) string {
	var listed []string
	for _, property := range KindOf(d).Properties() {
		if property.Value != "" {
			listed = append(listed, property.Name+"="+property.Value)
		}
	}
	if d.Freshness() != hindex.StrictFreshness {
		listed = append(listed, freshness+"="+d.Freshness())
	}
	return strings.Join(listed, ", ")
}
