package zone

import (
	"archive/zip"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/lazy"
)

// ID is the zone of a value: an offset from UTC in seconds or, from firstRegion on, a region such as Europe/Paris.
// A region's number changes with the tz database, so an ID is never stored.
type ID int32

// UTC is the zone of the values in files, and the one in which a wall clock meets an instant.
const UTC ID = 0

const (
	day         = 86400
	firstRegion = ID(day)
)

type region struct {
	name     string
	location func() *time.Location
}

type regionTable struct {
	all    []region
	byName map[string]ID // in lower case
}

var regions = sync.OnceValue(func() regionTable {
	table := regionTable{byName: map[string]ID{}}
	for _, file := range must(openArchive()).File {
		table.add(file)
	}
	return table
})

func (t *regionTable) add(file *zip.File) {
	t.byName[strings.ToLower(file.Name)] = firstRegion + ID(len(t.all))
	location := sync.OnceValue(func() *time.Location { return must(load(file.Name)) })
	t.all = append(t.all, region{file.Name, location})
}

// must is for the embedded archive, all of which a test reads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Named returns the zone with a name such as Europe/Paris, in any letter case, or with an offset such as +02:00, -0800 or UTC+2.
func Named(name string) (_ ID, found bool) {
	name = strings.ToLower(name)
	switch name {
	case "z", "ut", "utc", "uct", "gmt", "gmt0", "greenwich", "universal", "zulu":
		return UTC, true
	}
	if parts := offsetPattern().FindStringSubmatch(name); parts != nil {
		return offsetOf(parts[1], parts[2:])
	}
	id, found := regions().byName[name]
	if found && strings.HasPrefix(name, "etc/") {
		return Offset(id.OffsetAt(0))
	}
	return id, found
}

var offsetPattern = lazy.Regexp(`^(?:gmt|utc|ut)?([+-])(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?$`)

func offsetOf(sign string, fields []string) (ID, bool) {
	var seconds int64
	for _, field := range fields {
		n, _ := strconv.ParseInt(field, 10, 64) // an absent field is 0
		seconds = 60*seconds + n
	}
	if sign == "-" {
		seconds = -seconds
	}
	return Offset(seconds)
}

// Offset returns the zone that is always some seconds ahead of UTC. There is none a day or more away.
func Offset(seconds int64) (_ ID, exists bool) {
	if seconds <= -day || seconds >= day {
		return UTC, false
	}
	return ID(seconds), true
}

// Of returns the zone of a Go time: the region that its location names, if that shows the same wall clock, or else its offset.
func Of(t time.Time) ID {
	_, offset := t.Zone()
	if name := t.Location().String(); strings.Contains(name, "/") {
		if id, found := Named(name); found && id.OffsetAt(t.Unix()) == int64(offset) {
			return id
		}
	}
	id, _ := Offset(int64(offset))
	return id
}

// IsRegion reports whether the zone's offsets come from the tz database.
func (id ID) IsRegion() bool { return id >= firstRegion }

func (id ID) region() region { return regions().all[id-firstRegion] }

// String returns the name that Trino gives the zone.
func (id ID) String() string {
	switch {
	case id == UTC:
		return "UTC"
	case id.IsRegion():
		return id.region().name
	}
	sign, seconds := '+', int(id)
	if seconds < 0 {
		sign, seconds = '-', -seconds
	}
	name := fmt.Sprintf("%c%02d:%02d", sign, seconds/3600, seconds/60%60)
	if seconds%60 != 0 {
		name += fmt.Sprintf(":%02d", seconds%60)
	}
	return name
}

// Location returns the zone for a Go time.
func (id ID) Location() *time.Location {
	switch {
	case id == UTC:
		return time.UTC
	case id.IsRegion():
		return id.region().location()
	default:
		return time.FixedZone(id.String(), int(id))
	}
}

// OffsetAt returns how many seconds the zone is ahead of UTC at a second since 1970.
func (id ID) OffsetAt(instant int64) int64 {
	if !id.IsRegion() {
		return int64(id)
	}
	_, offset := time.Unix(instant, 0).In(id.Location()).Zone()
	return int64(offset)
}

// OffsetFor returns the offset at which the zone's clocks first show a time, in seconds since their 1970.
// If they skip that time, it returns the offset before the change, by which the time comes that much later.
func (id ID) OffsetFor(clock int64) int64 {
	before, after := id.OffsetAt(clock-day), id.OffsetAt(clock+day)
	if !id.Shows(clock, before) && id.Shows(clock, after) {
		return after
	}
	return before
}

// Shows reports whether the zone's clocks ever show a time while they have an offset.
func (id ID) Shows(clock, offset int64) bool { return id.OffsetAt(clock-offset) == offset }
