package parquet

import (
	"math"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/zone"
)

// The properties with which Hive marks a file. Trino writes the first too.
const (
	hiveZone       = "writer.time.zone"
	hiveProleptic  = "writer.date.proleptic"
	hiveLegacyZone = "writer.zone.conversion.legacy"
)

// hiveCalendar follows Hive's ETypeConverter and NanoTimeUtils. Its mark of the calendar is for dates alone: Hive numbers
// the days of INT96 by the Julian calendar in any case, and Trino never. A release that marks no calendar has Gregorian dates.
func hiveCalendar(properties map[string]string, createdBy string) calendar {
	zoneName, hasZone := properties[hiveZone]
	proleptic, hasCalendar := properties[hiveProleptic]
	return calendar{
		oldDates:      hasCalendar && !strings.EqualFold(proleptic, "true"),
		oldInt96:      (hasZone || hasCalendar) && !strings.HasPrefix(createdBy, "parquet-mr-trino"),
		zoneName:      zoneName,
		int96WasClock: hasZone || hasCalendar,
		oldZoneRules:  strings.EqualFold(properties[hiveLegacyZone], "true"),
	}
}

// restoreClocks undoes the writer's conversion of wall clocks from its zone to UTC.
func (c *calendar) restoreClocks(stamps []types.Int128) error {
	location, err := c.location()
	if err != nil {
		return err
	}
	offsets := offsetCache{location: location}
	for i, stamp := range stamps {
		seconds := stamp.Hi
		if c.oldZoneRules && seconds < zone.Year1900 {
			stamps[i].Hi = fromJulianClock(seconds + zone.StandardOffset(location))
			continue
		}
		if c.oldInt96 {
			seconds = fromJulianClock(seconds)
		}
		stamps[i].Hi = seconds + offsets.at(seconds)
	}
	return nil
}

// offsetCache keeps a zone's offset for the span of time in which it was last asked.
type offsetCache struct {
	location         *time.Location
	from, to, offset int64
}

func (c *offsetCache) at(seconds int64) int64 {
	if c.from <= seconds && seconds < c.to {
		return c.offset
	}
	local := time.Unix(seconds, 0).In(c.location)
	_, offset := local.Zone()
	start, end := local.ZoneBounds()
	c.from, c.to, c.offset = start.Unix(), end.Unix(), int64(offset)
	if end.IsZero() {
		c.to = math.MaxInt64
	}
	return c.offset
}
