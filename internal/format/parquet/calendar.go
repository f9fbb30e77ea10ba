package parquet

import (
	"sync"
	"time"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
)

// The properties with which Spark marks a file.
const (
	sparkVersion     = "org.apache.spark.version"
	sparkLegacyDates = "org.apache.spark.legacyDateTime"
	sparkLegacyInt96 = "org.apache.spark.legacyINT96"
	sparkZone        = "org.apache.spark.timeZone"
)

// byWritersMarks is the Reading of dates and INT96 timestamps, whose calendar and zone the schema does not show.
const byWritersMarks = "calendar and zone of Spark or Hive"

// calendar says how the dates and timestamps of a file differ from those that its writer was given.
type calendar struct {
	// These say which values count days in the Julian calendar before 1582. Spark's timestamp_ntz never does.
	oldDates, oldInstants, oldInt96 bool
	// int96WasClock says that the writer moved wall clocks to UTC, and oldZoneRules that it did so with Java's old classes.
	int96WasClock, oldZoneRules bool
	zoneName                    string // of the writer's session
}

// calendarOf follows DataSourceUtils in Spark, which compares versions as text.
func calendarOf(properties map[string]string, createdBy string) calendar {
	version, isSpark := properties[sparkVersion]
	if !isSpark {
		return hiveCalendar(properties, createdBy)
	}
	_, oldDates := properties[sparkLegacyDates]
	_, oldInt96 := properties[sparkLegacyInt96]
	oldDates = oldDates || version < "3.0.0"
	return calendar{oldDates: oldDates, oldInstants: oldDates, oldInt96: oldInt96 || version < "3.1.0", zoneName: properties[sparkZone]}
}

// changes reports whether the stored values of a leaf have to be rebased.
func (c *calendar) changes(l *leaf) bool {
	switch {
	case l.physical == spec.Int96:
		return c.oldInt96 || c.int96WasClock
	case l.typ.Kind == types.Date:
		return c.oldDates
	default:
		return c.oldInstants && l.typ.Instant
	}
}

// rebase makes the dates or timestamps of v those that were written.
func (c *calendar) rebase(v *vector.Vector) error {
	for i, day := range v.Ints {
		v.Ints[i] = types.FromJulian(day)
	}
	if c.int96WasClock && len(v.Wides) > 0 {
		return c.restoreClocks(v.Wides)
	}
	for i, stamp := range v.Wides {
		if stamp.Hi >= zone.Year1900 {
			continue
		}
		location, err := c.location()
		if err != nil {
			return err
		}
		v.Wides[i].Hi = rebaseInstant(stamp.Hi, location)
	}
	return nil
}

var locations sync.Map // *time.Location by name

func (c *calendar) location() (*time.Location, error) {
	if c.zoneName == "" || c.zoneName == "Z" {
		return time.UTC, nil
	}
	if known, found := locations.Load(c.zoneName); found {
		return known.(*time.Location), nil
	}
	location, found := zone.Find(c.zoneName)
	if !found {
		return nil, fault.New(fault.ErrUnsupported, "the writer's time zone %q is unknown", fault.Shorten(c.zoneName))
	}
	locations.Store(c.zoneName, location)
	return location, nil
}

// fromJulianClock is types.FromJulian for a wall clock in seconds.
func fromJulianClock(seconds int64) int64 {
	day := types.FloorDiv(seconds, types.SecondsPerDay)
	return seconds + (types.FromJulian(day)-day)*types.SecondsPerDay
}

// rebaseInstant keeps the writer's wall clock. Before 1900, Java's old classes give a zone its present
// standard offset, and its new ones follow the tz database.
func rebaseInstant(seconds int64, location *time.Location) int64 {
	wallClock := seconds + zone.StandardOffset(location)
	day := types.FloorDiv(wallClock, types.SecondsPerDay)
	year, month, dayOfMonth := types.Midnight(types.FromJulian(day)).Date()
	return time.Date(year, month, dayOfMonth, 0, 0, int(wallClock-day*types.SecondsPerDay), 0, location).Unix()
}
