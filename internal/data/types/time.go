package types

import (
	"encoding/binary"
	"time"

	"github.com/minisql/minisql/internal/data/zone"
)

// SecondsPerDay is the length of a day; there are no leap seconds.
const SecondsPerDay = 86400

// Time returns a timestamp: the seconds of its wall clock since 1970 in Hi, the nanoseconds in Lo.
// Apart they cover years 1 to 9999, and they order like any other Int128.
func Time(seconds, nanos int64) Int128 {
	carry := FloorDiv(nanos, 1e9)
	return Int128{Hi: seconds + carry, Lo: uint64(nanos - carry*1e9)}
}

// FromMicros returns the timestamp that is some microseconds after the start of 1970.
func FromMicros(micros int64) Int128 { return Time(micros/1e6, micros%1e6*1e3) }

// FromTime returns the timestamp that t is in UTC.
func FromTime(t time.Time) Int128 { return Time(t.Unix(), int64(t.Nanosecond())) }

// Time returns the timestamp x as a time in UTC.
func (x Int128) Time() time.Time { return time.Unix(x.Hi, int64(x.Lo&NanosMask)).UTC() }

// Midnight returns the start, in UTC, of a day counted from 1970.
func Midnight(days int64) time.Time { return time.Unix(days*SecondsPerDay, 0).UTC() }

// Day returns the day, counted from 1970, in which t falls in UTC.
func Day(t time.Time) int64 { return FloorDiv(t.Unix(), SecondsPerDay) }

// FloorDiv divides by a positive b and rounds down.
func FloorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// AppendDate appends a date as 2024-02-29.
func AppendDate(dst []byte, days int64) []byte {
	midnight := Midnight(days)
	year, month, day := midnight.Date()
	switch {
	case year < 0:
		return midnight.AppendFormat(dst, time.DateOnly)
	case year > 9999: // ISO 8601 asks for a sign
		return midnight.AppendFormat(append(dst, '+'), time.DateOnly)
	}
	digits := eightDigits(uint64(year*1e4 + int(month)*100 + day))
	dst = binary.LittleEndian.AppendUint32(dst, uint32(digits))
	return appendPair(appendPair(dst, '-', digits>>32), '-', digits>>48)
}

// AppendTimestamp appends a timestamp as 2024-02-29 12:00:00.0005, with no trailing zeros. A zone other than UTC follows it.
func AppendTimestamp(dst []byte, x Int128) []byte {
	if x.Zone() != zone.UTC {
		return appendZoned(dst, x)
	}
	days := FloorDiv(x.Hi, SecondsPerDay)
	seconds := uint64(x.Hi - days*SecondsPerDay)
	digits := eightDigits(seconds/3600*1e4 + seconds/60%60*100 + seconds%60)
	dst = appendPair(AppendDate(dst, days), ' ', digits>>16)
	dst = appendPair(appendPair(dst, ':', digits>>32), ':', digits>>48)
	if x.Lo == 0 {
		return dst
	}
	return trimFraction(appendPadded(append(dst, '.'), x.Lo, 9))
}

// appendPair appends a separator and the two lowest bytes of digits.
func appendPair(dst []byte, separator byte, digits uint64) []byte {
	return append(dst, separator, byte(digits), byte(digits>>8))
}
