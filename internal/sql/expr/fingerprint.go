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

// An index on an expression stores its Fingerprint and its Footing, and is trusted only while both are the same.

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
	text.WriteString(":" + e.Type.String())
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

// revisions counts, for a function or an operator, the releases that have changed one of its results.
var revisions = map[string]int{
	"regexp_like": 1, "regexp_extract": 1, "regexp_extract_all": 1, "regexp_replace": 1, "regexp_split": 1,
	"exp": 1, "ln": 1, "log10": 1, "power": 1, "pow": 1, "round": 1,
	atTimeZone: 1, "from_iso8601_timestamp": 1, "date_parse": 1, "date_format": 1, textToTimestamp: 1, instantToText: 1,
}

// The conversions that have revisions of their own, so that an index on another cast is not outdated with them.
const (
	textToTimestamp = "text to timestamp"
	instantToText   = "instant to text"
)

// revisionName returns the name that a call has in revisions.
func (e *Expr) revisionName() string {
	isCast := e.IsCall("cast") || e.IsCall("try_cast")
	switch {
	case isCast && e.Args[0].Type.IsText() && e.Type.Kind == types.Timestamp:
		return textToTimestamp
	case isCast && e.Args[0].Type.Instant && e.Type.IsText(), e.IsCall("array_join") && e.Args[0].Type.Fields[0].Type.Instant:
		return instantToText
	default:
		return e.Name
	}
}

// The functions whose results rest on more than this package.
var (
	onUnicode = []string{
		"lower", "upper", "trim", "ltrim", "rtrim", "normalize",
		"regexp_like", "regexp_extract", "regexp_extract_all", "regexp_replace", "regexp_split",
	}
	onZones = []string{atTimeZone, "at_timezone", withTimeZone, textToTimestamp}
	onGo    = []string{"url_extract_host", "url_extract_path", "url_extract_query", "url_extract_parameter", "exp", "ln", "log10", "power", "pow"}
)

// Versions names the versions of all else that decides e's values: functions, case tables and time zones.
func (e *Expr) Versions() string {
	var parts []string
	e.Walk(func(part *Expr) {
		name := part.revisionName()
		switch {
		case part.Op == OpColumn && hasTimestamp(part.Type), part.Op == OpConstant && part.Type.Instant && part.Value.Wide.Zone().IsRegion():
			parts = append(parts, zone.Release())
		case part.Op != OpCall && part.Op != OpTest && part.Op != OpEach:
			return
		case slices.Contains(onZones, name):
			parts = append(parts, zone.Release())
		case slices.Contains(onUnicode, part.Name):
			parts = append(parts, "unicode "+unicode.Version+" "+norm.Version)
		case slices.Contains(onGo, part.Name):
			parts = append(parts, version.Lang(runtime.Version())+" "+runtime.GOARCH)
		}
		if revision := revisions[name]; revision > 0 && part.Op != OpColumn {
			parts = append(parts, fmt.Sprint(name, " ", revision))
		}
	})
	slices.Sort(parts)
	return strings.Join(slices.Compact(parts), ", ")
}

// hasTimestamp reports whether a stored value of type t may be read by the rules of its writer's time zone.
func hasTimestamp(t *types.Type) bool {
	return t.Kind == types.Timestamp || slices.ContainsFunc(t.Fields, func(f types.Field) bool { return hasTimestamp(f.Type) })
}
