package zone

import "time"

// Year1900 is the second since 1970 before which Java's old classes give a zone its StandardOffset.
const Year1900 = -2208988800

// StandardOffset returns a zone's present offset outside summer time, in seconds.
func StandardOffset(location *time.Location) int64 {
	offsetIn := func(month time.Month) int64 {
		_, offset := time.Date(2037, month, 1, 0, 0, 0, 0, location).Zone()
		return int64(offset)
	}
	return min(offsetIn(time.January), offsetIn(time.July))
}
