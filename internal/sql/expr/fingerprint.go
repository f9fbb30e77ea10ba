package expr

import (
	"fmt"
	"go/version"
	"math"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/zone"
)

// An index on an expression stores its Fingerprint and its Versions, and is trusted only while both are the same.

// Fingerprint returns a text that is the same for two expressions only if they compute alike.
// It is stored, so what it says of an expression must not change.
func (e *Expr) Fingerprint() string {
	var text strings.Builder
	e.writeFingerprint(&text)
	return text.String()
}

func (e *Expr) writeFingerprint(text *strings.Builder) {
	switch e.Op {
	case OpColumn:
		fmt.Fprintf(text, "#%d", e.Column)
	case OpVariable:
		fmt.Fprintf(text, "$%d", e.Value.Int)
	case OpConstant:
		writeValue(text, e.Type, e.Value)
	case OpLambda:
		text.WriteString("->")
	default:
		text.WriteString(e.Name)
	}
	text.WriteString(":" + e.Type.WithoutSubtypes().String())
	if e.Type.Key != nil {
		text.WriteString(" key")
	}
	for _, arg := range e.Args {
		text.WriteByte('(')
		arg.writeFingerprint(text)
		text.WriteByte(')')
	}
	for _, value := range e.Values {
		writeValue(text, e.Args[0].Type, value)
	}
	for _, token := range e.tokens() {
		fmt.Fprintf(text, "%q", token)
	}
	if e.HasNull {
		text.WriteString("null")
	}
}

func writeValue(text *strings.Builder, t *types.Type, v types.Value) {
	switch {
	case v.Null:
		text.WriteString("null")
	case t.IsFloat():
		fmt.Fprintf(text, "[%x]", math.Float64bits(v.Float))
	default:
		fmt.Fprintf(text, "%q", types.AppendText(nil, t, v))
	}
}

// Two conversions have revisions of their own, so that an index on another cast is not outdated with them.
const (
	textToTimestamp = "text to timestamp"
	instantToText   = "instant to text"
)

// versioned returns the properties of a call, and the name under which its revision is stored.
func (e *Expr) versioned() (name string, _ Properties) {
	isCast := e.IsCall("cast") || e.IsCall("try_cast")
	switch {
	case isCast && e.Args[0].Type.Subtype+e.Type.Subtype != "":
		return "cast from " + e.Args[0].Type.String() + " to " + e.Type.String(), Properties{Revision: 1}
	case isCast && e.Args[0].Type.IsText() && e.Type.Kind == types.Timestamp:
		return textToTimestamp, Properties{Traits: UsesZones, Revision: 1}
	case isCast && e.Args[0].Type.Instant && e.Type.IsText(), e.has(UsesCastOfElements) && e.Args[0].Type.Fields[0].Type.Instant:
		return instantToText, Properties{Revision: 1}
	case e.IsCall(AtTimeZone):
		return AtTimeZone, Properties{Traits: UsesZones, Revision: 1}
	default:
		return e.Name, e.properties
	}
}

// Versions names the versions of all else that decides e's values: functions, case tables and time zones.
func (e *Expr) Versions() string {
	var parts []string
	e.Walk(func(part *Expr) {
		name, properties := part.versioned()
		if properties.Traits&UsesZones != 0 || part.holdsZonedTime() {
			parts = append(parts, zone.Release())
		}
		if properties.Traits&UsesUnicode != 0 {
			parts = append(parts, "unicode "+unicode.Version+" "+norm.Version)
		}
		if properties.Traits&UsesGoLibrary != 0 {
			parts = append(parts, version.Lang(runtime.Version())+" "+runtime.GOARCH)
		}
		if properties.Revision > 0 {
			parts = append(parts, fmt.Sprint(name, " ", properties.Revision))
		}
	})
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), ", ")
}

// holdsZonedTime reports whether e is a column or a constant whose value depends on the rules of a time zone.
func (e *Expr) holdsZonedTime() bool {
	return e.Op == OpColumn && hasTimestamp(e.Type) || e.Op == OpConstant && e.Type.Instant && e.Value.Wide.Zone().IsRegion()
}

// hasTimestamp reports whether a stored value of type t may be read by the rules of its writer's time zone.
func hasTimestamp(t *types.Type) bool {
	return t.Kind == types.Timestamp || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return hasTimestamp(f.Type) })
}
