package function

import (
	"math"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/calendar"
	"github.com/minisql/minisql/internal/sql/expr"
)

func timeFunctions() []Function {
	return []Function{
		clock("now", "timestamp with time zone", "when the statement began", currentInstant).
			alias("current_timestamp"),
		clock("current_date", "date", "the day of now(), in UTC", currentDate),
		scalar("date", "text | timestamp", "date", "like CAST to date", bindDate),

		scalar("year", "date | timestamp | interval", "bigint", "the year", timeOrIntervalField(time.Time.Year, types.IntervalMonth, 12, math.MaxInt64)),
		scalar("quarter", "date | timestamp", "bigint", "the quarter, 1 to 4", timeField(quarter)),
		scalar("month", "date | timestamp | interval", "bigint", "the month, 1 to 12", timeOrIntervalField(month, types.IntervalMonth, 1, 12)),
		scalar("week", "date | timestamp", "bigint", "the ISO week, 1 to 53", timeField(week)).
			alias("week_of_year"),
		scalar("day", "date | timestamp | interval", "bigint", "the day of the month", timeOrIntervalField(time.Time.Day, types.IntervalDay, calendar.MillisPerDay, math.MaxInt64)).
			alias("day_of_month"),
		scalar("day_of_week", "date | timestamp", "bigint", "1 for Monday to 7 for Sunday", timeField(dayOfWeek)).
			alias("dow"),
		scalar("day_of_year", "date | timestamp", "bigint", "1 to 366", timeField(time.Time.YearDay)).
			alias("doy"),
		scalar("hour", "date | timestamp | interval", "bigint", "the hour, 0 to 23", timeOrIntervalField(time.Time.Hour, types.IntervalDay, 3_600_000, 24)),
		scalar("minute", "date | timestamp | interval", "bigint", "the minute", timeOrIntervalField(time.Time.Minute, types.IntervalDay, 60_000, 60)),
		scalar("second", "date | timestamp | interval", "bigint", "the second", timeOrIntervalField(time.Time.Second, types.IntervalDay, 1000, 60)),
		scalar("millisecond", "date | timestamp | interval", "bigint", "the millisecond", timeOrIntervalField(millisecond, types.IntervalDay, 1, 1000)),
		scalar("year_of_week", "date | timestamp", "bigint", "the year of its ISO week", timeField(weekYear)).
			alias("yow"),

		scalar("date_trunc", "unit, date | timestamp", "the same", "the start of the year, quarter, month, week, day, hour, minute, second or millisecond", bindDateTrunc),
		scalar("date_add", "unit, count, date | timestamp", "the same", "so many units later", bindDateAdd),
		scalar("date_diff", "unit, from, to", "bigint", "the whole units between them", bindDateDiff),
		scalar("last_day_of_month", "date | timestamp", "date", "the last day of its month", simple(date, lastDayOfMonth, 0, expr.ATime)),

		scalar("date_format", "date | timestamp, format", "varchar", "in a format of MySQL's, such as %Y-%m-%d", withPattern(varchar, compileTimeFormat, dateFormat, 0, expr.ATime, expr.AText)).
			revised(1),
		scalar("date_parse", "text, format", "timestamp", "read in such a format", withPattern(timestamp, compileReadingFormat, dateParse, 0, expr.AText, expr.AText)).
			revised(1),
		scalar("format_datetime", "date | timestamp, pattern", "varchar", "in a pattern of Joda-Time's, such as yyyy-MM-dd", withPattern(varchar, compileJodaPattern, writesFields(time.Millisecond), 0, expr.ATime, expr.AText)).
			with(expr.UsesZones),
		scalar("parse_datetime", "text, pattern", "timestamp with time zone", "read in such a pattern", withPattern(instant, compileJodaReading, dateParse, 0, expr.AText, expr.AText)).
			with(expr.UsesZones),
		scalar("strftime", "date | timestamp, format", "varchar", "in a format of C's, such as %Y-%m-%d %H:%M", bindStrftime).
			with(expr.UsesZones),
		scalar("strptime", "text, format", "timestamp", "read in such a format", bindStrptime).
			with(expr.UsesZones),
		scalar("to_iso8601", "date | timestamp", "varchar", "in ISO 8601", simple(varchar, toISO8601, 0, expr.ATime)),
		scalar("from_iso8601_date", "text", "date", "read as ISO 8601", simple(date, fromISO8601(parseISODate), 0, expr.AText)),
		scalar("from_iso8601_timestamp", "text", "timestamp with time zone", "read as ISO 8601; in UTC if it has no offset", simple(instant, fromISO8601(parseISOTimestamp), 0, expr.AText)).
			revised(1),

		scalar("from_unixtime", "seconds [, zone | , hours, minutes]", "timestamp with time zone", "that long after 1970", bindFromUnixtime),
		scalar("from_unixtime_nanos", "nanoseconds", "timestamp with time zone", "that long after 1970", simple(instant, fromUnixNanos, 0, expr.AnInteger)),
		scalar("to_unixtime", "timestamp", "double", "the seconds since 1970", simple(double, toUnixtime, 0, expr.ATime)),
		scalar("at_timezone", "timestamp, zone", "timestamp with time zone", "the same instant in that zone", expr.BindAtTimeZone).
			with(expr.UsesZones),
		scalar("with_timezone", "timestamp without a zone, zone", "timestamp with time zone", "the instant at which that zone has this wall clock", bindWithTimeZone).
			with(expr.UsesZones),
		scalar("timezone_hour", "timestamp", "bigint", "the hours of its offset from UTC", offsetField(3600)),
		scalar("timezone_minute", "timestamp", "bigint", "the minutes of its offset from UTC", offsetField(60)),

		scalar("to_milliseconds", "interval", "bigint", "its length", simple(bigint, toMilliseconds, 0, aDayInterval)),
		scalar("parse_duration", "text", "interval day to second", "read from a text such as 1.5h", simple(dayInterval, parseDuration, 0, expr.AText)),
		scalar("human_readable_seconds", "seconds", "varchar", "in weeks, days, hours, minutes and seconds", bindReadableSeconds),
	}
}

// currentInstant is in UTC on any machine, as is currentDate.
func currentInstant(now time.Time, span fault.Span) *expr.Expr {
	return expr.Constant(instant, types.Value{Wide: types.FromTime(now.Truncate(time.Millisecond))}, span)
}

func currentDate(now time.Time, span fault.Span) *expr.Expr {
	return expr.Constant(date, types.Value{Int: types.Day(now)}, span)
}

// timeField binds a function that gives one field of a date or a timestamp.
func timeField(field func(time.Time) int) expr.Binder {
	return simple(bigint, func(out *vector.Vector, args []*vector.Vector, i int) error {
		out.AppendInt(int64(field(calendar.WallClockAt(args[0], i))))
		return nil
	}, 0, expr.ATime)
}

// timeOrIntervalField binds a function that also gives a field of one kind of interval: its whole
// units, less those that make up a larger unit, which has the given number of them.
func timeOrIntervalField(field func(time.Time) int, kind types.Kind, unit, perLarger int64) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if len(c.Args) != 1 || c.Args[0].Type.Kind != kind {
			return timeField(field)(c)
		}
		return c.Returns(bigint, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
			out.AppendInt(args[0].Ints[i] / unit % perLarger)
			return nil
		}))
	}
}

func month(t time.Time) int { return int(t.Month()) }

func millisecond(t time.Time) int { return t.Nanosecond() / 1e6 }

func weekYear(t time.Time) int {
	year, _ := t.ISOWeek()
	return year
}

func quarter(t time.Time) int { return (month(t) + 2) / 3 }

// dayOfWeek counts from Monday, which is 1.
func dayOfWeek(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 }
