package function

import (
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/calendar"
)

// timePart is a field of a wall clock that date_parse can set.
type timePart struct {
	rank int // parts are set from the lowest rank to the highest
	// set changes the part and as little else as it can. It fails if t's year, month or day has no such part.
	set func(t time.Time, n int) (_ time.Time, ok bool)
	// floor returns the start of t's year, month or whatever else the part counts.
	floor func(t time.Time) time.Time
}

var (
	yearPart     = timePart{0, setYear, timeUnits["year"].start}
	weekYearPart = timePart{0, setWeekYear, startOfWeekYear}
	monthPart    = timePart{1, setMonth, timeUnits["month"].start}
	weekPart     = timePart{2, setWeek, timeUnits["week"].start}
	yearDayPart  = timePart{3, setYearDay, startOfDay}
	dayPart      = timePart{4, setDay, startOfDay}
	weekdayPart  = timePart{5, setWeekday, startOfDay}
	halfDayPart  = clockPart(6, 12*time.Hour, 2)
	hourPart     = clockPart(7, time.Hour, 24)
	dialHourPart = timePart{8, setDialHour, hourPart.floor}
	minutePart   = clockPart(9, time.Minute, 60)
	secondPart   = clockPart(10, time.Second, 60)
	nanosPart    = clockPart(11, time.Nanosecond, 1e9)
	zonePart     timePart // is applied after the others
)

func startOfDay(t time.Time) time.Time { return types.Midnight(types.Day(t)) }

func sinceMidnight(t time.Time) time.Duration {
	return time.Duration(t.Unix()-types.Day(t)*types.SecondsPerDay)*time.Second + time.Duration(t.Nanosecond())
}

func daysLater(t time.Time, days int) time.Time { return t.Add(time.Duration(days) * 24 * time.Hour) }

// clockPart counts units, of which the next larger one has count.
func clockPart(rank int, unit time.Duration, count int) timePart {
	set := func(t time.Time, n int) (time.Time, bool) {
		present := int(sinceMidnight(t)/unit) % count
		return t.Add(time.Duration(n-present) * unit), n < count
	}
	floor := func(t time.Time) time.Time { return t.Add(-(sinceMidnight(t) % unit)) }
	return timePart{rank, set, floor}
}

// setDialHour takes 12 for the first hour of the morning or the afternoon.
func setDialHour(t time.Time, n int) (time.Time, bool) {
	return t.Add(time.Duration(n%12-t.Hour()%12) * time.Hour), n >= 1 && n <= 12
}

func setYear(t time.Time, n int) (time.Time, bool) {
	return calendar.AddMonths(t, int64(12*(n-t.Year()))), true
}

func setMonth(t time.Time, n int) (time.Time, bool) {
	return calendar.AddMonths(t, int64(n-month(t))), n >= 1 && n <= 12
}

func setDay(t time.Time, n int) (time.Time, bool) {
	t = daysLater(t, n-t.Day())
	return t, t.Day() == n
}

func setYearDay(t time.Time, n int) (time.Time, bool) {
	t = daysLater(t, n-t.YearDay())
	return t, t.YearDay() == n
}

func setWeekday(t time.Time, n int) (time.Time, bool) {
	return daysLater(t, n-dayOfWeek(t)), n >= 1 && n <= 7
}

func setWeek(t time.Time, n int) (time.Time, bool) {
	t = daysLater(t, 7*(n-week(t)))
	return t, week(t) == n
}

// firstMonday returns the start of a year's first ISO week, which is the one with the 4th of January.
func firstMonday(year int) time.Time {
	fourth := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC)
	return daysLater(fourth, 1-dayOfWeek(fourth))
}

func startOfWeekYear(t time.Time) time.Time { return firstMonday(weekYear(t)) }

// setWeekYear makes week 53 the 52nd in a year that has no more.
func setWeekYear(t time.Time, n int) (time.Time, bool) {
	t = firstMonday(n).Add(t.Sub(startOfWeekYear(t)))
	if weekYear(t) != n {
		t = daysLater(t, -7)
	}
	return t, true
}
