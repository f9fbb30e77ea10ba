// Package zone finds the rules of a time zone by its name, and gives the same rules on every machine.
//
// time.LoadLocation prefers the machine's files, and Go's own copy adds the tz database's "backzone"
// file, which Java leaves out: with it, Amsterdam and some ninety other zones differ before 1970.
//
// zones.zip is the IANA Time Zone Database (https://www.iana.org/time-zones), which is in the public
// domain, compiled without that file. The archive's comment names the release; generate.go renews it.
package zone

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"strings"
	"sync"
	"time"
)

//go:embed zones.zip
var archive string

var openArchive = sync.OnceValues(func() (*zip.Reader, error) {
	return zip.NewReader(strings.NewReader(archive), int64(len(archive)))
})

// Release names the version of the rules. It is the archive's comment, which ends it.
func Release() string { return "time zones " + archive[strings.LastIndexByte(archive, ' ')+1:] }

// Find returns the zone with a name such as Europe/Paris, or with an offset such as +08:00 or GMT+08:00.
// It parses the zone's rules each time.
func Find(name string) (location *time.Location, found bool) {
	if name == "UTC" {
		return time.UTC, true
	}
	offset := strings.TrimPrefix(strings.TrimPrefix(name, "GMT"), "UTC")
	if at, err := time.Parse("-07:00", offset); err == nil {
		_, seconds := at.Zone()
		return time.FixedZone(name, seconds), true
	}
	location, err := load(name)
	return location, err == nil
}

func load(name string) (*time.Location, error) {
	zones, err := openArchive()
	if err != nil {
		return nil, err
	}
	rules, err := fs.ReadFile(zones, name)
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, rules)
}

// IsFixed reports whether a zone has one offset for all time, as UTC has.
func IsFixed(location *time.Location) bool {
	start, end := time.Unix(0, 0).In(location).ZoneBounds()
	return start.IsZero() && end.IsZero()
}
