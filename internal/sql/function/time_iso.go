package function

import (
	"strconv"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

var isoWeekDate = lazy.Regexp(`^(\d{4})-W(\d\d)(?:-([1-7]))?$`)

func parseISODate(text string) (time.Time, bool) {
	if t, ok := parseFirst(text, "2006-1-2", "2006-1", "2006", "2006-002"); ok {
		return t, true
	}
	parts := isoWeekDate().FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, false
	}
	year, _ := strconv.Atoi(parts[1])
	number, _ := strconv.Atoi(parts[2])
	day, _ := strconv.Atoi(parts[3])
	t := daysLater(firstMonday(year), 7*(number-1)+max(day-1, 0))
	return t, week(t) == number
}

func parseFirst(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// parseISOTimestamp keeps the offset, and milliseconds, as Trino does.
func parseISOTimestamp(text string) (time.Time, bool) {
	dateText, clockText, hasClock := strings.Cut(text, "T")
	day, ok := parseISODate(dateText)
	if !ok || !hasClock {
		return day, ok
	}
	for _, layout := range [...]string{"15:04:05", "15:04", "15"} {
		if clock, ok := parseFirst(clockText, layout+"Z07:00", layout, layout+"Z0700", layout+"Z07"); ok {
			sinceStart := clock.Sub(time.Date(0, time.January, 1, 0, 0, 0, 0, time.UTC))
			_, offset := clock.Zone()
			return day.Add(sinceStart).Truncate(time.Millisecond).In(time.FixedZone("", offset)), true
		}
	}
	return day, false
}

func fromISO8601(parse func(string) (time.Time, bool)) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		text := string(args[0].Bytes(i))
		t, ok := parse(text)
		if !ok {
			return fault.New(fault.ErrValue, "'%s' is not a %s of ISO 8601", fault.Shorten(text), out.Type.Kind)
		}
		return calendar.AppendTimestamp(out, types.FromZonedTime(t))
	}
}
