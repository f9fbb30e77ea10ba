package types

import (
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/zone"
)

// ParseDate reads year-month-day.
func ParseDate(text string) (int64, bool) {
	t, err := time.Parse("2006-1-2", text)
	return Day(t), err == nil
}

// ParseTimestamp reads a date with an optional time of day. A time with a zone is moved to UTC.
func ParseTimestamp(text string) (Int128, bool) {
	x, err := parseTimestamp(text, Of(Timestamp))
	return x.InUTC(), err == nil
}

// parseTimestampLiteral reads the text after TIMESTAMP, whose type has a time zone if the text names one.
// As in Trino, it refuses a time that the zone's clocks skip, which a cast moves on by the length of the gap.
func parseTimestampLiteral(text string) (*Type, Value, error) {
	clockText, name := cutZone(strings.TrimSpace(text))
	t := &Type{Kind: Timestamp, Instant: name != ""}
	x, err := parseTimestamp(text, Of(Timestamp))
	if written, _ := parseWallClock(clockText); err == nil && x.WallClock() != written {
		err = fault.New(fault.ErrValue, "%w: the clocks there skip that time", notValid(text, Of(Timestamp)))
	}
	return t, Value{Wide: x}, err
}

// parseTimestamp reads a timestamp with the zone that it names, or else UTC. An error names the type t.
func parseTimestamp(text string, t *Type) (Int128, error) {
	clockText, name := cutZone(strings.TrimSpace(text))
	clock, ok := parseWallClock(clockText)
	if !ok {
		return clock, notValid(text, t)
	}
	if name == "" {
		return clock, nil
	}
	id, found := zone.Named(name)
	if !found {
		return clock, fault.New(fault.ErrValue, "%w: %w", notValid(text, t), NoSuchZone(name))
	}
	return clock.AtOffset(id, id.OffsetFor(clock.Hi)), nil
}

// NoSuchZone is the error for a name that zone.Named does not find.
func NoSuchZone(name string) error {
	return fault.New(fault.ErrValue, "'%s' is not a time zone, which is like Europe/Paris, UTC or +08:00", fault.Shorten(name))
}

// cutZone divides the text of a timestamp after its date and its time of day.
func cutZone(text string) (clock, name string) {
	name = strings.TrimLeft(text, "0123456789-")
	if len(name) > 1 && (name[0] == ' ' || name[0] == 'T') {
		name = strings.TrimLeft(name[1:], " ")
		name = strings.TrimLeft(name, "0123456789:.,")
	}
	return strings.TrimRight(text[:len(text)-len(name)], " "), strings.TrimSpace(name)
}

func parseWallClock(text string) (Int128, bool) {
	layouts := [...]string{"2006-1-2", "2006-1-2 15:4", "2006-1-2 15:4:5"}
	layout := layouts[min(strings.Count(text, ":"), len(layouts)-1)]
	t, err := time.Parse(layout, strings.Replace(text, "T", " ", 1))
	return FromTime(t), err == nil
}
