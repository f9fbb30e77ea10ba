package orc

import (
	"cmp"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/zone"
)

// isJulian reports whether a column counts days in the Julian calendar before 1582. Iceberg's writers
// store Gregorian days, and leave it to the ORC library to name its default calendar in the footer.
func (t *Tail) isJulian(c *Column) bool { return t.julian && !c.HasFieldID }

// alwaysGregorian is the Reading of Iceberg's dates and timestamps.
const alwaysGregorian = "Gregorian calendar"

// writerZone is the time zone of a stripe's writer.
type writerZone struct {
	location *time.Location
	epoch    int64 // the start of 2015 there, from which timestamps count
	standard int64 // today's offset outside summer time
	fixed    bool  // it has no other offset, ever
}

func newWriterZone(location *time.Location) *writerZone {
	return &writerZone{
		location: location,
		epoch:    time.Date(2015, time.January, 1, 0, 0, 0, 0, location).Unix(),
		standard: zone.StandardOffset(location),
		fixed:    zone.IsFixed(location),
	}
}

// offset returns the offset from UTC at an instant, as Java has it: its rules start in 1900.
func (z *writerZone) offset(seconds int64) int64 {
	if z.fixed || seconds < zone.Year1900 {
		return z.standard
	}
	_, offset := time.Unix(seconds, 0).In(z.location).Zone()
	return int64(offset)
}

var zones sync.Map // *writerZone by name

func loadZone(name string) (*writerZone, error) {
	if known, ok := zones.Load(name); ok {
		return known.(*writerZone), nil
	}
	location, found := zone.Find(cmp.Or(javaZoneNames[name], name))
	if !found {
		return nil, fault.New(fault.ErrUnsupported, "the writer's time zone %q is unknown", fault.Shorten(name))
	}
	z := newWriterZone(location)
	zones.Store(name, z)
	return z, nil
}

// javaZoneNames are the short names that Java accepts and the tz database lacks, and other names for UTC.
var javaZoneNames = map[string]string{
	"GMT": "UTC", "Z": "UTC", "Etc/UTC": "UTC",
	"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
	"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
	"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
	"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis", //nolint:misspell // a zone
	"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
	"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
	"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
}
