package objects

import (
	"math"
	"time"

	"github.com/minisql/minisql/internal/base/lazy"
)

// nameDate is a date within a name.
type nameDate struct {
	day        time.Time
	layout     string
	start, end int
}

var datePattern = lazy.Regexp(`(?:^|[^0-9a-z])((?:19|20)\d\d(-?)\d\d-?\d\d)`)

// dateIn returns the first date in a name from a position on.
func dateIn(name string, from int) (d nameDate, found bool) {
	match := datePattern().FindStringSubmatchIndex(name[from:])
	if match == nil {
		return d, false
	}
	d = nameDate{layout: time.DateOnly, start: from + match[2], end: from + match[3]}
	if match[4] == match[5] {
		d.layout = "20060102"
	}
	day, err := time.Parse(d.layout, name[d.start:d.end])
	d.day = day
	return d, err == nil
}

// countSmallDays goes on at the rate of the last pages, and reports whether those showed one.
func (e *extrapolation) countSmallDays(today nameDate) bool {
	names := withPrefix(e.names, e.lastName()[:today.start])
	names = names[max(0, len(names)-e.pageSize):]
	first, isDated := dateIn(names[0].name, today.start)
	days := today.day.Sub(first.day).Hours() / 24
	if !isDated || days < 1 {
		return false
	}
	keysADay := keysIn(names) / (days + 0.5)
	if keysADay > float64(e.pageSize)/4 {
		return false
	}
	stride := math.Ceil(float64(e.pageSize) / stepsPerPage / keysADay)
	e.countDays(today, int(stride), []weightedName{{"", stride * keysADay}})
	return true
}

// countDays copies a model to every stride-th day that follows.
func (e *extrapolation) countDays(today nameDate, stride int, model []weightedName) {
	prefix := e.lastName()[:today.start]
	for day, before := today.day, 0; before < len(e.names); {
		day, before = day.AddDate(0, 0, stride), len(e.names)
		e.addCopy(prefix+day.Format(today.layout), model)
	}
}
